"""The site under Zensical, which succeeds Material for MkDocs. The move is `BUILDER` in the Makefile."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.site.conftest import FIRST_FOUND, ROOT, served


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Zensical builds only into its own project's folder, so it gets a copy."""
    project = tmp_path_factory.mktemp("zensical")
    for name in "docs", "proofs", "reference", "tests":
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "mkdocs.yml", project)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(project / "docs"), "MPLBACKEND": "agg"}
    subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], cwd=project, env=environment, check=True)
    return project / "site"


def test_it_builds_the_same_pages_and_runs_their_examples(site):
    assert {page.relative_to(site) for page in site.rglob("*.html")} == {
        page.relative_to(ROOT / "site") for page in (ROOT / "site").rglob("*.html")
    }
    assert "IMPRECISE: 0 of 150 labels differ" in (site / "what-now.html").read_text("utf-8")


def test_its_search_finds_the_readable_page_first(site, browser):
    with served(site) as address, browser.new_page() as page:
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}index.html")
        page.locator(".md-search__button").click()
        box, found = page.get_by_role("combobox"), page.locator("ol li a[href]:visible").first
        for query, first in FIRST_FOUND.items():
            box.fill(query)
            expect(found).to_have_attribute("href", re.compile(rf"/{first}\.html"), timeout=30_000)
            assert not re.search(r"\\[a-z]|\bdef ", found.inner_text())
