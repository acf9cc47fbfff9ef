import json
import re
import subprocess
import sys

import numpy as np
import pytest

TRAIN = "x,kind\n0.1,a\n0.3,a\n0.5,b\n0.7,b\n"  # the log-odds of b are 40(x − 0.4)
QUERIES = "x\n0.2\n0.4\n0.45\n"
PREDICT = "predict train.csv queries.csv --label kind --method lda"
JUDGE = "judge train.csv queries.csv answers.csv --label kind --method lda"
FILES = {"train": TRAIN, "queries": QUERIES}


def test_text_is_taken_as_the_decimal_it_spells(run):
    assert run(PREDICT, **FILES).out == "prediction,admissible\na,a\na,a|b\nb,b\n"
    result = json.loads(run(PREDICT + " --json --probabilities").out)
    assert result["admissible"] == [["a"], ["a", "b"], ["b"]]
    assert result["probabilities"][1:] == [[0.5, 0.5], pytest.approx([1 / (1 + np.e**2), 1 / (1 + np.e**-2)])]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--priors b=0.9,a=0.1", "abb"),
        ("--priors 99/100,1/100", "aaa"),
        ("--costs '0,1;4,0'", "abb"),
        ("--ridge 0.5 --priors 0.4,0.6", "bbb"),
        ("--method knn --k 3 --weights distance --ties all", "aab"),
        ("--method knn --k 1 --metric covariance.csv", "aab"),
        ("--method minimum-distance --metric mahalanobis --unbiased", "aab"),
        ("--method QDA --shrinkage 0.5", "aab"),
    ],
)
def test_options(run, options, expected):
    result = run(f"{PREDICT} --json {options}", **FILES, covariance="2.5\n")
    assert "".join(json.loads(result.out)["predictions"]) == expected


def test_its_own_output_is_exact(run):
    answers = run(PREDICT + " --probabilities --log-probabilities", **FILES).out
    result = run(JUDGE, answers=answers)
    assert result.status == 0 and "0 of 3 labels differ, and the values are correctly rounded" in result.out


def test_a_wrong_row_is_shown_with_both_answers_and_the_margin(run):
    result = run(JUDGE, **FILES, answers="a\nb\na\n")
    assert result.status == 1 and "row 3: answered 'a', should be 'b': score margin 2" in result.out
    assert json.loads(run(JUDGE + " --json").out)["mistakes"][0]["row"] == 3


def test_a_convention_is_named_unless_pinned(run):
    answers = run(PREDICT + " --probabilities --unbiased", **FILES).out
    assert "Conventions: the unbiased divisor" in run(JUDGE, answers=answers).out
    assert run(JUDGE + " --no-unbiased").status == 1


@pytest.mark.parametrize(
    "answers",
    [
        "kind\na\nb\nb\n",
        ",0\n0,a\n1,b\n2,b\n",
        '"","x"\n"1","A"\n"2","B"\n"3","B"\n',
        "id,kind,prediction\n7,b,a\n8,b,a\n9,a,b\n",
        "0.999665,0.000335\n0.500000,0.500000\n0.119203,0.880797\n",
        "a 0.999665 0.000335\nb 0.5 0.5\nb 0.119203 0.880797\n",
        "b;a\n0,000335;0,999665\n0,5;0,5\n0,880797;0,119203\n",
        "class,posterior.a,posterior.b\na,0.9997,0.0003\na,0.5,0.5\nb,0.1192,0.8808\n",
        "P(b)\n0.000335\n0.5\n0.880797\n",
    ],
)
def test_forms_of_answers(run, answers):
    assert run(JUDGE, **FILES, answers=answers).status == 0
    assert run(JUDGE, queries="x\n0.2\n0.4\n0.35\n").status == 1


def test_npy_files(run):
    np.save("X.npy", np.array([[0], [2], [4], [6]]) + 2**60)
    np.save("y.npy", np.array([1, 1, 2, 2]))
    np.save("both.npy", np.array([[0, 1], [2, 1], [4, 2], [6, 2]], dtype=float))
    np.save("queries.npy", np.array([[2], [4]]) + 2**60)
    np.save("answers.npy", np.array([1.0, 2.0]))
    assert run("judge X.npy queries.npy answers.npy --labels y.npy --method lda").status == 0
    assert run("judge both.npy queries.npy answers.npy --label 2 --method lda").status == 1


@pytest.mark.parametrize(
    ("command", "files", "message"),
    [
        (PREDICT + " --k 3", {}, "--k does not apply to --method lda"),
        (PREDICT + " --priors 0.5,x", {}, "--priors is 'x'"),
        (PREDICT + " --priors 1/0,1", {}, "divides by 0"),
        (PREDICT + " --method knn", {}, "k is 5, but the training data have only 4"),
        (PREDICT.replace("queries.csv", "none.csv"), {}, "cannot read none.csv"),
        (PREDICT.replace("kind", "type"), {}, "no column 'type': its columns are 'x', 'kind'"),
        (PREDICT, {"train": "x,kind\n1,a\n2,b\n"}, "--shrinkage, --ridge or --singular pseudo-inverse"),
        (JUDGE, {"answers": "a\nb\n"}, "2 rows of answers, but there are 3 queries"),
        (JUDGE, {"answers": "first,second\na,a\na,a\nb,b\n"}, "Choose with --answer"),
        (JUDGE, {"answers": "p_a\n1\n1\n1\n"}, "no probabilities for the classes ['b']"),
    ],
)
def test_bad_input_gives_one_message_and_status_2(run, command, files, message):
    result = run(command, **FILES | files)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1) and message in result.err


def test_runs_as_a_module(run):
    run(PREDICT, **FILES, answers="b\nb\nb\n")
    result = subprocess.run([sys.executable, "-m", "exactclass", *JUDGE.split()], capture_output=True, text=True)
    assert result.returncode == 1 and result.stdout.startswith("WRONG") and result.stderr.startswith("Read train.csv")


def test_numbers_beyond_the_range_of_floats(run):
    assert run(PREDICT, train=TRAIN, queries="x\n1e400\n-1e400\n1e-400\n").out.split()[1:] == ["b,b", "a,a", "a,a"]


OFF = """prediction,p_a,p_b
a,0.999664649870,0.000335350130
b,0.500000050000,0.499999950000
b,0.119202922022,0.880797077978
"""


def test_tolerances(run):
    result = run(JUDGE + " --ignore agreement", **FILES, answers=OFF)
    assert result.status == 1 and result.out.startswith("IMPRECISE") and "Not judged: agreement" in result.out
    assert run(f"{JUDGE} {re.search('--atol .*(?=[.])', result.out)[0]}").status == 0
    # The error is exactly 5e-8, which no float is.
    assert run(JUDGE + " --atol 5e-8").status == run(JUDGE + " --rtol probabilities=1/10000000").status == 0
    assert run(JUDGE + " --atol 4.9999999999999999999e-8").status == 1
    assert "must be 0 or more" in run(JUDGE + " --atol -1").err
    assert "the quantities here are" in run(JUDGE + " --atol odds=1").err
    with pytest.raises(SystemExit):
        run(JUDGE + " --atol inf")


def test_a_quantity_can_be_ignored(run):
    result = run(JUDGE + " --ignore probabilities", **FILES, answers=OFF)
    assert result.status == 0 and "Not judged: probabilities" in result.out
    assert "no column 'odds'" in run(JUDGE + " --ignore odds").err


def test_the_help_opens_with_an_example(run, capsys):
    with pytest.raises(SystemExit):
        run("judge --help")
    opening = "\n".join(capsys.readouterr().out.splitlines()[:15])
    assert "exactclass judge train.csv" in opening and "--atol" in opening
