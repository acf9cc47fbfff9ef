"""Pickles of earlier releases open, and today's hold nothing that a later layout could break."""

import copy
import gzip
import pickle
import pickletools
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import exactclass as ec
from exactclass.migrations import load_pickle
from tests.stored.make_files import X, answers, models, y


@pytest.mark.parametrize(("release", "load"), [("0.1.0", load_pickle), ("0.2.0", load_pickle), ("0.2.0", pickle.load)])
def test_models_of_an_earlier_release_give_the_same_answers(release, load):
    folder = Path(__file__).parent / release
    with gzip.open(folder / "models.pickle.gz") as file:
        stored, unfitted = load(file)
    assert stored.keys() == models(release).keys() and repr(unfitted) == "QDA(ridge=0.5)"
    for model, expected in [*stored.values(), load_pickle(folder / "model.joblib", joblib.load)]:
        assert answers(model) == answers(pickle.loads(pickle.dumps(model))) == expected
    assert not any("classifiers" in name for name in sys.modules if name.startswith("exactclass"))


@pytest.mark.parametrize("name", models())
def test_a_pickle_names_only_the_public_class(name):
    model = models()[name]
    expected, pickled = answers(model), pickle.dumps(model)
    assert {text for _, text, _ in pickletools.genops(pickled) if "exactclass" in str(text)} == {"exactclass"}
    assert answers(pickle.loads(pickled)) == answers(copy.deepcopy(model)) == expected


def test_names_and_positions_survive():
    frame = pd.DataFrame(np.vstack([X, X]), columns=["u", "v"])
    model = ec.Neighbours(6).fit(frame)
    loaded = pickle.loads(pickle.dumps(model))
    assert (loaded.kneighbors(frame[["v", "u"]])[1] == model.kneighbors(frame)[1]).all()


def test_a_later_version_is_refused():
    with pytest.raises(ec.InputError, match="version 2"):
        ec.LDA().__setstate__(ec.LDA().fit(X, y).__getstate__() | {"version": 2})
