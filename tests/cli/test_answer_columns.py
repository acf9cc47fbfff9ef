"""Each column of answers is judged, or is left out for a sure reason, or is refused."""

import json
from math import exp

import numpy as np
import pytest

from exactclass.cli import sheets

JUDGE = "judge train.csv queries.csv answers.csv --method lda --label kind"
QUERIES = [0.2, 0.39, 0.45]
# The log-odds of the second class are 40(x − 0.4).
SECOND = np.array([1 / (1 + exp(-40 * (x - 0.4))) for x in QUERIES])
RIGHT = {"first": 1 - SECOND, "second": SECOND, "log_first": np.log1p(-SECOND), "log_second": np.log(SECOND)}


@pytest.fixture
def judge(run):
    def judge(columns, options="", classes="ab", feature="x"):
        """Judge columns, each given by its cells or by the name of its right values."""
        first, second = classes
        values = {name: [f"{each:.6f}" for each in right] for name, right in RIGHT.items()}
        values |= {"labels": [first, first, second], "wrong": [second, first, first], "copy": QUERIES}
        rows = zip(*(values[each] if isinstance(each, str) else each for each in columns.values()), strict=True)
        return run(
            f"{JUDGE} {options}",
            train=f"{feature},kind\n0.1,{first}\n0.3,{first}\n0.5,{second}\n0.7,{second}\n",
            queries="\n".join([feature, *map(str, QUERIES)]),
            answers="".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]),
        )

    return judge


@pytest.mark.parametrize(
    "name", ["class_id", "label_id", "kind_id", "index", "label", "Predicted Class", ".pred_class", "y_hat", "mine"]
)
def test_labels_of_any_name_are_judged(judge, name):
    for labels, status in ("labels", 0), ("wrong", 1):
        assert judge({name: labels, "p_0": "first", "p_1": "second"}, classes="01").status == status


@pytest.mark.parametrize(
    ("classes", "first", "second"),
    [
        *[("01", f"{prefix}0", f"{prefix}1") for prefix in ("", "p", "prob", "X", "proba_", "prob_class_", "Pr.")],
        ("12", "X1", "X2"),
        ("37", "prob3", "prob7"),
        ("ab", "prob0", "prob1"),
        ("ab", "p_0", "p_1"),
        ("ab", "V1", "V2"),
        ("ab", "0", "1"),
        ("ab", "a_prob", "b_prob"),
        ("ab", "P(y=a)", "P(y=b)"),
        ("ab", ".pred_a", ".pred_b"),
        (("-1", "1"), "X.1", "X1"),
        (("a-1", "b 2"), "posterior.a.1", "posterior.b.2"),
        (("FALSE", "TRUE"), "FALSE.", "TRUE."),
    ],
)
def test_probabilities_in_the_usual_spellings_are_judged(judge, classes, first, second):
    for beside in {}, {"prediction": "labels"}:
        assert judge({**beside, first: "first", second: "second"}, classes=classes).status == 0
        assert judge({**beside, first: "second", second: "first"}, classes=classes).status == 1


def test_log_probabilities_are_judged(judge):
    assert judge({"logprob0": "log_first", "log_p_1": "log_second"}, classes="01").status == 0
    assert judge({"logprob0": "log_second", "logprob1": "log_first"}, classes="01").status == 1


@pytest.mark.parametrize(
    ("classes", "names"),
    [("01", "X1 X2"), ("12", "prob0 prob1"), ("12", "0 1"), ("01", "p_1 p_2"), ("01", "prob1"), ("ab", "X2")],
)
def test_a_number_that_may_be_a_class_or_a_position_is_refused(judge, classes, names):
    result = judge({"prediction": "labels"} | dict.fromkeys(names.split(), "second"), classes=classes)
    assert result.status == 2 and "may be a class or a position" in result.err


@pytest.mark.parametrize(
    ("column", "options", "reason"),
    [
        ({"id": [7, 8, 9]}, "", "row names"),
        ({"x": "copy"}, "", "a feature"),
        ({"kind": "wrong"}, "", "the true labels"),
        ({"y_true": "wrong"}, "", "the true labels"),
        ({"remark": ["fine", "", ""]}, "--ignore remark", "named in --ignore"),
        ({"theirs": "wrong"}, "--answer prediction", "other labels than --answer chose"),
    ],
)
def test_a_column_that_is_not_judged_is_named(judge, column, options, reason):
    result = judge(column | {"prediction": "labels"}, options)
    assert result.status == 0 and f"left out: column {next(iter(column))!r} ({reason})" in result.err
    read = json.loads(judge(column | {"prediction": "labels"}, options + " --json").out)["read"]["answers"]
    assert (read["columns"], read["columns_left_out"]) == ({"labels": ["prediction"]}, {reason: list(column)})


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"prediction": "labels", "confidence": "second"}, "what is in column 'confidence'"),
        ({"prediction": "labels", "x": "second"}, "what is in column 'x'"),
        ({"prediction": "labels", "class_id": [5, 6, 7]}, "what is in column 'class_id'"),
        ({"prediction": "labels", "index": [1, 1, 0]}, "what is in column 'index'"),
        ({"score": "second"}, "what is in column 'score'"),
        ({"kind": "labels", "class_id": "wrong"}, "what is in columns 'kind', 'class_id'"),
        ({"x": "copy", "kind": "labels"}, "column 'kind' may hold the true labels"),
        ({"kind": "labels", "p_b": "second"}, "Pass --answer kind to judge it, or --ignore kind"),
        ({"y_true": "labels"}, "column 'y_true' may hold the true labels"),
        ({"": "wrong", "p_a": "first", "p_b": "second"}, "column 1 has no name, and may hold row names or labels"),
        ({"p_b": "second", "prob_b": "first"}, "columns 'p_b' and 'prob_b' both hold probabilities"),
        ({"id": [7, 8, 9], "x": "copy"}, "no column left to judge"),
        ({"p_b": ["1e999999999999999999999", 0, 1]}, "line 2, column 'p_b' is past the limit"),
    ],
)
def test_any_other_column_is_refused(judge, columns, message):
    result = judge(columns)
    assert (result.status, result.out) == (2, "") and message in result.err


def test_a_name_of_a_feature_does_not_hide_probabilities(judge):
    assert judge({"prediction": "labels", "X1": "second", "X2": "first"}, feature="X1").status == 1
    assert judge({"prediction": "labels", "X1": "copy"}, feature="X1").status == 0


def test_the_predictions_of_mass_are_judged_and_not_the_true_labels(judge):
    columns = {"kind": "labels", "class": "wrong", "posterior.a": "first", "posterior.b": "second", "LD1": [-4, 0, 1]}
    assert "--ignore LD1" in judge(columns).err
    assert judge(columns, "--ignore LD1").status == 1


def test_a_label_that_is_no_class_is_wrong_in_any_row(judge):
    for labels in ["c", "a", "b"], ["a", "a", "c"]:
        assert judge({"prediction": labels}).status == 1


def test_a_number_in_ignore_is_of_the_training_file(run):
    files = {"train": "n,x,kind\n7,0.1,0\n3,0.3,0\n8,0.5,1\n2,0.7,1\n", "queries": "x\n0.2\n0.6\n"}
    assert run(JUDGE + " --ignore 1", **files, answers="prediction,1\n0,0.9\n1,0.1\n").status == 1


def test_row_numbers_without_a_header_are_no_labels(run, judge):
    judge({"prediction": "labels"}, classes="01")
    assert "column 1 may be row names" in run(JUDGE, answers="0,0\n1,0\n2,1\n").err


def test_answers_keep_the_digits_that_they_show(tmp_path):
    (path := tmp_path / "answers.csv").write_text("p;q\n0,500;1e-99999999999999999999999\n−1,5E+3;-inf\n", "utf-8")
    cells = sheets.read(str(path), sheets.Hints()).answers([0, 1])
    assert list(map(str, cells.flat)) == ["0.500", "0", "-1.5E+3", "-Infinity"]


def test_one_row_with_more_digits_holds_the_others_to_them(run):
    files = {"train": "x,kind\n0.1,a\n0.3,a\n0.5,b\n0.7,b\n", "queries": "x\n" + "0.2\n9\n" * 900}
    rows = ["0.0", "1.0"] * 900
    rows[6] = f"{SECOND[0]:.6f}"
    assert run(JUDGE, **files, answers="p_b\n" + "\n".join(rows)).status == 1
    rows[::2] = [rows[6]] * 900
    assert "--digits" in run(JUDGE, answers="p_b\n" + "\n".join(rows)).out
    assert run(JUDGE + " --digits 6").status == 0
