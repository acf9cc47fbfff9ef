"""The `judge` command."""

import argparse
from typing import Any

from ..errors import InputError
from ..judging.answers import as_floats
from ..judging.conventions import is_value
from ..judging.judge import judge
from ..judging.quantities import catalogue
from ..judging.quantities.base import Quantity
from ..judging.summary import title
from ..models.methods import CLASSIFIERS
from . import fitting, verdict_flags
from .answer_files import read_answers
from .class_columns import PREFIXES
from .fitting import Problem
from .matrices import Matrix, read_matrix
from .model_flags import typed_options
from .row_checks import require_same_order

_CHOICES = ("squared", "form", "scoring")
_OPENING = """\
Say which of an implementation's answers on your data are right. For example:

  exactclass judge train.csv queries.csv answers.csv --method lda --label species
  exactclass judge base.fvecs query.fvecs --indices found.ivecs --method neighbours -k 10 --min-recall 0.9

Most runs need only these:

  --method METHOD   knn, lda, qda, minimum-distance or neighbours
  --label COLUMN    the column of TRAIN that holds the labels
  -k N              the number of neighbours
  --atol NUMBER     the error that you accept; without it, only rounding is accepted
  --ignore A,B      columns to leave out, or quantities not to judge
  --json            print everything, as JSON"""


def _in_files_of_their_own() -> dict[str, Quantity[Any]]:
    """Give by flag the quantities of a model that have no columns in ANSWERS."""
    others = (each for each in catalogue.QUANTITIES if each.name not in ("labels", *PREFIXES))
    return {"fitted_" * bool(each.attributes) + each.name: each for each in others if each.methods or each.attributes}


def add_judge_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRAIN [QUERIES [ANSWERS]] --method METHOD [options]"
    parser.description, parser.formatter_class = _OPENING, argparse.RawDescriptionHelpFormatter
    fitting.add_arguments(parser)
    contents = "for each query a label, columns named p_CLASS, log_p_CLASS or score_CLASS; or its neighbours"
    parser.add_argument("answers", metavar="ANSWERS", nargs="?", help=contents)
    answers = parser.add_argument_group("the answers")
    answers.add_argument("--answer", metavar="COLUMN", help="the column of ANSWERS that holds the labels")
    for flag, quantity in _in_files_of_their_own().items():
        answers.add_argument(f"--{flag.replace('_', '-')}", metavar="FILE", help=f"its {title(quantity.name)}")
    fitting.add_first_index(answers)
    verdict = parser.add_argument_group("the verdict")
    verdict_flags.add_standard(verdict, _CHOICES)
    verdict_flags.add_min_recall(verdict)
    verdict_flags.add_all(verdict)


def run_judge(arguments: argparse.Namespace) -> int:
    problem, answers = Problem.of(arguments), dict[str, Any]()
    count, matrices = len(problem.queries.rows), list[tuple[str, Matrix]]()
    if arguments.answers and arguments.method in CLASSIFIERS:
        file = read_answers(arguments, problem.dataset, problem.queries)
        answers, problem.readings["answers"] = file.answers, file.reading
    elif arguments.answers:
        whole = read_matrix(arguments.answers, "indices", count, arguments.decimal_comma)
        problem.readings["answers"], matrices = whole.split("distances", lambda name: name.lower().startswith("dist"))
    if arguments.answers:
        require_same_order(problem.readings["answers"], problem.queries.reading)
    for flag, quantity in _in_files_of_their_own().items():
        if path := getattr(arguments, flag):
            matrix = read_matrix(path, quantity.name, None if quantity.attributes else count, arguments.decimal_comma)
            if quantity.is_per_query:
                require_same_order(matrix.reading, problem.queries.reading)
            matrices.append((quantity.name, matrix))
            problem.readings[quantity.name] = matrix.reading
    for name, matrix in matrices:
        if name in answers:
            raise InputError(f"the {name} are given twice")
        if name == "indices":
            answers[name] = as_floats(matrix.indices(), name) - arguments.first_index
        else:
            answers[name] = _arranged(name, matrix, problem, arguments.method)
    if not answers:
        raise InputError("there is nothing to judge: give ANSWERS, or a flag such as --indices FILE")

    typed = typed_options(arguments, (*problem.typed, *_CHOICES))
    ignored = problem.check_ignored(arguments, catalogue.names(with_relations=True))
    report = judge(
        problem.fitted(),
        problem.query_rows,
        pin={name: value for name, value in typed.items() if is_value(name, value)},
        ignore=ignored,
        min_recall=arguments.min_recall,
        **verdict_flags.standard_of(arguments),
        **answers,
    )
    return verdict_flags.print_report(report, arguments, problem.readings)


def _arranged(name: str, matrix: Matrix, problem: Problem, method: str) -> Any:
    """Put the rows and columns of a fitted parameter in the order of the classes and features, where they are named."""
    values, features = matrix.answers(), problem.dataset.samples.names
    classes, width = problem.dataset.training.classes.tolist(), problem.queries.rows.width
    if name in ("priors", "intercepts", "spread_shares"):
        return matrix.as_vector(values, None if name == "spread_shares" else classes)
    if name == "covariances" and len(values) == len(classes) * width and len(classes) > 1:
        # One matrix for each class, one below the other.
        return [matrix.in_order(each, features, features) for each in values.reshape(len(classes), width, -1)]
    # In QDA, a row for each class holds its variances, even if the classes are as many as the features.
    if name == "covariances" and len(values) == width and (method != "qda" or len(classes) == 1):
        return matrix.in_order(values, features, features)
    return matrix.in_order(values, classes, features) if name in ("means", "coefficients", "covariances") else values
