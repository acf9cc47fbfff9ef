"""What the tests that change the shipped code share."""

import ast
import copy
import inspect
import sys
import textwrap

from exactclass_proofs.bounds.inventory import plain


def tree_of(function):
    return ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]


def parsed(text):
    return ast.parse(text, mode="eval").body


def called(node):
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else None


def dropped(node):
    """Leave out an operation, and keep one of its operands."""
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield node.value
    elif isinstance(node, ast.Call):
        yield from [node.func.value] if isinstance(node.func, ast.Attribute) else []
        yield from (argument for argument in node.args if not isinstance(argument, ast.Starred))


def replacing(function, node, new):
    """Give the source of a function with one node replaced."""
    return ast.unparse(copy.deepcopy(function, {id(node): new}))


def starting_with(function, line):
    clone = copy.deepcopy(function)
    clone.body.insert(0, ast.parse(line).body[0])
    return ast.unparse(clone)


def compiled(formula, source):
    """Compile within a class, so that a method can call `super`."""
    namespace = {}
    exec(f"class Home:\n{textwrap.indent(source, '    ')}", formula.__globals__, namespace)
    return vars(namespace["Home"])[formula.__name__].__code__


def rewrite(function, piece, new, monkeypatch):
    """Replace a piece of a function's source, for the length of a test."""
    source = textwrap.dedent(inspect.getsource(function := plain(function)))
    assert piece in source
    monkeypatch.setattr(function, "__code__", compiled(function, source[source.index("def ") :].replace(piece, new)))


def codes_run_by(call):
    codes, earlier = set(), sys.gettrace()
    sys.settrace(lambda frame, *_: codes.add(frame.f_code))
    try:
        call()
    finally:
        sys.settrace(earlier)
    return codes
