"""Notices, captions, bars, tables and links to steps."""

from anatomy.core.types import Cell
from anatomy.render.heatmap import link, number
from anatomy.render.markup import Child, Markup, tag


def step_link(step: str, name: str) -> Markup:
    """A button that opens a step's heatmap."""
    label = tag("code", name)
    return tag("button", label, class_="link", data_action="follow", data_link_step=step)


def derivable(text: Child, cell: Cell) -> Markup:
    """A number that opens its board."""
    return tag("button", text, class_="link", **link(cell, "derive"))


def notice(text: Child, kind: str = "") -> Markup:
    return tag("p", text, class_=f"notice {kind}")


def caption(text: Child) -> Markup:
    return tag("p", text, class_="muted tabs-caption")


def bar(share: float) -> Markup:
    width = min(share, 1) if share > 0 else 0
    fill = tag("span", tag("span", style=f"width:{width:.2%}"), class_="tabs-track")
    return tag("span", tag("span", number(share), class_="number"), fill, class_="tabs-bar")


def table(head: Child, rows: Child, style: str) -> Markup:
    whole = tag(
        "table", tag("thead", tag("tr", head)), tag("tbody", rows), class_=style, translate="no"
    )
    return tag("div", whole, class_="tabs-scroll", tabindex=0)
