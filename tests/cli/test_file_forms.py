"""Files as people save them give the clean file's result, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import pickle
import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite, savemat

import exactclass as ec

ROWS = [[5.1, -3.5], [4.9, 3], [4.7, 3.25], [7, 3.2], [6.4, -0.125], [6.9, 3.1], [5.5, 2.3]]
KINDS = ["Müller"] * 3 + ["b"] * 4
TRAIN = "length,width,kind\n" + "".join(f"{a},{b},{kind}\n" for (a, b), kind in zip(ROWS, KINDS, strict=True))
QUERIES = "length,width\n5.6,2.5\n5,3.5\n6.25,-1\n"
PREDICT = "predict train.csv queries.csv --method lda --label kind --probabilities --json"


def answers(result):
    assert (result.status, result.err) == (0, "")
    return {key: value for key, value in json.loads(result.out).items() if key != "read"}


def rewritten(text, row=lambda number, cells: cells, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(row(*pair) for pair in enumerate(csv.reader(text.splitlines())))
    return file.getvalue()


def by_pandas(text, times=1):
    return by_pandas(pd.read_csv(io.StringIO(text)).to_csv(), times - 1) if times else text


FORMS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": lambda text: rewritten(text, lambda _, cells: [c.replace(".", ",") for c in cells]),
    "bars": lambda text: text.replace(",", "|"),
    "aligned with spaces": lambda text: re.sub(r"([^,\n]+),?", lambda cell: cell[1].rjust(9), text),
    "spaces around cells": lambda text: text.replace(",", " , "),
    "byte-order mark": lambda text: "\ufeff" + text,
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "all quoted": lambda text: rewritten(text, quoting=csv.QUOTE_ALL),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n", 2) + "  \n\n",
    "rows of bare separators": lambda text: text + ",,\n,,\n",
    "an empty last column": lambda text: text.replace("\n", ",\n"),
    "a separator after the names": lambda text: text.replace("\n", ",\n", 1),
    "a separator after each row": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "comments": lambda text: '# made in 2024, by "me\n%\n' + text.replace("\n", "\n# 1, 2\n% and so on\n", 2) + "#end",
    "many comments": lambda text: "#key=a,b,c\n" * 100 + text,
    "a row commented out": lambda text: text + "# " + text.splitlines()[1],
    "doubled tabs": lambda text: re.sub(r"(?m)^(5\.\d)\t", r"\1\t\t", text.replace(",", "\t")),
    "spaces and a tab": lambda text: re.sub(r"(?m)^(5\.\d) ", r"\1\t", text.replace(",", " "), count=1),
    "a title": lambda text: "Flowers of 2024\n\n" + text,
    "a title padded by a spreadsheet": lambda text: "Flowers" + "," * text.split()[0].count(",") + "\n" + text,
    "a separator line for Excel": lambda text: "sep=;\n" + text.replace(",", ";"),
    "R's write.csv": lambda text: rewritten(text, lambda i, cells: [str(i or ""), *cells], quoting=csv.QUOTE_ALL),
    "R's write.table": lambda text: rewritten(text, lambda i, cells: [f"r{i}"] * (i > 0) + cells, delimiter=" "),
    "pandas": by_pandas,
    "pandas, twice": lambda text: by_pandas(text, 2),
    "columns reversed": lambda text: rewritten(text, lambda _, cells: cells[::-1]),
    "names in capitals": lambda text: rewritten(text, lambda i, cells: [c if i else c.upper() for c in cells]),
    "exponents": lambda text: re.sub(r"-?[\d.]+", lambda number: f"{float(number[0]):.4E}", text),
    "typographic minus": lambda text: text.replace("-", "−"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
}


def test_the_clean_files_give_the_answer_for_their_decimals(run):
    model = ec.LDA().fit(np.rint(1000 * np.array(ROWS)), KINDS)
    expected = model.predict_proba([[5600, 2500], [5000, 3500], [6250, -1000]]).tolist()
    assert json.loads(run(PREDICT, train=TRAIN, queries=QUERIES).out)["probabilities"] == expected


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_result(run, form):
    clean, saved = answers(run(PREDICT, train=TRAIN, queries=QUERIES)), FORMS[form]
    assert saved(TRAIN) != TRAIN
    assert answers(run(PREDICT, train=saved(TRAIN))) == clean
    assert answers(run(PREDICT, queries=saved(QUERIES))) == clean
    assert answers(run(PREDICT, train=TRAIN)) == clean


@pytest.mark.parametrize("form", ["semicolons", "tabs", "aligned with spaces", "comments", "doubled tabs"])
def test_without_a_header_columns_go_by_position(run, form):
    clean = answers(run(PREDICT, train=TRAIN, queries=QUERIES))
    train, queries = (FORMS[form](text.partition("\n")[2]) for text in (TRAIN, QUERIES))
    assert answers(run(PREDICT, queries=queries)) == clean
    assert answers(run(PREDICT.replace("kind", "3"), train=train)) == clean


@pytest.mark.parametrize("comments", ["# ", "#", "% ", ""])
@pytest.mark.parametrize(("between_names", "delimiter"), [",,", "  ", "\t\t", ";;", ", ", " ,"])
def test_headers_of_savetxt_name_the_columns(run, comments, between_names, delimiter):
    clean = answers(run(PREDICT, train=TRAIN.replace("Müller", "0").replace("b", "1"), queries=QUERIES))
    if not comments:
        between_names = delimiter
    options = {"comments": comments, "delimiter": delimiter, "fmt": "%.4f"}
    remarks = {"footer": "the end"} if comments else {}
    rows = np.column_stack([[kind == "b" for kind in KINDS], ROWS])
    np.savetxt("train.csv", rows, header="Flowers\nkind,length,width".replace(",", between_names), **options, **remarks)
    np.savetxt("queries.csv", [[2.5, 5.6], [3.5, 5], [-1, 6.25]], header=f"width{between_names}length", **options)
    assert answers(run(PREDICT))["probabilities"] == clean["probabilities"]


@pytest.mark.parametrize("labels", [("#a", "b"), ("#ff0000", "#00ff00"), ("#", "%"), ("# one", "% two")])
@pytest.mark.parametrize("separator", ",\t")
def test_labels_may_start_with_a_comment_mark(run, labels, separator):
    rows = [f"{labels[kind == 'b']},{a},{b}\n" for (a, b), kind in zip(ROWS, KINDS, strict=True)]
    train = "# a remark\nkind,length,width\n" + "".join(rows) + "# another, with a comma\n"
    result = json.loads(run(PREDICT, train=train.replace(",", separator), queries=QUERIES).out)
    assert result["predictions"] == [labels[1], labels[0], labels[1]] and result["read"]["train"]["rows"] == 7


@pytest.mark.parametrize("separator", ",\t ")
def test_a_comment_mark_may_be_a_name(run, separator):
    clean = answers(run(PREDICT, train=TRAIN, queries=QUERIES))
    train = rewritten(TRAIN, lambda i, cells: [i or "#", *cells], delimiter=separator)
    assert "column '#' is named like an identifier" in run(PREDICT, train=train).err
    assert answers(run(PREDICT + " --ignore '#'")) == clean
    train, queries = (text.replace("length", "%width") for text in (TRAIN, FORMS["columns reversed"](QUERIES)))
    assert answers(run(PREDICT, train=train, queries=queries)) == clean


def test_standard_input(run, monkeypatch):
    clean = answers(run(PREDICT, train=TRAIN, queries=QUERIES))
    for name in "train.csv", "queries.csv":
        with open(name) as file:
            monkeypatch.setattr("sys.stdin", file)
            assert answers(run(PREDICT.replace(name, "-"))) == clean
    assert "only one file can be -" in run("predict - - --method lda --label kind").err


@pytest.mark.parametrize(
    ("first", "second", "answers"),
    [
        ("1", "2", "2.0\n1.0\n2e0\n"),
        ("1.0", "2.0", "2\n1\n2\n"),
        ("TRUE", "FALSE", "False\nTrue\nFalse\n"),
        ("ирис", "菖蒲", "菖蒲\nИрис\n菖蒲\n"),
        ('"one\nkind"', '"a, b"', 'prediction\n"a, b"\n"one\nkind"\n"a, b"\n'),
        ('"the ""one""\nkind"', "b", 'b\n"the ""one""\nkind"\nb\n'),
        ("type 1", "type 2", "answer\ntype 2\ntype 1\ntype 2\n"),
        ("#a", "#b", "#b\n#a\n# a remark\n#b\n"),
    ],
)
def test_labels_in_other_spellings_and_scripts(run, first, second, answers):
    train = f"x,kind\n0,{first}\n2,{first}\n4,{second}\n6,{second}\n"
    judge = "judge train.csv queries.csv answers.csv --method lda --label kind"
    assert run(judge, train=train, queries="x\n5\n1\n4\n", answers=answers).status == 0
    assert run(judge, queries="x\n5\n1\n2\n").status == 1


COUNTED = "n,length,width,kind\n" + "".join(f"{n + 1},{n * n % 7},{n * n % 5},{'ab'[n % 2]}\n" for n in range(12))
REFUSED = [
    (TRAIN.replace("4.9", ""), "train.csv, line 3, column 'length' is '', a missing value"),
    ("Title\n\n" + TRAIN.replace("3.25", "NA"), "train.csv, line 6, column 'width' is 'NA', a missing value"),
    (TRAIN.replace("5.1", "NaN"), "line 2, column 'length' is 'NaN', a missing value"),
    (TRAIN.replace("6.4", "inf"), "line 6, column 'length' is 'inf', which is not a number"),
    (TRAIN.replace("6.4", "6.4 cm"), "line 6, column 'length' is '6.4 cm', which is not a number"),
    (TRAIN.replace("5.1", '"1,234.5"'), "line 2, column 'length' is '1,234.5', which has thousands separators"),
    (TRAIN.replace("4.9", '"4,9"'), "line 3, column 'length' is '4,9', but train.csv, line 2"),
    ('length,width,kind\n"1,234",1,a\n2,3,b\n', "line 2, column 'length' is '1,234': pass --decimal-comma"),
    (TRAIN.replace("3.2,b", "3.2,"), "line 5, column 'kind' is '', a missing label"),
    (TRAIN.replace("3.1,b", "3.1,B"), "line 7, column 'kind' is 'B', which may be the class 'b' again"),
    (TRAIN.replace("6.9,", ""), "line 7 has 2 cells, but the table has 3 columns"),
    (TRAIN.replace("6.9,", "6,9,"), "line 7 has 4 cells, but the table has 3 columns"),
    (TRAIN.replace("6.9", '"6.9'), "line 7: a quote is never closed"),
    (TRAIN.replace("kind\n", "kind\ncm,cm,\n"), "line 2 is 'cm, cm, ', which is below the header"),
    (TRAIN.replace("3.1,b", "3.1,b."), "line 7, column 'kind' is 'b.', which may be the class 'b' again"),
    (TRAIN.replace("3.1,b", "3.1,b # odd"), "line 7, column 'kind' is 'b # odd', which may be the class 'b' again"),
    ("kind,x\na,1\na\0,2\nb,3\n", "which may be the class 'a' again"),
    ("kind,x\na,1\n#a,2\nb,3\n", "line 3, column 'kind' is '#a', which may be the class 'a' again"),
    (TRAIN.replace("6.9", "#6.9"), "line 7 starts with '#6.9', and may be a comment or a row"),
    (TRAIN.replace("6.9", "#DIV/0!"), "line 7, column 'length' is '#DIV/0!', which is not a number"),
    (TRAIN.replace("6.9", "#N/A"), "line 7, column 'length' is '#N/A', a missing value"),
    (TRAIN.replace("6.9,3.1,b", ",,"), "line 7 is ',,', a row of missing values"),
    (TRAIN.replace(",", "\t").replace("3.1", ""), "line 7, column 'width' is '', a missing value"),
    (TRAIN.replace(",", "\t").replace("3.1", "\t"), "line 7 has 4 cells, but the table has 3 columns"),
    (COUNTED.replace("n,", "%row.names,", 1), "column '%row.names' is named like an identifier"),
    (COUNTED.replace("\n5,2,1,a", ""), "column 'n' only counts the rows"),
    (TRAIN.replace("length", "PlantID"), "column 'PlantID' is named like an identifier"),
    (COUNTED, "column 'n' only counts the rows"),
    (TRAIN.replace("length", "kind"), "train.csv has 2 columns named 'kind'"),
    (TRAIN.replace("length", "height"), "queries.csv lacks the columns 'height'"),
    (TRAIN.encode("cp1252"), "train.csv is not UTF-8"),
    (TRAIN.encode("utf-16"), "train.csv is not UTF-8"),
    ("length,width,kind\n", "no rows of data"),
    ("", "train.csv is empty"),
]


@pytest.mark.parametrize(("train", "message"), REFUSED)
def test_what_is_ambiguous_is_refused_with_its_place(run, train, message):
    result = run(PREDICT, train=train, queries=QUERIES)
    assert (result.status, result.out) == (2, "") and message in result.err


def packed(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


ZIP = packed(lambda file: np.savez(file, rows=ROWS))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv.gz", gzip.compress(TRAIN.encode()), "a gzip file: unpack it"),
        ("t.csv", bz2.compress(TRAIN.encode()), "a bzip2 file"),
        ("t.csv", lzma.compress(TRAIN.encode()), "an xz file"),
        ("t.zip", ZIP, "a zip file"),
        ("t.npz", ZIP, "an npz archive"),
        ("t.xlsx", ZIP, "an Excel workbook (xlsx): save the table as CSV"),
        ("t.xls", bytes.fromhex("d0cf11e0a1b11ae1"), "an Excel workbook (xls)"),
        ("t.pq", b"PAR1\x15\x04", "a Parquet file"),
        ("t.RData", gzip.compress(b"RDX3\nX\n"), "an RData file"),
        ("t.mat", packed(lambda file: savemat(file, {"rows": ROWS})), "a MAT file"),
        ("t.mtx", packed(lambda file: mmwrite(file, ROWS)), "a Matrix Market file"),
        ("t.pkl", pickle.dumps(ROWS), "a pickle"),
        ("t.bin", packed(lambda file: np.save(file, ROWS)), "a .npy file"),
        ("t.arff", b"% remark\n\n" * 2000 + b"@RELATION flowers\n@DATA\n1,2,a\n", "an ARFF file"),
        ("t.txt", b"1 1:0.5 3:2\n-1 2:1\n", "a LIBSVM file"),
        ("t.json", json.dumps(ROWS).encode(), "a JSON file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named(run, name, content, message):
    Path(name).write_bytes(content)
    result = run(PREDICT.replace("train.csv", name), queries=QUERIES)
    assert result.status == 2 and f"{name} is {message}" in result.err


def test_text_is_read_under_any_name(run):
    Path("train.xls").write_text(TRAIN, encoding="utf-8")
    assert run(PREDICT.replace("train.csv", "train.xls"), queries=QUERIES).status == 0


@pytest.mark.parametrize("label", ["=1+1", "@SUM(A1)", "+cmd", "\x1b[2Jx", "a\u202eb", "[red]x[/]"])
def test_labels_stay_text_in_spreadsheets_and_terminals(run, label):
    files = {"train": TRAIN.replace("Müller", label), "queries": QUERIES, "wrong": "b\nb\nb\n"}
    common = "train.csv queries.csv --method lda --label kind"
    table = run(f"predict {common} --probabilities", **files).out
    assert not any(cell[0] in "=+@" for row in csv.reader(table.splitlines()) for cell in row)
    assert run(f"judge {common} answers.csv", answers=table).status == 0
    assert label in json.loads(run(PREDICT).out)["classes"]
    for output in table, run(f"judge {common} wrong.csv").out, run(f"explain {common}").out:
        assert repr(label)[1:-1] in output and output.replace("\n", "").isprintable()


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_npy_files_are_never_unpickled(run):
    np.save("objects.npy", np.array([[Trap(), 1]], dtype=object))
    Path("pickle.npy").write_bytes(pickle.dumps(Trap()))
    for name in "objects.npy", "pickle.npy":
        result = run(f"predict {name} {name} --method lda --label 2")
        assert result.status == 2 and f"{name} was cut short, or is not a .npy file of plain numbers" in result.err
    assert not Path("unpickled").exists()
    np.load("objects.npy", allow_pickle=True)
    assert Path("unpickled").exists()
