"""The `judge-function` command."""

import argparse
from inspect import signature
from operator import methodcaller
from typing import Any

from ..errors import InputError
from ..inputs.options import declared
from ..judging.conventions import is_value
from ..judging.judge import judge
from ..models.functions import distances, estimation, pairwise, whitening
from . import datasets, verdict_flags
from .columns import check_ignored
from .fitting import require_one_standard_input
from .matrices import read_matrix
from .model_flags import OptionReader, add_options, typed_options
from .query_files import read_queries
from .row_checks import require_columns_in_order, require_same_order

_OF_ROWS: list[Any] = [
    *(estimation.mean, estimation.covariance, estimation.pooled_covariance, pairwise.distances),
    *(distances.euclidean, distances.squared_euclidean, distances.mahalanobis, distances.squared_mahalanobis),
    *(distances.density, distances.log_density, whitening.whiten),
]
_OF_A_COVARIANCE: list[Any] = [estimation.regularised, estimation.pseudo_inverse, whitening.whitening_matrix]
_dashed = methodcaller("replace", "_", "-")
_FUNCTIONS = {_dashed(function.__name__): function for function in (*_OF_ROWS, *_OF_A_COVARIANCE)}
# The arguments that come from files of their own.
_FILES = {
    "mean": "the mean",
    "covariance": "the covariance",
    "weights": "a weight for each row",
    "matrix": "whiten: the matrix W. Without it, any whitening of DATA is right",
    "queries": "distances: a row of VALUES is for each of these, and a column for each row of DATA (default: DATA)",
}
_CHOICES = ("form", "axes")


def add_judge_function_arguments(parser: argparse.ArgumentParser) -> None:
    # Reports spell a function as Python does, so that spelling is taken too.
    parser.add_argument("function", metavar="FUNCTION", type=_dashed, choices=_FUNCTIONS, help=", ".join(_FUNCTIONS))
    parser.add_argument("data", metavar="DATA", help="the rows; or the covariance, for the last three")
    parser.add_argument("values", metavar="VALUES", help="what the implementation gave")
    datasets.add_arguments(parser)
    group = parser.add_argument_group("the function's other arguments")
    for name, explanation in _FILES.items():
        group.add_argument(f"--{name}", metavar="FILE", help=explanation)
    add_options(group, {name: declared(function) for name, function in _FUNCTIONS.items()})
    verdict = parser.add_argument_group("the verdict")
    verdict_flags.add_standard(verdict, _CHOICES)
    verdict_flags.add_all(verdict)
    verdict.add_argument("--json", action="store_true", help="print JSON")


def run_judge_function(arguments: argparse.Namespace) -> int:
    function, comma = _FUNCTIONS[arguments.function], arguments.decimal_comma
    options = dict(declared(function))
    if function is whitening.whiten and not arguments.matrix:
        options |= {**declared(whitening.whitening_matrix), "unbiased": declared(estimation.covariance)["unbiased"]}
    typed = typed_options(arguments, (name for each in _FUNCTIONS.values() for name in declared(each)))
    paths = typed_options(arguments, _FILES)
    takes = {*options, *list(signature(function).parameters)[function in _OF_A_COVARIANCE :]}
    for name in {*typed, *paths} - takes:
        raise InputError(f"--{name} does not apply to {arguments.function}")
    require_one_standard_input(vars(arguments).values())

    first: Any
    given: dict[str, Any] = {}
    if function in _OF_A_COVARIANCE:
        covariance = read_matrix(arguments.data, "covariance", decimal_comma=comma)
        first, features, readings = covariance.exact(), covariance.names, {"data": covariance.reading}
        reader = OptionReader(comma)
    else:
        dataset = datasets.read_training(arguments.data, arguments)
        first, features, readings = dataset.samples.rows, dataset.samples.names, dict(dataset.readings)
        reader = OptionReader(comma, features, dataset.class_named)
        if function is estimation.pooled_covariance:
            if arguments.label is None and arguments.labels is None:
                raise InputError("say where the labels are: --label COLUMN or --labels FILE")
            given["y"] = dataset.training.classes[dataset.training.class_indices]
        if path := paths.pop("queries", None):
            queries = read_queries(path, arguments, dataset.samples)
            first, given["rows"], readings["queries"] = queries.rows, first, queries.reading
        check_ignored(arguments.ignore, dataset.samples.sheet, *(each.sheet for each in readings.values()))
    for name, path in paths.items():
        matrix = read_matrix(path, name, len(first) if name == "weights" else None, comma)
        readings[name] = matrix.reading
        if name == "weights":
            require_same_order(matrix.reading, readings["train"])
        if name in ("mean", "weights"):
            given[name] = matrix.as_vector(matrix.exact(), features if name == "mean" else None)
        else:
            given[name] = matrix.in_order(matrix.exact(), features if name == "covariance" else None, features)
    given |= reader.values(typed, options)

    is_for_each_row = function in _OF_ROWS and function.__module__ != estimation.__name__
    is_matrix_for_rows = function is whitening.whiten and not arguments.matrix
    file = read_matrix(
        arguments.values, "values", len(first) if is_for_each_row and not is_matrix_for_rows else None, comma
    )
    if is_for_each_row and len(file.sheet) == len(first):
        require_same_order(file.reading, readings.get("queries", readings["train"]))
    if function is pairwise.distances:
        require_columns_in_order(arguments.values, file.names, readings["train"])
    if function is estimation.mean or function.__module__ == distances.__name__:
        values = file.as_vector(file.answers(), None if is_for_each_row else features)
    elif function.__module__ == estimation.__name__:
        values = file.in_order(file.answers(), features, features)
    else:
        values = file.in_order(file.answers(), None, features if function is whitening.whitening_matrix else None)

    chosen = typed_options(arguments, (*typed, *_CHOICES))
    report = judge(
        function,
        first,
        values=values,
        pin={name: value for name, value in chosen.items() if is_value(name, value)},
        **verdict_flags.standard_of(arguments),
        **given,
    )
    return verdict_flags.print_report(report, arguments, readings | reader.readings | {"values": file.reading})
