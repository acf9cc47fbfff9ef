"""What a report says, and where its verdicts change."""

import numpy as np
import pytest
from scipy.special import expit

import exactclass as ec

LINE = ec.LDA.from_parameters([[1], [5]], [[1]], classes=["a", "b"])  # the log-odds of b are 4(x − 3)


@pytest.mark.parametrize("kind", ["probabilities", "log_probabilities"])
@pytest.mark.parametrize("side", [-1, 1])
def test_the_reported_allowance_is_where_the_verdict_changes(kind, side):
    truth = (np.log if kind == "log_probabilities" else float)(expit(-1))

    def judged(gap):
        return ec.judge(LINE, [[2.75]], precision="float32", **{kind: [truth + side * gap]})

    (mistake,) = judged(0.1).mistakes
    assert (mistake.label, mistake.right, mistake.margin) == ("b", pytest.approx(truth), pytest.approx(0.1))
    verdicts = [judged(share * mistake.allowance).verdicts.item() for share in (0.999, 1.001)]
    assert verdicts == ["rounding", "imprecise"]
    size = max(abs(truth), 1)
    assert [judged(share * size).verdict for share in (0.000999, 0.001001)] == ["IMPRECISE", "WRONG"]


def test_the_text():
    report = ec.judge(
        LINE, [[3], [4], [0], [3]], ["a", "a", "c", "b"], [[0.5, 0.5], [0.02, 0.98], [1, 0], [0.375, 0.5]], digits=2
    )
    assert report.lines(first_row=1, limit=None) == [
        "WRONG: 2 of 4 labels differ, and the probabilities are off by up to 0.13.",
        "  Allowed error: float64 rounding.",
        "  labels: 2 exact, 2 wrong; behind by up to 4 in score; in 2 of them all classes tie, so any label is right",
        "  probabilities: 3 right, 1 wrong; off by up to 0.13; the last printed digit is allowed for",
        "  agreement: 3 right, 1 wrong; off by up to 0.96",
        "  row 3: answered 'c', should be 'a': that is not a class",
        "  row 4: probability of 'a' is 0.375, should be 0.5: off by 0.125, where rounding and printing explain 0.005",
        "  row 2: answered 'a', but its own probabilities favour 'b', by 0.96",
        "  row 2: answered 'a', should be 'b': score margin 4",
        "  For what to do next, see docs/what-now.md in the exactclass repository.",
    ]
    assert [mistake["row"] for mistake in report.as_dict(first_row=5)["mistakes"]] == [6, 6, 7, 8]
    assert report.as_dict()["mistakes"][0]["row"] == 1


def test_only_the_worst_rows_are_shown():
    lines = ec.judge(LINE, np.arange(4, 17)[:, None], ["a"] * 13).lines()
    assert [line.split(":")[0] for line in lines[3:-1]] == [
        *(f"  row {row}" for row in range(12, 7, -1)),
        "  and 8 more",
    ]


def test_the_text_of_a_run_that_is_imprecise_and_of_one_that_is_right():
    assert ec.judge(LINE, [[3]], probabilities=[0.5 + 2**-30]).lines()[:2] == [
        "IMPRECISE: the probabilities are off by up to 9.3e-10.",
        "  Even the answers that fail have six correct digits. It would pass with atol=1e-09.",
    ]
    assert ec.judge(LINE, [[3]], probabilities=[0.5 + 2**-30], atol=1e-9).lines() == [
        "RIGHT: the probabilities are off by up to 9.3e-10.",
        "  Allowed error: atol=1e-09.",
    ]


def test_a_near_tie_lets_either_row_vote_but_allows_no_other_share():
    model = ec.KNN(1).fit([[-1], [1]], [0, 1])
    shares = [[0, 1], [1, 0], [0.4567, 0.5433], [1, 1]]
    report = ec.judge(model, [[1e-17]] * 4, probabilities=shares, pin=True)
    assert report.verdicts.tolist() == ["exact", "rounding", "wrong", "wrong"]


def test_on_hopeless_input_only_a_close_probability_passes():
    model = ec.LDA.from_parameters([[1e7 + 1], [1e7 + 5]], [[1]])
    report = ec.judge(model, [[1e7 + 3]] * 3, probabilities=[0.509, 0.511, np.nan], precision="float32")
    assert report.verdicts.tolist() == ["rounding", "inconclusive", "wrong"]


def test_a_class_that_underflows_still_counts_if_rounding_can_revive_it():
    model = ec.LDA.from_parameters([[-1, 1e6], [1, -1e6]], [[1, 0], [0, 1e12]])
    for far, verdict in (0, "wrong"), (1e9, "inconclusive"):
        report = ec.judge(model, [[far + 400, far * 1e6]], probabilities=[[1, 0]], precision="float32")
        assert report.verdicts.item() == verdict


@pytest.mark.parametrize(("unbiased_rows", "expected"), [(6, False), (7, True)])
def test_another_convention_is_named_only_if_it_halves_the_mistakes(unbiased_rows, expected):
    X, y, queries = [[0], [2], [4], [6]], [0, 0, 1, 1], np.linspace(3.1, 4, 9)[:, None]
    slopes = np.where(np.arange(9) < unbiased_rows, 2, 4)
    report = ec.judge(ec.LDA().fit(X, y), queries, probabilities=expit(slopes * (queries[:, 0] - 3)))
    assert report.options["unbiased"] == expected and not report.notes


@pytest.mark.parametrize("digits", [0, 401, 1.5])
def test_digits_out_of_range(digits):
    assert all(ec.judge(LINE, [[3]], probabilities=[0.5], digits=each).ok for each in (1, 400))
    with pytest.raises(ec.InputError, match="from 1 to 400"):
        ec.judge(LINE, [[3]], probabilities=[0.5], digits=digits)


def test_no_tolerance_is_named_beside_an_answer_that_is_inconclusive():
    model = ec.LDA.from_parameters([[-1, 1e6], [1, -1e6]], [[1, 0], [0, 1e12]])
    report = ec.judge(model, [[0, 0], [1e9 + 400, 1e15]], probabilities=[0.5001, 0], precision="float32")
    assert report.verdicts.tolist() == ["imprecise", "inconclusive"]
    assert "atol" not in str(report) and "rounding alone could decide" in str(report)


def test_an_error_that_is_only_bounded_is_not_given_as_measured():
    queries = np.linspace(2, 4, 2000)[:, None]
    report = ec.judge(LINE, queries, probabilities=expit(4 * (queries - 3)), atol=1e-6)
    assert report.ok and "off by no more than" in str(report) and report.errors["probabilities"] < 1e-6


@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_an_answer_that_is_not_finite_is_given_no_size(value):
    text = str(ec.judge(LINE, [[3]], log_probabilities=[value]))
    assert "log-probabilities: 1 wrong; some are not finite" in text and "off by" not in text


def test_a_huge_offset_in_the_scores_is_not_blamed_on_the_input():
    report = ec.judge(LINE, [[4]], scores=[[1e20, 1e20]])
    assert report.verdict == "INCONCLUSIVE" and "float64 is so coarse here" in str(report)


def test_long_lists_are_shown_where_they_differ():
    model = ec.Neighbours(25).fit(np.arange(30)[:, None])
    (mistake,) = ec.judge(model, [[0]], indices=[[*range(24), 29]]).mistakes
    assert mistake.text.startswith("neighbours are […, 20, 21, 22, 23, 29], and could be […, 20, 21, 22, 23, 24]")


@pytest.mark.parametrize(
    ("index", "shown"), [(2**64 - 1, "1.8446744073709552e+19"), (np.nan, "nan"), (-np.inf, "-inf")]
)
def test_an_index_that_names_no_row_is_shown_by_its_own_size(index, shown):
    report = ec.judge(ec.Neighbours(1).fit([[0], [1]]), [[0]], indices=np.array([[index]]))
    assert report.verdict == "WRONG" and f": {shown} is no row" in str(report)


def test_a_label_from_a_list_of_numpy_integers_is_shown_as_a_number():
    model = ec.LDA().fit([[0], [2], [4], [6]], [0, 0, 1, 1])
    assert "answered 1, should be 0" in str(ec.judge(model, [[0]], [np.int64(1)]))
