"""The interface of all three kinds of ball."""

from abc import abstractmethod
from typing import Self

from ...exact.number import Array, Number


class Ball(Number):
    """A matrix whose entries each lie within a radius of a midpoint. Its precedence is its precision in bits."""

    @property
    def bits(self) -> int:
        return self.precedence

    @abstractmethod
    def sqrt(self) -> "Ball": ...

    @abstractmethod
    def log(self) -> "Ball": ...

    @abstractmethod
    def exp(self, exponent: int = 0) -> "Ball":
        """Take 2^exponent times the exponential, which keeps a tiny one clear of underflow."""

    def log1p(self) -> "Ball":
        return (self + 1).log()

    @abstractmethod
    def rounded(self, wanted: Array, exponent: Array | int = 0) -> tuple[Array, Array]:
        """Round 2^exponent times the entries, and mark those of the wanted floats that are certainly the nearest."""

    @abstractmethod
    def midpoint(self) -> Self:
        """Give the midpoints alone, as exact numbers."""

    @abstractmethod
    def blurred(self, exponent: int) -> Self:
        """Widen each entry by 2^exponent times the largest in its column. The exponent is negative."""

    @abstractmethod
    def shortened(self, bits: int) -> "Ball":
        """Give a cheaper ball, for use where only so many of each entry's leading bits matter."""

    @abstractmethod
    def sizes(self) -> Array:
        """Give for each entry a whole number e such that it is below 2^e in size, or ∞ if it is unknown."""

    @abstractmethod
    def accuracy(self) -> float:
        """Give a whole number b such that every radius is below 2^-b, or −∞ if an entry is unknown."""
