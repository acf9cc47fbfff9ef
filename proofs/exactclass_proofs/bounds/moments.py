"""The radii of the sums and the products of the rows, from which the filters take means and covariances."""

import inspect
from dataclasses import replace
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


def _sums(argument: Argument, sample: Sample, longest_block: int) -> None:
    """Sum a sample as if its blocks had any number of rows, with words in place of extents and errors."""
    shorter, block_count = count(38), len(list(sample._blocks()))
    longest = shorter + count(38)
    lengths = (longest if block == longest_block else shorter for block in range(block_count))

    def larger(*values: Any) -> Any:
        return max(values, key=lambda each: (each is longest, each is shorter, each))

    def counted(terms: Count) -> None:
        words = "each bound counts a term's roundings within its block, and one for each other block"
        argument.at_most(words, longest.value + block_count - 1, Count.of(terms).value)

    def named(name: str, like: Any) -> Extent:
        """Name each vector by its place in the stack and its row, so that one cannot pass for another."""
        places = np.array([f"{name}{place[:2]}" for place in np.ndindex(like.shape)], dtype=object).reshape(like.shape)
        return Extent(places + ".length", places + ".radius")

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

    def words(*vectors: str) -> str:
        return " ".join(f"{vector}.length {vector}.radius" for vector in vectors)

    stand_ins = {
        "len": lambda array: next(lengths) if array.ndim == 2 else len(array),
        "max": larger,
        "gamma": lambda terms: [terms],
        "FloatBall": SimpleNamespace(within=lambda mid, radius: np.broadcast_to(radius, mid.shape)),
    }
    extents = {"_of_differences": differences, "_of_ones": lambda counts: named("1", counts), "product_error": error}
    with standing_in(**stand_ins, **extents):
        found: Any = sample._float_moments
    for (feature, label), error_words in np.ndenumerate(found.sums):
        scatter = 0 if sample.is_pooled else label
        expected = words(f"a{scatter, feature}", f"1{scatter, 0}")
        argument.claim("a sum has the error of its feature's product with ones", error_words == expected)
    for (scatter, row, column), error_words in np.ndenumerate(found.products):
        expected = words(f"a{scatter, row}", f"a{scatter, column if sample.is_dense else row}")
        argument.claim("a product has that of its two features", error_words == expected)


@bound(
    "The moments of the rows",
    "every number of rows up to 2^40",
    *(moments._of_differences, moments._of_ones, inspect.unwrap(vars(Sample)["_float_moments"].func)),
)
def float_moments(argument: Argument) -> None:
    """The sums and products of the rows' differences from their centres are dot products, and are bounded as such."""
    argument.suppose(
        "each difference is that of a float, or of a number whose nearest float is given, from a centre of at most c",
        "the loop over blocks of rows is followed for 1, 4 and 5 blocks, of which any one is longer by any amount",
        LENGTHS,
    )
    use("norms")
    _extents(argument)
    for counts, (is_pooled, is_dense, is_exact) in product(([1] * 4, [2000, 3000]), product((True, False), repeat=3)):
        # The centre of largest size is positive or negative, and in the first class or the last.
        rising = np.arange(1.0, sum(counts) + 1)
        floats = np.column_stack([rising, -rising, rising[::-1]])
        sample = Sample(Table(floats, None if is_exact else floats), np.array(counts), is_pooled, is_dense)
        with standing_in(np=np):
            for longest_block, _ in enumerate(sample._blocks()):
                _sums(argument, replace(sample), longest_block)
