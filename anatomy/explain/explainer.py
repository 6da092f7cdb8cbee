"""Answers questions about one trace: what its axes mean, and a cell's inputs and board."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import StepError
from anatomy.core.types import MatrixForm, Working
from anatomy.explain import fitted, matrix, matrix_notation
from anatomy.explain.axes import Axes, AxisMaps
from anatomy.explain.board import Words, Writer
from anatomy.explain.check import Checked, check
from anatomy.explain.formula import Formulas
from anatomy.explain.letters import letters
from anatomy.explain.movement import is_piecewise
from anatomy.trace.graph import is_shown, reads
from anatomy.trace.nodes import Gradient, Node, Outside, Step

# A teacher's code can use numpy in ways that a rule gets wrong. Then the cell has no formula.
_MISREAD = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


@dataclass(frozen=True)
class Explanation:
    checked: Checked | None  # None where the cell has no formula that can be trusted
    workings: list[Working]
    notes: list[str]
    matrix: MatrixForm | None = None


def _formulas_of(step: Node) -> Formulas | None:
    try:
        return Formulas(step) if isinstance(step, Step) and step.args else None
    except _MISREAD:
        return None


def _equation_of(formulas: Formulas) -> matrix.MatrixEquation | None:
    try:
        with np.errstate(all="ignore"):
            return matrix.equation_of(formulas)
    except _MISREAD:
        return None


class Explainer:
    def __init__(
        self,
        steps: Mapping[str, Step],
        known: Callable[[Node], tuple[str, ...] | None],
        memo: dict[object, AxisMaps],
    ) -> None:
        """Runs of a program whose indexing never depends on its values may share one `memo`."""
        self.formulas = cache(_formulas_of)
        self._equation = cache(_equation_of)
        self._axes = Axes(steps, self.formulas, known)
        self._memo = memo
        self._places: dict[Node, AxisMaps] = {}

    def places(self, step: Node, node: Node) -> AxisMaps:
        """What runs along each axis of `node`: a step, a weight or one of `step`'s parts."""
        if node not in self._places:
            key = self._key(step, node)
            if key is None:
                self._places[node] = self._find_places(step, node)
            elif key in self._memo:
                self._places[node] = self._memo[key]
            else:
                self._places[node] = self._memo[key] = self._find_places(step, node)
        return self._places[node]

    def _key(self, step: Node, node: Node) -> object:
        """What `node` is known by in other runs. Which parts a step has may depend on its size."""
        if is_shown(node):
            return node.name, tuple(size == 1 for size in node.shape)
        formulas = self.formulas(step)
        name = formulas.names.get(node) if formulas else None
        return (step.name, step.shape, name, node.line, node.shape) if name else None

    def _find_places(self, step: Node, node: Node) -> AxisMaps:
        try:
            return self._axes.of(node, self.formulas(step))
        except _MISREAD:
            return (None,) * len(node.shape)

    def part(self, step: Node, name: str) -> Node:
        formulas = self.formulas(step)
        parts = (
            {own: n for n, own in formulas.names.items() if formulas.is_part(n)} if formulas else {}
        )
        if name not in parts:
            raise StepError("error.step", name=f"{step.name}:{name}", known=step.name)
        return parts[name]

    def check(self, step: Node, node: Node, cell: tuple[int, ...]) -> Checked | None:
        formulas = self.formulas(step)
        try:
            with np.errstate(all="ignore"):
                checked = formulas and check(formulas, node, cell)
        except _MISREAD:
            return None
        return checked if checked and checked.agrees else None

    def explain(
        self,
        step: Step,
        node: Node,
        cell: tuple[int, ...],
        words: Words,
        lang: Language,
        full: bool,
        digits: int,
    ) -> Explanation:
        formulas, checked = self.formulas(step), self.check(step, node, cell)
        if formulas is None or checked is None:
            reason = step.doubt or "doubt.formula"
            return Explanation(None, [], [say(lang, reason, line=step.line, limit=step.limit)])
        shown = {source.name.rpartition(".")[2] for source in reads(step)}
        writer = Writer(formulas, words, lang, full, digits)
        with np.errstate(all="ignore"):
            workings = writer.workings(node, cell)
        notes = []
        if line := fitted.line_of_values(formulas):
            notes.append(say(lang, "note.fitted_values", line=line))
        elif fitted.holds_a_length(formulas, partial(self.places, step)):
            notes.append(say(lang, "note.fitted_length"))
        notes += [
            say(lang, key, name=writer.name(box), line=box.line, call=box.name)
            for box in checked.boxes
            for key in [box.note if isinstance(box, Outside) else "note.opaque"]
        ]
        notes += [
            say(lang, "note.piecewise", name=writer.name(part), line=part.line)
            for part in list(filter(is_piecewise, formulas.names))[-1:]
        ]
        notes += [
            say(lang, "note.changed", name=name, step=name.rstrip("′″"), line=part.line)
            for part, name in formulas.names.items()
            if name.endswith(("′", "″")) and name.rstrip("′″") in shown
        ]
        if isinstance(step, Gradient) and step.is_unused:
            notes.append(say(lang, "note.gradient.unused", name=step.target.name))
        elif letters(step) != step.letters:
            used = ", ".join(letters(step))
            notes.append(say(lang, "note.letters", line=step.line, letters=used))
        equation = self._equation(formulas) if node is step else None
        form = matrix_notation.written(equation, writer.name, lang) if equation else None
        return Explanation(checked, workings, notes[:8], form)
