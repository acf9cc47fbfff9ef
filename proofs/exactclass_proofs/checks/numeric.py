"""Rational witnesses that hypotheses can hold together, and counterexamples to false claims."""

import random
from collections.abc import Iterator, Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from math import isqrt
from typing import Any

from sympy import pi

from ..kernel.terms import Claim, ProofError
from ..writing.page import Hypothesis, Statement
from ..writing.printing import TEXT
from .evaluation import Space, sizes_for

_DIGITS = 80
# Once a log, root or exponential has been rounded to 80 digits, anything smaller counts as 0.
_NEGLIGIBLE = Fraction(1, 10**40)
_TRIES = 300


class NumericSpace(Space):
    """Scalars are fractions, and fresh ones are small and random."""

    def __init__(self, sizes: Mapping[str, int], seed: int) -> None:
        super().__init__(sizes, (-1) ** seed)
        self._random = random.Random(seed)
        self._is_rounded = False

    def fresh(self) -> Fraction:
        return Fraction(self._random.choice([-2, -1, 1, 1, 2, 2, 3]), self._random.choice([1, 1, 1, 2]))

    def number(self, value: Fraction) -> Fraction:
        return value

    def function(self, name: str, argument: Any) -> Fraction:
        if name == "sqrt" and argument >= 0:
            root = Fraction(isqrt(argument.numerator), isqrt(argument.denominator))
            if root * root == argument:
                return root
        self._is_rounded = True
        if name == "pi":
            return Fraction(str(pi.evalf(_DIGITS)))
        context = Context(prec=_DIGITS, Emax=999, Emin=-999)
        value = context.divide(Decimal(argument.numerator), Decimal(argument.denominator))
        return Fraction({"log": context.ln, "exp": context.exp, "sqrt": context.sqrt}[name](value))

    def is_zero(self, scalar: Fraction) -> bool:
        return abs(scalar) <= _NEGLIGIBLE * self._is_rounded

    def truth(self, claim: Claim) -> bool:
        """Evaluate a claim. Outside a function's domain this raises `ArithmeticError`."""
        entries = list(self[claim.difference].flat)
        if all(map(self.is_zero, entries)):
            return claim.relation != ">"
        return claim.relation != "=" and bool(entries[0] > 0)

    def __str__(self) -> str:
        def shown(matrix: Any) -> str:
            rows = "; ".join(" ".join(map(str, row)) for row in matrix)
            return rows if matrix.size == 1 else f"[{rows}]"

        return ", ".join(f"{name} = {shown(matrix)}" for name, matrix in self.symbols.items())


def _models(hypotheses: Sequence[Hypothesis], p: int, tries: int) -> Iterator[NumericSpace]:
    for seed in range(tries):
        space = NumericSpace(sizes_for(p), seed)
        try:
            space.solve(hypotheses)
            if all(space.truth(hypothesis.claim) for hypothesis in hypotheses):
                yield space
        except ArithmeticError:
            continue


def witnesses(statement: Statement) -> list[str]:
    """Give values, with p = 2, for which all the hypotheses hold: one set for each proviso."""
    found = {}
    for conclusion in statement.conclusions:
        if conclusion.provided not in found:
            space = next(_models(statement.hypotheses_of(conclusion), 2, _TRIES), None)
            if space is None:
                raise ProofError("no witness was found that the hypotheses can hold together")
            found[conclusion.provided] = str(space)
    return list(filter(None, dict.fromkeys(found.values())))


def counterexample(statement: Statement, tries: int = 30) -> str | None:
    """Look for values for which the hypotheses hold and a claim does not."""
    for p in 1, 2, 3:
        for conclusion in statement.conclusions:
            for space in _models(statement.hypotheses_of(conclusion), p, tries):
                try:
                    if not space.truth(conclusion.claim):
                        return f"{TEXT.claim(conclusion.claim)} is false at p = {p} for {space}"
                except ArithmeticError:
                    continue
    return None
