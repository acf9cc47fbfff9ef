"""A pytest plugin that fails the run if exactclass multiplies float matrices while NumPy's warnings are on.

Apple's Accelerate can set the processor's error flags in a product of ordinary numbers, and NumPy then warns of an
overflow that did not happen. So each product belongs inside `quietly`. Python has no hook for `@`, so this plugin wraps
each product in a call of `noted` as the package is imported.
"""

import ast
import re
import sys
from importlib.machinery import PathFinder, SourceFileLoader

import numpy as np
import pytest

CALLS_BLAS = re.compile(r"np\.(matmul|vecdot|tensordot|inner|cov|linalg\.(pinv|norm|matrix_power))|.*\.dot")
unguarded = {}


def noted(product):
    is_float = isinstance(product, np.ndarray | np.generic) and product.dtype.kind == "f"
    if is_float and any(np.geterr()[flag] != "ignore" for flag in ("divide", "over", "invalid")):
        frame = sys._getframe(1)
        unguarded.setdefault(f"{frame.f_code.co_filename}:{frame.f_lineno}", frame.f_back.f_code.co_qualname)
    return product


class Wrapper(ast.NodeTransformer):
    def visit(self, node):
        self.generic_visit(node)
        is_operator = isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)
        if is_operator or (isinstance(node, ast.Call) and CALLS_BLAS.fullmatch(ast.unparse(node.func))):
            return ast.copy_location(ast.Call(ast.Name("__noted__", ast.Load()), [node], []), node)
        return node


class Loader(SourceFileLoader):
    def get_code(self, name):
        tree = Wrapper().visit(ast.parse(self.get_source(name)))
        return compile(ast.fix_missing_locations(tree), self.path, "exec")

    def exec_module(self, module):
        module.__noted__ = noted
        super().exec_module(module)


class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        spec = super().find_spec(name, path, target) if name.partition(".")[0] == "exactclass" else None
        if spec and spec.loader:
            spec.loader = Loader(name, spec.origin)
        return spec


assert "exactclass" not in sys.modules, "the package was imported too early to be watched"
sys.meta_path.insert(0, Finder)


def pytest_sessionfinish(session):
    if unguarded:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    for place, caller in sorted(unguarded.items()):
        terminalreporter.line(f"FAILED {place} multiplies outside `quietly`, called by {caller}", red=True)
