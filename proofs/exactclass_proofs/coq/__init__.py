"""Write a project for Coq: the theorems about the formulas, the engine's rules, and the lemmas of the error bounds.

| File | Job | Trusted |
|---|---|---|
| `statements.py`, `library/Meaning.v` | Say each conclusion of a theorem in MathComp's matrices | Yes |
| `replay.py`, most of `library/` | Prove them, by following the kernel's steps and sharing none of its reasoning | No |
| `tracing.py`, `arrays.py`, `rules/Arrays.v` | Run the shipped rules on arrays of unknown length | Yes |
| `rules/Rules.v` | Say that those equal the definitions | Yes |
| The rest of `rules/` | Prove it | No |
| `floats/` | State and prove the lemmas in `rounding/lemmas.py` | To say what their words say |
| The audits and the `Makefile` in `library/` | Check that all are proved, from the expected axioms alone | Yes |
"""

from collections.abc import Iterable
from importlib import resources

from ..writing.page import Theorem
from .replay import replay_file
from .statements import goals_of, statements_file
from .tracing import code_file


def coq_project(theorems: Iterable[Theorem]) -> dict[str, str]:
    """Give the text of each file, by its name. `make` checks them."""
    goals = [goal for theorem in theorems for each in theorem.variants() or [theorem] for goal in goals_of(each)]
    folders = (resources.files(__name__) / name for name in ("library", "rules", "floats"))
    written = {file.name: file.read_text("utf-8") for folder in folders for file in folder.iterdir()}
    return written | {"Statements.v": statements_file(goals), "Replay.v": replay_file(goals), "Code.v": code_file()}
