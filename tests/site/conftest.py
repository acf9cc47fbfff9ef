"""The built site, served on this machine, and a browser that may go nowhere else."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import needs

ROOT = Path(__file__).parents[2]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SEARCH_WORKER = "**/workers/search.*.js"
# The page that each search should find first. No two in a row are the same, so that an earlier result cannot pass.
FIRST_FOUND = {
    "centroid": "route",
    "pooling the covariance": "lda",
    "whitening invariance": "route",
    "Mahalanobis": "mahalanobis",
    "baseline": "what-now",
}


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@pytest.fixture(scope="session")
def address():
    with served(ROOT / "site") as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    needs(shutil.which("chromium"), "Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*QUIET, "--disable-gpu"])


@pytest.fixture(scope="session")
def tab(browser, address):
    """One page for all the tests, since a new one costs more than most of them, and what has gone wrong in it."""
    page, troubles = browser.new_page(reduced_motion="reduce"), []
    # The theme would keep the colour scheme of the first visit.
    page.add_init_script('if (location.protocol === "http:") localStorage.clear()')
    page.route(
        lambda url: not url.startswith(address), lambda route: (troubles.append(route.request.url), route.abort())
    )
    page.on("response", lambda response: response.status < 400 or troubles.append(response.url))
    page.on("pageerror", lambda error: troubles.append(str(error)))
    return page, troubles


@pytest.fixture
def visit(tab, address):
    """Open a page, by default on a phone. A request that fails or leaves the site, or an error, fails the test."""
    page, troubles = tab
    troubles.clear()

    def visit(name, width=375, scheme="light", searches=False):
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": 700})
        page.emulate_media(color_scheme=scheme)
        # The theme's worker would index the whole site on every visit.
        page.unroute(SEARCH_WORKER)
        if not searches:
            page.route(SEARCH_WORKER, lambda route: route.fulfill(content_type="text/javascript", body=""))
        page.goto(f"{address}{name}.html")
        return page

    yield visit
    assert troubles == []
