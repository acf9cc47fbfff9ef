"""The SymPy check: every entry of a claim, on fully symbolic matrices with p = 1, 2 and 3.

An equation has to be an identity of rational functions. Logs, roots and exponentials become new
variables, tied to the others only by log ab = log a + log b, (√a)² = a and exp(a + b) = exp a·exp b.
An inequality has to equal a term whose sign is evident.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import count
from math import prod
from typing import Any

from sympy import QQ, factorrat, ring

from ..kernel.terms import Claim, ProofError, Term
from ..writing.page import Conclusion, Hypothesis, Statement
from ..writing.printing import TEXT
from ..writing.search import subterms
from .evaluation import Matrix, Space, sizes_for
from .ratios import Factoriser, Ratio

SIZES = (1, 2, 3)
_MOST_VARIABLES = 56


@cache
def _ring() -> Any:
    return ring(f"t0:{_MOST_VARIABLES}", QQ)[0]


class SymbolicSpace(Space):
    """Scalars are quotients of polynomials with rational coefficients."""

    def __init__(self, sizes: Mapping[str, int], reflections: int = 0) -> None:
        super().__init__(sizes, reflections)
        self._unused, self._factorise = iter(_ring().gens), Factoriser()
        self._logs: dict[Any, Ratio] = {}
        self._made: dict[str, list[tuple[Ratio, Ratio]]] = defaultdict(list)

    def _ratio(self, polynomial: Any) -> Ratio:
        return Ratio(_ring()(polynomial), Counter(), self._factorise)

    def fresh(self) -> Ratio:
        return self._ratio(next(self._unused))

    def number(self, value: Fraction) -> Ratio:
        return self._ratio(QQ(value.numerator, value.denominator))

    def tidied(self, matrix: Matrix) -> Matrix:
        return self._each(Ratio.cancelled, matrix) if any(entry.bottom for entry in matrix.flat) else matrix

    def _variable_for(self, name: str, argument: Ratio) -> Ratio:
        for known, variable in self._made[name]:
            if self.is_zero(known - argument):
                return variable
        self._made[name].append((argument, variable := self.fresh()))
        if name == "exp":
            self._logs[variable.top] = argument
        return variable

    def function(self, name: str, argument: Any) -> Ratio:
        if name == "log":
            return self._log(argument.cancelled())
        if name == "exp":
            return self._exp(argument.cancelled())
        return self._variable_for(name, argument.cancelled() if name == "sqrt" else self._ratio(0))

    def _log(self, argument: Ratio) -> Ratio:
        """Take log|t| factor by factor, which is log t wherever that is defined."""
        constant, powers = self._factorise(argument.top)
        powers.subtract(argument.bottom)
        powers.update({_ring()(prime): power for prime, power in factorrat(QQ.to_sympy(abs(constant))).items()})
        for factor in powers.keys() - self._logs.keys():
            self._logs[factor] = self.fresh()
        return sum((self._logs[factor] * int(power) for factor, power in powers.items()), self._ratio(0))

    def _exp(self, argument: Ratio) -> Ratio:
        if argument.bottom or any(c.denominator != 1 for c in argument.top.values()):
            return self._variable_for("exp", argument)
        parts = (
            self._variable_for("exp", self._ratio(_ring().term_new(m, 1))) ** int(c) for m, c in argument.top.items()
        )
        return prod(parts, start=self._ratio(1))

    def is_zero(self, scalar: Ratio) -> bool:
        for square, root in reversed(self._made["sqrt"]):
            place = _ring().index(root.top)
            by_power: dict[int, dict[Any, Any]] = defaultdict(dict)
            for monomial, c in scalar.top.items():
                pairs, odd = divmod(monomial[place], 2)
                by_power[pairs][(*monomial[:place], odd, *monomial[place + 1 :])] = c
            scalar = sum((self._ratio(part) * square**pairs for pairs, part in by_power.items()), self._ratio(0))
        return not scalar.top

    def vanishes(self, term: Term) -> bool:
        return all(map(self.is_zero, self[term].flat))


def _evident_sign(space: SymbolicSpace, term: Term, known: Sequence[Claim]) -> str | None:
    """Give ">" or "≥" if the way a scalar is built shows that it is so against 0.

    A divisor may be only ≥ 0 if no inequality is assumed: it is then 0 only on a thin set, where the
    claim holds by continuity.
    """
    for claim in known:
        if claim.relation != "=" and space.vanishes(claim.difference - term):
            return claim.relation
    operands = term.operands
    match term.operation:
        case "named":
            return _evident_sign(space, operands[0], known)
        case "number":
            return ">" if Fraction(term.label) > 0 else None
        case "exp":
            return ">"
        case "sqrt":
            return _evident_sign(space, operands[0], known)
        case "trace" if operands[0].operation == "identity":
            return ">"
        case "trace" if _is_gram(operands[0]):
            return "≥"
        case "product" if _is_gram(term):
            return ">" if operands[1].operation == "ones" else "≥"
        case "subtract" if all(operand.operation == "log" for operand in operands):
            larger, smaller = (operand.operands[0] for operand in operands)
            is_defined = _evident_sign(space, smaller, known) == ">"
            return _evident_sign(space, larger - smaller, known) if is_defined else None
        case "divide" if _evident_sign(space, operands[1], known) != ">" and any(c.relation != "=" for c in known):
            return None
        case "add" | "scale" | "divide":
            signs = {_evident_sign(space, operand, known) for operand in operands}
            is_strict = ">" in signs if term.operation == "add" else signs == {">"}
            return None if None in signs else ">" if is_strict else "≥"
    return None


def _is_gram(term: Term) -> bool:
    """Recognise MᵀM."""
    left, right = term.operands if term.operation == "product" else (term, None)
    return left.operation == "transpose" and left.operands[0] is right


def _holds(space: SymbolicSpace, conclusion: Conclusion, hypotheses: Sequence[Hypothesis]) -> bool:
    claim, evidence = conclusion.claim, conclusion.evidently
    if claim.relation == "=":
        return space.vanishes(claim.difference)
    evidence = claim.difference if evidence is None else evidence
    known = [hypothesis.claim for hypothesis in hypotheses]
    is_real = all(_evident_sign(space, part, known) for part in subterms(evidence) if part.operation == "sqrt")
    is_signed = _evident_sign(space, evidence, known) in (">", claim.relation)
    return is_real and is_signed and space.vanishes(claim.difference - evidence)


def check_symbolically(statement: Statement, sizes: Sequence[int] = SIZES) -> None:
    """Raise `ProofError` unless every claim holds at each of these values of p."""
    for provided in dict.fromkeys(conclusion.provided for conclusion in statement.conclusions):
        conclusions = [conclusion for conclusion in statement.conclusions if conclusion.provided is provided]
        hypotheses = statement.hypotheses_of(conclusions[0])
        for p in sizes:
            for reflections in count():
                space = SymbolicSpace(sizes_for(p), reflections)
                space.solve(hypotheses)
                for hypothesis in hypotheses:
                    difference = hypothesis.claim.difference
                    if not space.vanishes(difference) and hypothesis.claim.relation == "=":
                        raise ProofError(f"at p = {p}, SymPy's matrices do not satisfy: {hypothesis.name}")
                for conclusion in conclusions:
                    if not _holds(space, conclusion, hypotheses):
                        raise ProofError(f"at p = {p}, SymPy does not confirm {TEXT.claim(conclusion.claim)}")
                if reflections + 1 >= 2**space.orthogonal_count:
                    break
