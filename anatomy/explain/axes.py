"""Finds what runs along each axis of a step, by following its formula back to known arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from anatomy.explain.evaluate import Evaluator
from anatomy.explain.expression import (
    Apply,
    Expr,
    Index,
    Read,
    Reduce,
    Var,
    as_linear,
    children,
    free_vars,
    linear,
)
from anatomy.explain.formula import Formulas
from anatomy.explain.letters import letters
from anatomy.explain.movement import is_piecewise
from anatomy.trace.graph import last_write
from anatomy.trace.nodes import Elementwise, Gradient, Input, Local, Measured, Node, Step, Weight


@dataclass(frozen=True)
class AxisMap:
    """Where a cell lies along a known axis: `offset` plus each of its indices times a stride.

    An axis that was shuffled or pieced together then looks that up in `table`.
    """

    meaning: str
    strides: tuple[int, ...]
    offset: int = 0
    table: tuple[int, ...] | None = None
    of_input: bool = field(default=False, compare=False)

    def looked_up(self, at: int) -> int:
        """Negative where the cell has no place on the known axis."""
        if self.table is None:
            return at
        return self.table[at] if 0 <= at < len(self.table) else -1


AxisMaps = tuple[AxisMap | None, ...]
_Found = dict[int, AxisMap]  # by axis


def _own(meaning: str, axis: int, rank: int, of_input: bool = False) -> AxisMap:
    return AxisMap(meaning, tuple(int(other == axis) for other in range(rank)), of_input=of_input)


def _unsure(axis: int, rank: int) -> AxisMap:
    """For an axis whose entries were mixed up: it gets no labels, not even by its letter."""
    return _own("", axis, rank)


def _tabled(place: AxisMap, axis: int, rank: int, table: list[int]) -> AxisMap:
    own = _own(place.meaning, axis, rank, place.of_input)
    return own if table == list(range(len(table))) else replace(own, table=tuple(table))


def _is_shifted(place: AxisMap) -> bool:
    return place.offset != 0 or min(place.strides) < 0 or place.table is not None


def _merit(place: AxisMap) -> tuple[bool, ...]:
    return place.of_input, bool(place.meaning), not _is_shifted(place)


class Axes:
    def __init__(
        self,
        steps: Mapping[str, Step],
        formulas: Callable[[Node], Formulas | None],
        known: Callable[[Node], tuple[str, ...] | None],
    ) -> None:
        """`known` gives the meaning of each axis of a weight or an input."""
        self._steps, self._formulas, self._known = steps, formulas, known
        self._followed: dict[Node, AxisMaps] = {}

    def of(self, node: Node, formulas: Formulas | None) -> AxisMaps:
        """For a part, `formulas` are those of its step."""
        places = self._follow(node, formulas)
        if isinstance(node, Gradient):
            return places
        if formulas and formulas.is_part(node) and not is_piecewise(node):
            return self._like_step(node, places, formulas)
        if not isinstance(node, Step):
            return places
        return tuple(place or self._by_letter(node, axis) for axis, place in enumerate(places))

    def _follow(self, node: Node, formulas: Formulas | None) -> AxisMaps:
        if isinstance(node, Gradient):
            return self.of(node.target, None)
        if isinstance(node, Step) and node.replaced and node.args:  # a new value moves no axis
            return self._follow(_as_computed(node), None)
        if node not in self._followed:
            rank = len(node.shape)
            found: _Found = {}
            if isinstance(node, Weight | Input | Measured):
                known = enumerate(self._known(node) or ())
                found = {k: _own(m, k, rank, isinstance(node, Input)) for k, m in known if m}
            elif isinstance(node, Step):
                formulas = self._formulas(node)
            is_built = formulas and (isinstance(node, Step) or formulas.is_part(node))
            if formulas and is_built and not is_piecewise(node):
                formula = formulas.of(node)
                found = self._within(formula.body, formula.index, formulas)
            if write := last_write(node.args[0] if is_built and isinstance(node, Step) else node):
                before = write.args[0]
                while isinstance(before, Local | Elementwise) and _is_copy(before, formulas):
                    before = before.args[0]
                kept = enumerate(self._follow(before, formulas))  # a write moves no axis
                found |= {axis: place for axis, place in kept if place}
            self._followed[node] = tuple(map(found.get, range(rank)))
        return self._followed[node]

    def _within(self, expr: Expr, index: Index, formulas: Formulas) -> _Found:
        """The best place that `expr` gives to each of a formula's own indices."""
        match expr:
            case Apply("choose", (holds, then, otherwise)):
                one, other = (self._within(side, index, formulas) for side in (then, otherwise))
                return {k: _joined(holds, one.get(k), other.get(k), index, k) for k in one | other}
            case Reduce("sort" | "argsort", _, body, Var() as at) if at in index:
                axis = index.index(at)
                return self._within(body, index, formulas) | {axis: _unsure(axis, len(index))}
        found: _Found = {}

        def offer(more: _Found) -> None:
            for axis, place in more.items():
                if axis not in found or _merit(place) > _merit(found[axis]):
                    found[axis] = place

        if isinstance(expr, Read):
            for place in filter(None, self._follow(expr.node, formulas)):
                offer(_in_terms_of(index, expr, place))
        for child in children(expr):
            merits = list(map(_merit, found.values()))
            if len(found) == len(index) and any(map(all, merits)) and all(m[2] for m in merits):
                break
            offer(self._within(child, index, formulas))
        return found

    def _like_step(self, part: Node, places: AxisMaps, formulas: Formulas) -> AxisMaps:
        """A part's axis that is made from nothing means what its letter means in the step."""
        step, rank = formulas.step, len(part.shape)
        meanings = {
            (letter, step.shape[axis]): place
            for axis, (letter, place) in enumerate(
                zip(letters(step), self.of(step, None), strict=True)
            )
            if place and place == _own(place.meaning, axis, len(step.shape))
        }
        own = (
            meanings.get((getattr(var, "letter", ""), size))
            for var, size in zip(formulas.of(part).index, part.shape, strict=True)
        )
        return tuple(
            place or (like and _own(like.meaning, axis, rank, like.of_input))
            for axis, (place, like) in enumerate(zip(places, own, strict=True))
        )

    def _by_letter(self, step: Step, axis: int) -> AxisMap | None:
        """An axis made from nothing, such as by `np.arange`, goes by its shape comment: it means
        what the nearest step of the same stack means by that letter."""
        order = list(self._steps.values())
        here, letter = order.index(step), letters(step)[axis]
        if letter not in step.letters:
            return None
        nearest = sorted(range(len(order)), key=lambda number: abs(number - here))[1:8]
        for other in (order[number] for number in nearest):
            same_stack = other.name.partition(".")[0] == step.name.partition(".")[0]
            if same_stack and letter in letters(other):
                theirs = letters(other).index(letter)
                place = self._follow(other, None)[theirs]
                fits = other.shape[theirs] == step.shape[axis]
                if fits and place and place == _own(place.meaning, theirs, len(other.shape)):
                    return _own(place.meaning, axis, len(step.shape), place.of_input)
        return None


def _as_computed(step: Step) -> Step:
    assert step.replaced
    return replace(step, args=step.replaced.args, held=step.replaced.held, replaced=None)


def _is_copy(node: Node, formulas: Formulas | None) -> bool:
    is_same = isinstance(node, Local) or node.name == "positive"
    return (
        is_same and node.args[0].shape == node.shape and not (formulas and formulas.is_part(node))
    )


def _values(expr: Expr, var: Var) -> list[int]:
    values = Evaluator().value(expr, {var: np.arange(var.size)}, 1)
    return list(map(int, np.broadcast_to(values, var.size)))


def _in_terms_of(index: Index, read: Read, place: AxisMap) -> _Found:
    """A place that depends on a formula's own indices alone belongs to the fastest of them."""
    where = linear(list(zip(place.strides, read.index, strict=True)), place.offset)
    strides = {term: stride for stride, term in as_linear(where).terms}
    if strides and all(term in index for term in strides):
        fastest = min(strides, key=lambda term: abs(strides[term]))
        moved = tuple(strides.get(var, 0) for var in index)
        return {
            index.index(fastest): replace(place, strides=moved, offset=as_linear(where).constant)
        }
    # The rows of an input are followed one by one through a roll, a shuffle or a selection.
    used = free_vars(where)
    if not (place.of_input and used <= set(index)):
        return {}
    others = (at for stride, at in zip(place.strides, read.index, strict=True) if not stride)
    own = used.difference(*map(free_vars, others))
    if len(used) > 1 or not own:
        return {index.index(var): _unsure(index.index(var), len(index)) for var in own}
    (var,) = used
    table = list(map(place.looked_up, _values(where, var)))
    return {index.index(var): _tabled(place, index.index(var), len(index), table)}


def _joined(
    holds: Expr, one: AxisMap | None, other: AxisMap | None, index: Index, axis: int
) -> AxisMap:
    """The place of an axis that comes from `one` array where `holds`, and else from the `other`."""
    var, rank = index[axis], len(index)
    best = max(filter(None, (one, other)), key=_merit)
    if one == other:
        return best
    if not (isinstance(var, Var) and free_vars(holds) == {var}):
        return _unsure(axis, rank) if one and other else best

    def along(place: AxisMap | None, at: int) -> int:
        if not place or place.meaning != best.meaning or np.count_nonzero(place.strides) > 1:
            return -1
        return place.looked_up(place.offset + place.strides[axis] * at)

    table = [along(one if is_one else other, at) for at, is_one in enumerate(_values(holds, var))]
    return _tabled(best, axis, rank, table)
