"""Finds what runs along each axis of a step, by following its formula back to known arrays."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from anatomy.explain.expression import Expr, Linear, Read, as_linear, linear, walk
from anatomy.explain.formula import Formulas, letters
from anatomy.explain.movement import is_piecewise
from anatomy.trace.graph import Node, last_write


@dataclass(frozen=True)
class Place:
    """Where a cell lies along a known axis: `offset` plus each of its indices times a stride."""

    meaning: str
    strides: tuple[int, ...]
    offset: int = 0


Places = tuple[Place | None, ...]


def _own(meaning: str, axis: int, rank: int) -> Place:
    return Place(meaning, tuple(int(other == axis) for other in range(rank)))


class Axes:
    def __init__(
        self,
        steps: Mapping[str, Node],
        formulas: Callable[[Node], Formulas | None],
        known: Callable[[Node], tuple[str, ...] | None],
    ) -> None:
        """`known` gives the meaning of each axis of a weight or an input."""
        self._steps, self._formulas, self._known = steps, formulas, known
        self._followed: dict[Node, Places] = {}

    def of(self, node: Node, formulas: Formulas | None) -> Places:
        """For a part, `formulas` are those of its step."""
        places = self._follow(node, formulas)
        if formulas and formulas.is_part(node) and not is_piecewise(node):
            return self._like_step(node, places, formulas)
        if node.kind != "step":
            return places
        return tuple(place or self._by_letter(node, axis) for axis, place in enumerate(places))

    def _follow(self, node: Node, formulas: Formulas | None) -> Places:
        if node not in self._followed:
            rank = len(node.shape)
            places: list[Place | None] = [None] * rank
            if node.kind in ("weight", "input"):
                places = [
                    _own(m, k, rank) if m else None for k, m in enumerate(self._known(node) or ())
                ] or places
            elif node.kind == "step":
                formulas = self._formulas(node)
            is_built = formulas and (node.kind == "step" or formulas.is_part(node))
            if node.kind != "step" and (write := last_write(node)):  # a write moves no axis
                places = list(self._follow(write.args[0], formulas))
            elif formulas and is_built and not is_piecewise(node):
                for axis, place in self._candidates(node, formulas):
                    if places[axis] is None or _is_shifted(places[axis]) > _is_shifted(place):
                        places[axis] = place
                    if all(place and not _is_shifted(place) for place in places):
                        break
            self._followed[node] = tuple(places)
        return self._followed[node]

    def _candidates(self, node: Node, formulas: Formulas) -> Iterator[tuple[int, Place]]:
        formula = formulas.of(node)
        for read in walk(formula.body):
            if isinstance(read, Read):
                for place in filter(None, self._follow(read.node, formulas)):
                    pairs = list(zip(place.strides, read.index, strict=True))
                    where = as_linear(linear(pairs, place.offset))
                    if found := _in_terms_of(formula.index, where, place.meaning):
                        yield found

    def _like_step(self, part: Node, places: Places, formulas: Formulas) -> Places:
        """A part's axis that is made from nothing means what its letter means in the step."""
        step, rank = formulas.step, len(part.shape)
        meanings = {
            (letter, step.shape[axis]): place.meaning
            for axis, (letter, place) in enumerate(
                zip(letters(step), self.of(step, None), strict=True)
            )
            if place and place == _own(place.meaning, axis, len(step.shape))
        }
        own = [
            (getattr(var, "letter", ""), size)
            for var, size in zip(formulas.of(part).index, part.shape, strict=True)
        ]
        return tuple(
            place or (_own(meanings[key], axis, rank) if key in meanings else None)
            for axis, (place, key) in enumerate(zip(places, own, strict=True))
        )

    def _by_letter(self, step: Node, axis: int) -> Place | None:
        """An axis made from nothing, such as by `np.arange`, goes by its shape comment: it means
        what the nearest step of the same stack means by that letter."""
        order = list(self._steps.values())
        here, letter = order.index(step), letters(step)[axis]
        if letter not in step.detail.letters:
            return None
        nearest = sorted(range(len(order)), key=lambda number: abs(number - here))[1:8]
        for other in (order[number] for number in nearest):
            same_stack = other.name.partition(".")[0] == step.name.partition(".")[0]
            if same_stack and letter in letters(other):
                theirs = letters(other).index(letter)
                place = self._follow(other, None)[theirs]
                fits = other.shape[theirs] == step.shape[axis]
                if fits and place and place == _own(place.meaning, theirs, len(other.shape)):
                    return _own(place.meaning, axis, len(step.shape))
        return None


def _is_shifted(place: Place | None) -> bool:
    return place is None or place.offset != 0 or min(place.strides) < 0


def _in_terms_of(index: tuple[Expr, ...], where: Linear, meaning: str) -> tuple[int, Place] | None:
    """A place that depends on a formula's own indices alone belongs to the fastest of them."""
    strides = {term: stride for stride, term in where.terms}
    if not strides or any(term not in index for term in strides):
        return None
    fastest = min(strides, key=lambda term: abs(strides[term]))
    place = Place(meaning, tuple(strides.get(var, 0) for var in index), where.constant)
    return index.index(fastest), place
