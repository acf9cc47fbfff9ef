"""Operands for the proofs. The shipped code takes them for arrays, so to the type checker they are anything."""

from contextlib import AbstractContextManager
from typing import Any

from exactclass.engine.vectors import DOUBLE, SINGLE, Extent, Format, Vectors

from ..kernel.terms import ProofError
from ..rounding import unknowns
from ..rounding.lemmas import PRECISIONS
from ..rounding.reals import Real, variable
from ..rounding.signed import Block, Signed, SumOfSquares
from ..rounding.sizes import Count, Shape, Size, is_single
from ..rounding.stand_ins import standing_in
from ..rounding.symbol import require_intact
from .bound import Argument

SMALLEST = 2.0**-1074
# For each format, log₂ of the most features that the proofs cover. Past 2^20, γ is too large for float32.
FEATURE_BITS = {SINGLE: 20, DOUBLE: 24}
EVERY_WIDTH = "every p up to 2^20 in float32 and 2^24 in float64"
IN_FLOAT64 = "every p up to 2^24"
LENGTHS = "`length_from_squares` bounds a length, as vector-products shows"


def size(value: Real | float, shape: Shape = (1, 1), root: Real | None = None) -> Any:
    """Give an array of floats that are not negative."""
    return Size(value, shape=shape, root=root).as_operand()


def python_float(value: Real | float) -> Any:
    return Size(value).as_array(False)


def count(bits: int) -> Any:
    """Give any count from 1 to 2^bits. All that is used of its root is its range."""
    return Count(variable(1, 2**bits), root=variable(1, 2 ** (bits / 2)))


def off_by(radius: Real) -> Real:
    """Give any number, vector or matrix of at most that size."""
    return unknowns.of_size(lambda: radius)


def refuse_unsummed(*results: Signed | Size) -> None:
    """A term that is left outside its sum would pass for the mean of all the terms, by the rule for `MEAN`."""
    require_intact(*results)
    if not all(is_single(result.shape) for result in results):
        raise ProofError("a result has an entry for each term of its sum")


def refuse_other_format(mid: Signed, form: Format) -> None:
    """The proofs that go on from a result count the roundings of its format, and of no other."""
    require_intact(mid)
    if mid.precision is not PRECISIONS[form.dtype]:
        raise ProofError("a midpoint is not of the type that its format names")


def vector(form: Format, width: Count, length: Real, radius: Real) -> tuple[Any, Real]:
    """Give any vector of floats with that extent, and a true vector that it stands for."""
    mid: Any = Block(off_by(length), None, PRECISIONS[form.dtype], (1, width)).as_operand()
    return Vectors(mid, Extent(size(length), size(radius))), mid.value + off_by(radius)


def any_vector(width: Count) -> tuple[Any, Real]:
    """Give any vector of float64 whose extent has the floor that `Extent.of` adds."""
    return vector(DOUBLE, width, variable(DOUBLE.floor / 2), variable(DOUBLE.floor / 2))


def has_floor(argument: Argument, extent: Any, form: Format = DOUBLE) -> None:
    """Prove of a result what is supposed of an operand."""
    for each in extent.length, extent.radius:
        argument.at_most("the length and the radius are at least half the floor", Real.of(form.floor / 2), each.value)


def at_most_root(argument: Argument, words: str, square: Real, bound: Any) -> None:
    """Prove that the root of a number is at most a bound."""
    argument.at_most(words, square, bound.value * bound.value)


def lengths_as_proved() -> AbstractContextManager[None]:
    """Stand in for `length_from_squares`, where it is called as vector-products calls it."""

    def length(squares: SumOfSquares, terms: Count, form: Format = DOUBLE) -> Size:
        if not isinstance(squares, SumOfSquares):
            raise ProofError("a length is taken from something other than a sum of squares")
        refuse_other_format(squares.vector, form)
        if not (Count.of(terms).value - squares.roundings).is_never_negative():
            raise ProofError("cannot show that all the roundings of a sum of squares are counted")
        return Size(squares.vector.bound() + variable())

    return standing_in(length_from_squares=length)
