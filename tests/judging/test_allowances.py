"""Each allowance against its derivation, worked out one query at a time in the data's own units.

The unit of rounding is large, so that the terms of second order show too.
"""

from decimal import Decimal
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import log_softmax

import exactclass as ec
from exactclass.judging import values
from exactclass.judging.centroid_leeway import Sensitivity
from exactclass.judging.leeway import Leeway
from exactclass.judging.neighbour_leeway import neighbour_leeway
from exactclass.judging.printing import Printing, sampled
from exactclass.judging.verdicts import Verdict, value_range

RNG = np.random.default_rng(0)
Y = np.repeat([0, 1, 2], [9, 14, 20])
PRIORS = np.bincount(Y) / len(Y)
PLAIN = (RNG.normal(size=(43, 3)) + RNG.normal(size=(3, 3))[Y]) @ (np.eye(3) + 0.4) + [-9, 2, 5]
X = PLAIN * [300, 1, 0.01]
FACTOR = 8 + 43**0.5 + 3**0.5


def means_of(X):
    return np.array([X[k == Y].mean(axis=0) for k in range(3)])


def whitener(covariance):
    return np.linalg.inv(np.linalg.cholesky(covariance))


def score_change(x, k, means, covariance, is_shared, unit, error):
    W, σ, norm = whitener(covariance), np.sqrt(np.diag(covariance)), np.linalg.norm
    m, v, c = abs(means).max(axis=0) + σ, x - means[k], (means[k] - PRIORS @ means) * is_shared
    y, d = abs(W.T @ W @ v) + abs(W.T @ W @ c), norm(W @ v) + norm(W @ c)
    s, t = norm(abs(W) @ σ), norm(abs(W) @ m)
    of_determinant = 0 if is_shared else s * s + t * 3**0.5 + abs(np.log2(σ * σ)).sum()
    first_order = error * (1 - np.log(PRIORS[k]) + of_determinant + (3 + d) * (m @ y) + (σ @ y) ** 2)
    margin = 1 - error * (s * s + 2 * t)
    return (first_order + 2 * unit * (s * d) ** 2 + (3 * error * t) ** 2) / margin if margin > 0.5 else np.inf


@pytest.mark.parametrize("unit", [1e-9, 5e-5, 1e-4, 3e-4, 5e-4, 1e-3])
@pytest.mark.parametrize("is_shared", [True, False])
def test_scores(is_shared, unit):
    own = [np.cov(X[k == Y].T, bias=True) for k in range(3)]
    covariances = [np.average(own, axis=0, weights=PRIORS)] * 3 if is_shared else own
    model = (ec.LDA() if is_shared else ec.QDA()).fit(X, Y)
    changes, is_large = Sensitivity(model.gaussians, unit).allowances(model.queries(X))
    expected = [
        [score_change(x, k, means_of(X), covariances[k], is_shared, unit, unit * FACTOR) for k in range(3)] for x in X
    ]
    assert_allclose(changes, expected, rtol=1e-9)
    assert (is_large == (np.array(expected) >= 1 / 4)).all()


@pytest.mark.parametrize("unit", [1e-9, 2e-4, 1e-3])
@pytest.mark.parametrize("is_fitted", [True, False])
def test_euclidean_scores(unit, is_fitted):
    X, means = PLAIN * 1000, means_of(PLAIN * 1000)
    model = ec.MinimumDistance().fit(X, Y) if is_fitted else ec.MinimumDistance.from_parameters(means)
    error, m = unit * (8 + 43**0.5 * is_fitted + 3**0.5), abs(X if is_fitted else means).max(axis=0)
    reach = abs(X[:, None] - means) + abs(means - means.mean(axis=0))
    squared = (reach**2).sum(axis=2)
    expected = error * (3 * reach @ m + squared) + 9 * error**2 * m @ m
    changes, is_large = Sensitivity(model.gaussians, unit).allowances(model.queries(X))
    assert_allclose(changes, expected, rtol=1e-9)
    assert (is_large == (expected >= squared / 20)).all()


def test_a_pseudo_inverse_allows_more_the_further_a_query_is_from_its_range():
    model = ec.LDA.from_parameters([[1, 0], [1, 0]], [[4, 0], [0, 0]], singular="pseudo-inverse")
    changes, _ = Sensitivity(model.gaussians, 1e-12).allowances(model.queries([[7, 0], [7, 8]]))
    # 2·σ|y|·‖v‖/σ, with σ = 2, y = 6/4, and ‖v‖ going from 6 to 10
    assert_allclose(changes[1] - changes[0], 1e-12 * (8 + 2**0.5) * 2 * 3 * (10 - 6) / 2, rtol=1e-9)


@pytest.mark.parametrize("costs", [None, np.array([[0, 1, 4], [2, 0, 1], [1, 3, -1.0]])])
@pytest.mark.parametrize("spread", [1, 8])
def test_the_leeway_is_what_the_extreme_scores_give(costs, spread):
    rng, unit = np.random.default_rng(spread), 1e-3
    scores, changes, is_large = (
        spread * rng.normal(size=(400, 3)),
        rng.random((400, 3)) ** 3,
        rng.random((400, 3)) < 0.3,
    )
    changes[0, 1], changes[1] = np.inf, 9
    leeway = Sensitivity(ec.LDA().fit(X, Y).gaussians, unit).leeway((changes, is_large), scores, costs)
    assert leeway.labels[0].all() and leeway.is_hopeless[0]
    assert (leeway.lowest[0] == -np.inf).all() and (leeway.highest[0] == 0).all()

    scores, changes, is_large = scores[1:], changes[1:], is_large[1:]
    corners = np.array([scores + changes * signs for signs in product([-1, 1], repeat=3)])
    logs = log_softmax(corners, axis=2)
    assert_allclose([leeway.lowest[1:], leeway.highest[1:]], [logs.min(axis=0), logs.max(axis=0)], atol=1e-13)
    if costs is None:
        labels = (corners == corners.max(axis=2, keepdims=True)).any(axis=0)
    else:
        spent, slack = np.exp(corners) @ costs, 14 * unit * (np.exp(scores + changes) @ abs(costs)).max(axis=1)
        labels = ((spent[..., None] - spent[:, :, None]).min(axis=0) <= slack[:, None, None]).all(axis=2)
    matters, leading = logs.max(axis=0) > -7, changes[np.arange(399), scores.argmax(axis=1)]
    assert (leeway.labels[1:] == labels).all()
    assert (leeway.is_hopeless[1:] == (matters & is_large).any(axis=1) & (matters.sum(axis=1) > 1)).all()
    assert_allclose(leeway.floor[1:], 14 * unit + np.minimum(2 * leading / FACTOR, 0.5))


def neighbour_ranges(x, rows, W, σ, options, unit):
    """Give each class's least and greatest share, the floor, and whether the query is hopeless."""
    k, power = options["k"], ["uniform", "distance", "squared-distance"].index(options["weights"])
    error = 8 * unit * np.linalg.norm(abs(W) @ (abs(x) + abs(np.median(rows, axis=0))))
    relative, d = unit * (8 + 2**0.5) * ((abs(W) @ σ) ** 2).sum(), np.linalg.norm((rows - x) @ W.T, axis=1)
    near, far = (np.where(d > 0, d + sign * (error + relative * d), 0).clip(min=0) for sign in (-1, 1))
    inside = far < np.sort(near)[k - 1]
    tied = ~inside & (near <= np.sort(far)[k - 1])
    scale, others = far[inside | tied].max(), d[(inside | tied) & (d > 0)]
    light, heavy = (np.maximum(end / scale, 1e-60) ** -power for end in (far, near))
    places, ranges = k - inside.sum(), []
    for own in (np.arange(len(rows)) % 3 == label for label in range(3)):
        votes = []
        for side in own, ~own:
            fewest = max(places - (tied & ~side).sum(), 0)
            most = (tied & side).sum() if options["ties"] == "all" else min((tied & side).sum(), places)
            votes += [light[inside & side].sum() + fewest * light[tied].min()]
            votes += [heavy[inside & side].sum() + most * heavy[tied].max()]
        ranges.append([votes[0] / (votes[0] + votes[3]), votes[1] / (votes[1] + votes[2])])
    floor = unit * (8 + k) + (power and d.min() == 0) * k * error / others.min()
    return *np.transpose(ranges), floor, error > others.max() / 20


@pytest.mark.parametrize("weights", ["uniform", "distance", "squared-distance"])
@pytest.mark.parametrize("ties", ["exactly-k", "all"])
@pytest.mark.parametrize("covariance", [None, np.array([[900.0, 20], [20, 1]])], ids=["euclidean", "mahalanobis"])
@pytest.mark.parametrize("unit", [1e-6, 2e-4, 6e-4])
def test_neighbours(weights, ties, covariance, unit):
    points = PLAIN[:, :2] * ([100, 100] if covariance is None else [30, 1])
    rows, queries, options = (
        points[:31],
        np.vstack([points[24:], (points[:30] + points[1:31]) / 2]),
        {"k": 4, "weights": weights, "ties": ties},
    )
    model = ec.KNN(metric="euclidean" if covariance is None else covariance, **options).fit(rows, np.arange(31) % 3)
    W, σ = (
        (np.eye(2), np.ones(2) / 2**0.5) if covariance is None else (whitener(covariance), np.sqrt(np.diag(covariance)))
    )
    lowest, highest, floor, is_hopeless = zip(
        *(neighbour_ranges(x, rows, W, σ, options, unit) for x in queries), strict=True
    )
    leeway = neighbour_leeway(model.state, model.queries(queries), unit)
    assert_allclose(np.exp([leeway.lowest, leeway.highest]), [lowest, highest], rtol=1e-8)
    assert_allclose(leeway.floor, floor, rtol=1e-8)
    assert (leeway.is_hopeless == is_hopeless).all()
    lowest, highest = np.array(lowest), np.array(highest)
    assert (
        leeway.labels[model.admissible(queries)].all()
        and not leeway.labels[highest < lowest.max(1, keepdims=True)].any()
    )


@pytest.mark.parametrize(("unit", "is_lost"), [(0.0055, False), (0.0056, True)])
def test_no_neighbour_is_known_once_distances_can_move_by_a_twentieth(unit, is_lost):
    model = ec.KNN(1).fit([[0], [1], [-1]], [0, 1, 1])
    leeway = neighbour_leeway(model.state, model.queries([[0]]), unit)
    assert (leeway.labels.tolist(), leeway.is_hopeless.item()) == ([[True, is_lost]], is_lost)
    assert np.exp([leeway.lowest, leeway.highest])[:, 0].tolist() == ([[0, 0], [1, 1]] if is_lost else [[1, 0], [1, 0]])


@pytest.mark.parametrize("weights", ["distance", "squared-distance"])
def test_a_weighted_vote_may_go_either_way_only_within_rounding(weights):
    far = 2 if weights == "distance" else 2**0.5  # two rows there balance one at 1
    model = ec.KNN(3, weights).fit([[-1], [far], [far], [9]], [0, 1, 1, 0])
    report = ec.judge(model, [[-1e-12], [-1e-15], [1e-15], [1e-12]], [1, 1, 0, 0])
    assert report.verdicts.tolist() == ["wrong", "rounding", "rounding", "wrong"]


def test_every_copy_of_a_sure_neighbour_counts():
    model = ec.KNN(5, "distance").fit([[1]] * 2 + [[2]] * 2 + [[5], [-5]], [0, 0, 0, 0, 0, 1])
    leeway = neighbour_leeway(model.state, model.queries([[0]]), 1e-9)
    assert_allclose(np.exp([leeway.lowest[0], leeway.highest[0]]), [[3 / 3.2, 0], [1, 0.2 / 3.2]], rtol=1e-6)


def test_rounding_cannot_part_copies_that_all_vote():
    model = ec.KNN(1, ties="all").fit([[1, 2], [1, 2], [1, 2], [-2, 1 + 2e-15]], [0, 1, 1, 0])
    assert ec.judge(model, [[0.5, 2], [0, 0]], [0, 0], pin=True).verdicts.tolist() == ["wrong", "rounding"]


@pytest.mark.parametrize("unit", [1e-9, 2e-4, 6e-4, 4e-3])
def test_a_covariance(unit):
    truth, error = np.cov(X.T), unit * FACTOR
    σ = np.sqrt(np.diag(truth))
    widest = σ + error * (abs(X.mean(axis=0)) + σ)
    expected = np.outer(widest, widest) - (1 - error) * np.outer(σ, σ)
    shares, target = np.diag(expected) / σ**2, values.covariance_target(X, True, unit)
    assert_allclose(target.allowances, np.where(np.maximum.outer(shares, shares) > 1, np.inf, expected), rtol=1e-7)
    assert target.is_hopeless == (shares.max() > 0.1)
    constant = values.covariance_target(np.full((4, 1), 7.0), True, unit)
    assert not constant.is_hopeless and constant.allowances == pytest.approx((77 * unit) ** 2, rel=1e-9, abs=0)


@pytest.mark.parametrize("unit", [1e-9, 2e-5, 2e-4])
def test_distances(unit):
    queries = np.vstack([X, ec.mean(X)])
    model = ec.LDA().fit(X, 0 * Y)
    changes = 2 * Sensitivity(model.gaussians, unit).allowances(model.queries(queries))[0][:, 0]
    d = np.linalg.norm((queries - ec.mean(X)) @ whitener(np.cov(X.T, bias=True)).T, axis=1)
    squared, roots = (values.mahalanobis_target(X, queries, each, False, unit) for each in (True, False))
    assert_allclose([squared.values, squared.allowances, roots.values], [d * d, changes, d])
    assert_allclose(roots.allowances, changes / np.maximum(d, np.sqrt(changes)))
    assert squared.is_hopeless == roots.is_hopeless == (changes > np.maximum(d * d, 1) / 10).any() == (unit > 1e-4)


@pytest.mark.parametrize("unit", [1e-9, 1e-4, 2e-4, 5e-4, 8e-4])
def test_a_whitening(unit):
    covariance, error = np.cov(X.T), unit * FACTOR
    lengths, σ = np.sqrt(np.diag(np.linalg.inv(covariance))), np.sqrt(np.diag(covariance))
    s, t = lengths @ σ, lengths @ (abs(X.mean(axis=0)) + σ)
    expected, judge = error * s**2 + (1 + error * t) ** 2 - 1, values.Whitening(X, True, "cholesky", unit)
    assert_allclose(judge.identity.allowances, expected if expected < 0.5 else np.inf, rtol=1e-7)
    assert_allclose(judge.matrix.allowances, [10 * expected * lengths], rtol=1e-7)
    assert judge.identity.is_hopeless == judge.matrix.is_hopeless == (expected > 0.1)


@pytest.mark.parametrize("as_rows", [False, True])
def test_printed_digits_widen_a_whitening(as_rows):
    W, judge = whitener(np.cov(PLAIN.T)), values.Whitening(PLAIN, True, "cholesky", 1e-16)
    reach = 1e-6 * (1 if as_rows else PLAIN.std(axis=0, ddof=1).sum())  # WΣWᵀ may move by twice that
    for share, verdict in (0.99, Verdict.ROUNDING), (1.01, Verdict.WRONG):
        theirs = W * (1 + share * reach)
        assert judge.compared(PLAIN @ theirs.T if as_rows else theirs, 1e-6)[0] == verdict


def test_a_target_names_the_entry_that_is_furthest_out():
    target = values.Target(np.array([[1.0, 2, 3, np.inf]]), np.array([[4, 0.25, 0.5, 0]]), False)
    assert target.compared(target.values, "W") == (Verdict.EXACT, "")
    assert target.compared(np.array([[5.5, 1.25, 4, np.inf]]), "W", 0.5)[0] == Verdict.ROUNDING
    assert target.compared(np.array([[6, 1.25, 2, np.inf]]), "W") == (
        Verdict.WRONG,
        "W[0, 1] is 1.25, should be 2.0, where rounding explains 0.25",
    )


def test_the_floor_widens_a_range_of_values():
    leeway = Leeway(None, np.log([[0.25]]), np.log([[0.5]]), np.array([0.01]), None)
    assert_allclose(np.ravel(value_range(leeway, "probabilities")), [0.24, 0.51])
    assert_allclose(
        np.ravel(value_range(leeway, "log_probabilities")), np.log([0.25, 0.5]) * [1.01, 0.99] + [-0.01, 0.01]
    )


@pytest.mark.parametrize(
    ("shown", "expected", "errors"),
    [
        ("0.250 12.125 NaN", Printing(3, 5), [5e-4, 5e-4, 5e-3]),
        ("1.25e-9 0.5", Printing(11, 3), [5e-12, 5e-4, 0.5]),
        ("0 1", Printing(2, 2), [5e-3, 5e-3, 5]),
        ("0.1234567890123456 1e-999", Printing(400, 16), [5e-25, 5e-17, 5e-14]),
    ],
)
def test_printed_digits(shown, expected, errors):
    assert Printing.of(map(Decimal, shown.split())) == expected
    assert_allclose(expected.error(np.array([-2e-9, 0.25, 125])), errors)
    assert Printing.of([Decimal("0.12345678901234567")]) is Printing.of([]) is None
    assert [len(sampled(range(rows))) for rows in (499, 500, 10_000)] == [499, 250, 477]


def test_whitened_rows_are_judged_by_the_map_behind_them():
    judge, rows = values.Whitening(X, True, "pca", 2.0**-53), X @ ec.whitening_matrix(np.cov(X.T), "pca").T
    assert judge.compared(rows * [1, -1, 1])[0] == Verdict.ROUNDING
    assert [judge.compared(other)[0] for other in (rows[::-1], rows[:, ::-1], rows * np.nan)] == [Verdict.WRONG] * 3


@pytest.mark.parametrize("share", [0.99, 1.01])
def test_near_the_mean_a_distance_is_hopeless_once_it_can_move_by_a_tenth(share):
    X, queries = PLAIN + 1e6, np.zeros((1, 3)) + ec.mean(PLAIN + 1e6) + 0.1

    def target(unit):
        return values.mahalanobis_target(X, queries, True, False, unit)

    unit = brentq(lambda unit: min(target(unit).allowances.item(), 1) - share / 10, 1e-16, 1e-6, xtol=1e-18)
    assert target(unit).values < 1 and target(unit).is_hopeless == (share > 1)
