"""The cases of estimators that only some implementations have."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..cases import Case
from .data import blobs
from .making import Maker


def option_cases(make: Maker) -> Iterator[Case]:
    sample = blobs("estimators", [9, 21, 13], 4).mapped(lambda rows: rows * np.array([1, 4, 0.5, 2]))
    few = blobs("few-rows", [5, 6, 5], 17)
    if make.is_discriminant:
        yield make.close("core/diagonal", "correlations that are kept", sample, diagonal=True)
        yield make.close("core/diagonal-of-few-rows", "a full inverse", few, diagonal=True)
        priors = [0.5, 0.125, 0.375]
        yield make.close("core/diagonal-with-priors", "misplaced priors", sample, diagonal=True, priors=priors)
        for title, change in ("timestamps", lambda rows: rows + 1.7e9), ("tiny-units", lambda rows: rows * 1e-9):
            yield make.close(
                f"numerical/diagonal-{title}", "one-pass variances, and floors", sample.mapped(change), diagonal=True
            )
        yield make.close("core/epsilon", "an ε that is scaled or left out", sample, epsilon=0.25)
        flat = sample.mapped(lambda rows: rows * np.array([1, 1, 1, 0]))
        yield make.close("core/epsilon-of-singular-data", "inverting first", flat, epsilon=2.0**-10)
    if make.method == "lda":
        for singular in "pseudo-inverse", "standardised-pseudo-inverse":
            yield make.close(f"core/{singular}-of-few-rows", "the other pseudo-inverse", few, singular=singular)
        genes = blobs("genes", [9, 8], 1025, 6, apart=0.05)
        yield make.plain("numerical/many-features-shrunk", "blocks of features", genes, shrinkage="ledoit-wolf")
    if make.is_discriminant or make.method == "covariance":
        for shrinkage in "ledoit-wolf", "auto":
            for title, data in (shrinkage, sample), (f"{shrinkage}-of-few-rows", few):
                yield make.close(f"core/{title}", "a wrong amount", data, shrinkage=shrinkage)
    if make.method == "covariance":
        yield make.plain("core/shrinkage", "a wrong target", sample, shrinkage=0.25)
        round_data = replace(sample, X=blobs("round", [6], 2).X * np.array([1, 0.875]))
        yield make.plain("core/ledoit-wolf-at-its-limit", "an amount above 1", round_data, shrinkage="ledoit-wolf")
    if make.method in ("mean", "covariance"):
        yield from _weighted(make)


def _weighted(make: Maker) -> Iterator[Case]:
    sample = blobs("weights", [9, 8], 3).mapped(lambda rows: rows + np.array([5, -3, 8]))
    counts = [(7 * row) % 5 for row in range(len(sample.X))]
    fractions = [(1 + count) / 8 for count in counts]
    counted, relied = (
        {"weighting": kind} if make.method == "covariance" else {} for kind in ("counts", "reliabilities")
    )
    yield make.plain(
        "core/counts", "an unweighted mean or divisor, and weights of 0", sample, weights=counts, **counted
    )
    yield make.plain("core/reliabilities", "the divisor of counts", sample, weights=fractions, **relied)
    yield make.plain(
        "core/equal-weights", "weights that are not normalised", sample, weights=[3] * len(counts), **relied
    )
    far = sample.mapped(lambda rows: rows + 1.7e9)
    yield make.plain("numerical/weighted-timestamps", "one-pass sums", far, weights=counts, **counted)
    if make.method == "covariance":
        for title, weights, kind in ("counts", counts, counted), ("reliabilities", fractions, relied):
            yield make.plain(
                f"core/unbiased-{title}", "the wrong divisor", sample, weights=weights, unbiased=True, **kind
            )
