"""One forward pass: its arrays by name, what their axes mean, and the derivation of any cell."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from anatomy import guard
from anatomy.core.catalogue import DEFAULT_LANGUAGE, LANGUAGES, Language, say
from anatomy.core.errors import SettingError, StepError
from anatomy.core.intervention import Intervention
from anatomy.core.names import resolve
from anatomy.core.phrase import Phrase
from anatomy.core.types import Axis, Board, Cell, Entry, Grid, Index, Region, Scale, Stack, Window
from anatomy.explain.board import answer
from anatomy.explain.explainer import Explainer
from anatomy.explain.letters import distinct, letters
from anatomy.render.colour import scale_of
from anatomy.runtime.derivation import Derivation, regions_of
from anatomy.runtime.execution import Executable, Recorded
from anatomy.runtime.interventions import Context
from anatomy.runtime.labels import Labels, known_axes
from anatomy.trace.graph import reads
from anatomy.trace.nodes import Node, Step, Weight
from anatomy.trace.terms import Symbolic
from anatomy.trace.values import unwrap

if TYPE_CHECKING:
    from anatomy.gradients.backward import Backward
    from anatomy.render.notebook import Heatmaps

_WHOLE = Window()
_DIGITS = range(3, 13)
_WEIGHT_LETTERS = {"word": "v", "": "i", "dim": "d", "neuron": "n", "expert": "e"}


class Run:
    def __init__(self, model: Executable, ids: Mapping[Stack, Sequence[int]], recorded: Recorded):
        self.model, self.ids, self.recorded = model, ids, recorded
        self.steps = list(recorded.steps)
        self.output, self.next_probs = recorded.results.vectors.cells, recorded.next_probs
        self.printed = recorded.printed
        tokenizers = model.preset.tokenizers
        tokens = {stack: tokenizers[stack].labels(ids[stack]) for stack in ids}
        self.tokens = tokens.get("encoder") or tokens["decoder"]
        self.target_tokens = tokens["decoder"] if len(ids) == 2 else []
        self._nodes = {**recorded.weights, **recorded.steps}
        memo = {} if model.is_edited else model.axes_memo
        self._explainer = Explainer(recorded.steps, known_axes, memo)
        self._labels = Labels(model.preset, tokens, self._explainer)
        self._scales: dict[Node, Scale] = {}

    def __repr__(self) -> str:
        return f"<Run of {self.model.preset.name}: {' '.join(self.tokens)}>"

    @property
    def text(self) -> str:
        """What the tokens spell, with an encoder-decoder's target after an arrow."""
        tokenizers = self.model.preset.tokenizers
        texts = (tokenizers[stack].decode(ids).strip() for stack, ids in self.ids.items())
        return " → ".join(filter(None, texts))

    @cached_property
    def misfits(self) -> tuple[Phrase | None, ...]:
        """For each of the model's interventions, why this run lacks it, if it does not fit."""
        context, steps = Context(self.model.preset, self.ids), self.recorded.steps
        return tuple(context.misfit(x, steps.get(x.step)) for x in self.model.interventions)

    @property
    def interventions(self) -> list[Intervention]:
        """Those that were applied."""
        pairs = zip(self.model.interventions, self.misfits, strict=True)
        return [each for each, misfit in pairs if each.is_on and not misfit]

    def _repr_html_(self) -> str:
        return self.show()._repr_html_()

    def show(self, *names: str, lang: Language = DEFAULT_LANGUAGE) -> "Heatmaps":
        """These steps or weights, or else every step, as heatmaps for a notebook."""
        from anatomy.render import notebook

        matrices = [
            (self._node(name).name, lead)
            for name in names or self.steps
            for lead in np.ndindex(self.shape(name)[:-2])
        ]
        grids = [self.grid(*each, notebook.CORNER, lang) for each in notebook.chosen(matrices)]
        return notebook.Heatmaps(grids, len(matrices), lang)

    def __getitem__(self, name: str) -> np.ndarray:
        """A step's or a weight's array, read-only."""
        return np.asarray(self._node(name).value)

    def __contains__(self, name: str) -> bool:
        return any(full == name or full.endswith(f".{name}") for full in self._nodes)

    def symbolic(self, name: str) -> Symbolic:
        """A step or a weight to build further nodes on."""
        return Symbolic.like(self._node(name))

    def shape(self, name: str) -> Index:
        return self._node(name).shape

    def entry(self, name: str) -> Entry:
        node = self._node(name)
        lead = self._letters(node)[0] if len(node.shape) > 2 else ""
        if not isinstance(node, Step):
            return Entry(node.name, node.shape, lead=lead)
        sources = tuple(source.name for source in reads(node))
        return Entry(node.name, node.shape, node.line, node.functions, sources, lead)

    def axes(self, name: str) -> tuple[Axis, ...]:
        node = self._node(name)
        meanings = [place.meaning if place else "" for place in self._explainer.places(node, node)]
        return tuple(map(Axis, self._letters(node), node.shape, meanings))

    def _letters(self, node: Node) -> tuple[str, ...]:
        if not isinstance(node, Weight):
            return letters(node)
        meanings = known_axes(node) or ("",) * len(node.shape)
        return distinct([_WEIGHT_LETTERS.get(m.rpartition(".")[2], "k") for m in meanings])

    def labels(
        self, name: str, axis: int, lang: Language = DEFAULT_LANGUAGE, lead: Index = ()
    ) -> list[str]:
        """The name of each place on an axis. `lead` gives the first indices, such as the head."""
        node = self._node(name)
        axis %= len(node.shape)
        return self._labels.along(node, axis, lang, lead, range(node.shape[axis]))

    def grid(
        self,
        name: str,
        lead: Index = (),
        window: Window = _WHOLE,
        lang: Language = DEFAULT_LANGUAGE,
    ) -> Grid:
        node, array, axes = self._node(name), self[name], self.axes(name)
        lead = checked_index(node.name, node.shape[:-2], lead)
        matrix = np.atleast_2d(array[lead])
        rows = range(matrix.shape[0])[min(max(window.top, 0), matrix.shape[0] - 1) :][: window.rows]
        columns = range(matrix.shape[1])[min(max(window.left, 0), matrix.shape[1] - 1) :]
        columns = columns[: window.columns]
        if node not in self._scales:
            self._scales[node] = scale_of(array, axes[-1].kind if axes else "")
        is_cross = [axis.meaning for axis in axes[-2:]] == ["decoder.token", "encoder.token"]
        asking = self._predictions if is_cross else ()
        return Grid(
            node.name,
            axes,
            lead,
            Window(rows.start, columns.start, len(rows), len(columns)),
            matrix[rows.start : rows.stop, columns.start : columns.stop].astype(float),
            tuple(self._labels.along(node, array.ndim - 2, lang, lead, rows, asking)),
            tuple(self._labels.along(node, array.ndim - 1, lang, lead, columns)),
            self._scales[node],
        )

    @cached_property
    def _predictions(self) -> list[str]:
        """`I → read`: a target token reads the source for the word that it predicts."""
        logits = np.asarray(unwrap(self.recorded.logits))
        words = self.model.preset.tokenizers["decoder"].vocabulary
        if logits.shape != (len(self.target_tokens), len(words)):
            return []
        pairs = zip(self.target_tokens, logits.argmax(axis=-1).tolist(), strict=True)
        return [f"{token} → {words[best]}" for token, best in pairs]

    def inputs(self, name: str, *index: int) -> tuple[Region, ...]:
        step, node, cell = self._locate(name, index)
        return regions_of(self._explainer.check(step, node, cell))

    def explain(
        self,
        name: str,
        *index: int,
        lang: Language = DEFAULT_LANGUAGE,
        full: bool = False,
        digits: int = 3,
    ) -> Derivation:
        """`name` may be a part of a step, such as "ln1_out:mean". `full` writes long sums out.

        `digits` is the number of decimals; a line that needs more to be true gets more.
        """
        if lang not in LANGUAGES:
            raise SettingError("error.language", lang=lang)
        if not isinstance(digits, int | np.integer) or digits not in _DIGITS:
            raise SettingError("error.digits", least=_DIGITS[0], most=_DIGITS[-1])
        step, node, cell = self._locate(name, index)
        words = partial(self._labels.words, step, lang)
        board = Board(
            Cell(step.name if node is step else f"{step.name}:{name.partition(':')[2]}", cell),
            tuple(self._labels.of(step, node, axis, lang, cell) for axis in range(len(cell))),
            float(np.real(node.cells[cell])),
            node.line,
            guard.lines_of(self.model.source)[node.line - 1].strip() if node.line else "",
            working=None,
            parts=(),
            notes=(say(lang, f"note.weight.{self.model.preset.origin}"),),
            inputs=(),
            digits=int(digits),
        )
        if not isinstance(step, Step):
            if Cell(node.name, cell) in self.model.edited_cells:
                board = replace(board, notes=(say(lang, "note.weight.edited"),))
            return Derivation(board, board.value, lang, None)
        found = self._explainer.explain(step, node, cell, words, lang, full, board.digits)
        board = replace(
            board,
            working=found.workings[0] if found.workings else None,
            parts=tuple(found.workings[1:]),
            notes=(*self._changes_by_hand(step, node, cell, lang, board.digits), *found.notes),
            inputs=regions_of(found.checked),
            matrix=found.matrix,
        )
        value = float(np.real(found.checked.value)) if found.checked else board.value
        return Derivation(board, value, lang, found.checked)

    def _changes_by_hand(
        self, step: Step, node: Node, cell: Index, lang: Language, digits: int
    ) -> list[str]:
        own = (x for x in self.interventions if x.step == step.name and node is step)
        made = [each for each in own if each.holds(cell)]
        if not (made and step.replaced):
            return []
        before = answer(step.replaced.cells[cell].item(), digits).replace("-", "−")
        changes = say(lang, "course.list_separator").join(each.describe(lang) for each in made)
        return [say(lang, "intervention.note.replaced", changes=changes, before=before)]

    def backward(self) -> "Backward":
        """The loss of predicting each next token, and its gradient for every step and weight."""
        from anatomy.gradients.backward import Backward

        recorded = self.model.record_loss(self.ids, sampling=self.recorded.sampling)
        return Backward(Run(self.model.with_loss, self.ids, recorded))

    def with_steps(self, more: Mapping[str, Step]) -> "Run":
        steps = {**self.recorded.steps, **more}
        return Run(self.model, self.ids, replace(self.recorded, steps=steps))

    def cell(self, name: str, index: Sequence[Any]) -> Index:
        """The index, checked against the array's shape and counted from the start."""
        return self._locate(name, index)[2]

    def _node(self, name: str) -> Node:
        return self._nodes[resolve(str(name), self._nodes)]

    def _locate(self, name: str, index: Sequence[Any]) -> tuple[Node, Node, Index]:
        whole, _, part = str(name).partition(":")
        step = self._node(whole)
        node = self._explainer.part(step, part) if part else step
        return step, node, checked_index(name, node.shape, index)


def checked_index(name: str, shape: Index, index: Sequence[Any]) -> Index:
    """An index within `shape`. Negative numbers count from the end, as in numpy."""
    whole = all(isinstance(at, int | np.integer) and not isinstance(at, bool) for at in index)
    if (
        not whole
        or len(index) != len(shape)
        or any(not -n <= at < n for at, n in zip(index, shape, strict=True))
    ):
        shown = ", ".join(map(str, index))[:80]
        raise StepError("error.cell", name=name, index=shown, shape=" × ".join(map(str, shape)))
    return tuple(int(at) % size for at, size in zip(index, shape, strict=True))
