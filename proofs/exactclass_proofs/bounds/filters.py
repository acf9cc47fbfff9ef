"""Vectors with one radius each: how users' rows become them, their products, and the filters and moments on those."""

from itertools import product
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

from exactclass.engine.balls import FLOAT, FloatBall
from exactclass.engine.balls.floats import gamma
from exactclass.engine.frames import Frame
from exactclass.engine.gaussian import filters
from exactclass.engine.gaussian.filters import Affine
from exactclass.engine.refinement import PRECISIONS as WORKING_PRECISIONS
from exactclass.engine.vectors import DOUBLE, SINGLE, Extent, Format, length_from_squares, product_error

from ..kernel.terms import ProofError
from ..rounding.lemmas import FLOAT32, FLOAT64, PRECISIONS, Precision, use
from ..rounding.reals import ONE, ZERO, Real, variable
from ..rounding.signed import Block, Signed, SumOfSquares
from ..rounding.sizes import Count, Exponent, Size
from ..rounding.stand_ins import numpy_with, standing_in
from ..rounding.symbol import require_intact
from ..rounding.unknowns import MEAN, size_bound
from .balls import holds
from .bound import Argument, bound
from .symbols import (
    EVERY_WIDTH,
    FEATURE_BITS,
    IN_FLOAT64,
    LENGTHS,
    any_vector,
    at_most_root,
    count,
    has_floor,
    lengths_as_proved,
    off_by,
    refuse_other_format,
    size,
)

_EXTENT = "x is any vector within the radius of floats that are no longer than the length; both are over half the floor"


@bound(
    "Lengths and dot products of vectors",
    "every p up to 2^20 in float32 and 2^40 in float64",
    length_from_squares,
    Extent.of,
    product_error,
)
def vector_products(argument: Argument) -> None:
    """A length from a float sum of squares is at least the true one, and a float dot product is within its bound."""
    argument.suppose(_EXTENT, "so is y, and each term of a sum meets at most n roundings")
    for form, bits in FEATURE_BITS.items():
        width, terms, length, radius = count(40), count(bits if form is SINGLE else 40), variable(), variable()
        squares: Any = SumOfSquares(Block.unknown(length, PRECISIONS[form.dtype], (width, 1)), terms.value)
        at_most_root(argument, "the length is at least ‖x‖", length * length, length_from_squares(squares, terms, form))
        extent: Any = Extent.of(size(length), size(radius), form)
        argument.at_most("`Extent.of` lowers no length", length, extent.length.value)
        argument.at_most("it lowers no radius", radius, extent.radius.value)
        has_floor(argument, extent, form)
    width, roundings = count(40), count(40)
    (a, x), (b, y) = any_vector(width), any_vector(width)
    computed = a.mid.value * b.mid.value + off_by(_dot_error(a.mid, b.mid, roundings.value))
    error: Any = product_error(a.extent, b.extent, gamma(roundings))
    argument.within("xᵀy is within the error of the float product", x * y - computed, error.value)


def _dot_error(left: Block, right: Block, roundings: Real) -> Real:
    return FLOAT64.gamma(roundings) * left.bound() * right.bound() + left.entries * 2 * FLOAT64.underflow


class _Entry(Signed):
    """An entry of a row, or of the origin."""

    @property
    def T(self) -> "_Entry":
        return self

    def any(self) -> bool:
        """Only an origin that is given as 0 has no other entry, so a proof has to try that as well."""
        return bool(self.value.numerator)


def _subtract(row: _Entry, origin: _Entry, dtype: type) -> Signed:
    """The error of a difference is relative to the difference, however large its operands are."""
    use("rounding")
    exact = row.astype(dtype).value - origin.astype(dtype).value
    return Signed(exact + off_by(size_bound(exact) * PRECISIONS[dtype].unit), None, PRECISIONS[dtype])


def _framed(argument: Argument, form: Format, given: Precision | None, is_shifted: bool, is_scaled: bool) -> None:
    width, length, gap = count(FEATURE_BITS[form]), variable(), variable()
    offset, power = variable(), variable() if is_scaled else ONE
    origin = _Entry(off_by(offset) if is_shifted else ZERO, Size(offset, shape=(width, 1))).as_operand()
    shifted, measured = off_by(gap), list[Signed]()
    floats = _Entry(origin.value + shifted, None, given or FLOAT64).as_operand()

    def squares(subscripts: str, left: Signed, right: Signed) -> Size:
        if subscripts != "ij,ij->i" or left is not right:
            raise ProofError("something other than the squares of a row are added up")
        measured.append(left)
        return SumOfSquares(Block.unknown(length, left.precision, (width, 1)), width.value)

    parts: Any = origin, Exponent(power), SimpleNamespace(floats=floats, width=width, source=None if given else "exact")
    with standing_in(np=numpy_with(subtract=_subtract, einsum=squares)), lengths_as_proved():
        points: Any = Frame(parts[0], parts[1]).vectors(parts[2], form)
    refuse_other_format(points.mid, form)
    argument.claim("the floats that are returned are those that are measured", measured[0] is points.mid)
    argument.at_most("the length is at least theirs, ℓ", length, points.extent.length.value)
    has_floor(argument, points.extent, form)

    # If the errors have the length e, then the sizes have a length of at most ℓ + e, so e ≤ a(ℓ + e) + Σt.
    a, t = PRECISIONS[form.dtype].unit * 5 / 2, Real.of(3 * PRECISIONS[form.dtype].underflow)
    own = ZERO if given else off_by((offset + gap) * FLOAT64.unit + FLOAT64.underflow)
    t += ZERO if given else (offset * FLOAT64.unit + FLOAT64.underflow) * power
    words = "an entry is off by at most a times its size, plus some t"
    argument.within(words, (shifted + own) * power - points.mid.value, a * gap * power + t)
    words = "the radius is at least (aℓ + Σt)/(1 − a), which bounds the length of those errors"
    argument.at_most(words, a * length + width.value * MEAN * t, (1 - a) * points.extent.radius.value)


def _as_columns(argument: Argument) -> None:
    """See which conversion makes balls of a table whose floats are only the nearest to its numbers."""
    frame: Any = SimpleNamespace(of_ball=lambda ball: ball, of_exact=lambda rows: rows)
    table = MagicMock()
    conversions = {"number": lambda rows, bits: rows, "enclose": lambda *_: "floats", "_rounded_once": lambda _: "wide"}
    for bits in FLOAT, *WORKING_PRECISIONS:
        with standing_in(**conversions):
            found: Any = Frame.columns(frame, table, bits)
        argument.claim("as a ball, a row that was rounded is widened or read exactly", found in ("wide", table.exact()))


@bound("Rows as vectors in a frame", EVERY_WIDTH, Frame.vectors, Frame.columns)
def rows_in_a_frame(argument: Argument) -> None:
    """A row that is shifted, scaled and converted is within its radius, in each type of row and of result."""
    argument.suppose(
        "an entry is any float32 or float64, or any number whose nearest float64 is given",
        "its origin is any float64, and its scale any power of two",
        LENGTHS,
    )
    use("norms")
    for form, given, *case in product(FEATURE_BITS, [FLOAT32, FLOAT64, None], [False, True], [False, True]):
        _framed(argument, form, given, *case)
    _as_columns(argument)


class _Stack(Block):
    """A stack of one matrix."""

    def __matmul__(self, other: Signed) -> Any:
        return _Stack(super().__matmul__(other).value, shape=(self.shape[0], 1))


def any_map(width: Count, rows: Count | int, is_diagonal: bool = False) -> tuple[Any, Real, Real]:
    """Give a map with any extent that has its floor, and an A and a b that it stands for."""
    length, radius = variable(DOUBLE.floor / 2), variable(DOUBLE.floor / 2)
    matrix: Any = _Stack(off_by(length), shape=(width, 1) if is_diagonal else (rows, width)).as_operand()
    shift: Any = Block(off_by(length), shape=(rows, 1)).as_operand()
    found = Affine(matrix, shift, is_diagonal, Extent(size(length), size(radius)))
    return found, matrix.value + off_by(radius), shift.value + off_by(radius)


@bound("Affine maps of vectors", f"{IN_FLOAT64}, and as many rows", Affine.of, Affine.__call__)
def affine_maps(argument: Argument) -> None:
    """The image of a vector under a matrix of balls, with a shift, is within its error of the floats."""
    argument.suppose(_EXTENT, "A and b are any in their balls, and A may be diagonal")
    width, rows = count(24), count(24)
    sizes = [variable() for _ in range(4)]
    parts: Any = [
        Block.unknown(each, shape=shape) for each, shape in zip(sizes, [(rows, width), (rows, 1)] * 2, strict=True)
    ]
    made: Any = Affine.of(FloatBall.within(parts[0], parts[2]), FloatBall.within(parts[1], parts[3]))
    argument.claim("the map keeps the midpoints", made.matrix is parts[0] and made.shift is parts[1])
    has_floor(argument, made.extent)
    for each, found in zip(sizes, [made.extent.length] * 2 + [made.extent.radius] * 2, strict=True):
        at_most_root(argument, "its extent bounds the lengths of A and of b, and of their radii", each * each, found)
    points, x = any_vector(width)
    for function, A, b in any_map(width, rows), any_map(width, width, is_diagonal=True):
        images, errors = function(points)
        require_intact(images)
        argument.within("Ax + b is within the error of the image", A * x + b - images.value, errors.value)


def mapping_to(images: Block, errors: Real) -> Any:
    """Stand in for a map, as affine-maps proves it."""
    return lambda points: (images.as_operand(), size(errors))


@bound("The filters for labels", IN_FLOAT64, filters.linear_scores, filters.squared_lengths)
def label_filters(argument: Argument) -> None:
    """The filters enclose the linear score of a class, and the squared length of a whitened deviation."""
    argument.suppose("y is any vector within the error of its floats, as affine-maps shows of an image", LENGTHS)
    length, error, rows, nothing = variable(), variable(), count(24), list[Any]([None])
    score: Any = Signed.unknown(length)
    holds(
        argument,
        "y, if it has one entry",
        filters.linear_scores(mapping_to(score, error), *nothing),
        score.value + off_by(error),
    )
    images = Block.unknown(length, shape=(1, rows, 1))
    with lengths_as_proved():
        found: Any = filters.squared_lengths(mapping_to(images, error), *nothing)
    computed = found.mid
    argument.claim("the midpoint is the float sum of their squares", getattr(computed, "vector", None) is images)
    y, slip = images.value + off_by(error), off_by(_dot_error(images, images, rows.value))
    argument.within("the result holds ‖y‖²", y * y - (images.value * images.value + slip), found.radius.value)
