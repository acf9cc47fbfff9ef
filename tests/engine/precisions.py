"""Take precisions away from the engine. A row that the others leave open is then refused with `LimitError`."""

from contextlib import contextmanager
from unittest.mock import patch

from exactclass.engine import refinement
from exactclass.engine.balls import EXACT
from exactclass.engine.gaussian import decisions
from exactclass.engine.neighbours import ranking, votes


@contextmanager
def _chosen_by(choose):
    settle = refinement.settle

    def replacement(is_open, attempt, precisions, row_entries):
        settle(is_open, attempt, choose(list(precisions)), row_entries)

    with (
        patch.object(refinement, "settle", replacement),
        patch.object(decisions, "settle", replacement),
        patch.object(ranking, "settle", replacement),
        patch.object(votes, "settle", replacement),
    ):
        yield


def up_to(most):
    """Stop at a precision. Work that is only ever done exactly is left as it is."""
    return _chosen_by(lambda usual: [bits for bits in usual if bits <= most] or usual)


def only(bits):
    """Try one precision, and leave what it cannot settle to the last."""
    return _chosen_by(lambda usual: usual if usual == [EXACT] else [min(bits, usual[-1]), usual[-1]])
