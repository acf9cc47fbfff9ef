"""From scores to labels, posteriors and costs. Results have a row for each class, and a column for each query."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...exact.number import Array, Number, Undecided
from ...exact.rational import Rational
from ...exact.table import Table
from ...formulas import bayes
from .. import rules
from ..balls import EXACT, FLOAT, Ball, Precision, number
from ..balls.floating import Floating
from ..refinement import FIRST, LONG, PRECISIONS, Rows, Scaled, Values, settle
from .parameters import Gaussians
from .scores import Scorer

# In floats, exponentials are held at 2^400 times their size, so that a posterior keeps its bits all the way down to 0.
MAGNIFICATION = 400


@dataclass(frozen=True, eq=False)
class GaussianRule:
    """A score for each class, and perhaps costs."""

    scorer: Scorer
    costs: Rational | None = None

    @property
    def gaussians(self) -> Gaussians:
        return self.scorer.gaussians

    @property
    def _classes(self) -> Array:
        return np.arange(self.gaussians.class_count)

    @property
    def _row_entries(self) -> int:
        """Count a query's scores, and some of its features. Counting all of a wide one would make products thin."""
        return self.gaussians.class_count + min(self.gaussians.width // 4, 128)

    def admissible(self, queries: Table) -> Array:
        """Mark the classes that are right answers."""
        if self.costs is None:
            return self.highest(queries, self.scorer)
        marks, costs = np.empty((len(self._classes), len(queries)), dtype=bool), self.costs

        def attempt(rows: Rows, bits: Precision) -> Array:
            scores = self.scorer.relative_scores(queries[rows], bits, self._classes)
            marks[:, rows], is_certain = cheapest(scores, costs, bits)
            return is_certain

        settle(np.ones(len(queries), dtype=bool), attempt, (FLOAT, *PRECISIONS), self._row_entries)
        return marks

    def highest(self, queries: Table, scorer: Scorer) -> Array:
        """Mark the classes with exactly the highest score. Only those still in play go on to the next precision."""
        marks, scores = np.ones((len(self._classes), len(queries)), dtype=bool), scorer.relative_scores
        fits_floats = np.zeros(len(queries), dtype=bool)

        def attempt(rows: Rows, bits: Precision) -> Array:
            if bits == LONG and fits_floats[rows].all():
                raise Undecided  # long integers would add range, but no accuracy: see `whitener.accuracy`
            if bits == FLOAT:
                marks[:, rows] = possible = rules.highest(*scores(queries[rows], bits, self._classes).bounds())
            else:
                classes, numbers = np.flatnonzero(marks[:, rows].any(axis=1)), np.arange(len(queries))[rows]
                gaps = scores(queries[rows], bits, classes)
                if isinstance(gaps, Floating):  # bounds in floats can tell close scores apart only near 0
                    gaps = less_the_leader(gaps)[0]
                marks[np.ix_(classes, numbers)] = possible = rules.highest(*gaps.bounds())
                fits_floats[rows] = isinstance(gaps, Floating) and gaps.accuracy() > -np.inf
            return _is_final(possible, bits)

        settle(np.ones(len(queries), dtype=bool), attempt, scorer.precisions, self._row_entries // 2 + 1)
        return marks

    def decide(self, queries: Table) -> tuple[Array, Array]:
        """Give the predicted classes, and mark the admissible ones."""
        marks = self.admissible(queries)
        return first_marked(marks), marks

    def predict(self, queries: Table) -> Array:
        return self.decide(queries)[0]

    def values(self, queries: Table, formula: Callable[[Table, Precision, Array], Number | Scaled]) -> Values:
        """Describe a formula that gives a row for each of some classes."""
        shape = len(self._classes), len(queries)
        # A row is settled only when all its entries are, so with many classes each needs more bits.
        precisions = FIRST + max(shape[0].bit_length() - 4, 0), *PRECISIONS[1:]
        return Values(
            shape, lambda rows, bits: formula(queries[rows], bits, self._classes), self._row_entries, precisions
        )

    def scores(self, queries: Table) -> Values:
        return self.values(queries, self.scorer.scores)

    def squared_distances(self, queries: Table) -> Values:
        values = self.values(queries, self.gaussians.squared_distances)
        return replace(values, zeros=lambda rows: self.gaussians.at_means(queries[rows]))

    def _of_scores(self, queries: Table, formula: Callable[[Number], Number | Scaled]) -> Values:
        return self.values(queries, lambda *arguments: formula(self.scorer.relative_scores(*arguments)))

    def probabilities(self, queries: Table) -> Values:
        return self._of_scores(queries, posteriors)

    def log_probabilities(self, queries: Table) -> Values:
        values = self._of_scores(queries, log_posteriors)
        return replace(values, zeros=lambda _: np.array(len(self._classes) == 1))

    def expected_costs(self, queries: Table) -> Values:
        costs = self.costs or Rational.of(1 - np.eye(len(self._classes), dtype=np.int64))

        def formula(scores: Number) -> Number | Scaled:
            shares = posteriors(scores)
            if isinstance(shares, Scaled):
                return Scaled(bayes.expected_costs(shares.ball.constant(costs), shares.ball), shares.exponent)
            return bayes.expected_costs(shares.constant(costs), shares)

        return replace(
            self._of_scores(queries, formula), zeros=lambda _: np.asarray(costs.zeros().all(axis=0))[:, None]
        )

    def leads(self, queries: Table, leaders: Array) -> Values:
        """Give by how much a given class of each query outscores each class."""

        def evaluate(rows: Rows, bits: Precision) -> Number:
            scores = self.scorer.relative_scores(queries[rows], bits, self._classes)
            return (scores.picked(leaders[None, rows]) - scores).replaced(self._classes[:, None] == leaders[rows], 0)

        return Values((len(self._classes), len(queries)), evaluate, self._row_entries)


def first_marked(marks: Array) -> Array:
    """Give the first marked row of each column. With few rows this is much quicker than `argmax`."""
    countdown = np.arange(len(marks), 0, -1, dtype=np.min_scalar_type(len(marks)))[:, None]
    return np.asarray(len(marks) - (marks * countdown).max(axis=0), dtype=np.intp)


def _is_final(possible: Array, bits: Precision) -> Array:
    """Balls mark every class that may be admissible. Some class is, so a lone mark is certain."""
    return np.asarray((possible.sum(axis=0, dtype=np.int32) == 1) | (bits == EXACT))


def less_the_leader(scores: Number) -> tuple[Number, Array]:
    """Subtract a leading class's score from each column, and give that class. Any would do, but for overflow."""
    estimates = scores.terms[0] if isinstance(scores, Floating) else scores.bounds()[0]
    leader = estimates.argmax(axis=0)[None]
    return (scores - scores.picked(leader)).replaced(np.arange(scores.shape[0])[:, None] == leader, 0), leader


def posteriors(scores: Number) -> Number | Scaled:
    log_odds = less_the_leader(scores)[0]
    if not isinstance(log_odds, Floating):
        return bayes.posterior(log_odds)
    odds = log_odds.exp(MAGNIFICATION)
    return Scaled(odds / odds.total().scaled(-MAGNIFICATION), -MAGNIFICATION)


def log_posteriors(scores: Number) -> Number | Scaled:
    log_odds, leader = less_the_leader(scores)
    rivals = np.arange(scores.shape[0] - 1)[:, None]
    of_rivals = log_odds.picked(rivals + (rivals >= leader))
    if not isinstance(log_odds, Floating) or not isinstance(of_rivals, Floating):
        return bayes.log_posterior(log_odds, of_rivals)
    # The same formula, magnified. For 0 ≤ t ≤ 2^-200, log(1 + t) is within t² ≤ 2^-200·t of t.
    odds: Ball = of_rivals.exp(MAGNIFICATION).total()
    is_tiny = odds.sizes() <= MAGNIFICATION - 200
    logs = odds.scaled(-MAGNIFICATION).log1p().scaled(MAGNIFICATION).replaced(is_tiny, odds.blurred(-200))
    return Scaled(log_odds.scaled(MAGNIFICATION) - logs, -MAGNIFICATION)


def cheapest(scores: Number, costs: Rational, bits: Precision) -> tuple[Array, Array]:
    """Mark the answers that may have the least expected cost, and the columns in which they certainly do.

    A true class that costs the same under all the answers in play has no say. It is left out, or a posterior near 1
    would hide those that decide.
    """
    matters = np.flatnonzero((costs.numerators != costs.numerators[:, :1]).any(axis=1))
    if not len(matters):
        return np.ones((costs.shape[1], scores.shape[1]), dtype=bool), np.ones(scores.shape[1], dtype=bool)
    # These odds are the posteriors times a positive number for each column, which changes no order.
    odds = less_the_leader(scores[matters])[0].exp()
    savings = -bayes.expected_costs(number(costs[matters], bits), odds)
    marks = rules.highest(*less_the_leader(savings)[0].bounds())
    is_certain = _is_final(marks, bits)
    narrower = np.flatnonzero(~is_certain & ~marks.all(axis=0))
    patterns, which = np.unique(marks[:, narrower], axis=1, return_inverse=True)
    for index, answers in enumerate(patterns.T):
        columns = narrower[which.ravel() == index]
        marks[np.ix_(answers, columns)], is_certain[columns] = cheapest(scores[:, columns], costs[:, answers], bits)
    return marks, is_certain
