"""Sets a stage out as its equations, with a heatmap in the place of each matrix."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from anatomy.core.catalogue import Language
from anatomy.core.types import Equation, Region, Term, Window
from anatomy.render import figure, fitting, heatmap
from anatomy.render.figure import Figure
from anatomy.render.fitting import Fitter, Line, Passage, PlacedTerm, Room
from anatomy.render.look import DETAILS, NUMBERS, Folds, Look, zeros
from anatomy.render.markup import Markup, join, tag


@dataclass(frozen=True, eq=False)
class Subject:
    """A stage's equations and figures, and the cells that the layout must keep in view."""

    equations: tuple[Equation, ...]
    figures: Mapping[str, Figure]
    focus: str  # the step whose equation is in focus
    current: str  # the matrix that has the selection: that step, or a weight that it reads
    lang: Language
    inputs: Sequence[Region] = ()  # of the selected cell
    pointed: Sequence[Region] = ()  # by a lesson
    kept: Sequence[Region] = ()  # other cells that are never folded away
    unfolded: Collection[str] = ()  # the matrices whose zeros the reader has opened


@dataclass(frozen=True)
class Layout:
    lines: tuple[Line, ...]
    looks: Mapping[str, Look]
    unfolded: frozenset[str]

    @property
    def passages(self) -> list[tuple[Passage, ...]]:
        return [line.passages for line in self.lines]

    @property
    def heights(self) -> list[int]:
        return [line.box.above + line.box.below for line in self.lines]


def matrices(equations: Sequence[Equation]) -> list[str]:
    """Each matrix of these equations, once."""
    terms = (term for step, terms in equations for term in (*terms, Term("matrix", step)))
    return list(dict.fromkeys(term.text for term in terms if term.kind == "matrix"))


def arrange(subject: Subject, room: Room | None) -> Layout:
    """With no `room` to keep to, every matrix has its numbers."""
    names = matrices(subject.equations)
    found = {name: _folds(subject, subject.figures[name]) for name in names}
    unfolded = frozenset(name for name in subject.unfolded if any(found.get(name, ())))
    shown = tuple(
        (subject.figures[name], Folds() if name in unfolded else found[name]) for name in names
    )
    pointed = tuple(name for name in names if any(name == each.step for each in subject.pointed))
    about = subject.equations, subject.focus, subject.current, pointed, subject.lang
    return _fitted(shown, *about, unfolded, room)


def _folds(subject: Subject, shown: Figure) -> Folds:
    """An input keeps the one row or column that it lies in, but not those that it crosses."""
    if shown.overview is not None:  # a window's cells stay in step with a drag
        return Folds()
    grids = [panel.grid for panel in figure.subfigures(shown, subject.lang)]
    kept: list[Window] = []
    for grid in grids:
        kept += filter(None, (heatmap.box(grid, r) for r in (*subject.pointed, *subject.kept)))
        for box in filter(None, (heatmap.box(grid, region) for region in subject.inputs)):
            kept.append(Window(box.top, box.left, int(box.rows == 1), int(box.columns == 1)))
    return zeros(grids, kept)


@lru_cache(maxsize=4)  # most clicks change none of this
def _fitted(
    shown: tuple[tuple[Figure, Folds], ...],
    equations: tuple[Equation, ...],
    focus: str,
    current: str,
    pointed: tuple[str, ...],
    lang: Language,
    unfolded: frozenset[str],
    room: Room | None,
) -> Layout:
    passages = fitting.passages(equations, focus)
    boxes = {
        each.grid.step: {detail: figure.box(each, lang, Look(detail, folds)) for detail in DETAILS}
        for each, folds in shown
    }
    names = {each.grid.step: each.name for each, _ in shown}
    fitter = Fitter(passages, boxes, names, room or fitting.USUAL_ROOM)
    fitter.details |= dict.fromkeys((current, *unfolded) if room else boxes, NUMBERS)
    near = matrices([each for each in equations if each.step == focus])
    weights = [each.grid.step for each, _ in shown if each.is_weight]
    fitter.fit(pointed, [*near, current], weights)
    looks = {each.grid.step: Look(fitter.details[each.grid.step], folds) for each, folds in shown}
    return Layout(tuple(fitter.lines()), looks, unfolded)


def html(layout: Layout, figures: Mapping[str, Figure], draw: Callable[[str], Markup]) -> Markup:
    """`draw` gives the element that stands for a matrix."""

    def written(piece: PlacedTerm) -> Markup:
        kind, text = piece.term
        if piece.is_drawn:
            return draw(text)
        text = figures[text].name if kind == "matrix" else text
        style = f"width:{fitting.width_of(piece.term, text)}px"
        base, _, subscript = text.partition("_") if kind == "scalar" else (text, "", "")
        content = base, subscript and tag("sub", subscript)
        return tag("span", content, class_=f"term {kind}", style=style)

    def equation(passage: Passage) -> Markup:
        pieces = passage.pieces[passage.pieces[0].term.text == "," :]
        return tag("div", map(written, pieces), class_="equation" + " focus" * passage.is_focus)

    return join(tag("div", map(equation, line.passages), class_="line") for line in layout.lines)
