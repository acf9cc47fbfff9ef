"""Read the derivations as a student does, and refuse whatever is used before it is introduced.

| What | Is introduced by |
|---|---|
| A result | Its `{{ theorem }}` line, of which there is one |
| A symbol | A `{{ symbols }}` line, or the list at the top of a result. Both take its meaning from the glossary |
| A term | Being set in bold |

Headings and the text of links may name a term ahead of time. Code is not read.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from exactclass_proofs.derivations import Line
from exactclass_proofs.glossary import MEANINGS, NOTATION, headword, meaning

from .boxes import NAMING, proved, sections

DIRECTIVE = re.compile(r"^\{\{ (.+) \}\}$", re.M)

# What a first course in linear algebra does not teach, or not always: each as the pattern of its forms.
TERMS = (
    *("feature", "sample", "class(es)?", "means?\\b", "centroid", "deviation", "variance", "standard deviation"),
    *("covariance", "correlat", "(positive )?(?<!-)definite", "semidefinite", "scatter", "pool", "unbiased"),
    *("Euclidean", "Mahalanobis", "standardis", "contour", "metric", "Manhattan", "Chebyshev", "cosine"),
    *("densit", "Gaussian(?! elimination)", "prior", "posterior", "Bayes", "score", "penalised", "expected cost"),
    *("LDA", "QDA", "k-NN", "naive Bayes", "admissible", "boundar", "normal\\b", "separation", "Fisher"),
    *("white", "orthogonal", "eigenvector", "eigenvalue", "spectr", "affine", "PCA", "ZCA", "Cholesky", "pivot"),
    *("singular", "shrink", "ridge", "pseudo-inverse", "pseudo-determinant", "Ledoit"),
    *("neighbour", "right list", "vacanc", "recall", "reliabilit", "engine", "filter", "ball", "excess"),
)

_SYMBOL = re.compile(r"(tr(?=\()|[A-Za-zΑ-ωℓŷ𝟏∘])(_(?:[a-z]+|\d))?([²⁺]?)")
_GLOSSARY = {name.removesuffix("()") for name in MEANINGS | NOTATION}
# The identity matrix and Euler's number are taken as known.
_COMMON = {"I", "e"}


class OrderError(Exception):
    """Something is used before it is introduced."""


@dataclass
class Reading:
    """What a reader has met so far.

    Attributes
    ----------
    pages
        The page of each result.
    familiar
        For each result, the lines among its symbols and definitions that tell the reader nothing new.
    """

    pages: dict[str, str] = field(default_factory=dict)
    familiar: dict[str, set[Line]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    _symbols: set[str] = field(default_factory=lambda: set(_COMMON))
    _terms: set[str] = field(default_factory=set)
    _definitions: dict[str, str] = field(default_factory=dict)

    def page(self, page: str, markdown: str) -> None:
        unread = r"\A---\n.*?^---$|^```.*?^```$|^#[^\n]*|`[^`]*`|\[[^\]]*\]\([^)]*\)"
        parts = DIRECTIVE.split(re.sub(unread, "", markdown, flags=re.M | re.S))
        for prose, directive in zip(parts[::2], [*parts[1::2], "end"], strict=True):
            self._prose(page, prose)
            match directive.split():
                case ["theorem", name, *_]:
                    self._result(page, name)
                case ["symbols", *names]:
                    for name in names:
                        self._line(page, Line(name, meaning(name)), introduces=True)

    def _prose(self, place: str, text: str) -> None:
        for formula, bold, plain in re.findall(r"\$+([^$]+)\$+|\*\*(.+?)\*\*|([^$*]+)", text, re.S):
            self._formula(place, re.sub(r"\\text\{.*?\}|\\[A-Za-z]+", " ", formula))
            if bold and not _terms_in(bold):
                self.faults.append(f"{place}: '{bold}' is bold, but is not among the TERMS")
            self._terms.update(_terms_in(bold))
            self._sentence(place, plain)

    def _result(self, page: str, name: str) -> None:
        result, place, parts = proved(name), f"{page}, {name}", sections(name)
        self.faults += [f"{place}: uses {used} before it is shown" for used in result.uses if used not in self.pages]
        if name in self.pages:
            self.faults.append(f"{place}: is printed twice")
        self.pages[name] = page
        self.familiar[name] = {line for title in parts for line, _ in parts[title] if self._is_familiar(title, line)}
        self._sentence(place, result.entry.title)
        # The cases of a proposition are options in the code.
        for title in (title for title in parts if title != "Cases"):
            for line, _ in parts[title]:
                if title == "Definitions":
                    self._definitions.setdefault(*_for_any_class(line))
                self._line(place, line, introduces=title in NAMING, is_remark_read=title not in NAMING)
        # One meaning may mention a symbol that is listed just after it.
        remarks = [line.remark for title in NAMING for line, _ in parts.get(title, [])]
        self._sentence(place, " ".join([*remarks, result.entry.summary]))

    def _is_familiar(self, title: str, line: Line) -> bool:
        """A symbol is familiar once met. So is the first definition of a function, for whichever class."""
        if title == "Symbols":
            first = _SYMBOL.search(line.mathematics)
            return first is not None and _key(first) in self._symbols
        name, value = _for_any_class(line)
        return title == "Definitions" and "(" in name and self._definitions.get(name) == value

    def _line(self, place: str, line: Line, introduces: bool, is_remark_read: bool = True) -> None:
        if introduces and (first := _SYMBOL.search(line.mathematics)):
            self._symbols.add(_key(first))
        self._formula(place, re.sub(r"log|exp|det|exactly when|\bdx", " ", line.mathematics))
        self._sentence(place, line.remark * is_remark_read)

    def _sentence(self, place: str, text: str) -> None:
        for term, found in _terms_in(text).items():
            if term not in self._terms:
                self.faults.append(f"{place}: the term '{found}' is used before it is introduced")
        # What is left of a sentence without its words is its symbols.
        self._formula(place, re.sub(r"'s\b|(?<![_A-Za-z])(?:k-NN|[A-Za-z]{2,}|[Aa](?=\s))", " ", text))

    def _formula(self, place: str, text: str) -> None:
        for found in _SYMBOL.finditer(text):
            if _key(found) not in self._symbols:
                self.faults.append(f"{place}: the symbol {found[0]} is used before it is introduced")


def _for_any_class(definition: Line) -> tuple[str, str]:
    name, _, value = re.sub(r"_[jk\d]", "_#", definition.mathematics).partition(" = ")
    return name, value


def _terms_in(text: str) -> dict[str, str]:
    found = {term: re.search(rf"\b{term}\w*", " ".join(text.split()), re.I) for term in TERMS}
    return {term: match[0] for term, match in found.items() if match}


def _key(symbol: re.Match[str]) -> str:
    """Give a symbol's headword. Where the glossary has none, a ² is a square, and a subscript picks out an entry."""
    letter, subscript, _ = symbol.groups("")
    names = (headword(name) for name in (symbol[0], letter + subscript))
    return next((name for name in names if name in _GLOSSARY), letter)


def read(pages: Mapping[str, str]) -> Reading:
    """Read the Markdown of some pages in their order, and raise `OrderError` with all the faults."""
    reading = Reading()
    for page, markdown in pages.items():
        reading.page(page, markdown)
    if reading.faults:
        raise OrderError("\n".join(dict.fromkeys(reading.faults)))
    return reading
