"""Matrix expressions with symbolic dimensions, kept as they were written.

A term follows the protocol of `exactclass.formulas`. It has no `shape` attribute and no truth
value, so a formula cannot treat one size differently from another.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NoReturn, TypeAlias

# The names of two dimensions. "1" is the only one whose size is fixed.
Shape: TypeAlias = tuple[str, str]
Operand: TypeAlias = "Term | int | Fraction"
SCALAR: Shape = ("1", "1")


class ProofError(Exception):
    """A term is ill-formed, or a claim is not proved."""


@dataclass(frozen=True, eq=False)
class Term:
    """An operation on operands. A leaf has none: its `label` and `dimensions` describe it."""

    operation: str
    operands: tuple["Term", ...] = ()
    label: str = ""
    dimensions: Shape = SCALAR
    _shape: Shape = field(init=False, repr=False)

    def __post_init__(self) -> None:
        # Nothing in a term may change after a fact about it was proved.
        parts = (self.operation, self.label, self.dimensions, *self.dimensions, self.operands, *self.operands)
        if list(map(type, parts)) != [str, str, tuple, str, str, tuple, *[Term] * len(self.operands)]:
            raise ProofError("a term is made of strings, tuples and other terms")
        object.__setattr__(self, "_shape", _checked_shape(self))

    def __bool__(self) -> NoReturn:
        raise ProofError("a formula may not branch on a term")

    @property
    def T(self) -> "Term":
        return Term("transpose", (self,))

    def __neg__(self) -> "Term":
        return Term("negate", (self,))

    def __add__(self, other: Operand) -> "Term":
        return Term("add", _repeated(self, lift(other)))

    def __radd__(self, other: Operand) -> "Term":
        return lift(other) + self

    def __sub__(self, other: Operand) -> "Term":
        return Term("subtract", _repeated(self, lift(other)))

    def __rsub__(self, other: Operand) -> "Term":
        return lift(other) - self

    def __mul__(self, other: Operand) -> "Term":
        operands = (self, lift(other))
        return Term("scale" if SCALAR in map(shape, operands) else "entrywise", operands)

    def __rmul__(self, other: Operand) -> "Term":
        return lift(other) * self

    def __truediv__(self, other: Operand) -> "Term":
        return Term("divide", (self, lift(other)))

    def __rtruediv__(self, other: Operand) -> "Term":
        return lift(other) / self

    def __matmul__(self, other: "Term") -> "Term":
        return Term("product", (self, other))

    def __rmatmul__(self, other: "Term") -> "Term":
        return Term("product", (other, self))

    def __abs__(self) -> NoReturn:
        raise ProofError("the kernel has no absolute value")

    def dot(self, left: "Term") -> "Term":
        # On several columns the formulas' `dot` is not a matrix product: it pairs them off.
        if shape(self)[1] == shape(left)[1] == "1":
            return left.T @ self
        return Term("entrywise", (left, self)).total()

    def solve(self, columns: "Term") -> "Term":
        return inv(self) @ columns

    def total(self) -> "Term":
        return ones(shape(self)[0]).T @ self

    def total_across(self) -> "Term":
        return self @ ones(shape(self)[1])

    def log(self) -> "Term":
        return Term("log", (self,))

    def log1p(self) -> "Term":
        return (1 + self).log()

    def exp(self) -> "Term":
        return Term("exp", (self,))

    def sqrt(self) -> "Term":
        return Term("sqrt", (self,))

    def inverse_root(self) -> "Term":
        return Term("inverse_root", (self,))

    def log_det(self) -> "Term":
        return det(self).log()

    def trace(self) -> "Term":
        return Term("trace", (self,))

    def identity(self) -> "Term":
        return identity(shape(self)[0])

    def dimension(self) -> "Term":
        return named(shape(self)[0], self.identity().trace())

    def pi(self) -> "Term":
        return Term("pi")


def _checked_shape(term: Term) -> Shape:
    shapes = [shape(operand) for operand in term.operands]
    match term.operation, *shapes:
        case ("symbol",):
            return term.dimensions
        case ("identity",) if term.dimensions[0] == term.dimensions[1]:
            return term.dimensions
        case ("ones",) if term.dimensions[1] == "1":
            return term.dimensions
        case ("number" | "pi",):
            return SCALAR
        case ("named" | "negate" | "log" | "exp" | "sqrt", (rows, columns)):
            return rows, columns
        case ("transpose", (rows, columns)):
            return columns, rows
        case ("inv" | "inverse_root", (rows, columns)) if rows == columns:
            return rows, columns
        case ("det" | "trace", (rows, columns)) if rows == columns:
            return SCALAR
        case ("add" | "subtract" | "entrywise", left, right) if left == right:
            return shapes[0]
        case ("scale", ("1", "1"), _):
            return shapes[1]
        case ("scale" | "divide", _, ("1", "1")):
            return shapes[0]
        case ("product", (rows, inner), (other_inner, columns)) if inner == other_inner:
            return rows, columns
    raise ProofError(f"{term.operation} is not defined for the shapes {shapes}")


def _repeated(left: Term, right: Term) -> tuple[Term, Term]:
    """Repeat a lone row or column to fit the other operand, by a product with a vector of ones."""

    def fitted(term: Term, target: Shape) -> Term:
        if shape(term)[0] == "1" != target[0]:
            term = ones(target[0]) @ term
        return term @ ones(target[1]).T if shape(term)[1] == "1" != target[1] else term

    return fitted(left, shape(right)), fitted(right, shape(left))


def shape(term: Term) -> Shape:
    return term._shape


def lift(value: Operand) -> Term:
    """Turn an exact number into a term."""
    if isinstance(value, Term):
        return value
    if type(value) not in (int, Fraction):
        raise ProofError(f"{value!r} is not an exact number")
    return Term("number", label=str(value))


def symbol(name: str, rows: str = "1", columns: str = "1") -> Term:
    return Term("symbol", label=name, dimensions=(rows, columns))


def identity(size: str) -> Term:
    return Term("identity", dimensions=(size, size))


def ones(size: str) -> Term:
    return Term("ones", dimensions=(size, "1"))


def named(name: str, term: Term) -> Term:
    """Abbreviate a term in print. Its meaning does not change."""
    return Term("named", (term,), name)


def inv(term: Term) -> Term:
    return Term("inv", (term,))


def det(term: Term) -> Term:
    return Term("det", (term,))


@dataclass(frozen=True, eq=False)
class Claim:
    """`left = right` for two matrices, or `left ≥ right` or `left > right` for two scalars."""

    left: Term
    relation: str
    right: Term

    def __post_init__(self) -> None:
        is_zero = (self.right.operation, self.right.label) == ("number", "0")
        fits = shape(self.left) == shape(self.right) or is_zero
        if not fits or self.relation not in (("=", "≥", ">") if shape(self.left) == SCALAR else ("=",)):
            raise ProofError(f"{self.relation} cannot relate {shape(self.left)} to {shape(self.right)}")

    @property
    def difference(self) -> Term:
        return self.left - self.right


def equal(left: Operand, right: Operand) -> Claim:
    return Claim(lift(left), "=", lift(right))


def at_least(left: Operand, right: Operand) -> Claim:
    return Claim(lift(left), "≥", lift(right))


def greater(left: Operand, right: Operand) -> Claim:
    return Claim(lift(left), ">", lift(right))
