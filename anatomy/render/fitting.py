"""Breaks a stage's equations into lines, and gives each matrix as much detail as there is room for.

The equation in focus comes first: its result has numbers, and its operands are in view with it.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from anatomy.core.types import Equation, Term
from anatomy.render import lettering
from anatomy.render.look import DETAILS, NUMBERS, TILES, Detail

PADDING = 10  # around the whole
LINE_GAP = 8
PASSAGE_GAP = 36  # between two equations on one line
_NARROW = 600


class Extent(NamedTuple):
    """The room that something takes, above and below the line on which the signs stand."""

    width: int
    above: int = 16
    below: int = 16


class Room(NamedTuple):
    width: float
    height: float  # that the whole stage should keep to
    most: float  # the height that the equation in focus may take


USUAL_ROOM = Room(1360, 480, 540)  # on a laptop


class PlacedTerm(NamedTuple):
    term: Term
    is_drawn: bool = False  # a matrix has one heatmap, and is only named elsewhere


class Passage(NamedTuple):
    """An equation with those that go on from its result, or the part of these on one line."""

    pieces: tuple[PlacedTerm, ...]
    is_focus: bool

    @property
    def drawn(self) -> list[str]:
        return [piece.term.text for piece in self.pieces if piece.is_drawn]


class Line(NamedTuple):
    passages: tuple[Passage, ...]
    box: Extent


Boxes = Mapping[str, Mapping[Detail, Extent]]


def passages(equations: Sequence[Equation], focus: str) -> list[Passage]:
    """An arrow from the result before it continues that equation: scores → attn."""
    chains: list[tuple[list[Term], set[str]]] = []
    for step, terms in equations:
        is_arrow = len(terms) == 2 and terms[1].kind == "arrow"
        if chains and is_arrow and chains[-1][0][-1] == terms[0]:
            terms = terms[1:]
        else:
            chains.append(([], set()))
        chains[-1][0].extend((*terms, Term("matrix", step)))
        chains[-1][1].add(step)
    homes: dict[Term, tuple[int, int]] = {}
    for at in sorted(range(len(chains)), key=lambda at: focus not in chains[at][1]):
        for place, term in enumerate(chains[at][0]):
            if term.kind == "matrix":
                homes.setdefault(term, (at, place))
    found = [
        Passage(
            tuple(
                PlacedTerm(term, homes.get(term) == (at, place)) for place, term in enumerate(terms)
            ),
            focus in steps,
        )
        for at, (terms, steps) in enumerate(chains)
    ]
    return [each for each in found if len(each.pieces) > 1 or each.drawn]


def width_of(term: Term, text: str) -> int:
    """The width of a term that is written as text, and not drawn as a heatmap."""
    size, space = {"sign": (0, 30), "arrow": (14, 30), "matrix": (17, 6), "scalar": (19, 6)}.get(
        term.kind, (0, 14)
    )
    return round(lettering.width(text, size)) + space


class Fitter:
    """Tries more detail for one matrix after another, and keeps what fits."""

    def __init__(
        self, passages: Sequence[Passage], boxes: Boxes, names: Mapping[str, str], room: Room
    ) -> None:
        self._passages, self._boxes, self._room = passages, boxes, room
        self._plain = {
            term: Extent(width_of(term, names.get(term.text, term.text)))
            for passage in passages
            for term, _ in passage.pieces
        }
        self.details = dict.fromkeys(boxes, DETAILS[0])

    def fit(self, pointed: Sequence[str], near: Sequence[str], weights: Sequence[str]) -> None:
        """`near` are the matrices of the equation in focus. Data has the first claim on room."""
        room, watched = self._room, {*pointed, *near}
        is_whole = self._height(self._boxes) <= room.most
        data = [name for name in self._boxes if name not in weights]
        # A wide weight's numbers would crowd out the rest, and the board has those in use.
        narrow = [name for name in weights if self._boxes[name][NUMBERS].width <= _NARROW]
        for detail in DETAILS[1:]:
            for name in pointed:
                self._enlarge(name, detail, watched, room.most)
            for name in near if detail <= TILES else ():
                self._enlarge(name, detail, self._boxes if is_whole else watched, room.most)
        for names, detail in (
            ([name for name in (*data, *narrow) if name in near], NUMBERS),
            (self._boxes, DETAILS[1]),
            (data, TILES),
            (data, NUMBERS),
            (weights, TILES),
            (narrow, NUMBERS),
        ):
            for name in names:
                self._enlarge(name, detail, self._boxes, room.height)

    def _enlarge(self, name: str, detail: Detail, watched: Collection[str], height: float) -> None:
        before = self.details[name]
        if detail <= before or self._boxes[name][detail].width > self._width - 30:
            return
        self.details[name] = detail
        if (needed := self._height(watched)) > height:
            self.details[name] = before
            if needed <= self._height(watched):  # it takes room that was going spare
                self.details[name] = detail

    @property
    def _width(self) -> float:
        return self._room.width - 2 * PADDING

    def _height(self, watched: Collection[str]) -> int:
        """The height from the first line that has one of these matrices to the last."""
        lines = self.lines()
        places = [
            at
            for at, line in enumerate(lines)
            if any(name in watched for passage in line.passages for name in passage.drawn)
        ]
        boxes = [line.box for line in lines[places[0] : places[-1] + 1]]
        return sum(box.above + box.below + LINE_GAP for box in boxes) - LINE_GAP + 2 * PADDING

    def box(self, piece: PlacedTerm) -> Extent:
        term = piece.term
        return (
            self._boxes[term.text][self.details[term.text]] if piece.is_drawn else self._plain[term]
        )

    def lines(self) -> list[Line]:
        """An equation shares a line only if all of it fits there."""
        lines: list[Line] = []
        for passage in self._passages:
            first, *rest = self._broken(passage)
            shared = _beside([lines[-1].box, Extent(PASSAGE_GAP), first.box]) if lines else None
            if shared and not rest and shared.width <= self._width:
                lines[-1] = Line((*lines[-1].passages, passage), shared)
            else:
                lines += [first, *rest]
        return lines

    def _broken(self, passage: Passage) -> list[Line]:
        """A line ends before the sign that leads to a heatmap for which it has no room."""
        pieces, boxes = passage.pieces, list(map(self.box, passage.pieces))
        starts, sign, width = [0], 0, 0
        for at, (piece, box) in enumerate(zip(pieces, boxes, strict=True)):
            width += box.width
            if piece.term.kind in ("sign", "arrow") and _leads_to_heatmap(pieces[at + 1 :]):
                sign = at
            if width > self._width and sign > starts[-1]:
                starts.append(sign)
                width = sum(each.width for each in boxes[sign : at + 1])
        return [
            Line((Passage(pieces[start:stop], passage.is_focus),), _beside(boxes[start:stop]))
            for start, stop in zip(starts, (*starts[1:], len(pieces)), strict=True)
        ]


def _leads_to_heatmap(pieces: Sequence[PlacedTerm]) -> bool:
    return next(piece.is_drawn for piece in pieces if piece.term.kind != "bracket")


def _beside(boxes: Sequence[Extent]) -> Extent:
    widths, above, below = zip(*boxes, strict=True)
    return Extent(sum(widths), max(above), max(below))
