"""Arrays of unknown length, whose entries are terms of Coq. `rules/Arrays.v` defines the functions that they use.

A rule treats each query by itself, so these arrays have no axis for the queries.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NoReturn

from ..kernel.terms import ProofError

# The one axis of an array that has a single number for the whole query.
QUERY = "query"
# The variables of the functions that are being written.
_OPEN: list[str] = []


@dataclass(frozen=True, eq=False)
class Traced:
    """An array of R, nat or bool. Each of its `axes` is a list in Coq, and `at` writes the entry at a place."""

    kind: str
    axes: tuple[str, ...]
    at: Callable[..., str]

    @classmethod
    def named(cls, name: str, kind: str, *axes: str) -> "Traced":
        return cls(kind, axes, lambda *place: name if axes == (QUERY,) else f"({name} {' '.join(place)})")

    def mapped(self, kind: str, template: str) -> "Traced":
        return Traced(kind, self.axes, lambda *place: template.format(self.at(*place)))

    def as_real(self) -> "Traced":
        if self.kind == "bool":
            raise ProofError("a truth is used as a number")
        return self if self.kind == "R" else self.mapped("R", "(INR {})")

    def joined(self, operand: "Traced | int", templates: dict[str, str], kind: str = "") -> "Traced":
        """Apply an operator entry by entry. Only an array with no axis is repeated to fit the other."""
        other = operand if isinstance(operand, Traced) else _constant(operand)
        if self.axes and other.axes and self.axes != other.axes:
            raise ProofError("arrays over different lists meet")
        is_plain = self.kind == other.kind and self.kind in templates
        left, right = (self, other) if is_plain else (self.as_real(), other.as_real())

        def at(*place: str) -> str:
            return templates[left.kind].format(*(each.at(*place[: len(each.axes)]) for each in (left, right)))

        return Traced(kind or left.kind, self.axes or other.axes, at)

    def __add__(self, other: "Traced | int") -> "Traced":
        return self.joined(other, {"R": "({} + {})", "nat": "({} + {})%nat"})

    def __sub__(self, other: "Traced | int") -> "Traced":
        return self.joined(other, {"R": "({} - {})"})

    def __mul__(self, other: "Traced | int") -> "Traced":
        return self.joined(other, {"R": "({} * {})"})

    def __neg__(self) -> "Traced":
        return self.as_real().mapped("R", "(- {})")

    def __ge__(self, other: "Traced | int") -> "Traced":
        return self.joined(other, {"R": "(at_most {1} {0})"}, "bool")

    def __le__(self, other: "Traced | int") -> "Traced":
        return self.joined(other, {"R": "(at_most {} {})"}, "bool")

    def __lt__(self, other: "Traced | int") -> "Traced":
        return ~(self >= other)

    def __gt__(self, other: "Traced | int") -> "Traced":
        return ~(self <= other)

    def __eq__(self, other: Any) -> Any:
        return self.joined(other, {"R": "(equal {} {})", "nat": "({} =? {})%nat"}, "bool")

    def __ne__(self, other: Any) -> Any:
        return ~(self == other)

    def __and__(self, other: "Traced") -> "Traced":
        return self.joined(other, {"bool": "({} && {})"})

    def __or__(self, other: "Traced") -> "Traced":
        return self.joined(other, {"bool": "({} || {})"})

    def __invert__(self) -> "Traced":
        return self.mapped("bool", "(negb {})")

    def __bool__(self) -> NoReturn:
        raise ProofError("a rule branches on an entry")

    def __iter__(self) -> NoReturn:
        raise ProofError("a rule takes its entries one by one")

    def __getitem__(self, index: Any) -> "Traced":
        """Pick entries along the first axis, by an array of places or by a shorter list."""
        if isinstance(index, Places):
            return replace(self, axes=(index.among(self.axes[0]), *self.axes[1:]))
        if isinstance(index, Traced) and index.kind == "nat" and len(self.axes) == 1:
            return Traced(self.kind, index.axes, lambda *place: self.at(index.at(*place)))
        if index == slice(0):
            return replace(self, axes=("nil",))
        if index == (slice(None), slice(1)) and len(self.axes) == 2:
            return replace(self, at=lambda row, _: self.at(row, f"(hd O {self.axes[1]})"))
        # These only add or remove the axis of the queries, or a second one of length 1.
        if index in (None, (slice(None), None)):
            return self
        raise ProofError("a rule picks out entries in a way that is not followed")

    def over(self) -> str:
        """Write the list of the only axis, and the entries along it as a function."""
        return f"{self.axes[0]} {self.as_real().function()}"

    def function(self) -> str:
        """Write the entries as a function. Its variable is numbered by its depth, so that it hides no other."""
        name = f"x{len(_OPEN)}"
        _OPEN.append(name)
        try:
            return f"(fun {name} => {self.at(name)})"
        finally:
            _OPEN.pop()

    def max(self, axis: int) -> "Traced":
        if axis != 0 or len(self.axes) != 1:
            raise ProofError("the largest is taken along another axis")
        return Traced("R", (), lambda: f"(largest {self.over()})")

    def any(self, axis: int) -> "Traced":
        if axis != 1 or self.kind != "bool":
            raise ProofError("`any` is taken along another axis")

        def at(row: str) -> str:
            return f"(existsb {Traced('bool', self.axes[1:], partial(self.at, row)).function()} {self.axes[1]})"

        return Traced("bool", self.axes[:1], at)


def _constant(number: int) -> Traced:
    if type(number) is not int or number < 0:
        raise ProofError(f"{number!r} is no count")
    return Traced("nat", (), lambda: f"{number}%nat")


@dataclass(frozen=True, eq=False)
class Places:
    """The places of a list at which some marks are set."""

    marks: Traced

    def among(self, axis: str) -> str:
        if self.marks.axes != (axis,):
            raise ProofError("places in one list are taken from another")
        return self.listed

    @cached_property
    def listed(self) -> str:
        return f"(filter {self.marks.function()} {self.marks.axes[0]})"


@dataclass(frozen=True, eq=False)
class Ball:
    """Numbers that a rule knows only by their `bounds`. Each call of that takes another `slack` off either side.

    The slack is any function that is never negative, so the bounds may be any that hold.
    """

    true: Traced
    calls: Iterator[int]

    def _of(self, true: Traced) -> "Ball":
        return Ball(true, self.calls)

    def __add__(self, other: "Ball") -> "Ball":
        return self._of(self.true + other.true)

    def __sub__(self, other: "Ball") -> "Ball":
        return self._of(self.true - other.true)

    def __mul__(self, other: Traced) -> "Ball":
        return self._of(self.true * other)

    def __neg__(self) -> "Ball":
        return self._of(-self.true)

    def exp(self) -> "Ball":
        return self._of(self.true.mapped("R", "(exp {})"))

    def __getitem__(self, index: Any) -> "Ball":
        """The votes are one row, so their entries are picked along the second axis."""
        is_of_row = isinstance(index, tuple) and len(index) == 2 and index[0] == slice(None)
        return self._of(self.true[index[1] if is_of_row else index])

    picked = __getitem__

    @property
    def shape(self) -> tuple[str, ...]:
        return (*self.true.axes, QUERY)

    @property
    def numerators(self) -> Traced:
        """They are the numbers times a common factor, so they are equal just where the numbers are."""
        return self.true

    @property
    def T(self) -> "Ball":
        return self._of(Traced("R", self.true.axes[::-1], lambda row, column: self.true.at(column, row)))

    def __matmul__(self, other: "Ball") -> "Ball":
        def at(row: str) -> str:
            return f"(sum {(Traced('R', self.true.axes[1:], partial(self.true.at, row)) * other.true).over()})"

        return self._of(Traced("R", self.true.axes[:1], at))

    def replaced(self, mask: Traced, value: int) -> "Ball":
        number = _constant(value).as_real().at()
        return self._of(replace(self.true, at=lambda i: f"(if {mask.at(i)} then {number} else {self.true.at(i)})"))

    def bounds(self) -> tuple["_End", "_End"]:
        place = "(fst {0}) (snd {0})" if self.true.axes[0].startswith("(repeated") else "{0} O"

        def end(sign: str, number: int) -> _End:
            slack = f"slack {number}%nat {place}"
            return _End("R", self.true.axes, lambda i: f"({self.true.at(i)} {sign} {slack.format(i)})", number)

        return end("-", next(self.calls)), end("+", next(self.calls))


@dataclass(frozen=True, eq=False)
class _End(Traced):
    """The bounds on one side of a `Ball`, and the number of their slack."""

    number: int

    def __getitem__(self, index: Any) -> Traced:
        return self if type(index) is int and index == 0 else super().__getitem__(index)

    def argmax(self, axis: int) -> Traced:
        """Nothing rests on which entry this is, so `leader` is any function."""
        return Traced("nat", (), lambda: f"(leader {self.number}%nat)")


@dataclass(frozen=True, eq=False)
class Groups:
    """The entries of one query, which are those of a list."""

    entries: str

    def __getitem__(self, index: Traced | slice) -> "Groups":
        return Groups(Traced.named("", "nat", self.entries)[index].axes[0])

    def _own(self, *arrays: Traced) -> None:
        if any(array.axes != (self.entries,) for array in arrays):
            raise ProofError("an array is grouped by the queries of another list")

    def spread(self, values: Traced) -> Traced:
        if values.axes != (QUERY,):
            raise ProofError("what is spread is not a number of the query")
        return Traced(values.kind, (self.entries,), lambda _: values.at(QUERY))

    def largest(self, values: Traced) -> Traced:
        self._own(values)
        return Traced("R", (QUERY,), lambda _: values.max(axis=0).at())

    def first_largest(self, values: _End) -> Traced:
        return Traced("nat", (QUERY,), lambda _: values.argmax(axis=0).at())

    def kth_smallest(self, values: Traced, k: Traced, copies: Traced | None = None) -> Traced:
        counts = Traced("nat", (self.entries,), lambda _: "1%nat") if copies is None else copies
        self._own(values, counts)
        return Traced("R", (QUERY,), lambda _: f"(kth_smallest {values.over()} {counts.function()} {k.at(QUERY)})")

    @staticmethod
    def repeated(counts: Traced) -> tuple[Traced, Traced]:
        items = f"(repeated {counts.axes[0]} {counts.function()})"
        return Traced.named("fst", "nat", items), Traced.named("snd", "nat", items)
