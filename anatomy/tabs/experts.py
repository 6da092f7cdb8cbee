"""Draws the router's choice of experts for each token, in every block of a mixture."""

from dataclasses import dataclass

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import StepError
from anatomy.core.glossary import glossed
from anatomy.core.names import block_of, shorten
from anatomy.core.types import Cell, Setup
from anatomy.engine.cache import run_of
from anatomy.render.heatmap import link, number
from anatomy.render.markup import Markup, join, tag
from anatomy.render.stages import local
from anatomy.runtime.run import Run
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.markup import step_link, table


@dataclass(frozen=True, eq=False)
class Routing:
    step: str
    name: str
    words: tuple[str, ...]
    shares: np.ndarray  # [token, expert]


def request(setup: Setup, _: None, lang: Language) -> tuple[Routing, ...]:
    return routings(run_of(setup))


def routings(run: Run) -> tuple[Routing, ...]:
    """In each block, the last step of tokens by experts that a step of another kind reads."""
    tables = {
        step
        for step in run.steps
        if [axis.kind for axis in run.axes(step)] == ["token", "expert"] and run[step].size
    }
    others = (run.entry(step) for step in run.steps if step not in tables)
    found = {block_of(read): read for each in others for read in each.reads if read in tables}
    if not found:
        raise StepError("experts.error.none")
    return tuple(
        Routing(step, shorten(step, run.steps), tuple(run.labels(step, 0)), run[step].astype(float))
        for step in found.values()
    )


def draw(blocks: tuple[Routing, ...], view: View) -> Markup:
    return join(
        tag("p", say(view.lang, "experts.about")),
        tag("div", (_block(routing, view) for routing in blocks), class_="tabs-routing"),
    )


def _block(routing: Routing, view: View) -> Markup:
    lang, step, experts = view.lang, routing.step, routing.shares.shape[1]
    # A share gives away the router's other numbers, which a question may ask for.
    is_asked = any(block_of(cell.step) == block_of(step) for cell in view.hidden)

    def share(token: int, expert: int) -> Markup:
        if is_asked:
            return tag("td", "?")
        value = float(routing.shares[token, expert])
        button = tag(
            "button",
            number(value) if value else "0",
            style=f"--share:{np.clip(np.nan_to_num(value), 0, 1):.1%}",
            class_="tabs-chosen" if value else None,
            **link(Cell(step, (token, expert)), "derive"),
        )
        return tag("td", button)

    head = [
        tag("th", step_link(step, routing.name), scope="col"),
        (tag("th", say(lang, "experts.expert", number=n), scope="col") for n in range(experts)),
    ]
    rows = [
        tag(
            "tr",
            tag("th", glossed(word, lang), scope="row"),
            (share(at, n) for n in range(experts)),
        )
        for at, word in enumerate(routing.words)
    ]
    counts = (
        tag("td", "?" if is_asked else n) for n in np.count_nonzero(routing.shares, 0).tolist()
    )
    rows.append(
        tag("tr", tag("th", say(lang, "experts.load"), scope="row"), counts, class_="muted")
    )
    title = tag("h3", say(lang, "map.block", number=local(block_of(step))))
    return tag("section", title, table(head, rows, "tabs-experts"))


CONTENT = Content(lambda view: None, request, draw)
