"""What all symbols share. Python answers `==` and `if` for any object, and here its answer would be made up."""

from math import inf
from typing import Any, NoReturn, Self

import numpy as np

from ..kernel.terms import ProofError


class Symbol:
    """It stands for an array. By itself it is one of which nothing is known, so code may discard it but not use it."""

    __hash__ = object.__hash__
    # An operand is an array that the caller still has. An array that was overwritten in place may have other names.
    is_operand = is_overwritten = False

    def as_operand(self) -> Self:
        self.is_operand = True
        return self

    def overwritten_by(self, result: "Symbol") -> Any:
        """Do what an operator in place does. The old value is then gone, under all its names."""
        if self.is_operand:
            raise ProofError("the code overwrites an operand")
        self.is_overwritten = True
        return result

    def __bool__(self) -> NoReturn:
        raise ProofError("the code branches on a comparison that may go either way")

    def __eq__(self, other: object) -> Any:
        return Open()

    def __lt__(self, other: Any) -> "Truth":
        return Open()

    def __gt__(self, other: Any) -> "Truth":
        return Open()

    def __getitem__(self, index: object) -> Self:
        """Add an axis of length 1, or take one away. Any other index gives entries that this does not stand for."""
        for each in index if isinstance(index, tuple) else (index,):
            if each not in (None, ..., slice(None)) and not (type(each) is int and each == 0):
                raise ProofError("the code picks entries out of an array")
        return self


class Open(Symbol):
    """A comparison that may go either way. Code may not branch on it."""

    def __and__(self, other: "Truth") -> "Truth":
        return other if other is np.False_ else self

    __rand__ = __and__
    __array_ufunc__ = None

    def __invert__(self) -> Self:
        return self


# A comparison that is settled is one of NumPy's truths, since Python's own `~True` is −2, which is true.
Truth = np.bool_ | Open


def is_infinite(value: object) -> bool:
    return isinstance(value, float) and value == inf


def require_intact(*symbols: Symbol) -> None:
    if any(symbol.is_overwritten for symbol in symbols):
        raise ProofError("the code uses an array that it has overwritten")
