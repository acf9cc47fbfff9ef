"""Run the shipped code with some of its global names bound to other things."""

import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from math import inf
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np

from ..kernel.terms import ProofError
from .signed import Block, Signed, SumOfSquares, dot_product, times_power_of_two, two_product, two_sum
from .sizes import Exponent, Size, is_single
from .symbol import Open, Truth, is_infinite

_SHIPPED = "exactclass.engine."


@contextmanager
def standing_in(**names: object) -> Iterator[None]:
    """Rebind these names in each module of the engine that sees them. No other thread may use those."""
    with ExitStack() as stack:
        for title, module in list(sys.modules.items()):
            if title.startswith(_SHIPPED):
                for name in names.keys() & (vars(module) | vars(builtins)).keys():
                    stack.enter_context(patch.object(module, name, names[name], create=True))
        yield


def _where(condition: Truth, chosen: Any, otherwise: Any) -> Any:
    """An infinite radius claims nothing, so only the other branch has to be proved."""
    if isinstance(condition, Open) and is_infinite(otherwise):
        return chosen
    return chosen if condition else otherwise


class _Infinite(float):
    shape = (1, 1)


def _as_array(value: Any) -> Any:
    if isinstance(value, float):
        return _Infinite(value) if is_infinite(value) else Size(value)
    return value.as_array() if isinstance(value, Size) else value


def _unless_nan(infinity: float) -> Callable[[Any, float], Any]:
    """Stand in for `fmin` or `fmax`, where its other operand is infinite and so only replaces a NaN."""

    def chosen(value: Any, limit: float) -> Any:
        if not isinstance(limit, float) or limit != infinity:
            raise ProofError("a bound is capped")
        return value

    return chosen


def _multiply(left: Size, right: Size, dtype: type) -> Size:
    if dtype is not np.float64:
        raise ProofError("a bound is rounded to a narrower type")
    return left * right


def _einsum(subscripts: str, left: Block, right: Block) -> Size:
    """Take the squared length of a vector."""
    first, second, kept = subscripts.replace("->", ",").split(",")
    if left is not right or first != second:
        raise ProofError("an array is multiplied by something other than itself")
    if not is_single(
        tuple(length for axis, length in zip(first[::-1], left.shape[::-1], strict=False) if axis in kept)
    ):
        raise ProofError("squares are added up across vectors, and not along one")
    return SumOfSquares(left, left.entries)


def _row_product(left: Any, right: Any) -> Signed:
    """Multiply two rows of symbols, in which a `Block` fills as many places as it has entries."""
    pairs = list(zip(left.ravel(), right.ravel(), strict=True))
    return dot_product(pairs, sum((each.entries for each, _ in pairs[1:]), pairs[0][0].entries))


def _sqrt(value: Size | float) -> Any:
    return value.sqrt() if isinstance(value, Size) else np.sqrt(value)


# All of NumPy that the code may use on symbols. Anything else fails the proof.
NUMPY = SimpleNamespace(
    inf=inf,
    float32=np.float32,
    float64=np.float64,
    asarray=_as_array,
    ascontiguousarray=_as_array,
    broadcast_to=lambda value, shape: value,
    any=lambda value: value.any() if isinstance(value, Exponent) else np.any(value),
    shape=lambda value: getattr(value, "shape", ()),
    broadcast_shapes=np.broadcast_shapes,
    where=_where,
    fmin=_unless_nan(inf),
    fmax=_unless_nan(-inf),
    multiply=_multiply,
    sqrt=_sqrt,
    zeros=lambda shape: Size(0),
    einsum=_einsum,
    vecdot=_row_product,
    matmul=lambda left, right, out: _row_product(left, right),
)


def numpy_with(**functions: object) -> SimpleNamespace:
    return SimpleNamespace(**vars(NUMPY) | functions)


def as_python_float(value: Size | float) -> Size | float:
    return value.as_array(False) if isinstance(value, Size) else float(value)


# What stands in for what, in every proof.
STAND_INS = {
    "np": NUMPY,
    "float": as_python_float,
    "times_power_of_two": times_power_of_two,
    "two_sum": two_sum,
    "two_product": two_product,
}
