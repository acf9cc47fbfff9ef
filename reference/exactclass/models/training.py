"""Training data, checked."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..engine.gaussian.moments import Sample
from ..engine.groups import stable_order
from ..exact.number import Array
from ..exact.table import Table
from ..inputs import labels, numbers
from ..inputs.names import feature_names


@dataclass(frozen=True, eq=False)
class Training:
    """Rows, the sorted classes, each row's index among those, and the features' names if they have any."""

    rows: Table
    classes: Array
    class_indices: Array
    names: list[Any] | None

    @classmethod
    def of(cls, X: Any, y: Any) -> Self:
        rows = numbers.samples(X)
        return cls(rows, *labels.encoded(y, "y", len(rows)), feature_names(X))

    @classmethod
    def unlabelled(cls, X: Any) -> Self:
        rows = numbers.samples(X)
        return cls(rows, np.zeros(1, dtype=np.intp), np.zeros(len(rows), dtype=np.intp), feature_names(X))

    def by_class(self) -> tuple[Self, Sample]:
        """Copy the rows, class by class. Give the copy, also in the form that moments are taken from."""
        order, counts = stable_order(self.class_indices), np.bincount(self.class_indices)
        indices = np.repeat(np.arange(len(counts), dtype=np.min_scalar_type(len(counts))), counts)
        copy = replace(self, rows=self.rows[order], class_indices=indices)
        return copy, Sample(copy.rows, counts)
