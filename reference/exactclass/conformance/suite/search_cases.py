"""The cases of k-NN, neighbours and matrices of distances: metrics, trees and approximate search."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..cases import Case
from .data import AWKWARD, PROBE, Sample, blobs
from .making import Maker, written

OTHER_METRICS = ("manhattan", "chebyshev", "cosine", "inner-product")


def with_metric(metric: Any, case: Case) -> Case:
    return replace(case, options={**case.options, "metric": metric})


def search_cases(make: Maker) -> Iterator[Case]:
    if not make.is_classifier:
        yield from _plain(make)
    yield from _metrics(make)
    yield from _near_duplicates(make)
    if make.has_k:
        yield from _trees(make)


def _plain(make: Maker) -> Iterator[Case]:
    """These are for neighbours and distances what `classifier_cases` has for k-NN."""
    sample = blobs("search", [20, 25], 3)
    yield make.plain("core/ordinary", "a slip in the formula, and lists out of order", sample)
    yield make.plain(f"core/{PROBE}", "a precision below float64", sample.mapped(lambda rows: rows / 0.7))
    yield make.plain("core/one-feature", "a matrix that collapses to a list", blobs("one", [12], 1))
    yield make.plain(
        "core/training-rows-as-queries", "distances to itself that are not 0", replace(sample, queries=sample.X)
    )
    copies = replace(sample, X=np.vstack([sample.X, sample.X[:9], sample.X[:5]]), queries=sample.X[:12] + 0.125)
    yield make.plain("core/duplicate-rows", "duplicates that are dropped or listed twice", copies)
    yield make.plain("core/integer-grid", "ties", blobs("grid", [60], 2, 40).mapped(np.rint))
    yield make.plain(
        "core/as-many-queries-as-rows", "mixed-up axes, and a diagonal set to 0", blobs("square", [9], 9, 9)
    )
    yield make.plain(
        "core/far-queries", "a search radius, and clipped distances", replace(sample, queries=sample.queries * 1000)
    )
    yield replace(
        make.plain("core/one-query-at-a-time", "state from earlier calls", replace(sample, queries=sample.queries[:8])),
        batch=1,
    )
    if make.has_k:
        for k in 1, 2, len(sample.X):
            yield make.plain(f"core/k-is-{k}", "too many or too few neighbours", sample, k=k)
    covariance = [[2, 1.5, 0], [1.5, 2, -0.25], [0, -0.25, 0.5]]
    yield with_metric(covariance, make.plain("core/mahalanobis", "a covariance taken for its inverse", sample))
    for tier, title, catches, width, change in AWKWARD:
        yield make.plain(f"{tier}/{title}", catches, blobs(title, [46], width).mapped(change))
    many = blobs("queries", [23], 2, queries=17_011 if make.has_k else 4201)
    yield make.plain("numerical/many-queries", "a last block that is dropped or misplaced", many)
    routes = blobs("routes", [84 if make.has_k else 4], 32, queries=4201).mapped(
        lambda rows: 128 * rows + np.tile([450_000, 5_400_000], 16)
    )
    yield make.plain("numerical/many-map-coordinates", "a code path for large batches that expands the square", routes)
    long = blobs("rows", [70_001], 2, queries=2)
    yield make.plain(
        "numerical/many-rows",
        "16-bit indices",
        replace(long, queries=long.X[:: -2917 if make.has_k else -70_000] + 2.0**-11),
    )


def _metrics(make: Maker) -> Iterator[Case]:
    sample = blobs("metrics", [14, 25, 18], 4, 40, apart=0.7)
    lengths = 2.0 ** (np.arange(len(sample.X)) % 7 - 3)[:, None]
    for metric in OTHER_METRICS:
        cases = [
            make.close(f"core/{metric}", "another metric", sample),
            make.plain(
                f"core/{metric}-of-unequal-lengths",
                "rows taken to have length 1",
                replace(sample, X=sample.X * lengths),
            ),
            make.plain(
                f"core/{metric}-of-opposite-rows",
                "signs, and a start from 0 or the least positive float",
                Sample(abs(sample.X) + 0.125, sample.y, -abs(sample.queries) - 0.125),
            ),
            make.plain(
                f"core/{metric}-of-training-rows", "a row's own distance", replace(sample, queries=sample.X[:20])
            ),
            make.plain(f"numerical/{metric}-in-tiny-units", "epsilons", sample.mapped(lambda rows: rows * 1e-9)),
            make.plain(
                f"numerical/{metric}-of-bytes",
                "uint8 arithmetic, which wraps",
                sample.mapped(lambda rows: (24 * rows + 128).clip(1, 255).astype(np.uint8)),
            ),
        ]
        if make.is_classifier and metric != "inner-product":
            cases.append(
                make.plain(f"core/{metric}-by-distance", "weights from another metric", sample, weights="distance")
            )
        yield from (with_metric(metric, case) for case in cases)
    parallel = replace(sample, queries=3 * sample.X[:20])
    yield with_metric(
        "cosine", make.plain("core/cosine-of-parallel-rows", "a root or arc cosine past its range", parallel)
    )


def _near_duplicates(make: Maker) -> Iterator[Case]:
    sample = blobs("near", [30, 30], 24, 16).mapped(lambda rows: rows / 0.7)
    yield make.plain(
        "numerical/wide-rows-as-queries",
        "zero distances that come out negative, or not as 0",
        replace(sample, queries=sample.X[:30]),
    )
    words = blobs("words", [40, 40], 40, 30).mapped(
        lambda rows: np.maximum(np.sign(rows - 1.5), 0) + (np.arange(40) == 0)
    )
    yield make.plain("core/sparse-words", "zeros that are skipped, and masses of ties", words)


def _trees(make: Maker) -> Iterator[Case]:
    spread = blobs("tree", [700, 800], 2, 60, apart=0.3)
    equal = np.where((np.arange(1500) % 5 < 2)[:, None], spread.X[0], spread.X)
    yield make.plain(
        "numerical/hundreds-of-equal-rows",
        "a split that never ends, or loses rows",
        replace(spread, X=equal, queries=np.vstack([equal[:1], spread.queries])),
    )
    yield make.plain(
        "numerical/all-rows-equal",
        "a split that never ends",
        written(np.ones((300, 2)), np.arange(300) % 7 // 6, [[1, 1], [0, 3]]),
    )
    yield make.plain(
        "numerical/thousands-of-ties",
        "a buffer of fixed size for the tied rows",
        written(np.arange(5000)[:, None] % 2, np.arange(5000) % 2, [[0.125], [0.75]]),
    )
    copies = written(np.arange(20_000)[:, None] < [[3, 3]], np.arange(20_000) % 2, [[0, 0.25], [1, 2]])
    yield make.plain("numerical/many-equal-rows", "a tree as deep as there are copies", copies)
    steps = spread.mapped(lambda rows: rows * np.array([1, 0]) + np.rint(rows) * np.array([0, 1]))
    yield make.plain("numerical/repeated-coordinates", "rows equal to a split that go to the wrong side", steps)
    for title, scale in ("small", 2.0**-6), ("large", 64):
        yield make.plain(
            f"numerical/{title}-tree",
            "a distance compared with a squared one in pruning",
            spread.mapped(partial(np.multiply, scale)),
        )
    outside = replace(spread, queries=spread.queries * 20)
    yield make.plain("numerical/queries-outside-the-tree", "bounds that hold only inside the data", outside)
    line = replace(spread, X=np.sort(spread.X, axis=0))
    yield make.plain("numerical/sorted-rows", "a tree that degenerates", line)
    cube = blobs("cube", [1000, 1100], 5, 80, apart=0.3)
    yield make.plain("numerical/deep-tree", "pruning too much", cube, k=12)
    stretched = [[400, 399], [399, 400]]
    yield with_metric(stretched, make.plain("numerical/stretched-metric", "pruning by a Euclidean bound", spread))
    for title, variance in ("light", 4096), ("heavy", 2.0**-12):
        weighted = make.plain(f"numerical/{title}-feature", "pruning by an unweighted bound", spread)
        yield with_metric([[variance, 0], [0, 1]], weighted)
    for metric in OTHER_METRICS:
        yield with_metric(metric, make.plain(f"numerical/{metric}-in-a-tree", "pruning by a Euclidean bound", cube))
    crowd = blobs("crowd", [6000, 6001], 2, 5, apart=0.3)
    yield make.plain("numerical/k-of-ten-thousand", "results that span a library's own batches", crowd, k=10_001)
    wide = blobs("approximate", [2500, 2500], 64, 200, apart=0.05)
    yield make.plain("numerical/wide-search", "approximate search", wide, k=10)
