"""Runs in which the kit could pass without having looked, or say more than it saw."""

import json
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import exactclass as ec
from exactclass.conformance.cases import Case
from exactclass.conformance.plan import Plan
from exactclass.conformance.runner import run_suite, subject_of

pytestmark = pytest.mark.usefixtures("in_process")


def program(reply):
    """Give a command that answers each request with these entries, in which X is the request's rows."""
    code = (
        "import json, math, sys\n"
        "for line in sys.stdin:\n"
        "    request = json.loads(line); X = request['X']\n"
        "    skip = 'no options' if request['options'] else None\n"
        "    mean = [math.fsum(column) / len(X) for column in zip(*X)]\n"
        f"    print(json.dumps(dict(id=request['id'], skip=skip, {reply})), flush=True)"
    )
    return [sys.executable, "-c", code]


def test_a_program_with_fixed_decimals_is_not_held_to_all_digits_by_one_large_answer():
    report = ec.check(program("values=[round(each, 9) for each in mean]"), "mean", run=["core/*", "*timestamps"])
    assert report.ok and "printed to 9 digits" in str(report)


def test_a_run_whose_every_answer_is_ignored_is_not_checked():
    assert ec.check(lambda X: 0, "mean", ignore="values", run="core/*").verdict == "NOT CHECKED"


def test_a_quantity_that_no_case_judges_is_named():
    report = ec.check(program("values=mean, priors=[-7]"), "mean", run="core/correlated")
    assert report.ok and report.not_judged == ["priors"]


def test_no_resolution_is_claimed_for_a_case_that_did_not_run():
    def right_for_one_feature(X):
        return np.mean(X, axis=0) + (X.shape[1] > 1)

    report = ec.check(right_for_one_feature, "mean", run="core/one-feature")
    assert (
        report.ok and "In core/one-feature, this run would have caught" in str(report) and "ordinary" not in str(report)
    )


def test_what_a_fitted_covariance_holds_besides_is_named():
    class Fitted:
        def fit(self, X):
            self.covariance_, self.precision_ = np.cov(X.T), -7

    assert ec.check(Fitted, "covariance", run="core/correlated").not_judged == ["precision_"]


SUBJECTS = """
import numpy as np
import exactclass as ec

def off(X): return np.mean(X, axis=0) + 7
def rough(X): return np.mean(X, axis=0) + 1e-3
def lax(X): return np.mean(np.nan_to_num(X), axis=0)
def one_row(X, queries, k): return np.zeros((len(queries), k))
def short(X, queries, k):
    indices = ec.Neighbours(k).fit(X).kneighbors(queries)[1]
    indices[:, -1] = -1
    return indices
def untidy(X):
    mean = ec.mean(X)
    X[:] = 0
    return mean
"""


@pytest.mark.parametrize(
    ("failing", "mended", "flags"),
    [
        ("off", "rough", "--method mean --run core/correlated --digits 2"),
        ("off", "untidy", "--method mean --run core/correlated --ignore side_effects"),
        ("one_row", "short", "--method neighbours --run core/ordinary --min-recall 0"),
        ("lax", None, "--method mean --run invalid/* --strict"),
    ],
)
def test_a_saved_failure_is_replayed_on_the_terms_of_its_run(run, failing, mended, flags):
    Path("subjects.py").write_text(SUBJECTS)
    assert run(f"check subjects.py:{failing} {flags} --save saved").out.startswith("WRONG")
    (path,) = Path("saved").iterdir()
    schema = Path(ec.__file__).parent / "conformance" / "schema.json"
    jsonschema.validate(json.loads(path.read_text()), json.loads(schema.read_text()))
    assert run(f"check subjects.py:{failing} --replay {path}").out.startswith("WRONG")
    assert not mended or run(f"check subjects.py:{mended} --replay {path}").status == 0


def explanations(make, method, cases, **arguments):
    return " | ".join(each.explanation for each in ec.check(make, method, run=cases, shrink=False, **arguments).causes)


class Wrapped:
    def fit(self, X, y):
        self.model, self.is_far = ec.LDA().fit(X, y), abs(X).max() > 1e4

    def predict(self, queries):
        return self.model.predict(queries)


def test_an_experiment_that_mends_one_quantity_is_not_said_to_mend_all():
    class TwoFaults(Wrapped):
        def predict(self, queries):
            return np.roll(super().predict(queries), self.is_far)

        def predict_proba(self, queries):
            return self.model.predict_proba(queries) * (1 - 1e-5 * np.cos(np.arange(len(queries)))[:, None] ** 2)

    text = explanations(TwoFaults, "lda", "numerical/timestamps")
    assert "centred" not in text and "log-odds" not in text


def test_a_bias_is_not_put_down_to_the_batch():
    class Biased(Wrapped):
        def predict(self, queries):
            scores = self.model.scores(queries)
            scores[:, 0] += 0.003
            return self.model.classes_[scores.argmax(axis=1)]

    assert explanations(Biased, "lda", ["core/balanced", "core/string-labels"]) == "its labels fail"


@pytest.mark.parametrize("case", ["numerical/small-units", "numerical/timestamps"])
def test_a_bias_is_not_put_down_to_the_units_or_to_float32(case):
    class Biased:
        def fit(self, X, y):
            self.model = ec.MinimumDistance().fit(X, y)

        def predict(self, queries):
            distances = np.linalg.norm(queries[:, None] - self.model.means_, axis=2)
            distances[:, 0] *= 1.002
            return self.model.classes_[distances.argmin(axis=1)]

    assert explanations(Biased, "minimum-distance", case) == "its labels fail"


def test_a_named_cause_does_not_claim_the_wrong_answers_that_it_was_not_held_against():
    class NoPrior(Wrapped):
        def fit(self, X, y):
            self.model, self.covariance_ = ec.LDA(priors="equal").fit(X, y), np.eye(X.shape[1])

    text = explanations(NoPrior, "lda", "core/unbalanced")
    assert "its labels match a score without log π" in text and "The earliest to fail are its covariances" in text


def test_finite_answers_are_not_called_infinite_where_the_true_distance_is_0():
    rows = np.array([[0.0], [1], [5]])
    case = Case("neighbours", "core", "copies", "", rows, None, rows, {"k": 1})
    subject = subject_of(lambda X, queries, k: np.tile(np.arange(k), (len(queries), 1)))
    (cause,) = run_suite(subject, "neighbours", Plan(shrink=False), cases=[case]).causes
    assert cause.size.startswith("indices off by a margin of up to 5")
    assert ec.check(lambda X: X[0] * np.nan, "mean", run="core/correlated").causes[0].size == "values not finite"


def test_an_inconclusive_quantity_is_not_said_to_pass():
    # In float32 these rows are all as good as parallel.
    rows = (np.random.default_rng(0).normal(size=(40, 4)) + 5e3).astype(np.float32)
    case = Case("neighbours", "core", "cone", "", rows, None, rows, {"k": 1, "metric": "cosine"})

    def search(X, queries, k, metric="euclidean"):
        return np.full((len(queries), k), 7.0), np.tile(np.arange(k), (len(queries), 1))

    (cause,) = run_suite(subject_of(search), "neighbours", Plan(shrink=False), cases=[case]).causes
    assert cause.explanation.startswith("its distances fail") and "pass" not in cause.explanation


def test_a_size_is_not_said_to_pass_if_the_shrunk_example_has_it():
    rows = np.random.default_rng(0).normal(size=(9, 40))
    # Only its widest case has a large number, which is what it fails on.
    cases = [Case("mean", "numerical", f"sweep-width-{width}", "", rows[:, :width]) for width in range(1, 30)]
    cases.append(Case("mean", "numerical", "sweep-width-40", "", rows + 9 * np.eye(9, 40)))
    subject = subject_of(lambda X: X.mean(0) + (X.max() > 6))
    assert "40 or more" in str(run_suite(subject, "mean", Plan(shrink=False), cases=cases))
    assert "It fails only" not in str(run_suite(subject, "mean", Plan(), cases=cases))


def test_inner_products_of_timestamps_are_beyond_float32():
    def search(X, queries, k):
        return np.argsort(-queries.astype(np.float32) @ X.astype(np.float32).T)[:, :k]

    cases = ["core/ordinary", "numerical/timestamps", "numerical/mixed-units", "numerical/small-units"]
    report = ec.check(search, "neighbours", fixed={"metric": "inner-product"}, precision="float32", run=cases)
    assert report.ok and "beyond float32" in str(report)
