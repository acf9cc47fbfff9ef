"""What every kind of matrix offers: the exact ones here, and the balls that the engine encloses them in.

The last two axes are the rows and the columns. An axis before them makes a stack of matrices, such as one for each
class. Operators act entry by entry and broadcast as in NumPy, and indexing is NumPy's too.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from types import EllipsisType
from typing import Any, Self, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Operand: TypeAlias = "Entries | Array | int | float | Fraction"
_AxisIndex: TypeAlias = int | slice | Array | EllipsisType | None
Index: TypeAlias = _AxisIndex | tuple[_AxisIndex, ...]
_Kind = TypeVar("_Kind", bound="Entries")


class Undecided(ArithmeticError):
    """An operation cannot be carried out at this precision, so a higher one has to take over."""


class Entries(ABC):
    """A matrix that can be added and multiplied. It is kept as parallel arrays, such as midpoints and radii."""

    __array_ufunc__ = None  # so that NumPy leaves `array * entries` to us
    # When two kinds meet, both operands are converted to the one with the higher precedence.
    precedence: int

    @abstractmethod
    def parts(self) -> tuple[Array, ...]:
        """Give the parallel arrays, all of one shape."""

    @abstractmethod
    def with_parts(self, *parts: Array) -> Self:
        """Make a matrix like this one from such arrays."""

    @abstractmethod
    def constant(self, value: Operand) -> Self:
        """Convert to this kind."""

    @abstractmethod
    def plus(self, other: Self) -> Self: ...

    @abstractmethod
    def times(self, other: Self) -> Self: ...

    @abstractmethod
    def product(self, other: Self) -> Self:
        """Take the matrix product."""

    @abstractmethod
    def __neg__(self) -> Self: ...

    @abstractmethod
    def __abs__(self) -> Self: ...

    @abstractmethod
    def total(self) -> Self:
        """Add up the entries of each column."""

    @abstractmethod
    def bounds(self) -> tuple[Array, Array]:
        """Give a lower and an upper end for each entry, which can be compared with those of the other entries.

        An entry is certainly less than another if its upper end is below the other's lower end. For exact numbers
        the two ends are the same.
        """

    def aligned(self, others: Sequence[Self]) -> list[Self]:
        """Bring this and other matrices of its kind to a form in which their parts can be mixed."""
        return [self, *others]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.parts()[0].shape

    def rearranged(self, move: Callable[[Array], Array]) -> Self:
        return self.with_parts(*map(move, self.parts()))

    def __getitem__(self, index: Index) -> Self:
        return self.rearranged(lambda part: part[index])

    @property
    def T(self) -> Self:
        return self.rearranged(np.matrix_transpose)

    def column(self, index: int) -> Self:
        return self[..., index : index + 1]

    def diagonal(self) -> Self:
        """Give the diagonal as a column."""
        return self.rearranged(lambda part: part.diagonal(axis1=-2, axis2=-1)[..., None].copy())

    def picked(self, rows: Array) -> Self:
        """Take from each column the rows that are listed in the same column of `rows`."""
        return self.rearranged(lambda part: np.take_along_axis(part, rows, axis=-2))

    def replaced(self, mask: Array, other: Operand) -> Self:
        """Put the entries of `other` where the mask is set."""
        old, new = self.with_one_kind(other)
        old, new = old.aligned([new])
        return old.with_parts(*(np.where(mask, b, a) for a, b in zip(old.parts(), new.parts(), strict=True)))

    def with_one_kind(self, other: Operand) -> tuple[Self, Self]:
        if isinstance(other, Entries) and other.precedence > self.precedence:
            return cast(tuple[Self, Self], (other.constant(self), other))
        return self, self.constant(other)

    def __add__(self, other: Operand) -> Self:
        left, right = self.with_one_kind(other)
        return left.plus(right)

    def __sub__(self, other: Operand) -> Self:
        left, right = self.with_one_kind(other)
        return left.plus(-right)

    def __mul__(self, other: Operand) -> Self:
        left, right = self.with_one_kind(other)
        return left.times(right)

    def __matmul__(self, other: "Entries | Array") -> Self:
        if not isinstance(other, Entries | np.ndarray):
            return NotImplemented
        left, right = self.with_one_kind(other)
        return left.product(right)

    def __radd__(self, other: Operand) -> Self:
        return self + other

    def __rsub__(self, other: Operand) -> Self:
        return -self + other

    def __rmul__(self, other: Operand) -> Self:
        return self * other

    def dot(self, other: Self) -> Self:
        """Take uᵀv for each pair of columns."""
        return (self * other).total()

    def total_across(self) -> Self:
        return self.T.total().T

    def trace(self) -> Self:
        return self.diagonal().total()

    def identity(self) -> Self:
        return self.constant(np.eye(self.shape[-2], dtype=np.int8))

    def dimension(self) -> Self:
        return self.constant(self.shape[-2])


class Number(Entries):
    """A matrix of real numbers, on which every formula can run.

    A kind that is not exact returns, from every operation, a ball that holds the exact result.
    """

    @abstractmethod
    def reciprocal(self) -> Self: ...

    @abstractmethod
    def sqrt(self) -> "Number": ...

    @abstractmethod
    def log(self) -> "Number": ...

    @abstractmethod
    def exp(self) -> "Number": ...

    @abstractmethod
    def rounded(self, wanted: Array) -> tuple[Array, Array]:
        """Give floats, and mark those among the wanted that are certainly the nearest to the true entries."""

    def log1p(self) -> "Number":
        return (self + 1).log()

    def pi(self) -> Self:
        raise Undecided  # exact numbers have no form for it

    def scaled(self, exponents: Array | int) -> Self:
        """Multiply by 2^exponents, which broadcast as any factor does."""
        powers = np.frompyfunc(lambda exponent: Fraction(2) ** int(exponent), 1, 1)(np.atleast_2d(exponents))
        return self * np.asarray(powers)

    def __truediv__(self, other: Operand) -> Self:
        if isinstance(other, int):
            return self.scaled(-1) if other == 2 else self * Fraction(1, other)
        left, right = self.with_one_kind(other)
        return left.times(right.reciprocal())

    def __rtruediv__(self, other: Operand) -> Self:
        return self.reciprocal() * other


def joined(matrices: Sequence[_Kind], axis: int) -> _Kind:
    """Concatenate matrices along an axis: −2 puts them on top of each other, and −1 side by side."""
    if len(matrices) == 1:
        return matrices[0]
    finest = max(matrices, key=lambda matrix: matrix.precedence)
    first, *others = map(finest.constant, matrices)
    aligned = first.aligned(others)
    parts = zip(*(matrix.parts() for matrix in aligned), strict=True)
    return aligned[0].with_parts(*(np.concatenate(each, axis=axis) for each in parts))
