"""Write a page for each module whose source is linked to. `make docs` runs this first, and Git ignores the pages."""

import shutil
from pathlib import Path

from .listings import linked_modules

FOLDER = Path(__file__).parents[1] / "source"

shutil.rmtree(FOLDER, ignore_errors=True)
FOLDER.mkdir()
for name in linked_modules():
    page = f"---\ntitle: {name}\nsearch:\n  exclude: true\n---\n\n# `{name}`\n\n{{{{ source {name} }}}}\n"
    (FOLDER / f"{name}.md").write_text(page, "utf-8")
