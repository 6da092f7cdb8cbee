"""Saves the selected heatmap as SVG, PNG or CSV, and its derivation as LaTeX."""

from typing import Any

from anatomy.core.errors import SettingError
from anatomy.core.types import Window
from anatomy.engine import core
from anatomy.render import board
from anatomy.render.markup import join, tag
from web.app.page import page
from web.browser import dialogs, dom, focus
from web.browser.files import png_of, rasterise, save_file

_PICTURE = 64  # rows and columns; a larger matrix is pictured through its window
_TABLE = 2_500_000  # cells


async def on_export(button: Any) -> None:
    from anatomy.render import export

    scene, kind = page.shown(), button.value
    state, figure = scene.state, scene.figures[scene.current]
    grid, (rows, columns) = figure.grid, figure.shape
    dom.get("export").open = False
    focus.give(dom.get("export").querySelector("summary"))
    if kind == "csv" and rows * columns > _TABLE:
        raise SettingError("page.error.export", cells=f"{rows * columns:,}", limit=f"{_TABLE:,}")
    if kind == "csv" or max(rows, columns) <= _PICTURE:
        wanted = (grid.step, grid.lead, Window(0, 0, rows, columns))
        (grid,) = await page.ask(core.grids, state.setup, (wanted,), state.lang)
    name = "-".join([page.shown().shorten(grid.step), *map(str, grid.lead)]) + f".{kind}"
    if kind == "csv":  # without the mark, Excel misreads Japanese
        save_file(name, export.csv(grid, state.hidden).encode("utf-8-sig"), "text/csv")
        return
    svg = export.svg(grid, page.state.lang, page.state.hidden)
    if kind == "svg":
        save_file(name, svg, "image/svg+xml")
    else:
        save_file(name, await png_of(await rasterise(svg, 3)), "image/png")


def _latex() -> str:
    shown = page.shown().board
    assert shown
    return board.latex(shown, page.state.lang)


def on_latex(_: Any) -> None:
    buttons = (
        tag("button", page.say("page.copy"), class_="primary", data_action="copy-latex"),
        tag("button", page.say("page.download"), data_action="save-latex"),
        tag("button", page.say("board.document"), data_action="save-latex", value="document"),
        tag("button", page.say("embed.picture"), data_action="embed.picture"),
    )
    source = tag("pre", _latex(), id="latex", tabindex=0)
    dialogs.show("LaTeX", join(source, tag("div", buttons, class_="row answers")), wide=True)


async def on_copy_latex(_: Any) -> None:
    await dom.copy(_latex())
    page.tell(page.say("page.copied"), "info")


def on_save_latex(button: Any) -> None:
    from anatomy.render import latex

    scene = page.shown()
    text = latex.document(_latex()) if button.value == "document" else _latex()
    save_file(f"{scene.shorten(scene.current)}.tex", text, "application/x-tex")
