"""What a reader does in the derivations: follow the route, look a result up, search, and read in the dark."""

import inspect
import json
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest
from playwright.sync_api import expect

import exactclass as ec
from docs.site_tools.tables import PRINTED_KINDS
from exactclass import spec
from exactclass_proofs.results import CATALOGUE
from tests.site.conftest import FIRST_FOUND

SITE = Path(__file__).parents[2] / "site"


def test_the_route_is_one_click_from_home_and_one_page_long(visit):
    page = visit("index")
    page.locator("article").get_by_role("link", name="The short route").click()
    page.wait_for_url("**/route.html")
    headings = " ".join(page.locator("article h2").all_inner_texts())
    assert re.search("Bayes' rule.*score.*distance form.*whitening.*central result.*does not matter", headings)
    assert page.locator("h3.result", has_text="Theorem").count() <= 10
    expect(page.locator("#whitening-gives-inverse-proof [data-tex*='W^{-1} = \\\\Sigma']")).to_be_visible()
    expect(page.locator("article")).to_contain_text("holds: ‖Wx − Wμ‖² = d², whatever the whitening")
    invariance = page.get_by_role("img", name="Cholesky")
    assert invariance.locator("svg").count() == 3 and "Cholesky" in invariance.inner_html()


def test_the_density_fits_a_phone(visit):
    page = visit("route", width=320)
    page.evaluate("document.fonts.ready")
    density = page.locator("div.arithmatex[data-tex^='f_k(x) =']")
    assert density.evaluate("each => each.scrollWidth <= each.clientWidth")


def test_a_wide_listing_says_that_it_scrolls_only_where_it_does(visit):
    page = visit("lda")
    listing = page.locator(".listing code")
    expect(listing).to_have_class(re.compile("scrolls"))
    page.set_viewport_size({"width": 1280, "height": 700})
    expect(listing).not_to_have_class(re.compile("scrolls"))


@pytest.mark.parametrize(
    ("name", "function"),
    [("minimum-distance", spec.minimum_distance), ("lda", spec.lda), ("qda", spec.qda), ("neighbours", spec.knn)],
)
def test_each_method_shows_its_specification(visit, name, function):
    assert inspect.getsource(function) in "".join(visit(name).locator(".listing").all_text_contents())


def test_every_result_is_indexed_and_printed_once(visit):
    rows = visit("proofs").eval_on_selector_all(
        "tr:has([id^=index-])",
        "rows => rows.map(r => [r.querySelector('[id]').textContent, [...r.querySelectorAll('a')].map(a => a.href)])",
    )
    assert sorted(name for name, _ in rows) == sorted(CATALOGUE)
    site = "".join(page.read_text("utf-8") for page in SITE.glob("*.html"))
    printed = re.findall(r'<h3 class="result" id="(.*?)"', site)
    assert len(printed) == len(set(printed))
    assert set(printed) >= {name for name, entry in CATALOGUE.items() if isinstance(entry, PRINTED_KINDS)}
    for name, links in rows:
        write = CATALOGUE[name].write
        assert any(link.endswith(f"/source/{write.__module__}.html#{write.__qualname__}") for link in links)
        assert any(link.endswith(f"#{name}") for link in links) == (name in printed)


@pytest.mark.parametrize(
    ("name", "link", "found"),
    [
        ("pooling-matters", "Why pooling the covariance matters", "Example. Why pooling"),
        ("affine-invariance-of-lda", "steps", "affine maps keep distances"),
        ("can-win-is-some-choice", "can_win", "def can_win("),
    ],
)
def test_the_index_leads_somewhere(visit, name, link, found):
    page = visit("proofs", width=1280)
    page.locator(f"tr:has(#index-{name})").get_by_role("link", name=link, exact=True).click()
    page.wait_for_url(lambda url: "proofs.html" not in url)
    target = page.locator(f'[id="{page.url.partition("#")[2]}"]')
    expect(target).to_contain_text(found)
    expect(target).to_be_in_viewport()


def test_a_link_to_code_loads_only_its_own_module(visit):
    page = visit("lda")
    page.locator(".listing + .footer a").first.click()
    page.wait_for_url("**/source/exactclass.spec.gaussians.html")
    assert page.locator(".listing").all_text_contents() == [inspect.getsource(spec.gaussians)]
    assert max(each.stat().st_size for each in [SITE / "source.html", *SITE.glob("source/*.html")]) < 250_000


def test_each_figure_has_its_own_panels_and_no_others(visit):
    titles = visit("neighbours").eval_on_selector_all(
        ".picture", r"all => all.map(each => each.innerHTML.match(/(?<=<!-- )(n = \d+|Nearest mean|QDA|k-NN)/g))"
    )
    assert titles == [["n = 1", "n = 15"], ["Nearest mean", "QDA", "k-NN"]]


def test_the_examples_show_their_steps(visit):
    box = visit("qda").locator("#distance-alone-fails + .theorem")
    lines = box.locator(".then [data-tex]").evaluate_all("all => all.map(each => each.dataset.tex)")
    # The given point is x, and the boundary has a variable of its own.
    assert r"\frac{7}{24}" in lines[-3] and "(x)" in lines[-2] and "q_1(" in lines[-1] and "(x)" not in lines[-1]
    expect(visit("priors").locator("div.arithmatex[data-tex$='> e.']")).to_be_visible()


def test_the_vote_is_near_the_posterior_where_the_means_are_equal(visit):
    rows = visit("neighbours").locator("table:has-text('Posterior of the narrow class') tbody tr").all_inner_texts()
    pairs = [tuple(map(float, row.split()[-2:])) for row in rows]
    assert pairs[0][0] > 0.8 and pairs[-1][0] < 0.01 and all(abs(one - other) < 0.2 for one, other in pairs)


def test_the_search_index_has_no_latex_and_no_listing():
    for entry in json.loads((SITE / "search/search_index.json").read_text("utf-8"))["docs"]:
        prose = re.sub(r"<code>.*?</code>", "", entry["text"], flags=re.S)
        assert not re.search(r"\\[a-z(\[]", entry["title"] + prose), entry["location"]
        assert not re.search(r"page\.chain|Matrix\) -", entry["text"]), entry["location"]


def test_search_finds_the_readable_page_first(visit):
    page = visit("index", width=1280, searches=True)
    box, found = page.get_by_role("textbox", name="Search"), page.locator(".md-search-result__item").first
    for query, first in FIRST_FOUND.items():
        box.fill(query)
        box.press("End")
        expect(found.locator("a").first).to_have_attribute("href", re.compile(rf"/{first}\.html"), timeout=30_000)
        assert not re.search(r"\\[a-z]|\bdef ", found.inner_text())


# For each element: its colour, and the backgrounds from the page's down to its own.
COLOURS = """parts => parts.map(part => {
    const layers = [];
    for (let each = part; each; each = each.parentElement) layers.unshift(getComputedStyle(each).backgroundColor);
    return [part.textContent.trim(), getComputedStyle(part).color, Number(getComputedStyle(part).opacity), layers];
})"""


def painted(ground, colour, opacity=1):
    *channels, alpha = [*map(float, re.findall(r"[\d.]+", colour)), 1][:4]
    return [old + alpha * opacity * (new - old) for old, new in zip(ground, channels, strict=True)]


def luminance(colour):
    """As WCAG 2 defines it."""
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (each / 255 for each in colour)]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_links_and_small_print_have_the_contrast_that_wcag_asks(visit, scheme):
    page = visit("lda", width=1280, scheme=scheme)
    assert page.get_attribute("body", "data-md-color-scheme") == {"light": "default", "dark": "slate"}[scheme]
    page.add_style_tag(content="* { transition: none !important; }")
    parts = ".footer, .footer a, .footer code, .remark, .heading, summary, article p > a, .md-footer__title > *"
    found = page.eval_on_selector_all(parts, COLOURS)
    assert len(found) > 50
    for text, colour, opacity, layers in found:
        ground = [255, 255, 255]
        for layer in layers:
            ground = painted(ground, layer)
        darker, lighter = sorted([luminance(ground), luminance(painted(ground, colour, opacity))])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, text


def test_the_scoreboard_opens_with_what_shows_on_ordinary_data(visit):
    page = visit("scoreboard")
    opening = page.inner_text("article").partition("Each library is judged")[0]
    assert all(name in opening for name in ("scikit-learn", "SciPy", "NumPy", "FAISS", "MASS"))
    assert "NearestCentroid's labels contradict" in opening and "far from 0" not in opening
    findings = page.eval_on_selector_all(
        "h3.finding", "all => all.map(each => [each.textContent, each.nextElementSibling.textContent])"
    )
    assert len(findings) == page.locator("article pre").count() == page.locator("article blockquote").count() > 20
    assert all(marks.startswith(("Shows on ordinary data", "Shows only on hard data")) for _, marks in findings)
    assert findings[0][1].startswith("Shows on ordinary data")


def test_a_phone_shows_the_scoreboards_failures_and_right_values_without_scrolling(visit):
    page = visit("scoreboard", width=320)
    parts = page.locator("article th, article blockquote p")
    assert parts.filter(has_text="Failed").count() == 5 and parts.filter(has_text="should be").count() > 10
    assert parts.evaluate_all("all => all.every(each => each.getBoundingClientRect().left + each.scrollWidth <= 320)")


def test_the_protocol_shows_one_short_request_with_its_own_reply(visit):
    request, reply = map(json.loads, visit("protocol").locator(".language-json code").all_text_contents())
    assert request["case"] == "lda/core/exact-ties" and len(json.dumps(request)) < 1000
    assert reply["id"] == request["id"] and len(reply["labels"]) == len(request["queries"])
    # The text below them says that the first two queries tie, and that 1 would have been right too.
    admissible = spec.lda(request["X"], request["y"], request["queries"])
    assert all({1} < each and label != 1 for each, label in zip(admissible[:2], reply["labels"], strict=False))


def test_the_protocol_shows_a_run_that_passes_and_one_that_fails(visit):
    verdicts = {text.partition(":")[0] for text in visit("protocol").locator(".language-text code").all_text_contents()}
    assert verdicts >= {"RIGHT", "WRONG"}


def test_the_api_gives_each_parameter_the_default_of_its_signature(visit):
    rows = visit("api").eval_on_selector_all(
        ".doc-section-item:has(> b > code)",
        """rows => rows.map(row => [
            row.closest(".doc-object").querySelector(".doc-heading").id,
            row.parentElement.previousElementSibling.textContent,
            row.querySelector("b").textContent,
            row.textContent.split("–")[0],
        ])""",
    )
    shown = {(owner, name): " ".join(text.split()) for owner, section, name, text in rows if "Parameters" in section}
    assert shown["exactclass.check", "skip"].endswith("default: () )")
    assert "float" not in shown["exactclass.check", "seed"]
    for (owner, name), text in shown.items():
        default = inspect.signature(resolve_name(owner)).parameters[name.lstrip("*")].default
        if default is not inspect.Parameter.empty:
            assert f"default: {getattr(default, '__name__', repr(default))} )" in text, (owner, name)


@pytest.mark.parametrize("model", [ec.KNN, ec.Neighbours, ec.MinimumDistance, ec.LDA, ec.QDA])
def test_the_api_lists_every_method_of_a_model_inherited_or_not(model):
    listed = re.findall(rf' id="exactclass\.{model.__name__}\.(\w+)"', (SITE / "api.html").read_text("utf-8"))
    assert {name for name in dir(model) if name[0] != "_" and callable(getattr(model, name))} <= set(listed)
