"""What `predict`, `judge` and `explain` share: a model fitted to a file, and a file of queries."""

import argparse
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from ..errors import InputError
from ..inputs.options import declared
from ..models.base import Model, fit_to
from ..models.methods import CLASSIFIERS, MODELS
from . import datasets
from .columns import check_ignored
from .datasets import Dataset
from .model_flags import OptionReader, add_options, typed_options
from .query_files import read_queries
from .readings import Reading
from .samples import Samples
from .sheets import STANDARD_INPUT
from .terminal import print_json, print_notes


def add_arguments(parser: argparse.ArgumentParser, methods: Collection[str] = MODELS) -> None:
    formats = "CSV, .npy, .fvecs, .bvecs, .parquet, FILE.hdf5:NAME, or - for standard input"
    parser.add_argument("train", metavar="TRAIN", help=f"training rows: {formats}")
    queries = "rows to answer for; columns are matched by name"
    if "neighbours" in methods:
        queries += ". Without them, each training row's neighbours among the others"
    parser.add_argument("queries", metavar="QUERIES", nargs="?" if "neighbours" in methods else None, help=queries)
    datasets.add_arguments(parser)
    group = parser.add_argument_group("the model")
    group.add_argument("--method", required=True, type=str.lower, choices=methods)
    add_options(group, {method: declared(MODELS[method]) for method in methods})
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_first_index(parser: Any) -> None:
    explanation = "the number of the first training row, in lists of neighbours (default 0)"
    parser.add_argument("--first-index", type=int, choices=(0, 1), default=0, help=explanation)


def require_one_standard_input(paths: Iterable[Any]) -> None:
    if sum(path == STANDARD_INPUT for path in paths) > 1:
        raise InputError(f"only one file can be {STANDARD_INPUT}, which is standard input")


@dataclass(frozen=True, eq=False)
class Problem:
    """The files of a command, and the model that its flags describe. In a graph, `queries` is the training file."""

    dataset: Dataset
    queries: Samples
    unfitted: Model[Any]
    typed: Collection[str]
    readings: dict[str, Reading]

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> Self:
        own = declared(MODELS[arguments.method])
        typed = typed_options(arguments, (name for each in MODELS.values() for name in declared(each)))
        for name in typed.keys() - own.keys():
            raise InputError(f"--{name} does not apply to --method {arguments.method}")
        if arguments.method in CLASSIFIERS and arguments.label is None and arguments.labels is None:
            raise InputError("say where the training labels are: --label COLUMN or --labels FILE")
        if arguments.method in CLASSIFIERS and arguments.queries is None:
            raise InputError(f"--method {arguments.method} needs a file of queries after the training file")
        require_one_standard_input(vars(arguments).values())
        dataset = datasets.read_training(arguments.train, arguments)
        queries, readings = dataset.samples, dataset.readings
        if arguments.queries is not None:
            queries = read_queries(arguments.queries, arguments, dataset.samples)
            readings = readings | {"queries": queries.reading}
        reader = OptionReader(arguments.decimal_comma, dataset.samples.names, dataset.class_named)
        unfitted = MODELS[arguments.method](**reader.values(typed, own))
        return cls(dataset, queries, unfitted, typed, readings | reader.readings)

    @property
    def query_rows(self) -> Any:
        """The queries as a model takes them: None for a graph of the training rows."""
        return self.queries.rows if "queries" in self.readings else None

    def check_ignored(self, arguments: argparse.Namespace, quantities: Collection[str] = ()) -> list[str]:
        """Check `--ignore` once all files are read. Give the `quantities` that it names."""
        sheets = (each.sheet for each in self.readings.values())
        return check_ignored(arguments.ignore, self.dataset.samples.sheet, *sheets, quantities=quantities)

    def fitted(self) -> Any:
        return fit_to(self.unfitted, self.dataset.training)


def print_document(document: Mapping[str, Any], readings: Mapping[str, Reading]) -> None:
    print_json({**document, "read": {name: reading.as_dict() for name, reading in readings.items()}})


def print_readings(readings: Mapping[str, Reading]) -> None:
    print_notes(line for reading in readings.values() for line in reading.lines())
