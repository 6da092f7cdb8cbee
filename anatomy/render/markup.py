"""Builds HTML, SVG and MathML, escaped by construction: text stays text unless it is Markup."""

from collections.abc import Iterable
from typing import TypeAlias

from markupsafe import Markup

__all__ = ["Child", "Markup", "join", "tag"]

Child: TypeAlias = "str | float | Iterable[Child] | None"

_VOID = frozenset({"br", "col", "hr", "img", "input", "link", "meta", "wbr"})


def tag(name: str, /, *children: Child, **attributes: object) -> Markup:
    """`tag("a", "text", class_="x", data_step="Q")`. True is a bare attribute; None and False none.

    ARIA states are words, so there True and False are written out.
    """
    opening = name
    for keyword, value in attributes.items():
        key = keyword.rstrip("_").replace("_", "-")
        if isinstance(value, bool) and key.startswith("aria-"):
            opening += f' {key}="{str(value).lower()}"'
        elif value is True:
            opening += f" {key}"
        elif value is not None and value is not False:
            opening += f' {key}="{_escape(str(value))}"'
    if name in _VOID:
        return Markup(f"<{opening}>")
    return Markup(f"<{opening}>{_flatten(children)}</{name}>")


def join(*children: Child) -> Markup:
    """Siblings with no element around them."""
    return Markup(_flatten(children))


def _flatten(child: Child) -> str:
    if isinstance(child, Markup):
        return child
    if isinstance(child, str):
        return _escape(child)
    if child is None or child is False:
        return ""
    if isinstance(child, Iterable):
        return "".join([_flatten(each) for each in child])
    return _escape(str(child))


def _escape(text: str) -> str:
    # Markup's own escape makes an object for each call, which triples the time to build a page.
    return (
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
    )
