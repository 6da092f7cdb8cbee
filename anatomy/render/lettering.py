"""Estimates text widths to fit words into SVG, since no browser is there to measure them."""

import re

from anatomy.render.markup import Markup, tag

FONT = (
    "'Helvetica Neue',Arial,'Liberation Sans','Hiragino Sans','Yu Gothic UI',Meiryo,"
    "'Noto Sans CJK JP',sans-serif"
)

_WIDTHS = dict.fromkeys("−≤≥", 0.54) | dict.fromkeys("mwMW␣", 0.85)  # in em


def width(text: str, size: float) -> float:
    """About how wide a text is: Japanese letters and arrows are square, most others half that."""
    return size * sum([_WIDTHS.get(char) or (1 if char >= "\u2190" else 0.54) for char in text])


def fitted(text: str, size: float, room: float, **attributes: object) -> Markup:
    """A line of text no wider than `room`: narrowed a little, and cut short past that."""
    if width(text, size) <= room:
        return tag("text", text, font_size=size, **attributes)
    kept = text[: int(3 * room / size)]
    while width(kept, size) > 1.5 * room:
        kept = kept[:-1]
    shown = text if kept == text else kept[:-1] + "…"
    narrowed = {"textLength": round(room), "lengthAdjust": "spacingAndGlyphs"}
    return tag("text", shown, tag("title", text), font_size=size, **narrowed, **attributes)


def wrapped(text: str, size: float, room: float) -> tuple[str, ...]:
    """One line where it fits, and otherwise two, broken as evenly as its words allow."""
    breaks = [match.start() for match in re.finditer(r"(?<=.)[ →+(（・]", text)]
    if width(text, size) <= room or not breaks:
        return (text,)
    at = min(breaks, key=lambda place: abs(2 * place - len(text)))
    return text[:at].strip(), text[at:].strip()
