"""Flat lists in which the members of each group, such as the candidates of one query, are side by side."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from ..exact.number import Array, Number, joined

_Kind = TypeVar("_Kind", bound=Number)


def run_starts(labels: Array) -> Array:
    """Mark each entry that differs from the one before."""
    starts = np.ones(len(labels), dtype=bool)
    starts[1:] = labels[1:] != labels[:-1]
    return starts


def stable_order(labels: Array) -> Array:
    """Give the order that sorts whole numbers from 0 up. NumPy sorts those of a small type by radix."""
    return np.argsort(labels.astype(np.min_scalar_type(labels.max(initial=0))), kind="stable")


@dataclass(frozen=True, eq=False)
class Groups:
    """Entry i of a list belongs to group `of_each[i]`. These numbers ascend, and are below `count`."""

    of_each: Array
    count: int

    @classmethod
    def of_runs(cls, is_first: Array) -> Self:
        """Start a new group at each mark."""
        return cls(is_first.cumsum() - 1, int(is_first.sum()))

    def __getitem__(self, chosen: slice | Array) -> Self:
        return type(self)(self.of_each[chosen], self.count)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.of_each, minlength=self.count)

    @cached_property
    def starts(self) -> Array:
        return np.asarray(self.sizes.cumsum() - self.sizes)

    @cached_property
    def places(self) -> Array:
        """The place of each entry within its group, from 0."""
        return np.asarray(np.arange(len(self.of_each)) - self.spread(self.starts))

    def spread(self, values: Array) -> Array:
        """Give each entry the value of its group."""
        return values.take(self.of_each)

    @staticmethod
    def repeated(counts: Array) -> tuple[Array, Array]:
        """List each entry so many times. Give which entry each item is, and which of its repeats, from 0."""
        entries = np.repeat(np.arange(len(counts)), counts)
        return entries, np.arange(len(entries)) - (counts.cumsum() - counts).take(entries)

    def sums(self, counts: Array) -> Array:
        """Add up whole numbers, or marks."""
        return np.bincount(self.of_each, counts, self.count).astype(np.int64)

    def largest(self, values: Array) -> Array:
        """Give each group's largest value. No group may be empty."""
        return np.asarray(np.maximum.reduceat(values, self.starts))

    def first_largest(self, values: Array) -> Array:
        """Give where in the list each group first has its largest value."""
        places = np.flatnonzero(values == self.spread(self.largest(values)))
        return places[run_starts(self.of_each[places])]

    def ascending(self, values: Array) -> Array:
        """Give the order that sorts the values within each group."""
        if values.dtype == object:  # exact numbers are slow to compare, so those of different groups never are
            parts = zip(self.starts.tolist(), np.split(values, self.starts[1:]), strict=True)
            return np.concatenate([start + np.argsort(part) for start, part in parts])
        by_value = np.argsort(values)
        return by_value.take(stable_order(self.of_each.take(by_value)))

    def kth_smallest(self, values: Array, k: Array | int, copies: Array | None = None) -> Array:
        """Give each group's k-th smallest value, where each counts as often as `copies` says.

        A group with fewer than k values, or with a k of 0, gets an arbitrary one.
        """
        order = self.ascending(values)
        if copies is None:
            positions: Array = self.starts + k - 1
        else:
            reached = np.append(0, copies.take(order).cumsum())
            positions = np.asarray(np.searchsorted(reached, reached.take(self.starts) + k) - 1)
        return np.asarray(values.take(order.take(positions, mode="clip")))

    def totals(self, row: _Kind) -> _Kind:
        """Add up each group's entries of a row of numbers, in pairs. An empty group has a total of 0."""
        groups, zero = self, row.constant(0)
        while groups.sizes.max(initial=0) > 1:
            firsts = np.flatnonzero(groups.places % 2 == 0)
            has_second = groups.places[firsts] + 1 < groups.spread(groups.sizes)[firsts]
            row, groups = row[:, firsts] + joined([zero, row], axis=-1)[:, (firsts + 2) * has_second], groups[firsts]
        return joined([zero, row], axis=-1)[:, (groups.starts + 1) * groups.sizes]
