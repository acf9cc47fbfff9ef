"""Results do not depend on how the work is cut into blocks, or on which filter is used."""

import re
import sys

import numpy as np
import pytest

import exactclass as ec
from tests.neighbours import problems

# These constants are all that says how much is worked on at once. Each is cut to a small share of itself.
SIZES = re.compile(r"_\w*(AT_ONCE|_ENTRIES|_ROWS|_SIDE|_WIDTH|MOST_PAIRS|MOST_QUERIES)")


def same_in_small_blocks(results, monkeypatch):
    expected, changed = results(), 0
    for module in [module for name, module in sys.modules.items() if name.startswith("exactclass.engine")]:
        for name in filter(SIZES.fullmatch, list(vars(module))):
            monkeypatch.setattr(module, name, max(getattr(module, name) // 64, 16))
            changed += 1
    assert changed > 15
    return all(map(np.array_equal, results(), expected))


@pytest.mark.parametrize("model", [ec.LDA(), ec.QDA()], ids=str)
def test_discriminants(model, monkeypatch):
    rng = np.random.default_rng(3)
    X, y = rng.normal(size=(3300, 3)) * rng.choice([1, 30], (3300, 1)), rng.integers(0, 3, 3300)
    X[-1], queries = 1e9, X[:300].astype(np.float32)

    def results():
        return model.fit(X[300:], y[300:]).admissible(queries), model.predict_proba(queries)

    assert same_in_small_blocks(results, monkeypatch)


@pytest.mark.parametrize("metric", problems.METRICS)
@pytest.mark.parametrize(("texture", "width"), [("tenths", 2), ("clusters", 12), ("unit-words", 24)])
def test_neighbours(texture, width, metric, monkeypatch):
    X, y, queries, option = problems.problem(
        np.random.default_rng(width), texture, metric, 2100 if width == 2 else 400, width, 300 if width == 2 else 60, 40
    )
    model = ec.KNN(4, "uniform" if metric == "inner-product" else "distance", option)

    def results():
        model.fit(X, y)
        whole = ec.distances(queries[:10], X, option)
        return *model.decide(queries), model.predict_proba(queries[:40]), *model.kneighbors(queries), whole

    assert same_in_small_blocks(results, monkeypatch)
