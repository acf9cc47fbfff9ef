"""The rules of `spec`, for many queries at once, and for numbers that are known only by bounds.

Each rule takes a lower and an upper bound on every number. It never rules out a right answer, and where the two bounds
are equal, it gives just the right answers.
"""

import numpy as np

from ..exact.number import Array
from .groups import Groups


def highest(lower: Array, upper: Array) -> Array:
    """Mark the entries that may be the highest of their column."""
    return np.asarray(upper >= lower.max(axis=0))


def nearest(queries: Groups, lower: Array, upper: Array, copies: Array, k: Array) -> tuple[Array, Array]:
    """Mark the rows that are certainly nearer than their query's k-th nearest, and those that may be as far as it is.

    The k-th least distance never falls when one of the distances rises, so the bounds on them bound it too.
    """
    is_nearer = upper < queries.spread(queries.kth_smallest(lower, k, copies))
    is_further = lower > queries.spread(queries.kth_smallest(upper, k, copies))
    return is_nearer, ~is_nearer & ~is_further


def can_win(queries: Groups, votes: Array, best_votes: Array, seats: Groups, levels: Array, vacancies: Array) -> Array:
    """Mark the classes that win or draw for some choice of the tied rows that fill their query's vacancies.

    Think of each tied row as a seat at the level to which it would raise its class's vote, if that class's earlier
    tied rows were chosen too. Taking the lowest seats keeps the leading vote as low as it can be, and that is the bar.
    A class can win just when it reaches the bar with all the tied rows that it can take.

    Parameters
    ----------
    queries, seats
        The query of each class, and of each seat.
    votes, levels
        Lower bounds on each class's vote from the nearer rows alone, and on the level of each seat.
    best_votes
        Upper bounds on each class's vote with all the tied rows that it can take.
    """
    reaches_votes = best_votes >= queries.spread(queries.largest(votes))
    if not len(levels):
        return np.asarray(reaches_votes)
    reaches_seats = best_votes >= queries.spread(seats.kth_smallest(levels, vacancies))
    return np.asarray(reaches_votes & (reaches_seats | queries.spread(vacancies == 0)))


def most_right(nearer: Array, tied: Array, vacancies: Array) -> Array:
    """Count the most answered rows that one right list of neighbours holds. Over k, that is the recall.

    `nearer` and `tied` count the distinct answered rows of each sort.
    """
    return np.asarray(nearer + np.minimum(tied, vacancies))
