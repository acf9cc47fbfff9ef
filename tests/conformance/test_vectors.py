import hashlib
import json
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
from exactclass.conformance.vectors import vector
from tests import oracle
from tests.conformance import zoo
from tests.conformance.test_protocol import anything

HERE = Path(__file__).parent
SCHEMA = json.loads(resources.files("exactclass.conformance").joinpath("schema.json").read_text("utf-8"))


@cache
def vectors(method):
    return {case.name: json.loads(json.dumps(vector(case), allow_nan=False)) for case in suite(method)}


def digests(method):
    return {name: hashlib.sha256(json.dumps(each).encode()).hexdigest()[:16] for name, each in vectors(method).items()}


@pytest.mark.parametrize("method", METHODS)
def test_vectors_are_frozen_and_follow_the_schema(method):
    """A case may be added. One that users have stored must keep its name and its content."""
    pinned = dict(line.split() for line in (HERE / "vector_digests.txt").read_text().splitlines())
    assert digests(method) == {name: digest for name, digest in pinned.items() if name.startswith(method + "/")}
    for document in list(vectors(method).values())[::3]:
        if len(json.dumps(document)) < 100_000:
            jsonschema.validate(document, SCHEMA)
    for case in suite(method):
        loaded, _ = storage.parsed(vectors(method)[case.name])
        assert storage.case_document(loaded) == storage.case_document(case)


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
    documents = [each for name, each in vectors("lda").items() if "/extreme/" not in name]
    assert all(passes(document, zoo.LDA) for document in documents)
    assert not passes(vectors("lda")["lda/core/unbalanced"], zoo.FAULTY["pooled-over-n-minus-one"])
    assert not passes(vectors("lda")["lda/numerical/map-coordinates"], zoo.FAULTY["one-pass"])


@pytest.mark.parametrize("name", ["lda/core/priors", "qda/numerical/nearly-collinear-columns", "qda/core/costs"])
def test_vectors_agree_with_the_independent_oracle(name):
    document = vectors(name.partition("/")[0])[name]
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


if __name__ == "__main__":
    lines = [f"{name} {digest}\n" for method in METHODS for name, digest in digests(method).items()]
    (HERE / "vector_digests.txt").write_text("".join(lines))
