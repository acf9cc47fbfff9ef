"""The state of the processor and of NumPy that float operations here rely on."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np

from .number import Array

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def quietly(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Let overflow and NaN pass without a warning or an error, whatever the caller told NumPy.

    Every product of float matrices needs this, even one that cannot overflow: Apple's Accelerate can set the
    processor's error flags when nothing is wrong.
    """
    return np.errstate(all="ignore")(function)


def require_ieee() -> None:
    """Refuse to run if another library has changed how this thread's processor rounds."""
    one, smallest = float("1"), 2.0**-1074
    if smallest * one * 2.0**1000 == 0 or one + 2.0**-54 != one or one - 2.0**-55 != one:
        raise RuntimeError(
            "floats are being flushed to zero or not rounded to nearest, so no error bound holds. "
            "A library built with -ffast-math can cause this: run exactclass in a process without it"
        )


def times_power_of_two(values: Array | float, exponents: Array | int) -> Array:
    """Do what `np.ldexp` does, in float64 and far sooner: a product with a power of two is rounded just as that is."""
    if isinstance(exponents, int) and abs(exponents) <= 1022:
        return np.asarray(np.multiply(values, 2.0**exponents, dtype=np.float64))
    exponents = np.asarray(exponents, dtype=np.int64)
    if abs(exponents).max(initial=0) > 1022:
        return np.asarray(np.ldexp(np.asarray(values, dtype=np.float64), exponents.astype(np.int32)))
    return np.asarray(values * np.asarray((exponents + 1023) << 52).view(np.float64))
