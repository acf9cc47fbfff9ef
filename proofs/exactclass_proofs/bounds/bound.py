"""A result about an error bound, proved by running the shipped code on symbolic roundings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..entry import Entry
from ..kernel.terms import ProofError
from ..rounding import lemmas, unknowns
from ..rounding.reals import Real
from ..rounding.stand_ins import STAND_INS, standing_in


@dataclass
class Argument:
    """What a proof supposes, and what it has shown."""

    given: list[str] = field(default_factory=list)
    claims: list[str] = field(default_factory=list)
    lemmas: list[str] = field(default_factory=list)

    def suppose(self, *words: str) -> None:
        """Say in words what the symbols were made to satisfy."""
        self.given += [each for each in words if each not in self.given]

    def claim(self, words: str, is_true: bool) -> None:
        if not is_true:
            raise ProofError(f"cannot show that {words}")
        if words not in self.claims:
            self.claims.append(words)

    def at_most(self, words: str, less: Real, more: Real, squares: Sequence[tuple[Real, Real]] = ()) -> None:
        """Prove an inequality. `squares` are hints, as in `unknowns.is_never_negative`."""
        self.claim(words, unknowns.is_never_negative(more - less, squares))

    def equal(self, words: str, left: Real, right: Real) -> None:
        self.claim(words, not (left - right).numerator)

    def within(self, words: str, error: Real, radius: Real) -> None:
        """Prove that a number, or the length of a vector, is at most a radius in size."""
        for signed in (error, -error) if () in error.coefficients(unknowns.signless_in(error)) else (error,):
            self.at_most(words, signed, radius)


@dataclass(frozen=True, eq=False)
class Bound(Entry):
    """An entry whose function proves the bounds of the shipped functions in `about`, at the sizes in `scope`."""

    write: Callable[[Argument], None]
    scope: str
    about: tuple[Callable[..., Any], ...]

    def argument(self) -> Argument:
        """Run the proof, or raise `ProofError`."""
        argument = Argument()
        with lemmas.recorded() as used, standing_in(**STAND_INS):
            self.write(argument)
        if not argument.claims:
            raise ProofError("nothing is claimed")
        argument.lemmas = [name for name in lemmas.LEMMAS if name in used]
        return argument


def bound(title: str, scope: str, *about: Callable[..., Any]) -> Callable[[Callable[[Argument], None]], Bound]:
    """Mark a function as the proof of a bound."""
    return lambda write: Bound(title, write, scope, about)
