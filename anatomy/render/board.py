"""Lays a cell's derivation out as HTML, text or LaTeX."""

from anatomy.core.catalogue import DEFAULT_LANGUAGE, Language, say
from anatomy.core.glossary import glossed
from anatomy.core.names import is_gradient
from anatomy.core.types import Board, Math, MatrixForm, Working
from anatomy.render import formula
from anatomy.render.markup import Markup, join, tag
from anatomy.render.mathml import typeset

_EQUALS = Math("operator", "=")
_MORE_DIGITS = {3: 6, 6: 12}


def _workings(board: Board) -> list[Working]:
    return [board.working, *board.parts] if board.working else []


def _cell(board: Board) -> Math:
    index = (Math("number", str(at)) for at in board.cell.index)
    name = Math("name", board.cell.step)
    return Math("indexed", parts=(name, *index)) if board.cell.index else name


def _bare(board: Board) -> Math:
    """The name and value alone, for a weight or a cell without a formula."""
    return Math(
        "row", parts=(_cell(board), _EQUALS, Math("number", f"{board.value:.{board.digits + 3}g}"))
    )


def _left(working: Working) -> Math:
    return (working.substituted.parts or (working.substituted,))[0]


def _zeros(working: Working, lang: Language) -> str:
    key = "board.zero" if working.zeros == 1 else "board.zeros"
    return say(lang, key, count=f"{working.zeros:,}") if working.zeros else ""


def _glossed(matrix: MatrixForm) -> Math:
    gloss = [Math("note", f"  ({'; '.join(matrix.notes)})")] * bool(matrix.notes)
    return Math("row", parts=(*matrix.equation.parts, *gloss))


def lines(board: Board, lang: Language = DEFAULT_LANGUAGE) -> tuple[str, str, str]:
    """General form, indices filled in, numbers. The last line ends in the cell's value."""
    if not (workings := _workings(board)):
        line = " ".join([formula.text(_bare(board)), *(f"({note})" for note in board.notes)])
        return line, line, line

    def with_parts(main: str, *parts: str) -> str:
        return say(lang, "board.text_where", main=main, parts="; ".join(parts)) if parts else main

    def numbers(working: Working) -> str:
        stages = [formula.text(stage) for stage in working.numeric]
        if working.zeros:
            stages[0] += f" [{_zeros(working, lang)}]"
        return " = ".join([formula.text(_left(working)), *stages])

    return (
        with_parts(*(formula.text(working.general) for working in workings)),
        with_parts(*(formula.text(working.substituted) for working in workings)),
        "; ".join(map(numbers, _inner_first(workings))),
    )


def _inner_first(workings: list[Working]) -> list[Working]:
    """Orders the workings so that each part precedes the lines that use it."""
    ordered: list[Working] = []

    def place(working: Working) -> None:
        ordered.append(working)  # for now, so that it is placed once
        for other in workings:
            if other not in ordered and formula.text(_left(other)) in formula.text(
                working.substituted
            ):
                place(other)
        ordered.remove(working)
        ordered.append(working)

    for working in reversed(workings[1:]):
        if working not in ordered:
            place(working)
    return [*ordered, workings[0]]


def text(board: Board, lang: Language = DEFAULT_LANGUAGE) -> str:
    if board.working is None:
        return lines(board, lang)[0]
    source = f"{say(lang, 'board.line', line=board.line)}: {board.code}"
    matrix = [formula.text(_glossed(board.matrix))] if board.matrix else []
    return "\n".join([*matrix, *lines(board, lang), *_notes(board, lang), source])


def latex(board: Board, lang: Language = DEFAULT_LANGUAGE) -> str:
    """An `align*` environment; it needs amsmath."""
    from anatomy.render.latex import aligned  # only those who export need it

    equations: list[tuple[Math | None, Math]] = []
    if board.matrix:
        equations.append(_sides(_glossed(board.matrix)))
    for working in _workings(board):
        equations += map(_sides, (working.general, working.substituted))
        remark = [Math("note", f" [{_zeros(working, lang)}]")] * bool(working.zeros)
        for stage in working.numeric:
            equations.append((None, Math("row", parts=(_EQUALS, stage, *remark))))
            remark = []
    return aligned(equations or [_sides(_bare(board))], _notes(board, lang))


def _sides(equation: Math) -> tuple[Math, Math]:
    return equation.parts[0], Math("row", parts=equation.parts[1:])


def _notes(board: Board, lang: Language) -> list[str]:
    return [*board.notes, *[say(lang, "board.rounded_note")] * bool(board.working)]


def _line(caption: str, *content: Markup | None) -> Markup:
    label = tag("span", caption, class_="board-caption")
    return tag("div", label, tag("div", content, class_="board-math"), class_="board-line")


def _remarks(working: Working, lang: Language) -> Markup:
    unfold = say(lang, "board.unfold", count=f"{working.folded:,}")
    return join(
        tag("span", _zeros(working, lang), class_="board-remark") if working.zeros else None,
        tag("button", unfold, type="button", class_="link board-remark", data_action="unfold")
        if working.folded
        else None,
    )


def _numbers(working: Working, lang: Language) -> Markup:
    """A line breaks between stages first: one that ended in "= 1.430" would read as a result."""
    *stages, result = (
        typeset(Math("row", parts=(_EQUALS, stage))) for stage in working.numeric or (Math("note"),)
    )
    return join(
        (tag("span", stage, class_="board-stage") for stage in stages),
        tag("b", result, class_="board-stage board-answer"),
        _remarks(working, lang),
    )


def _rounding(board: Board, lang: Language) -> Markup:
    digits = _MORE_DIGITS.get(board.digits, min(_MORE_DIGITS))
    words = say(lang, "board.more_digits" if digits > board.digits else "board.fewer_digits")
    button = {"id": "digits", "type": "button", "data_action": "digits", "value": digits}
    return tag(
        "span",
        say(lang, "board.rounded"),
        tag("button", words, class_="link", **button),
        class_="board-rounding",
    )


def html(board: Board, lang: Language, hidden: bool = False) -> Markup:
    """`hidden` omits the numbers, for a cell that an exercise asks for."""
    is_small = is_gradient(board.cell.step) and 0 < abs(board.value) < 0.5 * 10**-board.digits
    form = ".1e" if is_small else f".{board.digits}{'e' if abs(board.value) >= 1e15 else 'f'}"
    value = "?" if hidden else f"{board.value:{form}}".replace("-", "−")
    value = {"inf": "∞", "−inf": "−∞", "nan": "NaN"}.get(value, value)
    labels = " · ".join(glossed(label, lang) for label in board.labels if label)
    heading = tag(
        "p",
        tag("code", formula.text(_cell(board))),
        tag("span", labels, class_="board-labels"),
        tag("span", f"= {value}", class_="board-value"),
        None if hidden else _rounding(board, lang),
        class_="board-heading",
    )
    rows: list[Markup] = []
    if matrix := board.matrix:
        notes = (tag("span", note, class_="board-remark") for note in matrix.notes)
        rows.append(_line(say(lang, "board.matrix"), typeset(matrix.equation), *notes))
    if working := board.working:
        rows += [
            _line(say(lang, "board.general"), typeset(working.general)),
            _line(say(lang, "board.substituted"), typeset(working.substituted)),
        ]
        if not hidden:
            rows.append(_line(say(lang, "board.numeric"), _numbers(working, lang)))
    for part in board.parts:
        general = tag("span", typeset(part.general), class_="board-part")
        numbers = tag("span", typeset(_left(part)), _numbers(part, lang), class_="board-part")
        rows.append(_line(say(lang, "board.where"), general, None if hidden else numbers))
    source = tag("span", say(lang, "board.line", line=board.line), class_="board-caption")
    return tag(
        "div",
        heading,
        rows,
        (tag("p", note, class_="board-note") for note in board.notes),
        tag("p", source, tag("code", board.code), class_="board-source") if board.line else None,
        class_="blackboard",
    )
