"""Matplotlib's figures as inline SVG."""

import io
from collections.abc import Sequence
from html import escape

from matplotlib import pyplot
from matplotlib.axes import Axes


def panels(count: int = 1, height: float = 3.2) -> list[Axes]:
    """Make axes that share the width of the text. Each is a figure of its own, so that a phone can stack them."""
    size = min(5, 7 / count), height
    return [pyplot.subplots(figsize=size, layout="constrained")[1] for _ in range(count)]


def _svg(ax: Axes) -> str:
    text, figure = io.StringIO(), ax.get_figure(root=True)
    figure.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    pyplot.close(figure)
    return text.getvalue()[text.getvalue().index("<svg") :]


def picture(axes: Sequence[Axes], caption: str) -> str:
    """Give these panels as HTML, side by side above their caption."""
    drawings = f'<div class="picture" role="img" aria-label="{escape(caption)}">{"".join(map(_svg, axes))}</div>'
    return (
        f"<figure><section data-search-exclude>{drawings}</section><figcaption>{escape(caption)}</figcaption></figure>"
    )
