"""Inputs at the edges of the hypotheses that the search for neighbours rests on."""

from fractions import Fraction

import numpy as np
import pytest

import exactclass as ec
from tests.neighbours.problems import compare_neighbours


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev"])
def test_a_grid_so_fine_that_counting_its_steps_overflows(metric):
    X = np.array([2.0**-1000] * 20 + [1, 2, 3, 4, 2**30 + 5, 2**30 + 1, 2**30 - 1])[:, None]
    compare_neighbours(X, np.arange(len(X)), np.array([[2.0**30], [2.0**31]]), checked=2, k=5, metric=metric)


def test_a_long_double_equals_the_fraction_of_its_value():
    step = np.finfo(np.longdouble).eps
    model = ec.KNN(k=3, weights="distance").fit(np.array([[1 + step], [2], [3]]), [0, 1, 1])
    assert model.predict_proba([[1 + Fraction(*step.as_integer_ratio())]]).tolist() == [[1, 0]]


def test_a_long_double_differs_from_an_integer_that_rounds_to_it():
    rows = np.array([[2.0**70], [2], [3]], np.longdouble) + 2**10
    assert ec.distances([[int(rows[0, 0]) + 1]], rows)[0, 0] == 1
