"""Source code, read from the package when the site is built."""

import inspect
import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from html import escape
from importlib import import_module
from typing import Any, TypeAlias

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from exactclass import spec
from exactclass_proofs.checks.worked import Example
from exactclass_proofs.coverage import formulas_in
from exactclass_proofs.entry import Entry
from exactclass_proofs.results import CATALOGUE
from exactclass_proofs.writing.page import Theorem

Function: TypeAlias = Callable[..., Any]


@cache
def about(entry: Entry) -> list[Function]:
    """List the shipped functions that a result is about. A kind that is not traced names them itself."""
    return formulas_in(entry) if isinstance(entry, Theorem | Example) else list(getattr(entry, "about", ()))


def link(function: Function, text: str = "") -> str:
    """Link to where a function is listed."""
    name = escape(function.__qualname__)
    return f'<a href="source/{function.__module__}.html#{name}">{text or f"<code>{name}</code>"}</a>'


def _module_link(name: str) -> str:
    return f'<a href="source/{name}.html"><code>{name}</code></a>'


def _listing(code: str, anchored: Iterable[Function] = ()) -> str:
    anchors = {inspect.getsourcelines(function)[1]: f' id="{escape(function.__qualname__)}"' for function in anchored}
    coloured = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)).splitlines(keepends=True)
    lines = (f'<span class="row"{anchors.get(number, "")}>{line}</span>' for number, line in enumerate(coloured, 1))
    return f'<div class="highlight listing" data-search-exclude><pre><code>{"".join(lines)}</code></pre></div>'


def specification(*names: str) -> str:
    """List some functions of `exactclass.spec`, each named as `module.function`."""
    functions = [pkgutil.resolve_name(f"{spec.__name__}.{name}") for name in names]
    modules = ", ".join(map(_module_link, dict.fromkeys(function.__module__ for function in functions)))
    code = "\n\n".join(map(inspect.getsource, functions))
    return f'{_listing(code)}<p class="footer" data-search-exclude>From {modules}.</p>'


@cache
def linked_modules() -> dict[str, list[Function]]:
    """Give the modules of the specification, the proofs and the code that they are about, with the linked functions."""
    linked = dict.fromkeys(function for entry in CATALOGUE.values() for function in (entry.write, *about(entry)))
    modules = {f"{spec.__name__}.{module.name}" for module in pkgutil.iter_modules(spec.__path__)}
    modules |= {function.__module__ for function in linked}
    return {name: [each for each in linked if each.__module__ == name] for name in sorted(modules)}


def source(module: str) -> str:
    """List a whole module, with an anchor at each function that is linked to."""
    return _listing(inspect.getsource(import_module(module)), linked_modules()[module])


def contents() -> str:
    """Link to the page of each module."""
    return f"<ul>{''.join(f'<li>{_module_link(name)}</li>' for name in linked_modules())}</ul>"
