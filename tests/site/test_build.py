"""What stops the build: a result that is not proved or not printed, and anything used before it is introduced."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot

from docs.site_tools import boxes, panels, picture, tables
from docs.site_tools.order import OrderError, read
from exactclass.spec import rules
from exactclass_proofs.entry import Entry
from exactclass_proofs.results import CATALOGUE

TERMS = "**features class mean covariance whitening Euclidean Mahalanobis**\n"
LEMMA, THEOREM = "{{ theorem whitening-gives-inverse }}\n", "{{ theorem whitened-distance }}\n"


@pytest.mark.parametrize(
    ("introduction", "use", "fault"),
    [
        (LEMMA, THEOREM, "uses whitening-gives-inverse before it is shown"),
        ("{{ symbols Σ }}\n", "Invert $Σ⁻¹$.\n", "the symbol Σ"),
        ("{{ symbols Σ }}\n", "$$\\det Σ$$\n", "the symbol Σ"),
        ("{{ symbols m }}\n", "Subtract m from it.\n", "the symbol m"),
        ("{{ symbols μ_k }}\n", "{{ symbols μ k j }}\n$μ_j$\n", "the symbol μ_j"),
        (LEMMA, "So $W$ has an inverse.\n", "the symbol W"),
        ("The **centroid**.\n", "Two centroids.\n", "the term 'centroids'"),
        ("It is **positive definite**.\n", "If it is positive\ndefinite.\n", "the term 'positive definite'"),
        ("It is **orthogonal**.\n", "{{ theorem orthogonal-maps-keep-whiteness }}\n", "the term 'orthogonal'"),
        ("The **prior**.\n", "{{ symbols π_k }}\n", "the term 'prior'"),
    ],
)
def test_only_one_order_is_accepted(introduction, use, fault):
    start = TERMS + "{{ symbols k }}\n"
    read({"start": start, "first": introduction, "second": use})
    for pages in {"first": use, "second": introduction}, {"first": use + introduction}:
        with pytest.raises(OrderError, match=f"first.*{fault}"):
            read({"start": start} | pages)


@pytest.mark.parametrize(("page", "fault"), [(LEMMA * 2, "printed twice"), ("A **gadget**.", "not among the TERMS")])
def test_other_faults(page, fault):
    with pytest.raises(OrderError, match=fault):
        read({"page": TERMS + page})


def test_headings_links_and_code_may_look_ahead():
    assert read({"page": "# Priors\nSee [QDA](qda.md), or `priors=p`.\n```python\nmean = x\n```\n"}).faults == []


def test_only_what_was_met_in_an_earlier_result_is_folded_away():
    familiar = read({"page": TERMS + LEMMA + THEOREM}).familiar
    assert familiar["whitening-gives-inverse"] == set()
    assert {line.mathematics for line in familiar["whitened-distance"]} == {"p", "W", "Σ"}


def test_a_theorem_needs_a_page_and_a_new_kind_only_its_row(monkeypatch):
    class Bound(Entry):
        about = (rules.highest,)

    def small_error():
        """The error is < 1."""

    catalogue = {"whitened-distance": CATALOGUE["whitened-distance"], "small-error": Bound("Small", small_error)}
    monkeypatch.setattr(tables, "CATALOGUE", catalogue)
    row = tables.index({"whitened-distance": "route"})["Bounds"]
    assert "The error is &lt; 1." in row and "small_error" in row and "source/exactclass.spec.rules.html#highest" in row
    with pytest.raises(RuntimeError, match="no page prints whitened-distance"):
        tables.index({})


def test_a_figure_that_was_left_open_is_in_no_later_picture():
    pyplot.switch_backend("agg")
    panels()
    assert picture(panels(2), "Two panels.").count("<svg") == 2


def test_a_skipped_proposition_is_not_printed(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    with pytest.raises(RuntimeError, match="not proved: needs z3"):
        boxes.proved("manhattan-is-metric")


@pytest.mark.parametrize(
    ("damage", "page", "error"),
    [
        ("", LEMMA + THEOREM, ""),
        ("", THEOREM + LEMMA, "before it is shown"),
        ("distances.squared_mahalanobis = lambda x, mean, _: (x - mean).T @ (x - mean)", LEMMA + THEOREM, "not proved"),
    ],
    ids=["sound", "out of order", "broken formula"],
)
def test_the_build_itself_stops(tmp_path, damage, page, error):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text(TERMS + "\n" + page, "utf-8")
    (tmp_path / "mkdocs.yml").write_text(
        "site_name: x\nmarkdown_extensions: [attr_list, site_tools: {reading_order: [index.md]}]"
    )
    program = f"from exactclass.formulas import distances\n{damage}\nfrom mkdocs.__main__ import cli\ncli()"
    paths = os.pathsep.join([str(Path(__file__).parents[2] / "docs"), *sys.path])
    command, environment = [sys.executable, "-c", program, "build", "--strict"], os.environ | {"PYTHONPATH": paths}
    build = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert build.returncode == bool(error) and error in build.stderr
