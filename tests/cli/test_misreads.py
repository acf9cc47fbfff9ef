"""Files that could be misread without a word give the clean file's result, or a message that names the cause."""

import pytest

TRAIN = "x,y,kind\n1.5,2.5,a\n1.25,3.5,a\n7.5,2.75,b\n8.5,3.25,b\n"
PREDICT = "predict train.csv queries.csv --method minimum-distance --label kind"
JUDGE = "judge train.csv queries.csv answers.csv --method minimum-distance --label kind"


def named(header, names, rows):
    return header + "\n" + "".join(f"{name},{row}\n" for name, row in zip(names, rows, strict=True))


@pytest.mark.parametrize("column", ["", "id"])
@pytest.mark.parametrize(
    ("of_queries", "of_answers", "status"),
    [("pqr", "pqr", 0), ("pqr", "rqp", 2), ("012", "210", 2), ("pqr", "qrs", 2), ("729", "012", 0), ("123", "012", 0)],
)
def test_row_names_must_not_pair_the_rows_otherwise(run, column, of_queries, of_answers, status):
    queries = named(f"{column},x,y", of_queries, ["1,3", "8,3", "9,3"])
    result = run(JUDGE, train=TRAIN, queries=queries, answers=named(f"{column},prediction", of_answers, "abb"))
    assert result.status == status and ("Put the rows in one order" in result.err) == (status == 2)


@pytest.mark.parametrize(("names", "status"), [("210", 2), ("321", 2), ("012", 0), ("123", 0), ("729", 0), ("rqp", 0)])
def test_queries_without_row_names_count_as_numbered(run, names, status):
    result = run(JUDGE, train=TRAIN, queries="x,y\n1,3\n8,3\n9,3\n", answers=named(",prediction", names, "abb"))
    assert result.status == status and ("Put the rows in one order" in result.err) == (status == 2)


def test_the_row_names_of_labels_and_of_other_answers_count_too(run):
    rows, other = named(",x", "pqr", [1, 2, 7]), named(",value", "rqp", [0, 1, 2])
    for command in (
        "predict rows.csv rows.csv --labels other.csv --method minimum-distance",
        "judge rows.csv rows.csv --indices other.csv --method neighbours -k 1",
        "judge-function distances rows.csv other.csv",
    ):
        assert "other.csv, line 2 has the row name 'r'" in run(command, rows=rows, other=other).err


@pytest.mark.parametrize(("separator", "cells"), [(";", "1.200 950"), (";", "1.234 2.345"), ("\t", "1.200 950")])
def test_a_point_may_separate_thousands(run, separator, cells):
    train = "price kind\n{} a\n{} b\n".format(*cells.split()).replace(" ", separator)
    result = run(PREDICT, train=train, queries="price\n1\n")
    assert result.status == 2 and "line 2" in result.err and "--decimal-point" in result.err
    assert run(PREDICT + " --decimal-comma").status == 2
    assert run(PREDICT + " --decimal-point").out.endswith("a,a\n")


@pytest.mark.parametrize(("separator", "cells"), [(";", "1.200 9.5"), (",", "1.200 950.000"), ("\t", "1.234 950")])
def test_a_point_that_is_no_thousands_separator(run, separator, cells):
    train = "price kind\n{} a\n{} b\n".format(*cells.split()).replace(" ", separator)
    assert run(PREDICT, train=train, queries="price\n1\n").out.endswith("a,a\n")


@pytest.mark.parametrize(
    "last", ["18.75,12,Total", "18.75,12,Summe", "4.69,3,Average:", "19,12,Grand total", "4,4,Count", "2,1,SD"]
)
def test_a_last_row_of_totals(run, last):
    assert "line 6" in run(PREDICT, train=f"{TRAIN}{last}\n", queries=TRAIN).err
    assert "row of totals" in run(PREDICT, train=TRAIN, queries=f"{TRAIN}{last}\n").err


def test_totals_without_a_name_count_only_with_many_rows_or_digits(run):
    command = "predict rows.csv rows.csv --method neighbours -k 1"
    assert "row of totals" in run(command, rows="x,y\n" + "2,0.5\n" * 12 + "24,6\n").err
    assert "row of totals" in run(command, rows="x\n1.625\n2.25\n3.875\n").err
    assert run(command, rows="x\n1\n2\n3\n").status == run(command, rows="x\n0\n1\n1.000001\n").status == 0
    assert run(command, rows="x\n" + "1\n-1\n" * 6 + "0\n").status == 0


def test_a_class_may_be_named_as_a_summary(run):
    assert run(PREDICT, train=TRAIN.replace("b", "average"), queries=TRAIN).status == 0


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
@pytest.mark.parametrize(("indent", "lines"), [("\t", slice(None)), ("\t\t", slice(1, None))])
def test_lines_may_be_indented_with_tabs(run, separator, indent, lines):
    train = "".join(indent + line for line in TRAIN.replace(",", separator).splitlines(keepends=True)[lines])
    result = run(PREDICT.replace("kind", "3"), train=train, queries=f"{indent}8{separator}3\n")
    assert result.out == "prediction,admissible\nb,b\n"


def test_a_repeated_flag_adds_to_its_list(run):
    train, queries = "x,y,z,kind\n0,9,9,a\n5,0,0,b\n", "x,y,z\n1,0,0\n"
    assert run(f"{PREDICT} --ignore y --ignore z", train=train, queries=queries).out.endswith("a,a\n")
    assert run(f"{PREDICT} --features y --features x").out.endswith("b,b\n")


def test_a_second_tolerance_does_not_discard_the_first(run):
    command = "judge train.csv queries.csv answers.csv --method lda --label kind"
    files = {"train": "x,kind\n0,a\n2,a\n4,b\n6,b\n", "queries": "x\n3\n", "answers": "p_a,p_b\n0.5001000,0.4999000\n"}
    assert run(f"{command} --atol probabilities=1e-3 --atol means=1", **files).status == 0
    for flags in "--atol 1 --atol 2", "--rtol 1 --rtol means=1", "--atol means=1 --atol means=2":
        with pytest.raises(SystemExit, match="2"):
            run(f"{command} {flags}")


@pytest.mark.parametrize(("values", "status"), [(",p,q\np,0,3\nq,3,0\n", 0), (",q,p\np,3,0\nq,0,3\n", 2)])
def test_distances_whose_columns_name_the_rows_in_another_order(run, values, status):
    result = run("judge-function distances rows.csv values.csv", rows=",x\np,1\nq,4\n", values=values)
    assert result.status == status and ("in another order" in result.err) == bool(status)
