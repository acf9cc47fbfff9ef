import hashlib
import json
import shutil
import subprocess
from functools import cache
from importlib import resources
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactclass as ec
from exactclass.conformance import storage
from exactclass.conformance.cases import METHODS
from exactclass.conformance.suite import suite
from exactclass.conformance.suite.boundaries import with_close_calls
from exactclass.conformance.vectors import small_set, vector
from tests import oracle
from tests.conformance import zoo
from tests.conformance.test_protocol import anything
from tests.conftest import needs

HERE = Path(__file__).parent
SCHEMA = json.loads(resources.files("exactclass.conformance").joinpath("schema.json").read_text("utf-8"))


PINNED = dict(line.split() for line in (HERE / "case_digests.txt").read_text().splitlines())


def digest(document):
    inputs = [document.get(key) for key in ("options", "dtype", "batch", "X", "y", "queries", "mean", "covariance")]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]


def written(case, **options):
    return json.loads(json.dumps(vector(case, **options), allow_nan=False))


@cache
def vectors(method):
    cases = (case for case in suite(method) if not case.form and not case.precision)
    return {case.name: written(case, is_whole=False) for case in small_set(cases)}


def whole(name):
    return written(with_close_calls(next(case for case in suite(name.partition("/")[0]) if case.name == name)))


@pytest.mark.parametrize("method", sorted({name.partition("/")[0] for name in PINNED}))
def test_released_cases_keep_their_names_and_content(method):
    cases = (with_close_calls(case) for case in suite(method) if case.name in PINNED)
    found = {case.name: digest(storage.case_document(case)) for case in cases}
    assert found == {name: each for name, each in PINNED.items() if name.startswith(method + "/")}


@pytest.mark.parametrize("method", METHODS)
def test_the_small_set_follows_the_schema_and_reads_back(method):
    for document in vectors(method).values():
        assert digest(storage.case_document(storage.parsed(document)[0])) == digest(document)
    for document in list(vectors(method).values())[::4]:
        jsonschema.validate(document, SCHEMA)
    assert sum(len(json.dumps(each, separators=(",", ":"))) for each in vectors(method).values()) < 600_000


@pytest.mark.parametrize("path", sorted(HERE.parent.glob("stored/0.1.0/vector-*.json")), ids=lambda path: path.stem)
def test_vectors_of_version_1_replay_and_have_the_same_answers(path, run):
    old = json.loads(path.read_text().replace("Infinity", "Inf"))
    jsonschema.validate(json.loads(path.read_text()), SCHEMA)
    for entry in old["expected"]:
        new = next(
            each
            for each in whole(old["name"])["expected"]
            if {"squared": False, "axes": "descending", **entry["convention"]}.items() >= each["convention"].items()
        )
        assert all(new[key] == entry[key] for key in entry.keys() - {"convention", "float64", "float32"})
    subject = {"knn": "KNN", "lda": "LDA", "mahalanobis": "squared_mahalanobis", "whitening": "whitening_matrix"}
    assert run(["check", f"exactclass:{subject.get(old['method'], old['method'])}", "--replay", str(path)]).status == 0


def test_a_failure_that_the_first_release_saved_replays(run):
    (path,) = HERE.parent.glob("stored/0.1.0/lda-*.json")
    assert run(["check", "exactclass:LDA", "--replay", str(path)]).status == 0


def test_jsonlite_reads_an_infinity_as_a_number(tmp_path):
    needs(shutil.which("Rscript"), "R")
    (tmp_path / "case.json").write_text(text := json.dumps(whole("knn/core/unbalanced")))
    script = 'logs <- jsonlite::fromJSON("case.json")$expected$log_probabilities[[1]]; cat(class(logs[1]), min(logs))'
    assert '"-Inf"' in text
    assert subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path, text=True) == "numeric -Inf"


def passes(document, model_class):
    """Use a vector as a program without exactclass would."""
    expected, model = document["expected"][0], model_class(**document["options"])
    model.fit(np.array(document["X"]), np.array(document["y"]))
    queries, leeway = np.array(document["queries"]), expected["float64"]
    allowed = [right + leeway["tolerable"].get(str(row), []) for row, right in enumerate(expected["admissible"])]
    errors = abs(model.predict_proba(queries) - expected.get("probabilities", model.predict_proba(queries)))
    are_right = all(label in right for label, right in zip(model.predict(queries), allowed, strict=True))
    return are_right and (errors <= np.array(leeway.get("probabilities", 0), dtype=float)).all()


def test_the_vectors_alone_tell_sound_from_faulty():
    documents = [each for name, each in vectors("lda").items() if "/extreme/" not in name and "/invalid/" not in name]
    documents = [each for each in documents if each["options"].keys() <= {"priors", "costs", "unbiased", "ridge"}]
    assert all(passes(document, zoo.LDA) for document in documents)
    assert not passes(vectors("lda")["lda/core/unbalanced"], zoo.FAULTY["pooled-over-n-minus-one"])
    assert not passes(vectors("lda")["lda/numerical/map-coordinates"], zoo.FAULTY["one-pass"])


@pytest.mark.parametrize("name", ["lda/core/priors", "qda/numerical/nearly-collinear-columns", "qda/core/costs"])
def test_vectors_agree_with_the_independent_oracle(name):
    document = whole(name)
    for expected in document["expected"]:
        options = document["options"] | expected["convention"]
        truth = oracle.Gaussians.fit(document["method"], document["X"], document["y"], **options)
        assert [np.flatnonzero(marks).tolist() for marks in truth.admissible(document["queries"])] == expected[
            "admissible"
        ]
        assert oracle.agree(np.array(expected["probabilities"]), truth.predict_proba(document["queries"]))


SAVED = {
    "format": "exactclass-case",
    "version": 1,
    "name": "lda/core/unbalanced",
    "method": "lda",
    "catches": "a missing prior",
    "options": {},
    "dtype": "float64",
    "batch": None,
    "X": [[0.0], [2.0], [0.0], [2.0], [3.0], [5.0]],
    "y": ["a", "a", "a", "a", "b", "b"],
    "queries": [[2.6]],
    "failure": {"convention": {"unbiased": False, "pooling": "counts"}, "precision": "float64", "detail": ""},
}


def test_a_failure_saved_in_version_1_replays(run):
    jsonschema.validate(SAVED, SCHEMA)
    Path("saved.json").write_text(json.dumps(SAVED))
    Path("faulty.py").write_text("from tests.conformance import zoo\nmake = zoo.FAULTY['no-log-prior']")
    assert run("check exactclass:LDA --replay saved.json").status == 0
    result = run("check faulty.py:make --replay saved.json")
    assert result.status == 1 and "answered 'b', should be 'a'" in result.out


@given(st.dictionaries(st.sampled_from(list(SAVED)), anything, min_size=1, max_size=2))
def test_any_damaged_file_is_read_or_refused(damage):
    try:
        case, _ = storage.parsed(SAVED | damage)
    except ec.InputError:
        return
    assert len(case.X) == len(case.y) and case.X.shape[1] == case.queries.shape[1]
