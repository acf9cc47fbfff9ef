"""What the manual's pages run when the site is built: commands on the examples, and their JSON."""

import json
import shutil
import subprocess
import textwrap
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

DOCS = Path(__file__).parent
_WIDTH = 80


@cache
def _scratch():
    """Copy the examples to a folder that commands may write in. It is removed when the build ends."""
    folder = TemporaryDirectory()
    shutil.copytree(DOCS / "examples", folder.name, dirs_exist_ok=True)
    return folder


def _block(language, text, title=""):
    return f"```{language}" + f' title="{title}"' * bool(title) + f"\n{text.rstrip()}\n```\n"


def shell(*commands, status=0):
    """Run commands among the examples, and give them with their output. Another exit status stops the build."""
    script = "\n".join(commands)
    result = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], cwd=_scratch().name, capture_output=True, text=True, check=False
    )
    if result.returncode != status:
        raise RuntimeError(f"{script} ended with status {result.returncode}:\n{result.stdout}{result.stderr}")
    return _block("bash", script) + ("\n" + _block("text", result.stdout) if result.stdout else "")


def _wrapped(text, indent):
    return textwrap.fill(text, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def _laid_out(value, indent=""):
    """Write JSON with each key on a line of its own."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[" + ", ".join(_laid_out(each, indent) for each in value) + "]"
    if not isinstance(value, dict) or len(json.dumps(value)) < _WIDTH // 2:
        return _wrapped(json.dumps(value), indent + "    ")
    members = (f'{indent}  "{key}": {_laid_out(each, indent + "  ")}' for key, each in value.items())
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"


def written_json(path, **wanted):
    """Read the first line that has the wanted members, from a file that a command wrote."""
    lines = map(json.loads, Path(_scratch().name, path).read_text("utf-8").splitlines())
    return next(line for line in lines if wanted.items() <= line.items())


def json_block(document, title):
    return _block("json", _laid_out(document), title)
