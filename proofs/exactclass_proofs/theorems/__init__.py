"""The theorems, each a page of hypotheses, a statement and steps. Each comes after those that it recalls."""

from ..entry import entries_in
from ..writing.page import Theorem
from . import (
    directions,
    distances,
    engine,
    estimation,
    fisher,
    geometry,
    ledoit_wolf,
    low_rank,
    metric,
    neighbours,
    posteriors,
    scores,
    singular,
    weights,
    whitening,
    whitenings,
)

_MODULES = (
    scores,
    whitening,
    whitenings,
    distances,
    geometry,
    fisher,
    metric,
    directions,
    neighbours,
    estimation,
    weights,
    posteriors,
    singular,
    ledoit_wolf,
    engine,
    low_rank,
)

THEOREMS = entries_in(_MODULES, Theorem)
