"""Typesets a formula as MathML, with a link on each operand."""

from collections.abc import Iterator

from anatomy.core.names import DERIVATIVE
from anatomy.core.types import Math
from anatomy.render.formula import paired, power_of_ten, symbol_of, text
from anatomy.render.heatmap import commas, link
from anatomy.render.markup import Markup, join, tag

_TALL = ("fraction", "big", "cases")
_COMMA = tag("mo", ",", rspace="0.15em")
_BREAK = tag("wbr")
_LIST_COMMA = Math("operator", ",")


def typeset(math: Math) -> Markup:
    """One `<math>` for each stretch that a line may end after: browsers do not wrap MathML."""
    pieces: list[list[Math]] = [[]]
    for item in _flattened(math):
        is_infix = item.kind == "operator" and item.text in ("=", "+", "−", "/")
        if is_infix and pieces[-1] and pieces[-1][-1].kind != "operator":
            pieces.append([])
        pieces[-1].append(item)
        if item is _LIST_COMMA:
            pieces.append([])
    maths = (
        tag(
            "math",
            tag("mrow", tag("mspace") if k else None, map(_element, piece)),
            displaystyle="true",
        )
        for k, piece in enumerate(pieces)
    )
    return tag("span", _between(_BREAK, list(maths)), class_="formula")


def _flattened(math: Math) -> Iterator[Math]:
    if math.kind == "row":
        for part in math.parts:
            yield from _flattened(part)
    elif math.kind == "brackets" and not _is_tall(math) and len(text(math)) > 40:
        yield Math("note", math.text[:1])
        yield from (item for part in math.parts for item in _flattened(part))
        yield Math("note", math.text[1:])
    elif math.kind == "function" and len(math.parts) > 3 and not (math.link or _is_tall(math)):
        yield Math("note", f"{math.text}(")
        yield from [item for part in math.parts for item in (_LIST_COMMA, part)][1:]
        yield Math("note", ")")
    else:
        yield math


def _is_tall(math: Math) -> bool:
    return math.kind in _TALL or math.text.startswith(DERIVATIVE) or any(map(_is_tall, math.parts))


def _fenced(signs: str, inner: Math | None, *content: Markup) -> Markup:
    stretches = inner is not None and _is_tall(inner)
    return tag("mrow", _fence(signs[:1], stretches), *content, _fence(signs[1:], stretches))


def _fence(sign: str, stretches: bool) -> Markup:
    return tag("mo", sign, stretchy=str(stretches).lower())


def _listed(parts: list[Markup]) -> Markup:
    return _between(_COMMA, parts)


def _between(separator: Markup, parts: list[Markup]) -> Markup:
    return Markup(str.join(separator, parts))


def _name(name: str) -> Markup:
    if name.startswith(DERIVATIVE):
        sign = tag("mi", "∂", mathvariant="normal")
        parts = (tag("mrow", sign, _name(part)) for part in ("L", name.removeprefix(DERIVATIVE)))
        return tag("mfrac", parts)
    if not (symbol := symbol_of(name)):
        return tag("mi", name, class_="name")
    head, subscript = symbol
    if not subscript:
        return tag("mi", head)
    return tag("msub", tag("mi", head), tag("mn" if subscript.isdigit() else "mi", subscript))


def _element(math: Math) -> Markup:
    element = _unlinked(math)
    if math.link is None:
        return element
    step, cell = math.link.step, commas(math.link.index)
    name = f"{step}[{cell}] = {math.text}" if math.kind == "number" else text(math)
    return tag("mrow", element, class_="operand", tabindex=0, aria_label=name, **link(math.link))


def _unlinked(math: Math) -> Markup:
    parts = [_element(part) for part in math.parts]
    match math.kind, parts:
        case "number", _ if scientific := power_of_ten(math.text):
            return _element(scientific)
        case "number", _:
            return tag("mn", math.text.replace("-", "−"))
        case "name", _:
            return _name(math.text)
        case "word", _:
            return tag("mtext", math.text, class_="word")
        case "operator", _:
            space = "0.2em" if math.text in ("mod", "/", "·") else None
            return tag("mo", math.text, stretchy="false", lspace=space, rspace=space)
        case "brackets", _:
            return _fenced(math.text, math, *parts)
        case "fraction", [_, _]:
            return tag("mfrac", parts)
        case "root", _:
            return tag("msqrt", parts)
        case "power", [_, _]:
            return tag("msup", parts)
        case "indexed", [name, *index]:
            return tag("mrow", name, _fenced("[]", None, _listed(index)))
        case "product", _:
            return tag("mrow", _between(tag("mspace", width="0.22em"), parts))
        case "transposed", [matrix]:
            return tag("msup", matrix, tag("mi", "T", mathvariant="normal"))
        case "slice", _:
            return tag("mrow", _between(tag("mo", ":", lspace="0.1em", rspace="0.1em"), parts))
        case "function", _:
            return tag("mrow", tag("mi", math.text), _fenced("()", math, _listed(parts)))
        case "big", [under, body]:
            sign = tag(
                "mo", math.text, largeop="false", movablelimits="false", lspace="0", rspace="0"
            )
            return tag("mrow", tag("msub", sign, under), tag("mspace", width="0.15em"), body)
        case "label" | "term", [body]:
            words = tag("mtext", math.text, class_="under")
            return tag("munder", tag("mrow", body, class_=f"{math.kind}-body"), words)
        case "cases", _:
            rows = (
                tag("mtr", tag("mtd", value), tag("mtd", _fenced("()", None, test)))
                for value, test in paired(parts)
            )
            return tag("mrow", tag("mo", "{"), tag("mtable", rows, class_="cases"))
        case "given", [value, test]:
            reason = tag("mrow", _fenced("()", None, tag("mtext", "∵\u2009"), test), class_="given")
            return tag("mrow", value, tag("mspace", width="0.8em"), reason)
    return tag("mrow", join(parts)) if parts else tag("mtext", math.text)
