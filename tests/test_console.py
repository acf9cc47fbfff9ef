"""What users print works on a console that is not UTF-8, and moves no cursor."""

import io
from contextlib import redirect_stdout

import numpy as np
import pytest

import exactclass as ec
from exactclass.cli.main import main
from exactclass.conformance.diagnosis import mistakes, relations
from exactclass.judging.conventions import CONVENTIONS
from exactclass.text import for_console
from tests.conformance import zoo

X, y = [[0, 0], [2, 1], [1, 3], [3, 5], [6, 6], [4, 9]], ["é"] * 3 + ["猫"] * 3


def printed(make, encoding="cp1252"):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)) as console:
        print(make(), flush=True)
    return console.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("model", [ec.KNN(3), ec.MinimumDistance(), ec.LDA(), ec.QDA()], ids=repr)
@pytest.mark.parametrize(("encoding", "words"), [("cp1252", "'é'"), ("ascii", r"'\xe9'"), ("utf-8", "猫")])
def test_an_explanation(model, encoding, words):
    assert words in printed(lambda: model.fit(X, y).explain([3, 3]), encoding)


def test_the_reports():
    assert "WSigmaW^T" in printed(lambda: ec.judge(ec.whiten, X, values=np.eye(2)))
    assert "without log pi" in printed(lambda: ec.check(zoo.FAULTY["no-log-prior"], "lda", run="core/unbalanced"))


def test_each_sign_in_a_finding_has_a_plain_spelling():
    texts = [text for some in mistakes._OF_PARAMETERS.values() for text in some]
    texts += [each.text for each in relations._FORMS]
    texts += [text for each in CONVENTIONS.values() for text in each.values.values()]
    assert "\\" not in printed(lambda: for_console(" ".join(texts)))


def test_the_commands_write_utf8():
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as console:
        assert main(["check", "--list", "--run", "covariance/core/one-feature"]) == 0
    assert "σ²" in console.buffer.getvalue().decode("utf-8")


def test_an_implementations_message_stays_text():
    def rude(X):
        raise RuntimeError("\x1b[2J")

    assert r"\x1b[2J" in str(ec.check(rude, "mean", run="core/correlated", shrink=False))
