"""What a user can declare to the kit, and what an implementation cannot get away with."""

from pathlib import Path

import numpy as np
import pytest

import exactclass as ec
from tests.conformance import zoo

pytestmark = pytest.mark.usefixtures("in_process")


def covariance(X):
    return zoo.covariance(np.asarray(X, float))


def test_fixed_options_explain_a_deliberate_choice_and_hide_no_other_fault():
    chooses = zoo.lda(log_priors=lambda self: 0, regularised=lambda self, C: C + 1e-5 * np.eye(len(C)))
    fixed = {"priors": "equal", "epsilon": 1e-5}
    assert not ec.check(lambda: chooses(), "lda", run="core/unbalanced", shrink=False)
    assert ec.check(lambda: chooses(), "lda", run="core/*", fixed=fixed)
    faulty = zoo.variant(chooses, select=lambda self, X, y: (X[:-1], y[:-1]))
    cause = ec.check(lambda: faulty(), "lda", run="core/*", fixed=fixed, shrink=False).causes[0]
    assert cause.mistakes == ("leaving out the last training row",)
    assert ec.check(zoo.ascending_pca, "whitening", run="core/*", fixed={"axes": "ascending"})


def test_the_same_flags_declare_them_on_the_command_line(run):
    Path("mine.py").write_text("import exactclass as ec\nmake = lambda: ec.LDA('equal', epsilon=0.125, unbiased=True)")
    command = "check mine.py:make --method lda --run core/unbalanced --no-shrink"
    assert [run(command + flags).status for flags in ("", " --priors equal --epsilon 1/8")] == [1, 0]
    assert "does not apply" in run(command + " --kind pca").err


def test_declared_limits_are_skipped_visibly():
    def narrow(X):
        assert X.shape[1] <= 16
        return covariance(X)

    assert not ec.check(narrow, "covariance", shrink=False)
    report = ec.check(narrow, "covariance", limits={"features": 16})
    assert report.ok and "past the declared limit of 16 for features" in " ".join(str(report).split())


def test_skipping_most_cases_is_no_pass():
    def picky(X):
        if abs(np.asarray(X, float)).max() > 3:
            raise NotImplementedError("too large")
        return covariance(X)

    assert ec.check(picky, "covariance").verdict == "INCONCLUSIVE"


@pytest.mark.parametrize("error", [1e-5, 1e-7, 1e-10])
def test_errors_are_no_evidence_of_a_low_precision(error):
    report = ec.check(lambda X: covariance(X) * (1 + error), "covariance", shrink=False)
    assert (report.verdict, report.precision) == ("WRONG" if error > 1e-6 else "IMPRECISE", "float64")


def test_an_experiment_shows_a_precision_that_the_type_hides():
    report = ec.check(lambda X: covariance(np.float32(X)), "covariance")
    assert (report.verdict, report.precision) == ("RIGHT", "float32")


def test_all_that_a_model_holds_is_judged_or_named():
    nonsense = zoo.centroid(predict_proba=lambda self, X: np.full((len(X), len(self.means)), -7.0), spare_=1)
    assert not ec.check(nonsense, "minimum-distance", run="core/un*", shrink=False)
    report = ec.check(nonsense, "minimum-distance", run="core/un*", ignore="probabilities")
    assert report.ok and {"probabilities", "spare_"} <= set(report.not_judged)
    for name in "coef_", "intercept_", "means_", "priors_", "covariance_", "explained_variance_ratio_":
        broken = type(
            "Broken", (ec.LDA,), {name: property(lambda self, name=name: getattr(ec.LDA, name).fget(self) * np.nan)}
        )
        assert not ec.check(lambda broken=broken: broken(), "lda", run="core/unbalanced", shrink=False), name


def test_approximate_search_passes_only_above_a_declared_recall():
    options = {"run": "deep-tree", "shrink": False}
    recall = ec.check(zoo.pruning_too_much, "neighbours", **options).recall
    assert 0.5 < recall < 1
    verdicts = [ec.check(zoo.pruning_too_much, "neighbours", min_recall=bar, **options).verdict for bar in (recall, 1)]
    assert verdicts == ["RIGHT", "WRONG"]


def test_invalid_input_is_advice_unless_strict():
    method, search = zoo.SOUND_FUNCTIONS["search"]
    report = ec.check(search, method, run=["core/ordinary", "invalid/*"])
    assert report.ok and "it answers a k above the number of rows" in " ".join(str(report).split())
    assert not ec.check(search, method, run=["core/ordinary", "invalid/*"], strict=True)


def test_a_search_finds_and_shrinks_what_the_cases_miss():
    def flawed(X):
        return covariance(X) * (1 + (len(X) % 7 == 3))

    options = {"run": "core/correlated", "search": 30, "seed": 1}
    report = ec.check(flawed, "covariance", **options)
    assert "from seed 1" in str(report) and len(report.causes[0].example.case.X) % 7 == 3
    assert [each.case.name for each in report.failures] == [
        each.case.name for each in ec.check(flawed, "covariance", **options).failures
    ]
    assert ec.check(covariance, "covariance", **options | {"search": 1})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fixed": {"metric": "cosine"}}, "no option metric"),
        ({"fixed": {"epsilon": -1}}, "epsilon must"),
        ({"limits": {"width": 3}}, "a key of limits"),
        ({"ignore": "posteriors"}, "ignore must"),
        ({"min_recall": 2}, "min_recall"),
        ({"search": -1}, "search must"),
    ],
)
def test_bad_declarations(arguments, message):
    with pytest.raises(ec.InputError, match=message):
        ec.check(ec.LDA, "lda", **arguments)


def test_an_error_on_data_frames_is_named_and_a_name_error_fails():
    def raising(error):
        def mean(X):
            if hasattr(X, "columns"):
                raise error
            return X.mean(axis=0)

        return ec.check(mean, "mean", run=["core/*", "*data-frame*"], shrink=False)

    assert raising(KeyError).ok and "it raises KeyError on data frames" in str(raising(KeyError))
    assert raising(NameError).verdict == "WRONG"


def test_a_misshapen_answer_is_not_said_to_stop_the_code():
    (cause,) = ec.check(lambda X: X.mean(axis=1), "mean", run="core/correlated", shrink=False).causes
    assert cause.explanation.startswith("its answer cannot be read")


def test_one_crash_under_several_values_of_an_option_is_one_finding():
    def unfinished(X, shrinkage=None):
        return covariance(X) if shrinkage is None else {}["shrinkage"]

    (cause,) = ec.check(unfinished, "covariance", run="core/*", shrink=False).causes
    assert {each.case.options["shrinkage"] for each in cause.outcomes} >= {"auto", "ledoit-wolf"}
