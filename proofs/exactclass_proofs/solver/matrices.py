"""Arrays and matrices of symbolic scalars, on which the shipped code runs as it is.

NumPy's own arrays can hold scalars, but every comparison in one is a branch.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NoReturn, Self
from unittest.mock import patch

import numpy as np

from exactclass.exact.number import Array, Number, Operand
from exactclass.spec import covariances, data, gaussians, neighbours

from .scalars import Scalar, all_of, any_of, maximum, minimum, scalar, truth, unknown

_COMPARISONS = {
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
}
# For each of NumPy's functions that would branch: what its operands are taken as, and what to do instead.
_UNBRANCHED: dict[np.ufunc, tuple[Callable[[Any], Any], Callable[[Any, Any], Any]]] = {
    **{ufunc: (scalar, compare) for ufunc, compare in _COMPARISONS.items()},
    np.minimum: (scalar, minimum),
    np.maximum: (scalar, maximum),
    np.logical_and: (truth, lambda *pair: all_of(pair)),
    np.logical_or: (truth, lambda *pair: any_of(pair)),
}


def each(function: Callable[[Any], Any], entries: Any) -> Array:
    """Apply a function to every entry."""
    return np.asarray(np.frompyfunc(function, 1, 1)(np.asarray(entries)), dtype=object)


class Unbranched(np.ndarray[Any, np.dtype[Any]]):
    """An array in which a comparison gives symbolic truths, and a minimum a symbolic choice. That saves paths."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        operands = [np.asarray(operand) for operand in inputs]
        if ufunc in _UNBRANCHED:
            lift, instead = _UNBRANCHED[ufunc]
            # An identity of None only says that the order of a reduction is free.
            ufunc, lifted = np.frompyfunc(instead, 2, 1, identity=None), 1 if method == "reduceat" else 2
            operands[:lifted] = [each(lift, one) for one in operands[:lifted]]
            options.pop("dtype", None)
        result = getattr(ufunc, method)(*operands, **options)
        return result.view(Unbranched) if isinstance(result, np.ndarray) else result


class Symbolic(Number):
    """A matrix that stands in for `Rational`. Logs, roots, exponentials and π are unknown functions."""

    precedence = 0

    def __init__(self, values: Any) -> None:
        self.values = each(scalar, np.atleast_2d(values))

    @classmethod
    def of(cls, values: Any) -> Self:
        return values if isinstance(values, cls) else cls(values)

    def parts(self) -> tuple[Array, ...]:
        return (self.values,)

    def with_parts(self, *parts: Array) -> Self:
        return type(self)(parts[0])

    def constant(self, value: Operand) -> Self:
        return self.of(value)

    def fractions(self) -> Array:
        """Give the entries, to be compared."""
        return self.values.view(Unbranched)

    def item(self) -> Scalar:
        return scalar(self.values.item())

    def __neg__(self) -> Self:
        return self.with_parts(-self.values)

    def __abs__(self) -> Self:
        return self.with_parts(abs(self.values))

    def plus(self, other: Self) -> Self:
        return self.with_parts(self.values + other.values)

    def times(self, other: Self) -> Self:
        return self.with_parts(self.values * other.values)

    def product(self, other: Self) -> Self:
        return self.with_parts(self.values @ other.values)

    def reciprocal(self) -> Self:
        return self.with_parts(1 / self.values)

    def total(self) -> Self:
        return self.with_parts(self.values.sum(axis=0))

    def largest(self) -> Self:
        return self.with_parts(self.fractions().max(axis=0))

    def applied(self, function: str) -> Self:
        """Apply an unknown function to each entry."""
        return self.with_parts(each(partial(unknown, function), self.values))

    def sqrt(self) -> Self:
        return self.applied("sqrt")

    def log(self) -> Self:
        return self.applied("log")

    def log1p(self) -> Self:
        return (self + 1).log()

    def exp(self) -> Self:
        return self.applied("exp")

    def pi(self) -> Self:
        return self.of(unknown("pi"))

    def _eliminated(self, columns: Array) -> tuple[Array, Scalar]:
        """Solve by Gauss and Jordan, and give the determinant too. A pivot that can be 0 fails the proof."""
        size, determinant = len(self.values), scalar(1)
        rows = np.hstack([self.values, columns])
        for i in range(size):
            determinant, scaled = determinant * rows[i, i], rows[i] / rows[i, i]
            rows = rows - rows[:, [i]] * scaled
            rows[i] = scaled
        return rows[:, size:], determinant

    def solve(self, columns: Self) -> Self:
        return self.with_parts(self._eliminated(columns.values)[0])

    def log_det(self) -> Self:
        return self.of(self._eliminated(self.values[:, :0])[1]).log()

    def bounds(self) -> tuple[Array, Array]:
        return self.fractions(), self.fractions()

    def zeros(self) -> Array:
        """Each entry is a branch, as these marks are used as masks."""
        return np.asarray(self.values == 0)

    def rounded(self, wanted: Array) -> NoReturn:
        raise TypeError("a symbol has no nearest float")


class AnyInverse:
    """Stands in for a covariance that is ready to solve with. It holds any symmetric matrix in place of Σ⁻¹.

    That matrix, and log det Σ, are unknown functions of Σ's entries. So one Σ cannot pass for another.
    """

    def __init__(self, covariance: Any, if_singular: str = "raise") -> None:
        entries = Symbolic.of(covariance).values
        places, kind = range(len(entries)), f"{if_singular}-{len(entries)}"
        self.inverse = np.array(
            [[unknown(f"inverse-{kind}-{min(i, j)}-{max(i, j)}", *entries.flat) for j in places] for i in places]
        )
        self.log_determinant = unknown(f"log-det-{kind}", *entries.flat)

    def solve(self, columns: Symbolic) -> Symbolic:
        return Symbolic(self.inverse) @ columns

    def log_det(self) -> Symbolic:
        return Symbolic(self.log_determinant)


@contextmanager
def on_symbols() -> Iterator[None]:
    """Have `spec` take symbols in place of its exact numbers and of its inverses."""
    with ExitStack() as stack:
        for module in covariances, data, gaussians, neighbours:
            stack.enter_context(patch.object(module, "Rational", Symbolic))
        for module in gaussians, neighbours:
            stack.enter_context(patch.object(module, "invertible", AnyInverse))
        stack.enter_context(patch.object(neighbours, "given", lambda matrix, _: matrix))
        yield
