"""Wrong rules that small or sorted inputs would hide each fail a proposition. `make mutants` tries many more."""

import pytest

from exactclass.engine import rules as engine_rules
from exactclass.engine.groups import Groups
from exactclass.engine.neighbours.index import Index
from exactclass.spec import neighbours, rules
from exactclass.spec.covariances import Estimator
from exactclass_proofs.results import CATALOGUE, checked
from tests.proofs.mutating import rewrite

KNN = "knn-admits-what-some-choice-elects"
WRONG = {
    "the tied weight from the last row": (
        KNN,
        neighbours.weights_of,
        "weight(distances[row])",
        "weight(distances[-1 if scalar(distances[row]) == max(scalar(distances[i]) for i in voters) else row])",
    ),
    "rows taken as sorted": (KNN, rules.nearest, "sorted(distances)", "distances"),
    "K for k": (KNN, rules.choices_of_voters, "k - len(nearer)", "max(len(set(labels)), k) - len(nearer)"),
    "one choice of tied rows": (
        KNN,
        rules.ways_to_take,
        "range(min(len(first), count) + 1)",
        "[min(len(first), count)]",
    ),
    "N − 1 for N − K": (
        "covariance-follows-its-options",
        Estimator._divided,
        "sum(counts), len(counts))\n    return",
        "sum(counts), 1)\n    return",
    ),
    "the wrong bound": ("nearest-places-every-row", engine_rules.nearest, "kth_smallest(upper", "kth_smallest(lower"),
    "copies ignored": ("nearest-places-every-row", Groups.kth_smallest, "copies.take(order)", "copies"),
    "a rough tie taken as certain": (
        "index-finds-the-neighbours",
        Index._nearest,
        "found.upper)) > 0",
        "found.upper)) > 1",
    ),
    "no bar from the seats": ("can-win-is-some-choice", engine_rules.can_win, "vacancies == 0", "vacancies >= 0"),
}


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_rule_fails(fault, monkeypatch):
    name, function, piece, wrong = WRONG[fault]
    rewrite(function, piece, wrong, monkeypatch)
    (failure,) = checked(CATALOGUE[name]).failures
    assert "is false" in failure or "the code raises" in failure


def test_the_command_fails_and_gives_a_counterexample(run, monkeypatch):
    rewrite(engine_rules.highest, ">=", ">", monkeypatch)
    outcome = run("prove highest-marks-every-maximum")
    assert outcome.status == 1 and "is false at K = 1 for s[0, 0] = " in outcome.out
