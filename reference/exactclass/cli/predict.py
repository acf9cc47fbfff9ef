"""The `predict` and `explain` commands."""

import argparse
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..exact.number import Array
from ..files import write_together
from ..models.classifier import explained
from ..models.methods import CLASSIFIERS
from ..text import for_json, printable
from . import cells, fitting
from .class_columns import PREFIXES
from .fitting import Problem, print_document, print_readings
from .sheets.binary import encoded
from .terminal import print_csv, print_lines

# What can be added for each class, and the method that gives it.
_METHODS = {"probabilities": "predict_proba", "log_probabilities": "predict_log_proba", "scores": "scores"}
# What can be saved of a search, and in which formats.
_SAVED = {"indices": (".ivecs", ".npy"), "distances": (".npy",)}


def add_predict_arguments(parser: argparse.ArgumentParser) -> None:
    fitting.add_arguments(parser)
    parser.add_argument("--probabilities", action="store_true", help="add each class's probability")
    parser.add_argument("--log-probabilities", action="store_true", help="add the log of each")
    parser.add_argument("--scores", action="store_true", help="add each class's score")
    fitting.add_first_index(parser)
    for name, suffixes in _SAVED.items():
        explanation = f"neighbours: write the {name} to this {' or '.join(suffixes)} file, and print no table"
        parser.add_argument(f"--save-{name}", metavar="FILE", help=explanation)


def _files_to_save(arguments: argparse.Namespace) -> dict[str, Path]:
    """Check the names before the work is done."""
    paths = {name: Path(path) for name in _SAVED if (path := getattr(arguments, f"save_{name}")) is not None}
    taken = [os.path.realpath(each) for each in (arguments.train, arguments.queries, arguments.labels) if each]
    for name, path in paths.items():
        if arguments.method in CLASSIFIERS:
            raise InputError(f"--save-{name} does not apply to --method {arguments.method}")
        if path.suffix.lower() not in _SAVED[name]:
            raise InputError(f"--save-{name} needs a name that ends in {' or '.join(_SAVED[name])}, not {path}")
        if os.path.realpath(path) in taken:
            raise InputError(f"--save-{name} would overwrite {path}, which this command also uses")
        taken.append(os.path.realpath(path))
    return paths


def run_predict(arguments: argparse.Namespace) -> int:
    paths, problem = _files_to_save(arguments), Problem.of(arguments)
    wanted = [name for name in _METHODS if getattr(arguments, name)]
    for name in wanted:
        if not hasattr(problem.unfitted, _METHODS[name]):
            raise InputError(f"--{name.replace('_', '-')} does not apply to --method {arguments.method}")
    problem.check_ignored(arguments)
    model, queries = problem.fitted(), problem.queries.rows
    if arguments.method in CLASSIFIERS:
        values = {name: getattr(model, _METHODS[name])(queries) for name in wanted}
        document = _labels(model, queries)
        rows = _label_rows(**document, values=values)
    else:
        distances, indices = model.kneighbors(problem.query_rows)
        document, values = {}, {"indices": indices + arguments.first_index, "distances": distances}
        rows = _neighbour_rows(**values)
        write_together({path: encoded(values[name], path.suffix.lower()) for name, path in paths.items()})
    if arguments.json:
        print_document(document | for_json(values), problem.readings)
    else:
        print_readings(problem.readings)
        if not paths:
            print_csv(rows)
    return 0


def _labels(model: Any, queries: Any) -> dict[str, Any]:
    predictions, marks = model.decide(queries)
    admissible = [[label] for label in predictions.tolist()]
    for row in (marks.sum(axis=1) > 1).nonzero()[0]:
        admissible[row] = model.classes_[marks[row]].tolist()
    return {"classes": model.classes_.tolist(), "predictions": predictions.tolist(), "admissible": admissible}


def _label_rows(
    classes: list[str], predictions: list[str], admissible: list[list[str]], values: dict[str, Array]
) -> Iterator[Iterable[object]]:
    shown = {label: cells.as_text(label) for label in classes}
    names = (f"{PREFIXES[quantity][0]}_{printable(label)}" for quantity in values for label in classes)
    yield ["prediction", "admissible", *names]
    for prediction, tied, *numbers in zip(predictions, admissible, *values.values(), strict=True):
        choices = shown[prediction] if len(tied) == 1 else cells.as_text("|".join(tied))
        yield [shown[prediction], choices, *(number for row in numbers for number in row.tolist())]


def _neighbour_rows(indices: Array, distances: Array) -> Iterator[Iterable[object]]:
    yield [f"{name}_{place + 1}" for name in ("neighbour", "distance") for place in range(len(indices[0]))]
    yield from ([*listed.tolist(), *far.tolist()] for listed, far in zip(indices, distances, strict=True))


def add_explain_arguments(parser: argparse.ArgumentParser) -> None:
    fitting.add_arguments(parser, CLASSIFIERS)
    parser.add_argument("--row", type=int, default=1, help="which query, counted from 1 (default 1)")


def run_explain(arguments: argparse.Namespace) -> int:
    problem = Problem.of(arguments)
    problem.check_ignored(arguments)
    model, queries = problem.fitted(), problem.queries.rows
    if not 1 <= arguments.row <= len(queries):
        raise InputError(f"--row must be from 1 to {len(queries)}")
    explanation = explained(model, queries[arguments.row - 1 : arguments.row], first_row=1)
    if arguments.json:
        print_document(for_json({"row": arguments.row, **vars(explanation)}), problem.readings)
    else:
        print_readings(problem.readings)
        print_lines([f"Query {arguments.row} of {len(queries)}", *explanation.lines()])
    return 0
