from decimal import Decimal
from fractions import Fraction as F

import exactclass as ec

VARIANCES = [[[Decimal("1.44")]], [[9]]]
COVARIANCE = [[2, 1], [1, 2]]


def test_variance_changes_the_nearest_class():
    means = [[5], [-5]]
    assert [ec.euclidean([[1]], mean).item() for mean in means] == [4, 6]
    assert ec.squared_standardised([1], 5, Decimal("1.44"), exact=True).item() == F(100, 9)
    standardised = ec.MinimumDistance.from_parameters(means, VARIANCES)
    assert standardised.squared_distances([[1]], exact=True).tolist() == [[F(100, 9), 4]]
    models = ec.MinimumDistance.from_parameters(means), standardised, ec.QDA.from_parameters(means, VARIANCES)
    assert [model.predict([[1]]).item() for model in models] == [0, 1, 1]
    assert ec.density([[1]], [5], VARIANCES[0]) < ec.density([[1]], [-5], VARIANCES[1])


def test_distance_alone_always_picks_the_wider_class():
    nearest = ec.MinimumDistance.from_parameters([[0], [0]], VARIANCES)
    assert nearest.squared_distances([[1], [3]], exact=True).tolist() == [[F(25, 36), F(1, 9)], [F(25, 4), 1]]
    assert nearest.predict([[1], [3]]).tolist() == [1, 1]
    queries = [[1], [3], [1.77244695930], [1.77244695932], [-1.77244695930], [-1.77244695932]]
    assert ec.QDA.from_parameters([[0], [0]], VARIANCES).predict(queries).tolist() == [0, 1] * 3


def test_correlation_and_then_the_prior_change_the_answer():
    means, x = [[0, 0], [3, 0]], [[2, 2]]
    assert ec.MinimumDistance.from_parameters(means).squared_distances(x).tolist() == [[8, 5]]
    model = ec.LDA.from_parameters(means, COVARIANCE)
    assert model.squared_distances(x, exact=True).tolist() == [[F(8, 3), F(14, 3)]]
    below = Decimal("0.7310585786300048792511592418")  # e/(1 + e) goes on 218…
    priors = [F(1, 2), F(below), F(below) + F(1, 10**28)]
    assert [ec.LDA.from_parameters(means, COVARIANCE, [1 - p, p]).predict(x).item() for p in priors] == [0, 0, 1]


def test_equally_long_steps_differ_in_mahalanobis_distance():
    steps = [[1, 1], [1, -1]]
    assert ec.squared_euclidean(steps, [0, 0]).tolist() == [2, 2]
    assert ec.squared_mahalanobis(steps, [0, 0], COVARIANCE, exact=True).tolist() == [F(2, 3), 2]
    assert ec.squared_mahalanobis(steps, [0, 0], [[2, 0], [0, 2]]).tolist() == [1, 1]
