"""All that a formula may ask of the numbers it runs on: exact matrices, balls, or the terms of the proofs.

A formula may use `.T`, `@`, whole numbers and `+ - * /`, which act entry by entry and repeat a lone row or
column. It calls the methods through the functions here, so that it reads as a textbook does.
"""

from typing import Protocol, Self, TypeVar


class Ring(Protocol):
    """Matrices that can be added and multiplied."""

    @property
    def T(self) -> Self: ...
    def __neg__(self) -> Self: ...
    def __abs__(self) -> Self: ...
    def __add__(self, other: Self | int, /) -> Self: ...
    def __radd__(self, other: int, /) -> Self: ...
    def __sub__(self, other: Self | int, /) -> Self: ...
    def __rsub__(self, other: int, /) -> Self: ...
    def __mul__(self, other: Self | int, /) -> Self: ...
    def __rmul__(self, other: int, /) -> Self: ...
    def __matmul__(self, other: Self, /) -> Self: ...
    def dot(self, other: Self, /) -> Self: ...
    def total(self) -> Self: ...
    def total_across(self) -> Self: ...
    def trace(self) -> Self: ...
    def identity(self) -> Self: ...
    def dimension(self) -> Self: ...


class Ordered(Ring, Protocol):
    """Matrices whose largest entries can be found."""

    def largest(self) -> Self: ...


class Field(Ring, Protocol):
    """Matrices that can also be divided."""

    def __truediv__(self, other: Self | int, /) -> Self: ...
    def __rtruediv__(self, other: int, /) -> Self: ...


class Analytic(Field, Protocol):
    """Matrices that also have roots, logs and exponentials."""

    def sqrt(self) -> Self: ...
    def log(self) -> Self: ...
    def log1p(self) -> Self: ...
    def exp(self) -> Self: ...
    def pi(self) -> Self: ...


# A formula names the least that it needs. All its matrices are of one type.
R = TypeVar("R", bound=Ring)
O = TypeVar("O", bound=Ordered)  # noqa: E741
F = TypeVar("F", bound=Field)
A = TypeVar("A", bound=Analytic)


class Invertible(Protocol[R]):
    """A square matrix, in any form that can be solved with."""

    def solve(self, columns: R, /) -> R: ...


class Covariance(Invertible[R], Protocol[R]):
    """A positive definite matrix, in any such form."""

    def log_det(self) -> R: ...
    def dimension(self) -> R: ...


class Diagonal(Protocol[R]):
    """A diagonal matrix with positive entries."""

    @property
    def T(self) -> Self: ...
    def inverse_root(self) -> Self: ...
    def __matmul__(self, other: R, /) -> R: ...
    def __rmatmul__(self, other: R, /) -> R: ...


def dot(left: R, right: R) -> R:
    """Take uᵀv for each pair of columns."""
    return right.dot(left)


def solve(matrix: Invertible[R], columns: R) -> R:
    """Take A⁻¹v for each column."""
    return matrix.solve(columns)


def total(columns: R) -> R:
    """Add up the entries of each column: 1ᵀv."""
    return columns.total()


def total_across(columns: R) -> R:
    """Add up the columns: X1."""
    return columns.total_across()


def absolute(entries: R) -> R:
    """Take the size |t| of each entry."""
    return entries.__abs__()


def largest(columns: O) -> O:
    """Take the largest entry of each column."""
    return columns.largest()


def log(entries: A) -> A:
    """Take the natural logarithm of each entry."""
    return entries.log()


def log1p(entries: A) -> A:
    """Take log(1 + t) of each entry."""
    return entries.log1p()


def exp(entries: A) -> A:
    """Take the exponential of each entry."""
    return entries.exp()


def sqrt(entries: A) -> A:
    """Take the square root of each entry."""
    return entries.sqrt()


def trace(square: R) -> R:
    """Add up the diagonal."""
    return square.trace()


def identity(square: R) -> R:
    """Make the identity of the same size."""
    return square.identity()


def dimension(square: R) -> R:
    """Give the number of rows, p, as a number to calculate with."""
    return square.dimension()


def log_det(matrix: Covariance[R]) -> R:
    """Take the logarithm of the determinant."""
    return matrix.log_det()


def inverse_root(diagonal: Diagonal[R]) -> Diagonal[R]:
    """Take D^(-1/2) of a positive diagonal matrix."""
    return diagonal.inverse_root()


def pi(like: A) -> A:
    """Give 3.14159… as the same kind of number."""
    return like.pi()
