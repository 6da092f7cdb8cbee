"""Shows a run or a derivation in Jupyter, with its own styles and nothing from the network."""

from collections.abc import Sequence

from anatomy import content
from anatomy.catalogue import Language
from anatomy.render import board as board_renderer
from anatomy.render import heatmap
from anatomy.render.markup import Markup, tag
from anatomy.views import Board, Grid

# A notebook has its own theme, so the page's colours are restated in terms of its text colour.
_STYLE = """
--ink: currentColor; --accent: currentColor; --muted: #777; --rule: #8885; --wash: #8882;
--accent-wash: #8882; --mono: monospace; --serif: serif; --sans: sans-serif; --radius: 4px;
figure { margin: 0; overflow-x: auto; }
figcaption { font: 600 14px monospace; }
button { display: none; }
"""


def run(grids: Sequence[Grid], lang: Language = "en") -> str:
    figures = [
        tag("figure", tag("figcaption", _caption(grid)), heatmap.svg(grid, lang, action=None))
        for grid in grids
    ]
    return _framed(tag("div", figures, style="display: flex; flex-wrap: wrap; gap: 14px 20px"))


def board(derivation: Board, lang: Language = "en") -> str:
    styles = (content.WEB / "styles" / "board.css").read_text("utf-8")
    return _framed(board_renderer.html(derivation, lang), styles)


def _caption(grid: Grid) -> str:
    rows, columns = (1, 1, *(axis.size for axis in grid.axes))[-2:]
    is_whole = grid.values.shape == (rows, columns)
    part = "" if is_whole else f"  {grid.window.rows} × {grid.window.columns} / {rows} × {columns}"
    return heatmap.title(grid) + part


def _framed(body: Markup, styles: str = "") -> str:
    """Nesting keeps every rule inside this output."""
    sheet = Markup(f".anatomy {{{_STYLE}{styles}}}")
    return str(tag("div", tag("style", sheet), body, class_="anatomy"))
