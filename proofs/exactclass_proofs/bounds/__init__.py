"""The error bounds of `exactclass.engine` that are proved. `inventory.toml` lists them with those that are not."""

from ..entry import entries_in
from . import balls, embeddings, expansions, filters, functions, integers, moments, screens, whitening
from .bound import Bound

BOUNDS = entries_in([balls, expansions, integers, functions, filters, moments, whitening, embeddings, screens], Bound)
