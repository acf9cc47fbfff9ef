"""Make the cases of one method from samples."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from ...models.methods import CLASSIFIERS
from ..cases import OF_ESTIMATES, WITH_QUERIES, Case
from .data import Sample


class Maker:
    def __init__(self, method: str) -> None:
        self.method, self.is_classifier = method, method in CLASSIFIERS
        self.is_discriminant = method in ("lda", "qda")
        self.has_k, self.searches = method in ("knn", "neighbours"), method in ("knn", "neighbours", "distances")
        self.inverts = self.is_discriminant or method in OF_ESTIMATES
        self.has_data_frames = find_spec("pandas") is not None

    def plain(self, name: str, catches: str, sample: Sample, **options: Any) -> Case:
        """Take from a sample what the method has. The name is TIER/TITLE."""
        tier, title = name.split("/")
        options = {"k": 5, **options} if self.has_k else options
        y, queries = sample.y if self.is_classifier else None, sample.queries if self.method in WITH_QUERIES else None
        return Case(self.method, tier, title, catches, sample.X, y, queries, options)

    def close(self, name: str, catches: str, sample: Sample, **options: Any) -> Case:
        """Do the same, with more queries close to the boundaries between classes."""
        return closely(self.plain(name, catches, sample, **options))


def closely(case: Case, lines: int = 6, rounds: int = 4) -> Case:
    return replace(case, close_calls=(lines, rounds)) if case.y is not None else case


def written(X: Any, y: Any, queries: Any) -> Sample:
    return Sample(np.array(X, dtype=float), np.array(y), np.array(queries, dtype=float))
