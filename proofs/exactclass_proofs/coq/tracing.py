"""Run the engine's rules on arrays of unknown length, and its exact splits on floats, to write them as Coq."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from exactclass.engine import rules
from exactclass.engine.balls import floats
from exactclass.engine.gaussian import decisions
from exactclass.engine.neighbours import votes

from ..kernel.terms import ProofError
from .arrays import QUERY, Ball, Groups, Places, Traced

_CLASSES = "(classes K)"
_BOUNDED = "(slack : nat -> nat -> nat -> R) (leader : nat -> nat)"


class _Length:
    """The length of an array, of which code may only ask whether it is 0."""

    def __init__(self, is_positive: bool) -> None:
        self.is_positive = is_positive

    def __bool__(self) -> bool:
        return self.is_positive


class _Marked(Exception):
    """Raised with the marks of a rule, to stop it there."""


@contextmanager
def _on_traced_arrays(has_entries: bool = True) -> Iterator[None]:
    """Stand in for all of NumPy that a rule may use. `has_entries` says whether `len` is positive."""

    def stop(marks: Traced, bits: object) -> None:
        raise _Marked(marks)

    numpy = SimpleNamespace(
        asarray=lambda array: array,
        minimum=lambda left, right: left.joined(right, {"nat": "(Nat.min {} {})"}),
        flatnonzero=Places,
        arange=lambda axis: Traced("nat", (axis,), lambda place: place),
        ones=lambda shape, dtype: Traced("bool", (), lambda *_: "true"),
    )
    names: dict[str, Any] = {
        "np": numpy,
        "len": lambda array: _Length(has_entries and getattr(array, "axes", ()) != ("nil",)),
    }
    with (
        patch.multiple(rules, create=True, **names),
        patch.multiple(votes, create=True, Groups=Groups, **names),
        patch.multiple(decisions, create=True, number=lambda exact, bits: exact, _is_final=stop, **names),
    ):
        yield


def _highest() -> Iterator[str]:
    shipped: Any = rules.highest, decisions.less_the_leader
    scores = Ball(Traced.named("scores", "R", _CLASSES), count())
    with _on_traced_arrays():
        plain, relative = (shipped[0](*each.bounds()).at("c") for each in (scores, shipped[1](scores)[0]))
    yield f"highest {_BOUNDED} K (scores : nat -> R) (c : nat) := {plain}"
    yield f"highest_by_differences {_BOUNDED} K (scores : nat -> R) (c : nat) := {relative}"


def _cheapest() -> Iterator[str]:
    branches, calls = [], count()
    scores, costs = Traced.named("scores", "R", _CLASSES), Traced.named("costs", "R", _CLASSES, "answers")
    arguments: Any = Ball(scores, calls), Ball(costs, calls), None
    with _on_traced_arrays(), patch.object(decisions, "len", wraps=bool) as measure:
        for has_entries in False, True:
            measure.return_value = _Length(has_entries)
            try:
                marks: Any = decisions.cheapest(*arguments)[0]
            except _Marked as stop:
                (marks,) = stop.args
            branches.append(marks.at("c"))
        (matters,) = {call.args[0].listed for call in measure.call_args_list}
    body = f"match {matters} with nil => {branches[0]} | _ => {branches[1]} end"
    yield f"cheapest {_BOUNDED} K (scores : nat -> R) (costs : nat -> nat -> R) answers (c : nat) := {body}"


def _nearest() -> Iterator[str]:
    shipped: Any = rules.nearest
    arrays = [Traced.named(*each, "rows") for each in (("lower", "R"), ("upper", "R"), ("copies", "nat"))]
    with _on_traced_arrays():
        marks = shipped(Groups("rows"), *arrays, Traced.named("k", "nat", QUERY))
    for name, each in zip(("is_nearer", "is_tied"), marks, strict=True):
        yield f"{name} rows (lower upper : nat -> R) copies k (row : nat) := {each.at('row')}"


def _winners(kind: str, is_contested: bool) -> str:
    """Mark the classes that can win. `is_contested` says whether any query at all has vacancies, and so seats."""

    class Vacancies(Traced):
        def any(self, axis: int = 0) -> Any:
            return is_contested

    inside, calls = Traced.named("inside", "R", _CLASSES), count()
    shipped: Any = votes.WeightedVotes.__new__(votes.WeightedVotes)
    shipped.queries, shipped.inside, shipped.tied = Groups(_CLASSES), inside, Traced.named("tied", "nat", _CLASSES)
    shipped.near = SimpleNamespace(vacancies=Vacancies("nat", (QUERY,), lambda _: "vacancies"))
    shipped._whole_averages = _Unused
    weight = Traced("R", (_CLASSES,), lambda _: "weight")
    with _on_traced_arrays(is_contested), patch.object(votes, "Ball", Ball if kind == "balls" else _Unused):
        if kind == "counts":
            marks: Any = votes.Votes.decide(shipped)[0]
        else:
            marks = shipped._may_win(Ball(inside, calls), Ball(weight, calls))
        return str(marks.at("c"))


class _Unused:
    """The average votes, which choose among the winners and do not change them."""

    def __mul__(self, marks: Traced) -> Traced:
        return Traced.named("unused", "R", _CLASSES)


def _votes() -> Iterator[str]:
    for kind in "counts", "balls", "fractions":
        body = f"if contested then {_winners(kind, True)} else {_winners(kind, False)}"
        numbers = "K (inside : nat -> R) (weight : R) (tied : nat -> nat) (vacancies c : nat)"
        yield f"can_win_on_{kind} {_BOUNDED} (contested : bool) {numbers} := {body}"


@dataclass(eq=False)
class _Float:
    """A float, as the operations that made it. `fl` rounds to float64."""

    text: str

    def _rounded(self, sign: str, other: "_Float | float") -> "_Float":
        if not isinstance(other, _Float) and not (other > 0 and other == int(other)):
            raise ProofError(f"{other} is no whole number")
        return _Float(f"(fl ({self.text} {sign} {other.text if isinstance(other, _Float) else int(other)}))")

    def __add__(self, other: "_Float") -> "_Float":
        return self._rounded("+", other)

    def __sub__(self, other: "_Float") -> "_Float":
        return self._rounded("-", other)

    def __mul__(self, other: "_Float | float") -> "_Float":
        return self._rounded("*", other)

    def stored(self, result: "_Float") -> "_Float":
        if self.text in "ab":
            raise ProofError("the code overwrites an operand")
        self.text = result.text
        return self

    def __iadd__(self, other: "_Float") -> "_Float":
        return self.stored(self + other)


def _splits() -> Iterator[str]:
    a, b = operands = _Float("a"), _Float("b")
    numpy = SimpleNamespace(subtract=lambda left, right, out: out.stored(left - right))
    shipped: Any = floats
    with patch.object(floats, "np", numpy):
        for name, signature, results in (
            ("two_sum", "a b", shipped.two_sum(*operands)),
            ("two_product", "a b", shipped.two_product(a, b)),
            ("two_square", "a", shipped.two_product(a, a)),
        ):
            yield f"{name} (fl : R -> R) ({signature} : R) := ({results[0].text}, {results[1].text})"


def code_file() -> str:
    """Give `Code.v`, which defines what the shipped code computes."""
    definitions = [*_highest(), *_cheapest(), *_nearest(), *_votes(), *_splits()]
    heading = (
        "(* What the shipped code computes, as `exactclass prove --export` traced it. *)\nRequire Import Arrays.\n"
    )
    return heading + "".join(f"\nDefinition {each}.\n" for each in definitions)
