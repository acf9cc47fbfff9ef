"""Any small change to a function in `formulas` has to fail `exactclass prove`. `make mutants` runs this."""

import ast
import inspect
from functools import cache

import pytest

from exactclass.cli.main import main
from exactclass.formulas import bayes, distances, estimation, protocol
from exactclass_proofs.coverage import all_formulas
from exactclass_proofs.kernel.terms import Term, lift
from exactclass_proofs.propositions import PROPOSITIONS
from exactclass_proofs.results import Result, checked
from exactclass_proofs.solver.proposition import Proposition
from exactclass_proofs.theorems import THEOREMS
from tests.proofs.mutating import called, codes_run_by, compiled, dropped, parsed, replacing, starting_with, tree_of

FUNCTIONS = [*all_formulas(), *(function for _, function in inspect.getmembers(protocol, inspect.isfunction))]
FLIPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.MatMult: ast.Mult}
SWAPS = {
    "log": "exp",
    "exp": "log",
    "log1p": "log",
    "sqrt": "log",
    "add": "sub",
    "trace": "log_det",
    "total": "total_across",
    "total_across": "total",
    "largest": "total",
}
# These read only the size or the kind of their argument, so another argument may be just as right.
BLIND = {"identity", "dimension", "pi"}
ONES = "(0 * {0} + 1)"
IDENTITY = "{0}.identity()"
CUTS = ["[:2]", "[:7]", "[:-1]", "[1:]"]


def flipped(node):
    """Change an operator or a function."""
    if isinstance(node, ast.BinOp):
        yield ast.BinOp(node.left, FLIPS[type(node.op)](), node.right)
        if isinstance(node.op, ast.MatMult):
            yield ast.BinOp(node.right, node.op, node.left)
    elif isinstance(node, ast.Name) and node.id in SWAPS:
        home = "operator" if node.id == "add" else "exactclass.formulas.protocol"
        yield parsed(f"__import__('importlib').import_module('{home}').{SWAPS[node.id]}")
    elif isinstance(node, ast.Attribute) and node.attr in SWAPS:
        yield ast.Attribute(node.value, SWAPS[node.attr])


def with_another_constant(node):
    """Change a number, or set π or the dimension to 1."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (ast.Constant(node.value + 1), ast.Constant(node.value - 1))
    elif called(node) in ("pi", "dimension"):
        yield parsed(ONES.format(ast.unparse(node)))


def ignored_arguments(function):
    """Yield the function with one argument replaced: by ones, by I, or by another argument."""
    names = [argument.arg for argument in function.args.args]
    for name in names if function.name not in BLIND else ():
        for other in ONES.format(name), IDENTITY.format(name), *(each for each in names if each != name):
            yield f"{name} = {other}", starting_with(function, f"{name} = {other}")


def cut_sequences(function):
    """Yield the function with all its sequences cut alike, so that their lengths still agree."""
    names = [each.arg for each in function.args.args if ast.unparse(each.annotation).startswith("Sequence")]
    for cut in CUTS if names else ():
        yield f"sequences{cut}", starting_with(function, f"{', '.join(names)} = {', '.join(n + cut for n in names)}")


def mutants(formula):
    function = tree_of(formula)
    changes = [*ignored_arguments(function), *cut_sequences(function)]
    for node in (node for statement in function.body for node in ast.walk(statement)):
        for new in *flipped(node), *dropped(node), *with_another_constant(node):
            changes.append((f"{ast.unparse(node)} -> {ast.unparse(new)}", replacing(function, node, new)))
    return changes


@cache
def called_by(theorem):
    return codes_run_by(theorem.statement)


def refuses(theorem):
    """Of a theorem, make only the first of the checks of `prove`, which is the quickest to fail."""
    if isinstance(theorem, Proposition):
        return checked(theorem).status == "failed"
    result = Result(theorem)
    for each in theorem.variants() or [theorem]:
        if page := result.attempt("kernel", each.page):
            result.attempt("kernel", lambda page=page: page.axioms_behind(page.statement))
        if result.failures:
            return True
    return False


@pytest.mark.parametrize("formula", FUNCTIONS, ids=lambda formula: formula.__name__)
def test_each_mutant_fails_a_proof(formula, monkeypatch):
    theorems = [theorem for theorem in THEOREMS if formula.__code__ in called_by(theorem)]
    # The kernel has neither of these, and Chebyshev distance calls both.
    subject = distances.chebyshev if formula in (protocol.largest, protocol.absolute) else formula
    theorems += [proposition for proposition in PROPOSITIONS if subject in proposition.about]
    changes, survivors = mutants(formula), []
    for description, source in changes:
        monkeypatch.setattr(formula, "__code__", compiled(formula, source))
        if not any(map(refuses, theorems)):
            survivors.append(description)
    assert changes and survivors == []

    # Were the refusals due to the way that mutants are made, the unchanged source would be refused too.
    monkeypatch.undo()
    monkeypatch.setattr(formula, "__code__", compiled(formula, inspect.getsource(formula)))
    assert not refuses(theorems[0])


@pytest.mark.parametrize(
    ("formula", "line", "name"),
    [
        (estimation.prior_pooled_covariance, "covariances, priors = covariances[:2], priors[:2]", "poolings-agree"),
        (bayes.log_density_at, "pi = lambda like: 0 * like.pi() + 1", "density-adds-up-to-one"),
    ],
    ids=["pooling of two classes", "π = 1"],
)
def test_the_command_fails(formula, line, name, monkeypatch, capsys):
    source = starting_with(tree_of(formula), line)
    monkeypatch.setattr(formula, "__code__", compiled(formula, source))
    assert main(["prove", name]) == 1 and "FAILED" in capsys.readouterr().out


def test_the_command_fails_if_pi_is_1_in_the_statements_too(monkeypatch):
    """To the kernel π is just a letter, so only an integral can tell its value."""
    monkeypatch.setattr(Term, "pi", lambda self: lift(1))
    assert main(["prove", "density-adds-up-to-one"]) == 1
