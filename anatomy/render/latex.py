"""Sets a derivation in LaTeX, in rows that fit an A4 page, alone or as a whole document."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from anatomy.core.types import Math
from anatomy.render import formula

_PAGE = 33.5  # em: the line of a 10 pt article on A4, less a little
_INDENT = 2.0  # em, of a row that continues another
_TEXT_PIECE = re.compile(r"[!-~]{1,12} ?|.", re.DOTALL)
_PREAMBLE = r"""% !TEX program = lualatex
\documentclass[a4paper]{article}
\usepackage{amsmath}
\allowdisplaybreaks
\pagestyle{empty}
"""
_JAPANESE = r"""% Japanese is set in IPAexGothic, which comes with TeX Live. This needs LuaLaTeX.
\usepackage{fontspec}
\directlua{luaotfload.add_fallback("japanese", {"IPAexGothic:mode=node"})}
\setmainfont{Latin Modern Roman}[RawFeature={fallback=japanese}]
"""


class _Piece(NamedTuple):
    """An unbreakable part of a formula. Rows break before the shallowest piece possible."""

    latex: str
    width: float
    depth: float


def aligned(equations: Sequence[tuple[Math | None, Math]], notes: Sequence[str]) -> str:
    """An `align*` environment. Each equation is its left side, if it has one, and the rest."""
    column = max((_width(left) for left, _ in equations if left), default=0.0)
    # Left sides have a column of their own only where that makes no row break.
    is_aligned = column < _PAGE / 2 and all(column + _width(x) <= _PAGE for _, x in equations)
    room = _PAGE - (column if is_aligned else 1)
    rows: list[str] = []
    for left, rest in equations:
        if is_aligned:
            rows.append(f"{formula.latex(left) if left else ''} &{formula.latex(rest)}".lstrip())
            continue
        first, *others = _rows(Math("row", parts=(left, rest)) if left else rest, room)
        rows.append(f"&{first}" if left else rf"&\quad {{}}{first}")
        rows += [rf"&\qquad {{}}{other}" for other in others]
    rows += [f"&{row}" for note in notes for row in _rows(Math("note", note), room)]
    body = " \\\\\n".join(rows)
    return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"


def document(body: str) -> str:
    fonts = "" if body.isascii() else _JAPANESE
    return f"{_PREAMBLE}{fonts}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def body_of(text: str) -> str:
    """The lines that `document` was given, if it wrote this text; otherwise the text itself."""
    body = text.partition("\\begin{document}\n")[2].removesuffix("\n\\end{document}\n")
    return f"{body}\n" if document(body) == text else text


def _rows(math: Math, room: float) -> Iterator[str]:
    pieces = list(_pieces(math, room - _INDENT - 2, 0))  # 2 em for a sign before the widest piece
    start = 0
    while start < len(pieces):
        end, used, ends = start, _INDENT * bool(start), []
        while end < len(pieces) and (end == start or used + pieces[end].width <= room):
            used += pieces[end].width
            end += 1
            ends += [end] * (used > room / 4)
        if end < len(pieces) and ends:
            end = min(reversed(ends), key=lambda at: pieces[at].depth)
        yield "".join(piece.latex for piece in pieces[start:end])
        start = end


def _pieces(math: Math, room: float, depth: float) -> Iterator[_Piece]:
    """A formula whole if it fits, and otherwise in a form that can be broken."""

    def sign(latex: str, at: float = depth + 9) -> _Piece:
        return _Piece(latex, 0.8, at)

    def inner(part: Math) -> Iterator[_Piece]:
        first, *others = _pieces(part, room, depth + 1)
        return iter([first._replace(depth=depth + 9), *others])

    def fenced(signs: str, *parts: Math) -> Iterator[_Piece]:
        yield sign(rf"\bigl{formula.latex_sign(signs[0])}", depth + 4)
        for at, part in enumerate(parts):
            yield from [sign(", ")] * bool(at)
            yield from _pieces(part, room, depth + 1) if at else inner(part)
        yield sign(rf"\bigr{formula.latex_sign(signs[1])}")

    if math.kind != "row" and _width(math) <= room:
        is_sum = math.kind == "operator" and math.text in "=+−"
        later = 0 if is_sum else 0.5 if math.kind == "operator" else 3
        yield _Piece(formula.latex(math), _width(math), depth + later)
        return
    match math.kind, math.parts:
        case _, ():
            for text in _TEXT_PIECE.findall(math.text):
                yield _Piece(formula.latex_text(text), _text_width(text), depth)
        case "brackets", [body] if math.text in formula.LATEX_BRACKETS:
            yield from fenced(math.text, body)
        case "fraction", [top, bottom]:
            is_plain = bottom.kind == "number" and bottom.text.replace(".", "").isdigit()
            below = inner(bottom) if is_plain else fenced("()", bottom)
            yield from (*fenced("()", top), sign(r"\big/", depth), *below)
        case "root", [body]:
            yield from (*fenced("()", body), _Piece("^{1/2}", 1.3, depth + 99))
        case "power", [base, exponent] if _width(exponent) < room / 2:
            yield from fenced("()", base)
            yield _Piece(f"{{}}^{{{formula.latex(exponent)}}}", _width(exponent), depth + 99)
        case "power", parts:
            yield from _pieces(Math("function", "pow", parts), room, depth)
        case "transposed", [matrix]:
            yield from (*_pieces(matrix, room, depth), _Piece(r"{}^{\top}", 0.8, depth + 99))
        case "product" | "slice", [first, last]:
            between = sign(r"\," if math.kind == "product" else "{:}")
            yield from (*_pieces(first, room, depth), between, *_pieces(last, room, depth))
        case "indexed", [name, *index]:
            yield from (*_pieces(name, room, depth), *fenced("[]", *index))
        case "function", parts:
            yield from (*_pieces(Math("note", math.text), room, depth), *fenced("()", *parts))
        case "big", [under, body, *limits] if body.parts or body.text:
            bare = math._replace(parts=(under, Math("note"), *limits))
            yield _Piece(formula.latex(bare), _width(bare), depth + 3)
            yield from inner(body)
        case "label" | "term", [body]:
            yield from fenced("⟨⟩", Math("row", parts=(Math("note", f"{math.text}: "), body)))
        case "cases", parts:
            yield from fenced("{}", *(Math("given", parts=case) for case in formula.paired(parts)))
        case "given", [value, test]:
            yield from (*_pieces(value, room, depth), _Piece(r"\quad ", 1, depth))
            yield from fenced("()", test)
        case _, parts:
            yield from (piece for part in parts for piece in _pieces(part, room, depth))


def _width(math: Math) -> float:
    """An upper estimate of the typeset width, in em."""
    parts, own = [_width(part) for part in math.parts], _text_width(math.text)
    match math.kind, parts:
        case "number", _ if scientific := formula.power_of_ten(math.text):
            return _width(scientific)
        case "number", _:
            return own + 0.4 * math.text.startswith("-")
        case "operator", _:
            return max(own, 0.8) + 0.56
        case "name", _:
            return own + 0.15
        case "fraction", [_, _]:
            return max(parts) + 0.3
        case "product" | "transposed" | "slice", _:
            return sum(parts) + 0.8
        case "label" | "term", [body]:
            return max(body, 0.85 * own, 1.8) + 0.35
        case "cases", [_, _, *_]:
            return max(parts[::2]) + max(parts[1::2]) + 3.2
        case "root" | "given" | "big", _:
            return own + sum(parts) + {"root": 1.1, "given": 1.8, "big": 0.8}[math.kind]
        case "brackets" | "function" | "indexed", _:
            return own + sum(parts) + 0.45 * len(parts) + 1.1 * (math.kind != "indexed")
    return own + sum(parts)


def _text_width(text: str) -> float:
    return sum(map(_letter_width, formula.printable(text)))


def _letter_width(letter: str) -> float:
    if letter in "il.,:;'![]":
        return 0.3
    if letter in "jtrs() ":
        return 0.42
    if letter.isascii() and letter not in "mwMW":
        return 0.5 if letter.isdigit() else 0.54 if letter.islower() else 0.85
    return 1.08
