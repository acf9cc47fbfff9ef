"""The Markdown extension. Its `reading_order` lists the pages of the derivations.

| A line of a page | Becomes |
|---|---|
| `{{ theorem NAME }}` | A heading and a checked result. After the name, `open` shows more and `folded` less |
| `{{ symbols p μ_k }}` | Those symbols, with their meanings |
| `{{ spec gaussians.lda }}` | The source of those functions of `exactclass.spec` |
| `{{ index }}`, `{{ formulas }}`, `{{ axioms }}`, `{{ sources }}` | The tables and lists of the reference pages |
| `{{ source MODULE }}` | The whole of that module |
| `{{ bounds }}` | Each error bound, with its status |

Between dollar signs, names are spelled as in the proofs: `$μ_kᵀΣ⁻¹x$`.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor
from markdown.util import AtomicString

from exactclass_proofs.results import CATALOGUE
from exactclass_proofs.writing.printing import LATEX

from . import bounds, boxes, listings, order, tables

_SIGNS = str.maketrans({"ᵀ": r"^{\mathsf{T}}", "‖": r"\Vert ", "½": r"\tfrac12 "})


@lru_cache(maxsize=1)
def _reading(pages: tuple[tuple[str, str], ...]) -> order.Reading:
    return order.read(dict(pages))


class _Directives(Preprocessor):
    def __init__(self, md: Markdown, reading_order: Sequence[str]) -> None:
        super().__init__(md)
        self._files = [Path("docs", name) for name in reading_order]

    def run(self, lines: list[str]) -> list[str]:
        return order.DIRECTIVE.sub(lambda line: self._expanded(line[1].split()), "\n".join(lines)).split("\n")

    def _expanded(self, words: list[str]) -> str:
        reading = _reading(tuple((file.stem, file.read_text("utf-8")) for file in self._files))
        match words:
            case ["theorem", name, *view] if view in ([], ["open"], ["folded"]):
                entry, box = CATALOGUE[name], boxes.theorem(name, reading.pages, reading.familiar[name], *view)
                return self._under("###", {f"{type(entry).__name__}. {entry.title} {{ #{name} .result }}": box})
            case ["symbols", *names]:
                return self._raw(boxes.symbols(*names))
            case ["spec", *names]:
                return self._raw(listings.specification(*names))
            case ["index"]:
                return self._under("###", tables.index(reading.pages))
            case ["formulas"]:
                return self._raw(tables.formulas(reading.pages))
            case ["axioms"]:
                return self._raw(tables.axioms())
            case ["bounds"]:
                count, by_heading = bounds.tables()
                return f"{count}\n\n{self._under('###', by_heading)}"
            case ["sources"]:
                return self._raw(listings.contents())
            case ["source", module]:
                return self._raw(listings.source(module))
        raise ValueError(f"there is no directive {' '.join(words)!r}")

    def _raw(self, html: str) -> str:
        return self.md.htmlStash.store(html)

    def _under(self, level: str, by_heading: Mapping[str, str]) -> str:
        return "\n\n".join(f"{level} {heading}\n\n{self._raw(html)}" for heading, html in by_heading.items())


class _Formulas(Treeprocessor):
    """Move each formula's LaTeX to an attribute, where the search does not find it."""

    def run(self, root: Element) -> None:
        for element in root.iterfind(".//*[@class='arithmatex']"):
            source = (element.text or "")[2:-2].strip()
            element.set("data-tex", LATEX.name(source).translate(_SIGNS))
            element.text = AtomicString(re.sub(r"\\[,;]|[\\{}]", "", source))
            if element.tag == "div":
                element.set("data-search-exclude", "")


class _Site(Extension):
    def __init__(self, reading_order: Sequence[str]) -> None:
        self._reading_order = reading_order

    def extendMarkdown(self, md: Markdown) -> None:
        # After fenced code is set aside, at 25, and after inline formulas are found, at 20.
        md.preprocessors.register(_Directives(md, self._reading_order), "directives", 24)
        md.treeprocessors.register(_Formulas(md), "formulas", 15)


def makeExtension(reading_order: Sequence[str]) -> Extension:
    """Markdown looks for a function of this name."""
    return _Site(reading_order)
