"""What builds the site's mathematics: a Markdown extension, and figures for the pages' code blocks.

| Module | Job |
|---|---|
| `extension` | Expands each `{{ directive }}` line of a page, and hands formulas to KaTeX |
| `order` | Stops the build if a symbol, a term or a result is used before it is introduced |
| `boxes` | Checks a result, and prints it |
| `listings` | Prints source code, and links to it |
| `__main__` | Writes a page for each module that is linked to |
| `signatures` | Gives each parameter on the API page its own default |
| `tables` | Indexes the results, the formulas and the axioms |
| `scoreboard` | Writes the scoreboard's page, with headings from `findings` and code from `snippets` |
| `figures` | Puts Matplotlib's figures on a page |
"""

from .extension import makeExtension
from .figures import panels, picture

__all__ = ["makeExtension", "panels", "picture"]
