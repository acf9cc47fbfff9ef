"""Imports point one way only."""

import ast
import pkgutil
from dataclasses import fields, is_dataclass
from graphlib import TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

from exactclass.exact.number import Array
from exactclass.models.base import Model

ROOT = Path(__file__).parents[1]
# Each may import those before it.
ORDER = ["formulas", "errors", "files", "progress", "text", "exact", "spec", "engine", "inputs", "models"]
ORDER += ["migrations", "judging", "conformance", "plot", "strategies", "testing", "cli"]


def imports(path, folder):
    package = ".".join(path.relative_to(ROOT / folder).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize("path", sorted(ROOT.glob("reference/exactclass/[a-z]*")), ids=lambda path: path.name)
def test_the_reference(path):
    layer = path.stem
    for file in path.rglob("*.py") if path.is_dir() else [path] * (path.suffix == ".py"):
        for package, *rest in imports(file, "reference"):
            if package == "exactclass":
                assert rest[0] in ["__version__", *ORDER[: ORDER.index(layer) + 1]], file
            assert package not in ("exactclass_proofs", "rich") or layer == "cli", file
            assert package != "numpy" or layer != "formulas", file


def test_the_engine_imports_one_way():
    """The balls know nothing of the methods, and only the neighbours' Mahalanobis distance needs the other method."""
    for part, hidden in ("balls", {"gaussian", "neighbours", "refinement"}), ("gaussian", {"neighbours"}):
        for file in ROOT.glob(f"reference/exactclass/engine/{part}/*.py"):
            assert not any(name[1:2] == ["engine"] and name[2] in hidden for name in imports(file, "reference")), file


def test_judging_reaches_the_engine_through_one_package():
    files = ROOT.glob("reference/exactclass/judging/**/*.py")
    users = {
        file.parent for file in files for name in imports(file, "reference") if name[:2] == ["exactclass", "engine"]
    }
    assert users == {ROOT / "reference/exactclass/judging/truth"}


def test_no_module_imports_itself_through_others():
    files = {
        ".".join(file.relative_to(ROOT / "reference").with_suffix("").parts): file
        for file in ROOT.glob("reference/**/[a-z]*.py")
    }
    graph = {
        name: {used for parts in imports(file, "reference") for used in (".".join(parts), ".".join(parts[:-1]))}
        & files.keys()
        for name, file in files.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(files)  # a cycle raises


def test_the_proofs_see_only_what_they_are_about_and_the_kernel_trusts_nothing_else():
    for file in ROOT.glob("proofs/**/*.py"):
        for package, *rest in imports(file, "proofs"):
            visible = ("formulas", "exact", "spec", "engine")
            assert package != "exactclass" or rest[0] in visible, file
            if file.parent.name == "kernel":
                assert package not in ("sympy", "numpy") and (package != "exactclass_proofs" or rest[0] == "kernel")


def test_the_oracle_of_the_tests_is_independent():
    assert not any(package.startswith("exactclass") for package, *_ in imports(ROOT / "tests/oracle.py", "."))


def test_records_cannot_change_and_those_with_arrays_compare_by_identity():
    """Models, reports and caches share their parts."""
    for package in "exact", "spec", "engine", "judging":
        path = import_module(f"exactclass.{package}").__path__
        for module in pkgutil.walk_packages(path, f"exactclass.{package}."):
            for record in filter(is_dataclass, vars(import_module(module.name)).values()):
                assert record.__dataclass_params__.frozen or issubclass(record, Model), record
                assert not (record.__dataclass_params__.eq and Array in [each.type for each in fields(record)]), record
