"""Input that has no answer. `catches` completes "it answers …"."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..cases import OF_ESTIMATES, WITH_QUERIES, Case
from .data import Sample, blobs
from .making import Maker


def invalid_cases(make: Maker) -> Iterator[Case]:
    sample = blobs("invalid", [8, 9], 3, 4)
    if make.has_k:
        yield make.plain("invalid/k-above-the-rows", "a k above the number of rows", sample, k=len(sample.X) + 3)
    if make.inverts:
        yield make.plain("invalid/one-row", "a single training row", Sample(sample.X[:1], sample.y[:1], sample.queries))
    if make.method in WITH_QUERIES:
        for title, width in ("narrow", 2), ("wide", 4):
            queries = np.hstack([sample.queries] * 2)[:, :width]
            yield make.plain(
                f"invalid/{title}-queries", f"queries that are too {title}", replace(sample, queries=queries)
            )
        queries = np.where(np.eye(4, 3, dtype=bool), np.nan, sample.queries)
        yield make.plain("invalid/nan-in-queries", "queries with NaN", replace(sample, queries=queries))
    if make.method not in OF_ESTIMATES:
        X = np.where(np.eye(len(sample.X), 3, dtype=bool), np.nan, sample.X)
        yield make.plain("invalid/nan-in-rows", "training rows with NaN", replace(sample, X=X))
