"""What a model has learned. This is for the other parts of exactclass, and is not public."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..errors import InputError
from ..exact.number import Array
from ..exact.table import Table
from ..inputs import numbers
from ..inputs.names import by_names
from .training import Training

Rule = TypeVar("Rule", covariant=True)


@dataclass(frozen=True, eq=False)
class Fit(Generic[Rule]):
    """A rule that answers queries, and all that it was made from.

    Attributes
    ----------
    options
        As the user gave them.
    source
        Gives the training data, or else the arguments of `from_parameters`.
    float_type
        The name of the training data's type.
    chosen
        The names of the options that the user set.
    """

    model_name: str
    rule: Rule
    options: Mapping[str, Any]
    classes: Array
    width: int
    names: list[Any] | None
    source: Callable[[], Training | dict[str, Any]]
    float_type: str = "float64"
    chosen: frozenset[str] = frozenset()

    def queries(self, X: Any) -> Table:
        """Check queries. A data frame's columns are matched by name if the training data had names."""
        table = numbers.table(by_names(X, "X", self.names) if self.names else X, "X")
        if table.width != self.width:
            expected = f"{self.model_name} is expecting {self.width} features as input"
            raise InputError(f"X has {table.width} features, but {expected}")
        return table
