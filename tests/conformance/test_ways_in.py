"""`check` from Python, from the command line and from pytest."""

import json
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from sklearn.covariance import EmpiricalCovariance

import exactclass as ec
from exactclass.models.methods import CLASSIFIERS, MODELS
from exactclass.strategies import hard_matrices, hard_problems
from tests.conformance import zoo

MODULE = """
import numpy as np
def sound(X):
    return np.cov(X.T)
def one_pass(X):
    X = np.asarray(X, float)
    return X.T @ X / len(X) - np.outer(X.mean(0), X.mean(0))
def rude(X):
    raise RuntimeError("\\x1b[2J<b>&\\x00")
"""


@pytest.fixture
def check(run):
    Path("mine.py").write_text(MODULE)
    return lambda words: run(f"check --method covariance {words}")


@pytest.mark.parametrize("method", MODELS)
def test_the_reference_is_exact_on_every_case_and_refuses_invalid_input(method, in_process):
    report = ec.check(
        MODELS[method], method, strict=True, skip=["sweep-*[1-689]", "many-*", "millions-*", "*-with-[a-rt-z]*"]
    )
    # In a long case the error is only bounded, and not found to be 0.
    short = [each for each in report.outcomes if each.case.sizes["queries"] * each.case.sizes["classes"] <= 1000]
    assert {each.verdict for each in short} == {"exact", "skipped"} and report
    assert all(each.detail == "left out on request" for each in report.outcomes if each.verdict == "skipped")


def test_a_run_in_which_nothing_was_checked_does_not_pass(in_process):
    def unwilling(**options):
        raise NotImplementedError("later")

    for report in (
        ec.check(unwilling, "lda"),
        ec.check(ec.LDA, "lda", run="none"),
        ec.check(ec.LDA, "lda", run="extreme/*"),
    ):
        assert not report.ok and str(report).startswith("NOT CHECKED")
    assert not ec.check(lambda X: 1 / 0, "covariance", expected_failures={"*": "unfinished"}).ok


def test_pins_and_an_endless_loop():
    assert not ec.check(lambda X: np.cov(X.T), "covariance", pin={"unbiased": False}, shrink=False).ok
    assert not ec.check(zoo.SOUND["knn-float32"], "knn", precision="float64", run="core/*", shrink=False).ok
    report = ec.check(lambda X: time.sleep(60), "covariance", run="core/correlated", timeout=0.1)
    assert report.counts["timed out"] == 1


def test_a_convention_may_not_change_between_cases(in_process):
    assert not ec.check(lambda X: np.cov(X.T, ddof=len(X) % 2), "covariance", shrink=False).ok


def test_columns_follow_the_models_own_classes(in_process):
    class Reversed(zoo.LDA):
        def fit(self, X, y):
            super().fit(X, y)
            self.classes_, self.means, self.pi = self.classes_[::-1], self.means[::-1], self.pi[::-1]

    assert ec.check(Reversed, "lda", run=["*labels", "*-one"], skip=["priors*", "*costs*"]).ok
    # It reads costs in its own order of classes, which on a few labels looks like reading them transposed.
    (cause,) = ec.check(Reversed, "lda", run="option-costs-with-string-labels", shrink=False).causes
    assert cause.kind == "unexplained"


def test_json_junit_and_saved_examples(check, in_process):
    assert json.loads(check("mine.py:sound --json").out)["reports"][0]["options"] == {"unbiased": True}
    result = check("mine.py:one_pass --json --junit report.xml --skip m*-* --skip constant-column")
    document = json.loads(result.out)
    assert result.status == 1 and document["reports"][0]["counts"]["skipped"] > 0
    suite = ElementTree.parse("report.xml").find("testsuite")
    assert int(suite.get("failures")) == len(suite.findall("*/failure")) > 3 and suite.get("errors") == "0"
    assert "large squares" in suite.find("*[@name='covariance/numerical/timestamps']/failure").text
    saved = document["saved"][0]
    assert len(json.loads(Path(saved).read_text())["X"]) <= 3
    assert check(f"mine.py:one_pass --replay {saved}").status == 1
    assert check(f"exactclass:covariance --replay {saved}").status == 0


@pytest.mark.parametrize("sound", ["lda-cholesky", "lda-linear-unbiased"])
def test_mended_code_passes_the_example_saved_from_a_wrong_formula(run, sound, in_process):
    Path("both.py").write_text(
        f"from tests.conformance import zoo\nbad, good = zoo.FAULTY['no-half'], zoo.SOUND[{sound!r}]"
    )
    (saved,) = json.loads(run("check both.py:bad --method lda --json --run 'core/*'").out)["saved"]
    assert [run(f"check both.py:{name} --replay {saved}").status for name in ("bad", "good")] == [1, 0]


def test_expected_failures_need_reasons(check, in_process):
    Path("known.toml").write_text(
        'version = 1\n[failures]\n"numerical/*" = "one pass, to be replaced"\nconstant-column = "the same"\n'
    )
    result = check("mine.py:one_pass --expected-failures known.toml")
    assert result.status == 0 and "Failed as expected" in result.out and "Expected to fail, but passed" in result.out
    Path("known.toml").write_text('version = 1\n[failures]\n"numerical/*" = ""\n')
    assert "must give a reason" in check("mine.py:one_pass --expected-failures known.toml").err


def test_a_programs_text_stays_text(check, in_process):
    assert "\x1b" not in check("mine.py:rude --junit report.xml --no-shrink").out
    assert "\\x1b[2J<b>&" in ElementTree.parse("report.xml").find("*/*/error").text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "name one thing to check"),
        ("mine", "is not module:factory"),
        ("missing:make", "cannot load missing:make"),
        ("mine.py:typo", "only sound, one_pass, rude"),
        ("mine.py:sound --run cor/*", "no case matches"),
        ("mine.py:sound --ties all", "does not apply"),
        ("mine.py:np", "no class or function"),
        ("-- ./missing", "cannot run ./missing"),
        ("faiss", "faiss has no covariance"),
        ("mine.py:sound --replay mine.py", "not a case that can be replayed"),
        ("mine.py:sound --expected-failures mine.py", "is not TOML"),
        ("mine.py:sound --timeout 0", "timeout must be"),
    ],
)
def test_bad_usage(check, words, message):
    result = check(words)
    assert (result.status, result.out) == (2, "") and message in result.err


def test_listing_a_library_and_vectors(run, in_process):
    assert "lda/numerical/timestamps: one-pass sums" in run("check --list --method lda").out
    assert "Right in every case: cov.\n- average. Lost digits" in run("check numpy").out
    assert run("vectors out --method covariance").status == 0
    assert (
        run("check numpy --replay out/covariance/core/correlated.json").status == 0 and Path("out/schema.json").exists()
    )


def test_the_pytest_helper(pytester):
    pytester.makepyfile(
        MODULE
        + """
from exactclass.testing import conformance_tests
test_mine = conformance_tests(one_pass, "covariance", expected_failures={"timestamps": "known"})
test_nothing = conformance_tests(sound, "covariance", skip="*")
"""
    )
    result = pytester.runpytest_subprocess("-p", "no:hypothesispytest", "-rf")
    outcomes = result.parseoutcomes()
    assert outcomes["xfailed"] == 1 and outcomes["passed"] > 15 and outcomes["skipped"] > 30
    assert "FAILED test_the_pytest_helper.py::test_mine[covariance/numerical/map-coordinates]" in str(result.stdout)
    assert "FAILED test_the_pytest_helper.py::test_nothing[something-was-checked]" in str(result.stdout)


def is_wrong(model_class, problem):
    theirs, ours = (
        model_class(*[5] * (model_class.method == "knn")),
        CLASSIFIERS[model_class.method]().fit(*problem[:2]),
    )
    try:
        theirs.fit(problem.X, problem.y)
        answers = theirs.predict(problem.queries), theirs.predict_proba(problem.queries)
    except np.linalg.LinAlgError:
        return False
    return ec.judge(ours, problem.queries, *answers).counts["wrong"] > 0


@given(st.sampled_from([zoo.LDA, zoo.QDA, zoo.CENTROID, zoo.KNN]), st.data())
def test_sound_code_is_never_wrong_on_hard_problems(model_class, data):
    assert not is_wrong(model_class, data.draw(hard_problems(model_class.method)))


def test_the_strategies_find_faults():
    first_found = settings(phases=["generate"], max_examples=300)
    assert find(
        hard_problems("knn"), lambda problem: is_wrong(zoo.FAULTY["expanded-square"], problem), settings=first_found
    )
    assert find(hard_matrices(), lambda X: np.linalg.cond(X) > 1e12, settings=first_found).ndim == 2


def test_a_wrapper_that_hides_its_signature_may_be_a_function_or_a_factory():
    def verdict(target, method):
        return ec.check(lambda *data: target(*data), method, run="core/correlated", shrink=False).verdict

    assert verdict(lambda X: X.mean(axis=0), "mean") == verdict(EmpiricalCovariance, "mean") == "RIGHT"
    assert verdict(lambda X: np.median(X, axis=0), "mean") == "WRONG"
    assert ec.check(lambda X=None: X.mean(axis=0), "mean", run="core/correlated").ok


def test_a_factory_that_refuses_is_not_taken_for_a_function():
    def make(k, algorithm="auto", leaf_size=30):
        raise ValueError("k is at most 0")

    for factory in make, lambda *arguments, **options: make(*arguments, **options):
        (outcome,) = ec.check(factory, "neighbours", run="core/one-feature", shrink=False).outcomes
        assert outcome.verdict == "refused" and "k is at most 0" in outcome.detail
