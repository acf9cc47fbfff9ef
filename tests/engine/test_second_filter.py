"""LDA's second filter, and the iterative refinement that it rests on."""

import numpy as np
import pytest

import exactclass as ec
from exactclass.engine.balls import FLOAT
from exactclass.exact.table import Table
from exactclass.models.base import fit_of
from tests import oracle
from tests.engine import precisions


def ill_conditioned(rows, width, condition, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 3
    X = (rng.normal(size=(rows, width)) + rng.normal(size=(3, width))[y] / 4) * np.geomspace(1, condition**-0.5, width)
    return X @ np.linalg.qr(rng.normal(size=(width, width))).Q, y


@pytest.mark.parametrize("has_constant", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_it_encloses_the_differences_of_scores_more_tightly_than_the_first(seed, has_constant):
    X, y = ill_conditioned(60, 6, 1e7, seed)
    X = np.hstack([X * 1e4 + 1e5, np.full((60, int(has_constant)), 3.0)])
    scorer = fit_of(ec.LDA(singular="pseudo-inverse").fit(X, y)).rule.scorer
    true = oracle.Gaussians.fit("lda", X, y, singular="pseudo-inverse").predict_log_proba(X[:20])
    with np.errstate(all="ignore"):
        first, second = (scorer.relative_scores(Table(X[:20]), bits, np.arange(3)) for bits in scorer.precisions[:2])
    leads = second - second[:1]
    assert (abs(leads.mid - (true - true[:, :1]).T) <= leads.radius + 1e-14).all()
    assert second.radius.max() < first.radius.max() / 10


def test_floats_settle_the_labels_of_ill_conditioned_embeddings():
    X, y = ill_conditioned(3000, 200, 1e5)
    model = ec.LDA().fit(X, y)
    with precisions.up_to(FLOAT), pytest.raises(ec.LimitError):
        model.predict(X)
    with precisions.up_to(FLOAT + 1):
        assert (model.admissible(X).sum(axis=1) == 1).all()
