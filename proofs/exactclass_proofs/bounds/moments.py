"""The radii of the sums and the products of the rows, from which the filters take means and covariances."""

import inspect
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np

from exactclass.engine.gaussian import moments
from exactclass.engine.gaussian.moments import Sample
from exactclass.engine.vectors import Extent
from exactclass.exact.table import Table

from ..rounding.lemmas import FLOAT64, use
from ..rounding.reals import ZERO, variable
from ..rounding.signed import Block, SumOfSquares
from ..rounding.sizes import Count
from ..rounding.stand_ins import standing_in
from .bound import Argument, bound
from .symbols import LENGTHS, count, has_floor, lengths_as_proved, size


def _extents(argument: Argument) -> None:
    root, length, centre, roundings = variable(1, 2**20), variable(), variable(), count(40)
    rows: Any = Count(root * root, root=root)
    squares: Any = SumOfSquares(Block.unknown(length, shape=(rows, 1)), roundings.value)
    u, η = FLOAT64.unit, FLOAT64.underflow
    for are_exact in True, False:
        with lengths_as_proved():
            extent: Any = moments._of_differences(squares, roundings, rows, size(centre), are_exact)
        # An entry of a float x is at most |a|(1 + u) + c in size.
        of_floats = ZERO if are_exact else u * (1 + u) * length + (u * centre + η) * root
        argument.at_most("the length is at least that of the differences", length, extent.length.value)
        argument.at_most("the radius is at least that of their errors", u * length + of_floats, extent.radius.value)
        has_floor(argument, extent)
    extent = moments._of_ones(rows)
    argument.at_most("a vector of n ones is no longer than its length", root, extent.length.value)
    has_floor(argument, extent)


def _sums(argument: Argument, sample: Sample) -> None:
    """Sum a sample as if its blocks had any number of rows, with words in place of extents and errors."""
    longest, block_count = count(39), len(list(sample._blocks()))

    def counted(terms: Count) -> None:
        words = "each bound counts a term's roundings within its block, and one for each other block"
        argument.at_most(words, longest.value + block_count - 1, Count.of(terms).value)

    def named(name: str, like: Any) -> Extent:
        return Extent(*(np.full(like.shape, f"{name}.{part}", dtype=object) for part in ("length", "radius")))

    def differences(squares: Any, terms: Count, rows: Any, centre: Any, are_exact: bool) -> Extent:
        counted(terms)
        argument.claim("floats count as exact only if they are", not are_exact or sample.rows.source is None)
        sizes = sample.counts.sum() if sample.is_pooled else sample.counts[:, None, None]
        argument.claim(
            "n and c are large enough", (rows >= sizes).all() and (centre[..., 0] >= abs(sample.centres)).all()
        )
        return named("a", squares)

    def error(left: Extent, right: Extent, rounding: list[Count]) -> Any:
        counted(*rounding)
        return left.length + " " + left.radius + " " + right.length + " " + right.radius

    stand_ins = {
        "len": lambda array: longest if array.ndim == 2 else len(array),
        "max": lambda *lengths: longest if any(each is longest for each in lengths) else max(lengths),
        "gamma": lambda terms: [terms],
        "FloatBall": SimpleNamespace(within=lambda mid, radius: set(np.broadcast_to(radius, mid.shape).flat)),
    }
    extents = {"_of_differences": differences, "_of_ones": lambda counts: named("1", counts), "product_error": error}
    with standing_in(**stand_ins, **extents):
        found: Any = sample._float_moments
    argument.claim("a sum has the error of a product with ones", found.sums == {"a.length a.radius 1.length 1.radius"})
    argument.claim("a product has that of two features", found.products == {"a.length a.radius a.length a.radius"})


@bound(
    "The moments of the rows",
    "every number of rows up to 2^40",
    *(moments._of_differences, moments._of_ones, inspect.unwrap(vars(Sample)["_float_moments"].func)),
)
def float_moments(argument: Argument) -> None:
    """The sums and products of the rows' differences from their centres are dot products, and are bounded as such."""
    argument.suppose(
        "each difference is that of a float, or of a number whose nearest float is given, from a centre of at most c",
        "the loop over blocks of rows is followed for 1, 4 and 5 blocks, each of any length",
        LENGTHS,
    )
    use("norms")
    _extents(argument)
    for counts, (is_pooled, is_dense, is_exact) in product(([1] * 4, [2000, 3000]), product((True, False), repeat=3)):
        floats = -np.arange(3.0 * sum(counts)).reshape(-1, 3)
        with standing_in(np=np):
            _sums(argument, Sample(Table(floats, None if is_exact else floats), np.array(counts), is_pooled, is_dense))
