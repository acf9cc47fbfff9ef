"""Any small change to a rule has to fail `exactclass prove`, unless it changes no answer. `make mutants` runs this."""

import ast
import inspect
from collections import Counter
from itertools import permutations

import pytest

from exactclass.engine import rules as engine_rules
from exactclass.engine.neighbours.votes import Votes, WeightedVotes
from exactclass.spec import covariances, gaussians, metrics, neighbours, rules
from exactclass.spec.covariances import Estimator
from exactclass_proofs.results import CATALOGUE, checked
from tests.proofs.mutating import called, compiled, dropped, replacing, starting_with, tree_of

GAUSSIANS = "options-reach-the-rule costs-answer-least-expected-cost"
KNN = "knn-admits-what-some-choice-elects"
OPTIONS = "covariance-follows-its-options auto-shrinks-each-class"
VOTES = "can-win-is-some-choice winners-win-by-some-choice"
# The propositions to try on each function, the quickest first.
TRIED = {
    rules.highest: GAUSSIANS,
    rules.cheapest: "costs-answer-least-expected-cost",
    rules.nearest: "nearest-gives-every-right-list",
    rules.choices_of_voters: KNN,
    rules.ways_to_take: KNN,
    rules.votes: KNN,
    neighbours.knn: KNN,
    neighbours.winners: KNN,
    neighbours.weights_of: KNN,
    neighbours.nearest_rows: "nearest-gives-every-right-list",
    metrics.Metric.distance: "metrics-match-their-names",
    metrics.mahalanobis: "metrics-match-their-names",
    gaussians.minimum_distance: "minimum-distance-answers-nearest-mean",
    gaussians.lda: GAUSSIANS,
    gaussians.qda: GAUSSIANS,
    gaussians.decided: GAUSSIANS,
    gaussians._data: GAUSSIANS,
    gaussians._priors: GAUSSIANS,
    Estimator.covariance: OPTIONS,
    Estimator._scatter: OPTIONS,
    Estimator._divided: OPTIONS,
    Estimator.regularised: OPTIONS,
    covariances._scales: "auto-shrinks-each-class",
    covariances.ledoit_wolf: "ledoit-wolf-measures-the-samples",
    engine_rules.highest: "highest-marks-every-maximum",
    engine_rules.nearest: "nearest-places-every-row",
    engine_rules.can_win: VOTES,
    engine_rules.most_right: "most-right-is-best-overlap",
    Votes.decide: "can-win-is-some-choice",
    Votes._whole_averages: "can-win-is-some-choice",
    WeightedVotes._may_win: "winners-win-by-some-choice",
}
# The changes that leave every answer as it was, and why. That is model-labelled.
HARMLESS = {
    "highest: score == best -> score >= best": "none is higher",
    "choices_of_voters: ties == 'all' -> ties <= 'all'": "it sorts first",
    "ways_to_take: count == 0 -> count <= 0": "a count",
    "weights_of: 1 -> 2": "every vote rises alike",
    "weights_of: 1 -> 2 (2)": "likewise",
    "weights_of: scalar(distances[row]) == 0 -> scalar(distances[row]) <= 0": "a distance",
    "nearest_rows: len(nearer) + len(tied) == k -> len(nearer) + len(tied) <= k": "there are never fewer",
    "minimum_distance: one_of(metric, 'metric', CENTROID_METRICS) == 'euclidean' -> "
    "one_of(metric, 'metric', CENTROID_METRICS) <= 'euclidean'": "it sorts first",
    "minimum_distance: if not is_euclidean: -> if True:": "it prepares what is not used, and may refuse more",
    "_data: 0 -> 1": "any row gives the width",
    "_data: 0 -> -1": "likewise",
    "_priors: 1 -> 2": "equal priors are scaled to sum to 1",
    "covariance: self.pooling == 'priors' -> self.pooling >= 'priors'": "it sorts last",
    "_scatter: group = group + 1": "a scatter does not move with its rows",
    "_scatter: group = group - 1": "likewise",
    "regularised: if self.ridge: -> if True:": "an amount of 0 does nothing",
    "regularised: if self.epsilon: -> if True:": "likewise",
    "can_win: vacancies == 0 -> vacancies <= 0": "a count",
    "decide: averages == self.queries.spread(self.queries.largest(averages)) -> "
    "averages >= self.queries.spread(self.queries.largest(averages))": "none is higher",
    "_may_win: votes = votes + 1": "every vote rises alike",
    "_may_win: votes = votes - 1": "or falls alike",
    "_may_win: if not self.near.vacancies.any(): -> if False:": "a short cut",
    **{f"_may_win: 0 -> {new} ({n})": "with no vacancies, the seats do not matter" for new in (1, -1) for n in (2, 3)},
    **{f"_may_win: 0 -> -1{n}": "there is only one row" for n in ("", " (5)", " (6)", " (8)")},
}

COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
FLIPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.MatMult: ast.Mult}
FLIPS |= {ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.Is: ast.IsNot, ast.In: ast.NotIn}
SWAPS = {"minimum": "maximum", "any": "all", "sum": "max", "inside": "tied", "argmax": "argmin", "upper": "lower"}
SWAPS |= {second: first for first, second in SWAPS.items()}
# These, and their keywords, only choose a type.
CONVERSIONS = {"array", "asarray", "ones", "int", "set", "tolist", "separately", "of", "list", "labels_of"}


def changed(node):
    """Flip or loosen a comparison, flip an operator, be off by one, or leave something out."""
    if isinstance(node, ast.Compare):
        (old,) = map(type, node.ops)
        for new in [FLIPS[old]] if old in FLIPS else [each for each in COMPARISONS if each is not old]:
            yield ast.Compare(node.left, [new()], node.comparators)
    elif isinstance(node, ast.BinOp):
        yield ast.BinOp(node.left, FLIPS[type(node.op)](), node.right)
    elif isinstance(node, ast.Attribute) and node.attr in SWAPS:
        yield ast.Attribute(node.value, SWAPS[node.attr])
    elif isinstance(node, ast.Constant) and type(node.value) in (int, bool):
        yield from map(ast.Constant, [not node.value] if type(node.value) is bool else [node.value + 1, node.value - 1])
    elif isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    elif isinstance(node, ast.If):
        yield from (ast.If(ast.Constant(value), node.body, node.orelse) for value in (True, False))
    elif called(node) in CONVERSIONS:
        return
    elif isinstance(node, ast.Call):
        for keyword in (keyword for keyword in node.keywords if keyword.arg != "strict"):
            yield ast.Call(node.func, node.args, [each for each in node.keywords if each is not keyword])
    yield from dropped(node)


def rule_nodes(node):
    """Walk a statement, but for what only refuses bad input or gives a type."""
    if isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise):
        return
    if isinstance(node, ast.If) and called(node.test) == "isinstance":  # balls are not among the symbols
        return
    if isinstance(node, ast.Expr) and (called(node.value) or "").startswith(("require", "one_of")):
        return
    if isinstance(node, ast.keyword) and node.arg == "strict":
        return
    if called(node) in ("columns", "one_of", "given"):
        yield from rule_nodes(node.args[0])
        return
    yield node
    for child in ast.iter_child_nodes(node):
        if child is not getattr(node, "annotation", None):
            yield from rule_nodes(child)


def ignored_arguments(rule, function):
    """Yield lines that put in an argument's place: its default, another argument, a constant, or one more or less."""
    parameters = inspect.signature(rule).parameters
    for name, parameter in parameters.items():
        others = [each for each in parameters if each != name] + [f"0 * {name}", f"0 * {name} + 1"]
        others += [f"{name} + 1", f"{name} - 1"]
        others += [] if parameter.default is parameter.empty else [repr(parameter.default)]
        yield from (f"{name} = {other}" for other in (["{}"] if parameter.kind == parameter.VAR_KEYWORD else others))


def changes(rule):
    function = tree_of(rule)
    for line in ignored_arguments(rule, function):
        yield line, starting_with(function, line)
    for node in (node for statement in function.body for node in rule_nodes(statement)):
        for new in changed(node):
            yield " -> ".join(ast.unparse(each).splitlines()[0] for each in (node, new)), replacing(function, node, new)


def mutants(rule):
    """Describe each change. Where a description comes again, it gets a number."""
    seen = Counter()
    for change, source in changes(rule):
        seen[change] += 1
        yield f"{rule.__name__}: {change}" + f" ({seen[change]})" * (seen[change] > 1), source


def fails(rule):
    return any(checked(CATALOGUE[name]).status == "failed" for name in TRIED[rule].split())


def test_every_function_of_the_rules_is_changed():
    only_converts = {gaussians._estimator, gaussians._costs, neighbours._data}
    for home in rules, engine_rules, neighbours, gaussians:
        functions = {each for each in vars(home).values() if inspect.isfunction(each)} - only_converts
        assert {each for each in functions if each.__code__.co_filename == inspect.getfile(home)} <= TRIED.keys()
    descriptions = [description for rule in TRIED for description, _ in mutants(rule)]
    assert all(descriptions.count(each) == 1 for each in HARMLESS) and len(descriptions) > 1000


@pytest.mark.parametrize("rule", TRIED, ids=lambda rule: rule.__name__)
def test_each_mutant_fails_a_proof(rule, monkeypatch):
    survivors = []
    for description, source in [each for each in mutants(rule) if each[0] not in HARMLESS]:
        monkeypatch.setattr(rule, "__code__", compiled(rule, source))
        if not fails(rule):
            survivors.append(description)
    assert survivors == []


def test_the_failures_are_not_due_to_the_way_that_mutants_are_made(monkeypatch):
    for rule in TRIED:
        monkeypatch.setattr(rule, "__code__", compiled(rule, ast.unparse(tree_of(rule))))
    assert all(checked(CATALOGUE[name]).status == "proved" for name in set(" ".join(TRIED.values()).split()))


@pytest.mark.parametrize(
    ("table", "name"), [(metrics.METRICS, "metrics-match-their-names"), (metrics.WEIGHTS, "nearer-never-weighs-less")]
)
def test_no_metric_or_weighting_can_pass_for_another(table, name, monkeypatch):
    for key, other in permutations(table, 2):
        with monkeypatch.context() as patch:
            patch.setitem(table, key, table[other])
            assert checked(CATALOGUE[name]).status == "failed"
    monkeypatch.setitem(table, "new", table[other])
    assert checked(CATALOGUE[name]).status == "failed"
