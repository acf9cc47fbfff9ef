"""`atol` and `rtol` are decided exactly, against true values that are worked out here by hand or in fractions."""

from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest

import exactclass as ec

HAIR = Fraction(1, 10**40)
X, Y = [[0, 1], [2, 0], [1, 3], [4, 2], [6, 1], [7, 5]], list("aaabbb")
LINE = ec.LDA.from_parameters([[1], [5]], [[1]], classes=["a", "b"])  # the log-odds of b are 4(x − 3)
with localcontext(prec=70):
    LOGISTIC = Fraction(1 / (1 + Decimal(-1).exp()))  # the probability of b at 3.25
    LOG_LOGISTIC, ROOT_2 = Fraction(-(1 + Decimal(-1).exp()).ln()), Fraction(Decimal(2).sqrt())
THIRD = Fraction(1, 3)

# The arguments of `judge`, the quantity, its true value, and the answers that hold one value in its place.
QUESTIONS = {
    "a probability": ((LINE, [[3.25]]), "probabilities", LOGISTIC, lambda value: [value]),
    "a probability of a half": ((LINE, [[3]]), "probabilities", Fraction(1, 2), lambda value: [[0.5, value]]),
    "a log-probability": ((LINE, [[3.25]]), "log_probabilities", LOG_LOGISTIC, lambda value: [value]),
    "a score": ((LINE, [[2.25]]), "scores", Fraction(-3), lambda value: [value]),
    "a coefficient": ((LINE, [[0]]), "coefficients", Fraction(4), lambda value: [value]),
    "an intercept": ((LINE, [[0]]), "intercepts", Fraction(-12), lambda value: [value]),
    "a mean": ((ec.QDA().fit(X, Y), X), "means", 17 * THIRD, lambda value: [[1, 4 * THIRD], [value, 8 * THIRD]]),
    "a prior": ((ec.LDA().fit(X, list("aabbbb")), X), "priors", THIRD, lambda value: [value, 2 * THIRD]),
    "a distance": ((ec.Neighbours(1).fit(X), [[-1, 0]]), "distances", ROOT_2, lambda value: [value]),
    "a share": ((ec.KNN(3).fit(X, Y), [[3, 0]]), "probabilities", 2 * THIRD, lambda value: [[THIRD, value]]),
    "a variance": ((ec.covariance, [[0], [0], [1]]), "values", Fraction(2, 9), lambda value: [[value]]),
    "a pair's distance": ((ec.distances, [[0, 0]], [[1, 1]]), "values", ROOT_2, lambda value: [[value]]),
    "a Mahalanobis distance": ((ec.mahalanobis, [[2]], [0], [[2]]), "values", ROOT_2, lambda value: [value]),
}


@pytest.mark.parametrize("title", QUESTIONS)
@pytest.mark.parametrize(("atol", "rtol"), [(Fraction(1, 10**7), None), (None, 1e-9), (Decimal("1e-3"), THIRD / 100)])
def test_a_value_passes_up_to_the_very_edge(title, atol, rtol):
    arguments, name, true, placed = QUESTIONS[title]
    reach = Fraction(atol or 0) + Fraction(rtol or 0) * abs(true)
    errors = [reach - HAIR, reach + HAIR] + [reach] * (true.denominator < 100)
    for error in *errors, *(-each for each in errors):
        report = ec.judge(*arguments, **{name: placed(true + error)}, atol=atol, rtol=rtol, pin=True)
        assert report.ok == (abs(error) <= reach), report


def test_a_tolerance_replaces_the_allowance_and_says_when_it_is_tighter_than_rounding():
    answers = {"values": [np.nextafter(0.5, 1)]}
    assert ec.judge(ec.mean, [[0], [1]], **answers).ok
    report = ec.judge(ec.mean, [[0], [1]], **answers, atol=0)
    assert report.verdict == "IMPRECISE" and "tighter than rounding" in str(report)
    assert ec.judge(ec.mean, [[0], [1]], values=[0.5], atol=0).ok
    assert not ec.judge(ec.mean, [[0], [0], [1]], values=[1 / 3], atol=0).ok
    assert "tighter than rounding" in str(ec.judge(ec.mean, [[0], [0], [1]], values=[0.3], rtol=1e-20))
    assert "tighter than rounding" not in str(ec.judge(ec.mean, [[0], [0], [1]], values=[0.3], rtol=1e-9))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_no_tolerance_passes_what_is_not_finite(value):
    assert ec.judge(ec.mean, [[0], [1]], values=[value], atol=10**400, rtol=10**400).verdict == "WRONG"


def test_a_quantity_without_a_tolerance_keeps_its_allowance():
    answers = {"probabilities": [0.5 + 1e-9], "scores": [1e-9]}
    assert not ec.judge(LINE, [[3]], **answers, atol={"probabilities": 1e-6}).ok
    assert ec.judge(LINE, [[3]], **answers, atol={"probabilities": 1e-6, "scores": 1e-8}).ok


# The model, a query, the answers, and the least atol with which values would give them.
DECISIONS = {
    "by probabilities": (LINE, [[3.25]], {"labels": ["a"]}, LOGISTIC - Fraction(1, 2)),
    "by scores": (ec.MinimumDistance().fit([[0], [2]], [0, 1]), [[1.25]], {"labels": [0]}, Fraction(1, 4)),
    "by costs": (
        ec.LDA.from_parameters([[1], [5]], [[1]], costs=[[0, 1], [3, 0]]),
        [[3]],
        {"labels": [0]},
        Fraction(1, 4),
    ),
    "a neighbour": (ec.Neighbours(1).fit([[1, 0], [1, 1]]), [[0, 0]], {"indices": [1]}, (ROOT_2 - 1) / 2),
    "an order": (ec.Neighbours(2).fit([[1], [2], [9]]), [[0]], {"indices": [[1, 0]]}, Fraction(1, 2)),
    "a vote": (ec.KNN(1).fit([[1, 0], [1, 1]], [0, 1]), [[0, 0]], {"labels": [1]}, (ROOT_2 - 1) / 2),
}


@pytest.mark.parametrize("title", DECISIONS)
def test_a_decision_passes_if_values_within_the_tolerance_would_give_it(title):
    model, queries, answers, least = DECISIONS[title]
    assert ec.judge(model, queries, **answers, atol=least + HAIR).verdicts.tolist() == ["tolerated"]
    assert ec.judge(model, queries, **answers, atol=least - HAIR).verdict == "WRONG"


@pytest.mark.parametrize("seed", range(30))
def test_votes_and_lists_against_a_trial_of_every_choice_of_neighbours(seed):
    rng, k = np.random.default_rng(seed), 1 + seed % 4
    rows, classes = rng.integers(-9, 10, 7), rng.permutation(7) % 3
    atol, rtol = Fraction(seed % 5, 2), Fraction(seed % 3, 8)
    lowest, highest = abs(rows) * (1 - rtol) - atol, abs(rows) * (1 + rtol) + atol

    def may_lead(listed):
        return all(lowest[each] <= highest[other] for each in listed for other in set(range(7)) - set(listed))

    def passes(**answers):
        model, (count,) = ec.KNN(k, metric="manhattan").fit(rows[:, None], classes), map(len, answers.values())
        tolerances = {"atol": {"distances": atol}, "rtol": {"distances": rtol}}
        report = ec.judge(model, [[0]] * count, **answers, **tolerances, pin=True)
        return np.isin(report.verdicts, ["exact", "tolerated", "rounding"]).tolist()

    def votes(listed):
        return tuple(np.bincount(classes[list(listed)], minlength=3))

    possible = {votes(each) for each in combinations(range(7), k) if may_lead(each)}
    every = list(permutations(range(7), k))
    assert passes(labels=[0, 1, 2]) == [any(each[label] == max(each) for each in possible) for label in range(3)]
    assert passes(indices=every) == [all(may_lead(each[: end + 1]) for end in range(k)) for each in every]
    counts = sorted(set(map(votes, every)))
    assert passes(probabilities=np.divide(counts, k)) == [each in possible for each in counts]


def test_printed_answers_may_have_too_few_digits_for_a_tolerance():
    def verdict(cell, atol):
        return ec.judge(LINE, [[3.25]], probabilities=[Decimal(cell)], atol=atol).verdict

    assert verdict("0.731059", 1e-6) == "RIGHT" and verdict("0.731059", 1e-9) == "INCONCLUSIVE"
    assert verdict("0.731069", 1e-9) == "WRONG"


@pytest.mark.parametrize("name", ["atol", "rtol"])
@pytest.mark.parametrize("amount", [-1e-9, np.nan, np.inf, True, "1e-6", [1e-6], {"odds": 1}, {"scores": -1}])
def test_bad_tolerances(name, amount):
    with pytest.raises(ec.InputError, match=name):
        ec.judge(LINE, [[3]], probabilities=[0.5], **{name: amount})


def test_an_rtol_of_1_lets_a_value_be_0_and_no_further():
    verdicts = [ec.judge(LINE, [[3.25]], log_probabilities=[each], rtol=1).ok for each in (0, HAIR)]
    assert verdicts == [True, False]


@pytest.mark.parametrize(
    ("model", "query", "answer"),
    [
        (ec.MinimumDistance().fit([[0], [1e-199]], [0, 1]), 1e-200, {"labels": [1]}),
        (ec.Neighbours(1, metric="inner-product").fit([[1e-170], [1e-169]]), 1e-170, {"indices": [[0]]}),
        (ec.Neighbours(1, metric="inner-product").fit([[1e160], [1e161]]), 1e160, {"indices": [[0]]}),
        (ec.LDA.from_parameters([[0], [40], [80]], [[1]], costs=[[0, 0, 1], [1, 0, 1], [1, 1, 0]]), 0, {"labels": [0]}),
    ],
)
@pytest.mark.parametrize("tolerance", [{"atol": 0}, {"rtol": 1e-3}])
def test_a_decision_is_held_to_a_tolerance_beyond_the_range_of_floats(model, query, answer, tolerance):
    assert not ec.judge(model, [[query]], **answer, **tolerance).ok


def test_a_wrong_label_beside_a_tie_of_large_distances():
    model = ec.MinimumDistance().fit([[0], [2000], [10000]], [0, 1, 2])
    assert ec.judge(model, [[1000]], labels=[2]).verdict == "WRONG"


def test_a_logarithm_on_the_edge_of_a_relative_tolerance_of_1():
    model = ec.KNN(3).fit([[0], [1], [2], [9]], [0, 0, 1, 1])
    assert ec.judge(model, [[0]], log_probabilities=[[0.0, -1.0]], rtol=1).ok


def test_a_graph_is_judged_under_a_pinned_convention():
    model = ec.KNN(1).fit([[0], [1], [3], [7]], [0, 0, 1, 1])
    assert ec.judge(model, indices=[[1], [0], [1], [2]], pin={"ties": "all"}).ok
