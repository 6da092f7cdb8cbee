"""Builds HTML, SVG and MathML, escaped by construction: text stays text unless it is Markup."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from markupsafe import Markup

__all__ = ["Child", "Markup", "join", "tag"]

Child: TypeAlias = "str | float | Iterable[Child] | None"

_VOID = frozenset({"br", "col", "hr", "img", "input", "link", "meta", "wbr"})
# A page has thousands of tags, and Markup's own constructor and escape would double their cost.
_trusted = str.__new__


def tag(name: str, /, *children: Child, **attributes: object) -> Markup:
    """`tag("a", "text", class_="x", data_step="Q")`. True is a bare attribute; None and False none.

    ARIA states are words, so there True and False are written out.
    """
    pieces = ["<", name, *map(_attribute, attributes, attributes.values()), ">"]
    if name not in _VOID:
        _pieces(children, pieces).append(f"</{name}>")
    return _trusted(Markup, "".join(pieces))


def join(*children: Child) -> Markup:
    """Siblings with no element around them."""
    return _trusted(Markup, "".join(_pieces(children, [])))


@lru_cache(maxsize=1024, typed=True)
def _attribute(keyword: str, value: object) -> str:
    name = keyword.rstrip("_").replace("_", "-")
    if type(value) is not bool:
        return "" if value is None else f' {name}="{_escape(str(value))}"'
    if keyword.startswith("aria_"):
        return f' {name}="{str(value).lower()}"'
    return f" {name}" if value else ""


def _pieces(children: Iterable[Child], found: list[str]) -> list[str]:
    for child in children:
        if type(child) is Markup:
            found.append(child)
        elif isinstance(child, str):
            found.append(_escape(child))
        elif child is None or child is False:
            continue
        elif hasattr(child, "__iter__"):
            _pieces(child, found)
        else:
            found.append(_escape(str(child)))
    return found


def _escape(text: str) -> str:
    if "&" in text or "<" in text or ">" in text or '"' in text:
        return str(Markup.escape(text))
    return text
