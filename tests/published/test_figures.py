"""Figures from books, papers and NIST, on their public data."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import exactclass as ec


def read(path, label):
    """Keep each number as the decimal that the file spells."""
    frame = pd.read_csv(path, dtype=str).replace({"student": {"No": "0", "Yes": "1"}})
    return frame.drop(columns=label).map(Decimal), frame[label]


@pytest.mark.parametrize(
    ("model", "train_errors", "test_errors"), [(ec.LDA(), 167, 257), (ec.QDA(), 6, 244), (ec.KNN(k=1), 0, 202)]
)
def test_vowel_errors(shared, model, train_errors, test_errors):
    train, test = (read(shared / f"data/vowel_{part}.csv", "y") for part in ("train", "test"))
    model.fit(*train)
    assert [(model.predict(X) != y).sum() for X, y in (train, test)] == [train_errors, test_errors]


@pytest.mark.parametrize(
    ("method", "costs", "unbiased", "confusion"),
    [
        (ec.LDA, None, True, [9644, 252, 23, 81]),
        (ec.LDA, [[0, 1], [4, 0]], True, [9432, 138, 235, 195]),
        (ec.QDA, [[0, 1], [4, 0]], True, [9342, 119, 325, 214]),
        (ec.LDA, [[0, 1], [4, 0]], False, [9431, 138, 236, 195]),
        (ec.QDA, [[0, 1], [4, 0]], False, [9340, 119, 327, 214]),
    ],
)
def test_credit_default_confusion_matrices(shared, method, costs, unbiased, confusion):
    X, y = read(shared / "data/default.csv", "default")
    X = X[["student", "balance"]]
    predicted = method(costs=costs, unbiased=unbiased).fit(X, y).predict(X)
    assert pd.crosstab(predicted, y).to_numpy().ravel().tolist() == confusion


def test_stock_market_ties_are_those_of_the_decimals(shared):
    X, y = read(shared / "data/smarket.csv", "Direction")
    lags = X[["Lag1"]].to_numpy()
    thousandths = (lags * 1000).astype(int)[:, 0]
    gaps = abs(thousandths[998:, None] - thousandths[:998])
    is_nearest = gaps == gaps.min(axis=1, keepdims=True)
    expected = np.array([(is_nearest & (y[:998] == label).to_numpy()).any(axis=1) for label in ("Down", "Up")]).T
    assert expected.all(axis=1).any()
    assert (ec.KNN(k=1).fit(lags[:998], y[:998]).admissible(lags[998:]) == expected).all()
    assert (ec.KNN(k=1).fit(lags[:998].astype(float), y[:998]).admissible(lags[998:].astype(float)) != expected).any()


@pytest.mark.parametrize("column", ["ZCA", "PCA", "Cholesky", "ZCA-cor", "PCA-cor"])
def test_kessy_table_of_whitenings(shared, column):
    published = pd.read_csv(shared / "data/kessy_table2.csv")[column]
    covariance = ec.covariance(load_iris().data, unbiased=True)
    cross = ec.whitening_matrix(covariance, column.lower().replace("cholesky", "cholesky-precision")) @ covariance
    correlations = cross / np.sqrt(np.diag(covariance))
    ours = [*np.diag(correlations), np.trace(cross), np.trace(correlations)]
    ours += [(matrix**2).sum(axis=1).max() for matrix in (cross, correlations)]
    assert np.round(ours, 4).tolist() == published.tolist()


def nist(path):
    text = path.read_text()
    certified = re.search(r"Standard Deviation.*?(\d\.\d+(E[-+]\d+)?|\b1\b(?!\)))", text)[1]
    rows = [line.split() for line in text.rpartition("Data:")[2].splitlines()[1:] if line.strip(" -")]
    return ([[Decimal(row[-1])] for row in rows], [row[0] if len(row) > 1 else "" for row in rows], Decimal(certified))


def deviation(X, y):
    variance = ec.pooled_covariance(X, y, unbiased=True, exact=True).item()
    return (Decimal(variance.numerator) / variance.denominator).sqrt()


def test_nist_standard_deviations(shared):
    paths = list((shared / "data/nist").glob("*.dat"))
    assert len(paths) == 11
    for X, y, certified in map(nist, paths):
        assert Decimal(f"{deviation(X, y):.14e}") == certified
    X, y, _ = nist(shared / "data/nist/SmLs07.dat")
    assert f"{deviation(np.array(X, dtype=float), y):.14f}" == "0.10000271766681"


def test_first_discriminant_of_iris_as_r_gives_it():
    directions = ec.LDA(unbiased=True).fit(*load_iris(return_X_y=True)).fisher_directions()
    assert directions.shape == (4, 2)
    assert np.round(-directions[:, 0], 7).tolist() == [0.8293776, 1.5344731, -2.2012117, -2.8104603]
