"""The radii of the points on which Mahalanobis and cosine distances are filtered."""

from types import SimpleNamespace
from typing import Any

from exactclass.engine.neighbours import embeddings
from exactclass.engine.neighbours.embeddings import Directions, Whitened
from exactclass.engine.vectors import DOUBLE, Extent, Vectors

from ..kernel.terms import ProofError
from ..rounding.lemmas import FLOAT64, use
from ..rounding.reals import Real, variable
from ..rounding.signed import Block
from ..rounding.sizes import Count, Exponent, Size
from ..rounding.stand_ins import numpy_with, standing_in
from ..rounding.symbol import is_infinite
from .bound import Argument, bound
from .symbols import (
    EVERY_WIDTH,
    FEATURE_BITS,
    IN_FLOAT64,
    LENGTHS,
    any_vector,
    count,
    has_floor,
    lengths_as_proved,
    off_by,
    size,
    vector,
)


def _has_extent(argument: Argument, points: Any, truth: Real, form: Any = DOUBLE) -> None:
    argument.within("the floats are no longer than the length", points.mid.value, points.extent.length.value)
    argument.within("the true image is within the radius", truth - points.mid.value, points.extent.radius.value)
    has_floor(argument, points.extent, form)


@bound("Images in a frame", EVERY_WIDTH, embeddings._Mapped.of_rows)
def mapped_points(argument: Argument) -> None:
    """When an image is shifted, scaled and converted, the errors of the two steps add up."""
    argument.suppose("the frame scales all features alike, and holds the floats of the image as rows-in-a-frame shows")
    for form, bits in FEATURE_BITS.items():
        width, power = count(bits), variable()
        images, image = any_vector(width)
        moved, moved_floats = vector(form, width, variable(), variable())

        def vectors(table: object, its_form: object, case: tuple[Any, ...] = (images, form, moved)) -> Any:
            if table is not case[0].mid or its_form is not case[1]:
                raise ProofError("something other than the image is moved")
            return case[2]

        frame = SimpleNamespace(vectors=vectors, exponents=Exponent(power))
        embedding: Any = SimpleNamespace(_images=lambda _, images=images: images, _frame=frame)
        with standing_in(Table=lambda floats: floats, int=lambda exponent: exponent):
            found = embeddings._Mapped.of_rows(embedding, embedding, form)
        _has_extent(argument, found, moved_floats + (image - images.mid.value) * power, form)


@bound("Whitened points", IN_FLOAT64, Whitened.__init__, Whitened._images)
def whitened_points(argument: Argument) -> None:
    """A whitened point is within its radius, and the distortion allows for the whitener's excess."""
    argument.suppose("an image is within its error, as affine-maps shows", LENGTHS)
    use("near-identity")
    width, error = count(24), variable()
    images = Block.unknown(variable(), shape=(width, 1))
    rows: Any = SimpleNamespace(width=width)
    for bits in range(1, 100):
        covariance: Any = SimpleNamespace(
            whitener=lambda _, bits=bits: SimpleNamespace(scales=None, matrix="W", excess_bits=bits)
        )
        frame: Any = SimpleNamespace(vectors=lambda rows: "in the frame")
        same = SimpleNamespace(of=lambda matrix: matrix)
        with standing_in(enclose=lambda ball, _: ball, FloatBall=same, Affine=SimpleNamespace(of=lambda *parts: parts)):
            embedding: Any = Whitened(rows, covariance, frame)
        matrix, shift = embedding._map
        argument.claim("the map is the whitener's matrix, with no shift", matrix == "W" and shift.is_zero)
        ε = Real.of(2.0**-bits)
        argument.at_most("the distortion is at least ε/(1 − ε)", ε / (1 - ε), Real.of(embedding.distortion))
    embedding._map = {"in the frame": (images, size(error))}.get
    with lengths_as_proved():
        _has_extent(argument, embedding._images(rows), images.value + off_by(error))


class _Row(Block):
    """A row that is to be divided by a number."""

    def __truediv__(self, divisor: Size) -> Any:
        return SimpleNamespace(divisor=divisor)


@bound("Unit vectors", IN_FLOAT64, Directions._images)
def unit_vectors(argument: Argument) -> None:
    """A point over its computed length is within its radius of the true direction, or is unknown if it is too short."""
    argument.suppose(
        "x* is within r of floats x, so their directions are within 2r/‖x‖ of each other, by the triangle inequality",
        "the root of a sum of squares is off by no larger a share than the sum is",
    )
    use("norms")
    width, floor, u = count(24), DOUBLE.floor, FLOAT64.unit
    # In the squares of a vector that is as long as the floor, underflow counts for far less than a rounding.
    share, length, radius = FLOAT64.gamma(width.value) + u / 2**20, variable(floor), variable(floor / 2)
    root = length * (1 + share * (variable(0, 2) - 1))
    found = _divided(width, length, radius, root)
    divisor, lost = found.mid.divisor, width.value * FLOAT64.underflow
    # Each entry of the quotient is rounded too.
    longest, shortest = length / divisor.least * (1 + u) + lost, length / divisor.most() * (1 - u) - lost
    argument.at_most("the floats are no longer than the length", longest, found.extent.length.value)
    for error in longest - 1, 1 - shortest:
        words = "the true direction is within the radius"
        argument.at_most(words, error + 2 * radius / length, found.extent.radius.value)
    has_floor(argument, found.extent)
    found = _divided(width, variable(0, floor), radius, variable(floor / 2**500, 1.5 * floor))
    argument.claim("a vector that is shorter than the floor gives an infinite radius", is_infinite(found.extent.radius))


def _divided(width: Count, length: Real, radius: Real, root: Real) -> Any:
    """Give the image of a row whose sum of squares, as computed, has this root."""
    row: Any = _Row.unknown(length, shape=(1, width))
    points = Vectors(row, Extent(size(length + variable()), size(radius)))

    def squares(subscripts: str, left: Block, right: Block) -> Size:
        if subscripts != "ij,ij->i" or left is not row or right is not row:
            raise ProofError("something other than the squares of a row are added up")
        return Size(root * root, root=root)

    embedding: Any = SimpleNamespace(_input_frame=SimpleNamespace(vectors=lambda _: points))
    rows: Any = SimpleNamespace(width=width)
    with standing_in(np=numpy_with(einsum=squares, full=lambda _, value: value), len=lambda _: 1):
        return Directions._images(embedding, rows)
