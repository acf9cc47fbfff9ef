"""Each form of whitener holds the oracle's values at every precision, and tightly."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from flint import arb

import exactclass as ec
from exactclass.engine.balls import EXACT, FLOAT, enclose
from exactclass.engine.gaussian.cholesky import Factor, _improved, norm_bits
from exactclass.engine.gaussian.whitener import Whitener
from exactclass.engine.refinement import FIRST, LONG, SECOND
from exactclass.models.base import fit_of
from exactclass.models.methods import CLASSIFIERS
from tests import oracle
from tests.engine import precisions
from tests.engine.enclosing import holds, holds_function, is_within, mid_and_radius, powers_of_two
from tests.oracle import fractions
from tests.soak.forms import draw, near_a_plane, with_dependent_columns

PSEUDO, STANDARDISED = {"singular": "pseudo-inverse"}, {"singular": "standardised-pseudo-inverse"}
CHANGES = {
    "plain": lambda X: X,
    "short": lambda X: np.rint(4 * X),
    "offset": lambda X: np.rint(4 * X) + 1.7e9,
    "units": lambda X: X * np.geomspace(1e-6, 1e6, X.shape[1]),
    "huge": lambda X: np.rint(4 * X) * 2.0**700,
    "tiny": lambda X: np.rint(4 * X) * 2.0**-700,
    "constant": lambda X: np.rint(4 * X) * (np.arange(X.shape[1]) % 3 > 0),
    "dependent": lambda X: with_dependent_columns(np.random.default_rng(0), X),
    "repeated": lambda X: X[np.r_[0:3, 0:3, 0:3, 9 : len(X)]],
    "float32 plane": lambda X: near_a_plane(X, np.float32),
    "float64 plane": lambda X: near_a_plane(X, float),
}
# The method, its options, the sizes of the classes, the width, and what is done to the data.
CASES = [
    *[("lda", {}, [30, 20, 3], 12, change) for change in ("plain", "units", "huge", "tiny")],
    *[("qda", {}, [30, 20, 25, 70], 8, change) for change in ("plain", "offset", "tiny")],
    *[(method, {}, [20, 24], 6, f"float{bits} plane") for method in ("lda", "qda") for bits in (32, 64)],
    *[(method, {"shrinkage": 0.1}, [2, 2], 33, change) for method in ("lda", "qda") for change in ("offset", "huge")],
    *[("qda", {"shrinkage": how}, [3, 3], 26, "short") for how in ("ledoit-wolf", "auto")],
    *[("lda", {"shrinkage": how}, [3, 1], 33, "short") for how in ("ledoit-wolf", "auto")],
    ("lda", {"ridge": 0.5, "pooling": "priors", "priors": [0.25, 0.75]}, [3, 2], 42, "constant"),
    ("qda", {"epsilon": 2.0**-20}, [3, 3], 26, "short"),
    ("lda", {"ridge": 0.5}, [3, 3], 3, "tiny"),
    ("lda", {"shrinkage": "auto"}, [5, 1, 4, 30, 6, 150], 5, "constant"),
    ("qda", {"shrinkage": "ledoit-wolf"}, [9, 8, 7, 9, 6, 8], 3, "offset"),
    ("qda", {"diagonal": True}, [5, 6, 9], 7, "units"),
    ("qda", {"diagonal": True} | PSEUDO, [9, 6, 9], 7, "constant"),
    *[("lda", how, [4, 3], 9, change) for how in (PSEUDO, STANDARDISED) for change in ("plain", "constant", "huge")],
    ("lda", STANDARDISED, [4, 3], 9, "units"),
    ("lda", PSEUDO, [5, 4], 9, "repeated"),
    ("qda", PSEUDO, [4, 3], 7, "tiny"),
    *[(method, PSEUDO, [20, 24], 7, change) for method in ("lda", "qda") for change in ("constant", "dependent")],
    ("lda", STANDARDISED, [20, 24], 7, "dependent"),
]
each_case = pytest.mark.parametrize("case", range(len(CASES)), ids=[str(case).replace(" ", "") for case in CASES])
# How many bits of the largest squared distance each precision keeps at least.
KEPT_BITS = {FLOAT: 12, FIRST: 60, SECOND: 96, LONG: 96}


@cache
def problem(case):
    method, options, sizes, width, change = CASES[case]
    X, y = draw(np.random.default_rng(case), sizes, width)
    X, queries = np.split(CHANGES[change](X), [len(y)])
    return CLASSIFIERS[method](**options).fit(X, y), oracle.Gaussians.fit(method, X, y, **options), queries


@each_case
def test_every_precision_encloses_the_distances_and_the_determinants(case):
    model, truth, queries = problem(case)
    fit, squared = fit_of(model), truth.squared_distances(queries).T
    for bits, kept in KEPT_BITS.items():
        found = fit.rule.squared_distances(fit.queries(queries)).evaluate(slice(None), bits)
        assert holds(found, squared)
        if bits > FLOAT or not CASES[case][-1].endswith(("plane", "huge", "tiny")):
            assert is_within(found, kept, of=max(squared.max(), Fraction(1, 2**500))), bits
        if CASES[case][0] == "qda":
            log_dets = fit.rule.gaussians.log_dets(bits)
            assert holds_function(log_dets, truth.priors**2 / truth.weights, arb.log) and is_within(log_dets, kept - 12)


@each_case
def test_every_precision_encloses_the_covariance_and_its_solves(case):
    model, truth, _ = problem(case)
    covariance, index = fit_of(model).rule.gaussians.covariance_of(len(truth.means) - 1)
    matrix, scales = truth.covariances[-1], powers_of_two(covariance.exponents[index])
    assert (covariance.exact_matrix(index).fractions() == matrix).all()
    ranks = [oracle.to_flint(matrix[:size, :size]).rank() if size else 0 for size in range(len(matrix) + 1)]
    assert covariance.independent[index].tolist() == (np.diff(ranks) > 0).tolist()
    for bits in FLOAT, FIRST:
        whitener = covariance.whitener(bits)[index]
        solved = whitener.solve(enclose(np.ones(scales.shape), whitener.bits))
        assert holds(solved, truth.inverses[-1] @ (1 / scales) / scales) and mid_and_radius(solved)[2].all()
        assert holds(covariance.source.matrix(bits)[index, :2], matrix[:2])


@each_case
def test_balls_alone_give_the_oracles_values(case):
    model, truth, queries = problem(case)
    is_flat = CASES[case][1].get("ridge") and CASES[case][-1] == "tiny"  # there, all classes are nearly one
    with precisions.up_to(EXACT if is_flat else LONG):
        assert (model.admissible(queries) == truth.admissible(queries)).all()
        assert oracle.agree(model.predict_proba(queries), truth.predict_proba(queries))
        assert oracle.agree(model.predict_log_proba(queries), truth.predict_log_proba(queries))
    if CASES[case][0] == "qda":
        assert oracle.agree(model.scores(queries), truth.quadratic_scores(queries))
    else:
        assert oracle.agree(model.scores(queries), truth.linear_scores(queries))
        assert (model.coef_ == np.vectorize(oracle.rounded)(truth.means @ truth.inverses[0].T)).all()


@pytest.mark.parametrize("bits", [FLOAT, FIRST, SECOND, LONG, EXACT])
@pytest.mark.parametrize("method", ["lda", "qda", "minimum-distance"])
def test_each_precision_alone_gives_the_oracles_answers(method, bits):
    X, y = draw(np.random.default_rng(3), [6, 5, 7], 3, queries=3)
    X, queries = np.split(np.round(np.hstack([X[:, :2], X[:, :1]]), 1) / [1, 1, 4], [len(y)])
    costs = {"costs": [[0, 1, 2], [3, 0, 1], [1, 1, 0]]} if method == "qda" else {}
    options = {} if method == "minimum-distance" else {"singular": "pseudo-inverse"} | costs
    truth = oracle.Gaussians.fit(method, X, y, **options)
    with precisions.only(bits):
        model = CLASSIFIERS[method](**options).fit(X, y)
        assert oracle.agree(model.predict_proba(queries), truth.predict_proba(queries))
        assert oracle.agree(model.predict_log_proba(queries), truth.predict_log_proba(queries))
        assert (model.admissible(queries) == truth.admissible(queries)).all()


@pytest.mark.parametrize("make", [ec.LDA, ec.QDA])
def test_few_rows_are_refused_with_their_rank_and_the_dependent_columns(make):
    X, y = draw(np.random.default_rng(0), [4, 4], 600, queries=1)
    X[:, 1], X[:, 2] = 5, 2 * X[:, 0]
    with pytest.raises(ec.SingularCovarianceError) as caught:
        make().fit(X[:8], y)
    rank = 6 if make is ec.LDA else 3
    assert (caught.value.rank, caught.value.dependent_columns) == (rank, (1, 2, *range(rank + 2, 600)))


LOWER, IDENTITY = fractions([[2, 0, 0], [1, 1, 0], [0, -1, 3]]), fractions(np.eye(3))


def poorly_whitened(direction, bits):
    """Give an excess that is as large as so many bits allow, and the matrix of which `LOWER` leaves it."""
    excess, root = 0 * IDENTITY + Fraction(direction, 3 * 2**bits), oracle.from_flint(oracle.to_flint(LOWER).inv())
    return excess, root @ (IDENTITY + excess) @ root.T


@pytest.mark.parametrize("bits", [FLOAT, FIRST, LONG])
@pytest.mark.parametrize("direction", [1, -1])
def test_a_whitener_whose_excess_is_the_main_error(bits, direction):
    inverse, determinant = oracle.pseudo_inverse_and_determinant(poorly_whitened(direction, 2)[1])
    x, factor = fractions([[3, 1], [3, -2], [3, 0]]), Factor(enclose(LOWER, bits), 2)
    whitener = Whitener(None, factor.lower, factor.bits, factor.log_det)
    squares = [each.dot(each) for each in whitener.images(enclose(x, bits))]
    assert holds(whitener.squared_distances(squares), (x * (inverse @ x)).sum(axis=0, keepdims=True))
    assert holds(whitener.solve(enclose(x, bits)), inverse @ x)
    assert holds_function(whitener.log_det(), determinant, arb.log)


@pytest.mark.parametrize("direction", [1, -1])
def test_newtons_steps_leave_no_more_excess_than_they_claim(direction):
    excess, matrix = poorly_whitened(direction, 20)
    assert 18 <= norm_bits(enclose(excess, FIRST)) <= 20
    factor = _improved(enclose(LOWER, 300), enclose(excess, 300), 100)
    lower, radius, _ = mid_and_radius(factor.lower)
    left = abs(lower @ matrix @ lower.T - IDENTITY).sum(axis=1).max()
    assert factor.bits >= 100 and radius.max() < Fraction(1, 2**96)
    assert left <= Fraction(1, 2**factor.bits) + 32 * radius.max()
