"""Sizes, tolerances and expected failures, and the passes that nothing has earned."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import exactclass as ec
from tests.conformance import zoo

pytestmark = pytest.mark.usefixtures("in_process")
CORE = {"run": "core/*", "shrink": False}


def off_by(error, ddof=0):
    return lambda X: zoo.covariance(X, ddof) * (1 + error)


def test_imprecise_gives_its_size_and_a_tolerance_that_passes():
    report = ec.check(off_by(3e-9), "covariance", **CORE)
    assert report.verdict == "IMPRECISE" and not report.ok and "off by up to 3e-09" in report.headline()
    assert report.passing_tolerance == {"rtol": 1e-8} and "It would pass with rtol=1e-08" in str(report)
    assert [ec.check(off_by(3e-9), "covariance", rtol=each, **CORE).ok for each in (4e-9, 2e-9)] == [True, False]
    assert ec.check(off_by(3e-6), "covariance", **CORE).verdict == "WRONG"


def test_a_tolerance_that_sound_code_cannot_meet_is_counted():
    report = ec.check(off_by(0), "covariance", rtol=1e-20, **CORE)
    assert report.ok and report.kept_allowances > 5 and f"{report.kept_allowances} cases are too hard" in str(report)


def test_imprecise_reaches_json_and_junit_and_a_replay_keeps_its_tolerance(run):
    Path("mine.py").write_text("f = lambda X: X.mean(0) * (1 + 1e-8)\ng = lambda X: X.mean(0) * (1 + 1e-10)")
    result = run("check mine.py:f --method mean --run core/correlated --rtol 1e-9 --json --junit out.xml")
    document = json.loads(result.out)
    assert (result.status, document["reports"][0]["verdict"]) == (1, "IMPRECISE")
    assert ElementTree.parse("out.xml").find("*/*/failure").get("message").startswith("imprecise: ")
    assert [run(f"check mine.py:{name} --replay {document['saved'][0]}").status for name in "fg"] == [1, 0]


@pytest.mark.parametrize("error", [NameError, ValueError, TypeError])
def test_an_option_that_always_raises_is_not_lacking(error):
    def distances(queries, X, metric="euclidean"):
        if metric == "chebyshev":
            raise error
        return zoo.distances(queries, X, metric)

    (cause,) = ec.check(distances, "distances", **CORE).causes
    assert cause.condition == "only with the option metric set to chebyshev"


def test_weights_are_sent_to_a_function_that_takes_no_weighting():
    assert not ec.check(lambda X, weights=None: zoo.covariance(X), "covariance", **CORE)
    report = ec.check(lambda X, weights=None: np.cov(X, rowvar=False, aweights=weights), "covariance", **CORE)
    assert report.ok and report.options == {"unbiased": True, "weighting": "reliabilities"}


def test_an_option_that_is_set_to_its_default_binds():
    assert not ec.check(lambda X, unbiased=True: zoo.covariance(X, 1), "covariance", **CORE)
    assert not ec.check(off_by(0, ddof=1), "covariance", unbiased=False, **CORE)


def test_float32_data_excuse_only_code_that_is_shown_to_work_in_them():
    options = {"run": "float32-data", "shrink": False, "precision": "float64"}
    assert not ec.check(off_by(1e-8), "covariance", **options)
    assert ec.check(lambda X: np.float64((X - X.mean(0)).T @ (X - X.mean(0)) / len(X)), "covariance", **options)


def test_a_pinned_convention_is_named_when_it_is_swapped():
    def similarities(queries, X):
        return 1 - zoo.distances(queries, X, "cosine")

    report = ec.check(similarities, "distances", metric="cosine", form="distance", run="core/cosine*", shrink=False)
    assert "match similarities for distances" in report.causes[0].explanation
    report = ec.check(lambda queries, X: zoo.distances(queries, X), "distances", squared=True, run="core/ordinary")
    assert "these are squared distances" in " ".join(str(report).split())


def test_a_value_just_outside_its_range_is_advice():
    def cosines(queries, X):
        return zoo.distances(queries, X, "cosine") - 2e-16

    report = ec.check(cosines, "distances", metric="cosine", run="core/cosine*")
    assert report.ok and "outside its possible range in: core/cosine-of-training-rows" in str(report)


def test_only_refusals_of_the_largest_cases_point_to_a_limit():
    def refusing(X):
        if X.shape[1] > 16:
            raise ValueError("too wide")
        return np.mean(X, axis=0)

    assert "--limit features=16" in " ".join(str(ec.check(refusing, "mean", run="sweep-width-*")).split())
    wrong = ec.check(lambda X: np.mean(X, axis=0) + (X.shape[1] > 16), "mean", run="sweep-width-*")
    assert "features is up to 16. In these, it is 17 or more" in str(wrong) and "--limit" not in str(wrong)


def test_written_failures_excuse_nothing_new_larger_or_changed(tmp_path):
    def flawed(error=1e-3, ddof=0, widths=(1,)):
        return lambda X: zoo.covariance(X, ddof) * (1 + error * (X.shape[1] in widths))

    def checked(**changes):
        return ec.check(flawed(**changes), "covariance", expected_failures=tmp_path / "known.toml", **CORE)

    ec.check(flawed(), "covariance", **CORE).write_expected_failures(tmp_path / "known.toml")
    assert checked() and checked(error=1e-9) and "Expected to fail, but passed" in str(checked(error=0))
    assert "worse than expected" in str(checked(error=1e-2))
    assert not checked(widths=(1, 2)) and not checked(ddof=1) and not checked(error=np.nan)


def test_the_shell_writes_them_and_keeps_the_reasons(run):
    Path("mine.py").write_text("def f(X): return X.mean(0) + (X.shape[1] == 1)")
    command = "check mine.py:f --method mean --run core/* --no-shrink --expected-failures known.toml"
    Path("known.toml").write_text('version = 1\n[failures]\none-feature = "a \\"known\\" slip"\n')
    assert run(f"{command} --write-expected-failures known.toml").status == 0 == run(command).status
    text = Path("known.toml").read_text()
    assert 'reason = "a \\"known\\" slip"' in text and "most = { values" in text
    Path("known.toml").write_text(text.replace('"wrong"', '"bad"'))
    assert run(command).status == 2


def with_a_baseline(path, before, after, method, run):
    ec.check(before, method, run=run, shrink=False).write_expected_failures(path)
    assert ec.check(before, method, run=run, shrink=False, expected_failures=path).ok
    return ec.check(after, method, run=run, shrink=False, expected_failures=path)


def test_written_failures_limit_the_margin_of_a_decision(tmp_path):
    def search(rank):
        def nearest(X, queries, k):
            order = np.argsort(cdist(queries, X), kind="stable")
            if X.shape[1] == 1:  # the first query gets one wrong neighbour
                order[0, k - 1] = order[0, k if rank == "next" else -1]
            return order[:, :k]

        return nearest

    report = with_a_baseline(tmp_path / "known.toml", search("next"), search("furthest"), "neighbours", "core/*")
    assert report.verdict == "WRONG" and "the limit for its indices margin" in " ".join(str(report).split())


def test_written_failures_hide_no_side_effect_lost_option_or_coarser_type(tmp_path):
    def before(X, weights=None):
        return np.average(np.array(X, float), axis=0, weights=weights) + (X.shape[1] == 1)

    def overwriting(X, weights=None):
        mean = before(X, weights)
        if X.shape[1] == 1:
            X[0] += 1
        return mean

    def checked(after):
        return with_a_baseline(tmp_path / "known.toml", before, after, "mean", "core/*")

    assert checked(before).size.startswith("apart from the expected failures")
    assert checked(overwriting).verdict == "WRONG"
    assert "it takes no option weights" in str(lost := checked(lambda X: before(X))) and "it now skips" in lost.doubt
    assert "its answers are float32" in str(checked(lambda X, weights=None: np.float32(before(X, weights))))


def test_a_convention_that_fits_one_case_by_chance_is_not_said_to_be_shown():
    # It divides by the number of features, which in some case is the number of rows less 1.
    report = ec.check(lambda X: zoo.covariance(X, 0) * len(X) / X.shape[1], "covariance", run="core/*", shrink=False)
    assert any(each.passed and len(each.case.X) - 1 == each.case.X.shape[1] for each in report.outcomes)
    assert "unbiased" not in report.options and "do not reveal the divisor" in " ".join(str(report).split())


def test_a_whitening_of_another_kind_is_not_blamed_on_an_epsilon():
    def cholesky(covariance):
        return np.linalg.inv(np.linalg.cholesky(covariance))

    cause = ec.check(cholesky, "whitening", kind="zca", run="core/*", shrink=False).causes[0]
    assert cause.mistakes == ("kind='cholesky'",)


def test_one_mistake_in_a_hundred_cases_is_one_finding():
    def cholesky(covariance, kind=None):
        return np.tril(np.linalg.inv(np.linalg.cholesky(covariance)))

    report = ec.check(cholesky, "whitening", run=["core/*", "*option-kind-*"], shrink=False)
    (cause,) = [each for each in report.causes if each.mistakes == ("kind='cholesky'",)]
    assert len(cause.outcomes) > 80


@pytest.mark.parametrize("ddof", [0, 1])
def test_written_failures_keep_the_convention_that_they_were_measured_against(tmp_path, ddof):
    def imprecise(ddof):
        return lambda X: zoo.covariance(X, ddof) * (1 + 1e-9)

    report = with_a_baseline(tmp_path / "known.toml", imprecise(ddof), imprecise(1 - ddof), "covariance", "*")
    assert report.verdict == "WRONG"
