"""The files of vector search. They are written here as their own tools and descriptions write them."""

import json
import struct
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pyarrow
import pytest
from pyarrow import parquet
from scipy.spatial.distance import cdist

BASE, QUERIES = np.split(np.random.default_rng(0).integers(0, 256, size=(45, 5)), [40])
TRUTH = np.argsort(cdist(QUERIES, BASE), kind="stable")[:, :3]
SEARCH = "--method neighbours -k 3"


def vecs(rows, code):
    return b"".join(struct.pack(f"<i{len(row)}{code}", len(row), *row) for row in rows)


def write_vectors(path, rows, kind=None):
    parquet.write_table(pyarrow.table({"vector": pyarrow.array(rows, kind)}), path, row_group_size=7)


@pytest.fixture
def files(run):
    for name, rows in ("base", BASE), ("query", QUERIES):
        for suffix, code in ("fvecs", "f"), ("ivecs", "i"), ("bvecs", "B"):
            Path(f"{name}.{suffix}").write_bytes(vecs(rows.tolist(), code))
        write_vectors(f"{name}.lists.parquet", rows.tolist())
        write_vectors(f"{name}.fixed.parquet", rows.tolist(), pyarrow.list_(pyarrow.float32(), 5))
        pd.DataFrame(rows, columns=list("abcde"), index=rows[:, 0] + 0.5).to_parquet(f"{name}.plain.parquet")
        pd.DataFrame({"text": "some words", "embedding": list(rows)}).to_parquet(f"{name}.mixed.parquet")
        with h5py.File(f"{name}.h5", "w") as file:
            file["group/rows"] = rows.astype(">f4")
    with h5py.File("set.hdf5", "w") as file:
        file["train"], file["test"], file["neighbors"] = np.float32(BASE), np.float32(QUERIES), np.int32(TRUTH)
        file["cube"] = np.zeros((2, 2, 2))


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    "ending",
    [
        *("fvecs", "ivecs", "bvecs", "h5:group/rows", "h5:/group/rows"),
        *("lists.parquet", "fixed.parquet", "plain.parquet", "mixed.parquet:embedding"),
    ],
)
def test_each_format_gives_the_same_neighbours(run, ending):
    result = run(f"predict base.{ending} query.{ending} {SEARCH} --json")
    assert json.loads(result.out)["indices"] == TRUTH.tolist()


@pytest.mark.usefixtures("files")
def test_ground_truth_is_saved_and_judged(run):
    result = run(f"predict set.hdf5:train set.hdf5:test {SEARCH} --save-indices t.ivecs --save-distances d.npy")
    assert (result.status, result.out) == (0, "") and Path("t.ivecs").read_bytes() == vecs(TRUTH.tolist(), "i")
    assert np.array_equal(np.load("d.npy"), np.sort(cdist(QUERIES, BASE))[:, :3])
    run(f"predict base.bvecs query.fvecs {SEARCH} --save-indices t.npy")
    assert np.array_equal(np.load("t.npy"), TRUTH)
    write_vectors("t.parquet", TRUTH.tolist())
    for indices in "t.ivecs", "t.npy", "t.parquet", "set.hdf5:neighbors":
        assert run(f"judge base.fvecs query.fvecs {SEARCH} --indices {indices} --distances d.npy").status == 0
    result = run("judge base.fvecs query.fvecs t.ivecs --method neighbours -k 2 --min-recall 1")
    assert result.status == 0 and "Recall of 2 among 3: 1." in result.out


@pytest.mark.usefixtures("files")
def test_a_graph_needs_no_queries(run):
    np.save("graph.npy", np.argsort(cdist(BASE, BASE), kind="stable")[:, 1:4])
    assert run(f"judge base.fvecs {SEARCH} --indices graph.npy").status == 0
    assert run(f"judge base.fvecs base.fvecs {SEARCH} --indices graph.npy").status == 1
    assert json.loads(run(f"predict base.fvecs {SEARCH} --json").out)["indices"] == np.load("graph.npy").tolist()
    assert "needs a file of queries" in run("predict base.plain.parquet --method lda --label a").err


def test_plain_columns_of_parquet_go_by_name(run):
    frame = pd.DataFrame({"time": 2**60 + np.arange(4) * 2, "size": 0.5, "kind": pd.Categorical(list("aabb"))})
    frame.to_parquet("train.parquet")
    frame[["kind", "size", "time"]].set_axis(list("pqrs")).to_parquet("queries.parquet")
    answers = pd.DataFrame({"prediction": list("aabb")}, index=list("pqrs"))
    command = "judge train.parquet queries.parquet answers.parquet --method knn -k 1"
    answers.to_parquet("answers.parquet")
    assert run(f"{command} --label kind").out.startswith("RIGHT: 0 of 4 labels differ")
    assert run(f"{command} --labels train.parquet:kind --ignore kind").status == 0
    assert "column 'kind' is not all numbers" in run(f"{command} --label size").err
    answers[::-1].to_parquet("answers.parquet")
    assert "Put the rows in one order" in run(f"{command} --label kind").err


def cut(name, spare):
    Path(name).write_bytes(Path(name).read_bytes()[:-spare])


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("path", "damage", "message"),
    [
        ("base.fvecs", lambda name: cut(name, 1), "was cut short: row 40 has only 23 of its 24 bytes"),
        ("base.bvecs", lambda name: cut(name, 7), "was cut short: row 40"),
        ("t.fvecs", lambda name: Path(name).write_bytes(b""), "is empty"),
        ("t.fvecs", lambda name: Path(name).write_bytes(b"1,2\n3,4\n"), "is of another format"),
        ("t.fvecs", lambda name: Path(name).write_bytes(vecs([[1, 2], [1]], "f")), "row 2 has 1 entries, but row 1"),
        ("t.ivecs", lambda name: Path(name).write_bytes(vecs([[1], [1, 2, 3]], "i")), "row 2 has 3 entries"),
        ("t.fvecs", lambda name: Path(name).write_bytes(vecs([[np.nan]], "f")), "is NaN"),
        ("none.fvecs", str, "cannot read none.fvecs"),
        ("none.hdf5:train", str, "cannot read none.hdf5"),
        ("set.hdf5", str, "as in set.hdf5:NAME. It has 'cube', 'neighbors', 'test', 'train'"),
        ("set.hdf5:base", str, "has no data set 'base'"),
        ("base.h5:group", str, "It has 'group/rows'"),
        ("set.hdf5:cube", str, "1 or 2 dimensions"),
        ("set.hdf5:train", lambda name: cut("set.hdf5", 100), "is damaged, or is not an HDF5 file"),
        ("base.lists.parquet", lambda name: cut(name, 100), "is damaged, or is not a Parquet file"),
        ("base.mixed.parquet", str, "as in base.mixed.parquet:embedding"),
        ("base.mixed.parquet:vector", str, "has no column 'vector'. It has 'text', 'embedding'"),
        ("t.parquet", lambda name: write_vectors(name, [[1, 2], [3]]), "row 2 has 1 entries"),
        ("t.parquet", lambda name: write_vectors(name, [[1, 2], None]), "row 2 has 0 entries"),
        ("t.parquet", lambda name: write_vectors(name, [[1, None]]), "is NaN"),
        ("t.parquet", lambda name: write_vectors(name, [], pyarrow.list_(pyarrow.int8())), "has no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_clear_error_and_leaves_no_output(run, path, damage, message):
    damage(path)
    result = run(f"predict {path} query.fvecs {SEARCH} --save-indices out.ivecs")
    assert (result.status, result.out) == (2, "") and message in result.err and not Path("out.ivecs").exists()


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--save-indices t.csv", "ends in .ivecs or .npy"),
        ("--save-indices ./base.ivecs", "would overwrite"),
        ("--save-indices t.npy --save-distances t.npy", "would overwrite"),
        ("--save-indices t.npy --method knn --label 1", "does not apply"),
    ],
)
def test_bad_places_to_save(run, flags, message):
    assert message in run(f"predict base.ivecs query.ivecs {SEARCH} {flags}").err
    assert Path("base.ivecs").read_bytes() == vecs(BASE.tolist(), "i") and not Path("t.npy").exists()


@pytest.mark.parametrize(("path", "package"), [("set.hdf5:train", "h5py"), ("set.parquet", "pyarrow")])
def test_a_missing_extra_is_named(run, monkeypatch, path, package):
    monkeypatch.setitem(sys.modules, package, None)
    assert run(f"predict {path} {SEARCH}").err == f"exactclass: this needs {package}: run `pip install {package}`\n"


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("rows", [slice(None, None, -1), [1, 0, 4, 2, 3]], ids=["a range", "a column"])
@pytest.mark.parametrize("has_vectors", [False, True])
def test_the_index_of_pandas_must_not_pair_the_rows_otherwise(run, rows, has_vectors):
    pd.DataFrame({"vector": list(QUERIES)}).to_parquet("query.parquet")
    answers = pd.DataFrame({"found": list(TRUTH)}) if has_vectors else pd.DataFrame(TRUTH, columns=list("abc"))
    answers.to_parquet("found.parquet")
    answers.iloc[rows].to_parquet("moved.parquet")
    assert run(f"judge base.fvecs query.parquet --indices found.parquet {SEARCH}").status == 0
    result = run(f"judge base.fvecs query.parquet --indices moved.parquet {SEARCH}")
    assert result.status == 2 and "Put the rows in one order" in result.err


def test_a_parquet_column_of_arrows_tensor_type(run):
    np.save("base.npy", BASE)
    parquet.write_table(pyarrow.table({"v": pyarrow.FixedShapeTensorArray.from_numpy_ndarray(QUERIES)}), "q.parquet")
    assert json.loads(run(f"predict base.npy q.parquet {SEARCH} --json").out)["indices"] == TRUTH.tolist()
