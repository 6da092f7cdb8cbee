"""The table that splits a logit into what each head and FFN wrote directly."""

from dataclasses import dataclass

import numpy as np

from anatomy.core.catalogue import say
from anatomy.core.names import shorten
from anatomy.core.types import Board, Cell, Setup
from anatomy.engine.cache import kept, run_of
from anatomy.render import colour
from anatomy.render.heatmap import number
from anatomy.render.markup import Child, Markup, join, tag
from anatomy.runtime.experiments.attribution import Attribution, attribute
from anatomy.tabs.boards import Wanted, measured
from anatomy.tabs.content import View
from anatomy.tabs.shared.markup import caption, notice, step_link, table
from anatomy.tabs.shared.measuring import Inquiry, measuring
from anatomy.tabs.shared.vector_table import coloured_cells

PATH = "effects.direct."


@dataclass(frozen=True)
class LedgerRow:
    step: str
    name: str
    heads: tuple[float, ...]  # empty for a step that is not a sum of heads
    total: float


@dataclass(frozen=True)
class Ledger:
    words: tuple[str, ...]
    rows: tuple[LedgerRow, ...]
    constant: float
    logit: float
    gap: float
    holds: bool


def _split(setup: Setup, inquiry: Inquiry) -> Attribution:
    """It is of the run on show, so that its boards lead to that run's heatmaps."""
    prediction = measuring(setup, inquiry)[0].prediction
    return kept("direct", (setup, prediction), lambda: attribute(run_of(setup), prediction))


def ledger(setup: Setup, inquiry: Inquiry) -> Ledger:
    effects, run, found = measuring(setup, inquiry)[0], run_of(setup), _split(setup, inquiry)
    rows = tuple(
        LedgerRow(
            part.step,
            shorten(part.step, run.steps),
            (*x.tolist(),) if x.ndim else (),
            float(x.sum()),
        )
        for part in found.parts
        for x in [part.values]
    )
    return Ledger(effects.words, rows, found.constant, found.logit, *found.check())


def board(setup: Setup, inquiry: Inquiry, wanted: Wanted) -> Board:
    run, steps = run_of(setup), []
    for part in _split(setup, inquiry).parts:
        path = PATH + shorten(part.step, run.steps)
        if wanted.cell.step.startswith(f"{path}."):
            meaning = run.axes(part.step)[-1].meaning
            readout = measured(
                f"{path}.readout", part.readout, "d", meaning, "effects.note.readout"
            )
            share = part.share(readout.node)
            heads = [share.as_step(f"{path}.head", "h")] if share.shape else []
            total = heads[0].reduced("sum", [0], keep=False) if heads else share
            steps += [readout, *heads, total.as_step(f"{path}.total")]
    return wanted.board(run, *steps)


def draw(found: Ledger, view: View) -> Markup:
    lang, count = view.lang, max((len(each.heads) for each in found.rows), default=0)
    scale = colour.scale_of(np.array([x for w in found.rows for x in (*w.heads, w.total)]), "dim")

    def row(title: Child, cells: list[Markup], style: str | None = None) -> Markup:
        blanks = [tag("td")] * (count + 1 - len(cells))
        return tag("tr", tag("th", title, scope="row"), cells, blanks, class_=style)

    def written(source: LedgerRow) -> Markup:
        path = PATH + source.name
        heads = (Cell(f"{path}.head", (head,)) for head in range(len(source.heads)))
        values, cells = [source.total, *source.heads], [Cell(f"{path}.total", ()), *heads]
        return row(step_link(source.step, source.name), coloured_cells(values, cells, scale))

    def plain(key: str, value: float, style: str | None = None) -> Markup:
        cell = tag("td", "?" if view.hides_prediction else number(value), class_="tabs-cell")
        return row(say(lang, f"effects.direct.{key}"), [cell], style)

    total = sum(each.total for each in found.rows) + found.constant
    lines = [*map(written, found.rows), plain("constant", found.constant)]
    lines += [plain("sum", total, "tabs-total"), plain("logit", found.logit)]
    titles = [
        say(lang, "effects.direct.total"),
        *(say(lang, "heads.head", head=h) for h in range(count)),
    ]
    head = [tag("td"), (tag("th", title, scope="col", class_="tabs-dim") for title in titles)]
    measure = "difference" if len(found.words) > 1 else "chance"
    verdict = say(
        lang, f"effects.direct.{'holds' if found.holds else 'fails'}", gap=f"{found.gap:.2g}"
    )
    return join(
        caption(say(lang, f"effects.direct.{measure}", word=found.words[0], minus=found.words[-1])),
        table(head, lines, "tabs-vectors"),
        notice(verdict, "good" if found.holds else "bad"),
    )
