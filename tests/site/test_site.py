"""The built site in a browser, and the examples in the README. `make test-docs` builds the site and runs this."""

import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
from playwright.sync_api import sync_playwright

import exactclass as ec
from exactclass_proofs.results import CATALOGUE
from tests.conftest import needs

ROOT = Path(__file__).parents[2]
PAGES = sorted(page.stem for page in (ROOT / "docs").glob("*.md"))
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=ROOT / "site")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    needs(shutil.which("chromium"), "Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.mark.parametrize("name", PAGES)
def test_page(browser, address, name):
    page, troubles = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.route(
        lambda url: not url.startswith(address), lambda route: (troubles.append(route.request.url), route.abort())
    )
    page.on("response", lambda response: response.ok or troubles.append(response.url))
    page.on("pageerror", lambda error: troubles.append(str(error)))
    page.goto(f"{address}{name}.html", wait_until="networkidle")
    assert troubles == []
    assert page.locator(".katex-error, .katex [style*='#cc0000']").count() == 0
    assert page.locator(".arithmatex").count() == page.locator(".arithmatex .katex").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for link in set(page.eval_on_selector_all("article a[href]", "links => links.map(link => link.href)")):
        target, anchor = urldefrag(link)
        assert (
            f'id="{unquote(anchor)}"' in (ROOT / "site" / target.removeprefix(address)).read_text("utf-8") or not anchor
        )
    page.eval_on_selector_all(".katex, pre, code, svg", "parts => parts.forEach(part => part.remove())")
    assert not re.search(r"\$|\\[a-z(\[]", page.inner_text("article"))
    page.close()


def test_every_theorem_is_printed_once_and_every_public_name_is_shown():
    sources = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in PAGES)
    assert sorted(re.findall(r'theorem\("(.*?)"\)', sources)) == sorted(CATALOGUE)
    assert set(re.findall(r"^::: exactclass\.(\w+)$", sources, re.M)) - {"plot"} == set(ec.__all__)


@pytest.mark.parametrize("name", PAGES)
def test_every_example_on_a_page_is_run_by_the_build(name):
    source = (ROOT / f"docs/{name}.md").read_text("utf-8")
    for options, code in re.findall(r"^```(?:python|bash|sh|console)(.*?)\n(.*?)^```", source, re.M | re.S):
        assert 'exec="on"' in options or code.startswith('--8<-- "docs/examples/')


def test_a_broken_proof_fails_the_build(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "mkdocs.yml").write_text(
        "site_name: x\nmarkdown_extensions: [pymdownx.superfences]\nplugins: [markdown-exec]"
    )
    statuses = []
    for damage in "", "distances.squared_mahalanobis = lambda x, mean, covariance: (x - mean).T @ (x - mean)":
        lines = [
            "import sys; from exactclass.formulas import distances",
            damage,
            f"sys.path.insert(0, {str(ROOT / 'docs')!r})",
        ]
        lines.append("import site_tools; site_tools.theorem('whitened-distance')")
        (tmp_path / "docs/index.md").write_text('```python exec="on"\n' + "\n".join(lines) + "\n```")
        statuses.append(
            subprocess.run(
                ["mkdocs", "build", "--strict"], cwd=tmp_path, env=ENVIRONMENT, capture_output=True
            ).returncode
        )
    assert statuses == [0, 1]


def test_the_examples_in_the_readme_run_and_print_what_it_shows():
    readme = (ROOT / "README.md").read_text("utf-8")
    examples = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", readme, re.S)
    assert len(examples) == readme.count("```python") > 0
    for code, shown in examples:
        assert subprocess.check_output([sys.executable, "-c", code], text=True) == shown
    commands = re.findall(r"^exactclass .*", readme, re.M)
    for command in commands:
        result = subprocess.run(command, shell=True, cwd=ROOT, env=ENVIRONMENT, capture_output=True, text=True)
        assert result.returncode in (0, 1) and result.stdout and not result.stderr, command
    assert commands and all((ROOT / link).exists() for link in re.findall(r"\]\((.*?)\)", readme))
