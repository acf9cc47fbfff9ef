"""Every page of the built site. `make test-docs` builds the site and runs this."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted(page.stem for page in (ROOT / "docs").glob("*.md"))

UNFOLD = """async () => {
    document.querySelectorAll("details").forEach(each => each.open = true);
    await document.fonts.ready;
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
}"""
# Those that are less high than their lines need.
COLLAPSED = """listings => listings.filter(each => each.checkVisibility()
    && each.offsetHeight < each.textContent.trim().split("\\n").length * parseFloat(getComputedStyle(each).fontSize)
).map(each => each.textContent.slice(0, 80))"""
# Those that hide a part of what they hold, and do not say so. KaTeX's own parts are clipped on purpose.
CUT_OFF = """parts => parts.filter(each => !each.closest(".katex, svg")
    && getComputedStyle(each).overflowX !== "visible" && each.scrollWidth > each.clientWidth + 2
    && !getComputedStyle(each, "::after").content.includes("Scroll")
).map(each => each.textContent.slice(0, 80))"""


@cache
def anchors(file):
    return {"", *re.findall(r' id="(.*?)"', (ROOT / "site" / file).read_text("utf-8"))}


@pytest.mark.parametrize("name", PAGES)
def test_page_on_a_phone(visit, address, name):
    page = visit(name)
    page.evaluate(UNFOLD)
    assert page.locator(".katex-error, .katex [style*='#cc0000']").count() == 0
    assert page.locator(".arithmatex").count() == page.locator(".arithmatex .katex").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.eval_on_selector_all("article pre > code", COLLAPSED) == []
    assert page.eval_on_selector_all("article *", CUT_OFF) == []
    assert page.locator("article figure > figcaption").count() == page.locator("article .picture, article img").count()
    for link in set(page.eval_on_selector_all("article a[href]", "links => links.map(link => link.href)")):
        target, anchor = urldefrag(link.removeprefix(address))
        assert unquote(anchor) in anchors(target), link
    page.eval_on_selector_all(".katex, pre, code, svg", "parts => parts.forEach(part => part.remove())")
    assert not re.search(r"\$|\\[a-z(\[]|\{\{", page.inner_text("article"))


def test_a_link_that_is_a_pages_name_is_its_name_in_the_menu_too(visit):
    page = visit("index", width=1280)
    links = "links => links.map(link => [link.href, link.textContent.trim()])"
    menu = dict(page.eval_on_selector_all(".md-nav--primary a.md-nav__link", links))
    for target, text in page.eval_on_selector_all("article td > a:only-child", links):
        assert menu[target] == text


def test_the_sign_to_scroll_cannot_flicker(visit):
    # It would, if showing it changed the width that decides whether to show it.
    widths = """listings => listings.map(each => [true, false].map(shown => {
        each.classList.toggle("scrolls", shown);
        return each.scrollWidth;
    }))"""
    found = visit("models").eval_on_selector_all("article pre > code", widths)
    assert found and all(shown == hidden for shown, hidden in found)


def test_a_listing_keeps_its_lines_inside_a_table(visit):
    # That is where the theme puts any listing with line numbers.
    page, table = visit("index"), "<table><tr><td><div><pre><code>" + "line\n" * 9 + "</code></pre></div></table>"
    page.eval_on_selector("article", "(article, table) => article.insertAdjacentHTML('beforeend', table)", table)
    assert page.eval_on_selector_all("td pre > code", COLLAPSED) == []


@pytest.mark.parametrize("name", PAGES)
def test_every_example_on_a_page_is_run_by_the_build(name):
    source = (ROOT / f"docs/{name}.md").read_text("utf-8")
    for options, code in re.findall(r"^```(?:python|bash|sh|console)(.*?)\n(.*?)^```", source, re.M | re.S):
        assert 'exec="on"' in options or code.startswith(('--8<-- "docs/examples/', '--8<-- "proofs/'))
