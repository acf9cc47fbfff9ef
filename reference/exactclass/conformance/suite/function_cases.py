"""The cases of means, covariances, Mahalanobis distance and whitening."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..cases import Case
from ..questions import options_of
from .data import AWKWARD, PROBE, SINGULAR, Sample, blobs
from .making import Maker


def function_cases(make: Maker) -> Iterator[Case]:
    method, case = make.method, make.plain
    plain = blobs("functions", [7, 6], 3)
    yield case("core/correlated", "a slip in the formula, and ignored correlations", plain)
    yield case(f"core/{PROBE}", "rounded results, and a precision below float64", plain.mapped(lambda rows: rows / 0.7))
    yield case("core/away-from-zero", "a missing mean", plain.mapped(lambda rows: rows + np.array([5, -3, 8])))
    yield case("core/one-feature", "a matrix that collapses to a number, and σ in place of σ²", blobs("one", [9], 1))
    yield case("core/few-rows", "the wrong divisor, and mixed-up axes", blobs("few", [4], 3, queries=3))
    yield case(
        "core/rows-in-reverse", "answers that depend on the order of the rows", replace(plain, X=plain.X[::-1].copy())
    )
    yield case(
        "core/duplicate-rows", "duplicates that are dropped", replace(plain, X=np.vstack([plain.X, plain.X[:4]]))
    )
    cross = np.array([[2.0, 0], [-2, 0], [0, 2], [0, -2], [0, 0]])
    yield case(
        "core/equal-eigenvalues",
        "a division by the gap between eigenvalues, and zero distances",
        Sample(cross, plain.y, cross),
    )
    if method == "covariance":
        for title, unbiased in ("unbiased", True), ("maximum-likelihood", False):
            yield case(f"core/{title}", "the wrong divisor", plain, unbiased=unbiased)
        yield case("core/one-row", "a row taken for a feature", blobs("row", [1], 3), unbiased=False)
        yield case("core/more-features-than-rows", "guessing which axis holds the samples", blobs("wide", [3], 5))
        yield case("core/as-many-features-as-rows", "rows and columns mixed up", blobs("square", [4], 4))
    if method in ("mahalanobis", "density"):
        yield case("core/far-queries", "distances that are clipped", replace(plain, queries=plain.queries * 1000))
        few = replace(plain, queries=plain.queries[:6])
        yield replace(case("core/one-query-at-a-time", "a covariance taken from the batch", few), batch=1)
        yield case(
            "numerical/many-queries", "a last block that is dropped or misplaced", blobs("queries", [20], 2, 17_011)
        )
        # The mean is a whole number, so it is a uint8 too.
        pixels = np.array([[8, 100], [10, 130], [12, 106], [14, 112]], dtype=np.uint8)
        yield case("numerical/bytes-about-a-byte", "uint8 differences, which wrap", Sample(pixels, plain.y, pixels))
    if method == "whitening":
        uneven = plain.mapped(lambda rows: rows * np.array([1, 2, 0.5]))
        for kind in options_of(method)["kind"].words:
            yield case(f"core/{kind}", "another whitening than was asked for", uneven, kind=kind)

    for tier, title, catches, width, change in AWKWARD:
        # A covariance that overflows or underflows cannot be handed over as floats.
        if tier != "extreme":
            yield case(f"{tier}/{title}", catches, blobs(title, [10 * width + 11], width).mapped(change))
    for title, scale in ("huge-values", 1e150), ("minute-values", 1e-150):
        scaled = Sample(plain.X * scale, plain.y, plain.queries * scale)
        yield case(f"extreme/{title}", "products of variances that overflow or underflow", scaled)
    for title, change in SINGULAR:
        catches = "an answer where there is none" if make.inverts else "a division by a zero variance"
        yield case(f"{'extreme' if make.inverts else 'core'}/{title}", catches, plain.mapped(change))
    long = blobs("rows", [70_001], 2)
    drifting = replace(long, X=long.X + (np.arange(70_001) // 256)[:, None] * np.array([2.0**-6, 0]))
    yield case("numerical/many-rows", "subsampling, and blocks that are merged wrongly", drifting)
    wide = blobs("features", [230], 67 if method == "whitening" else 131)
    yield case("numerical/many-features", "a last block that is dropped or misplaced", wide)
    if method == "density":
        for title, factor in ("underflows", 2.0**-7), ("overflows", 2.0**7):
            wide = blobs("determinant", [160], 90, 4).mapped(partial(np.multiply, factor))
            yield case(f"numerical/determinant-that-{title}", "a determinant taken before its log", wide)
