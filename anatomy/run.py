"""One forward pass: its arrays by name, what their axes mean, and the derivation of any cell."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from anatomy import guard
from anatomy.catalogue import LANGUAGES, Language, say
from anatomy.errors import SettingError, StepError
from anatomy.explain.check import Checked
from anatomy.explain.explainer import Explainer
from anatomy.explain.formula import letters
from anatomy.names import resolve
from anatomy.presets import layout
from anatomy.render import board as board_renderer
from anatomy.render.colour import scale_of
from anatomy.trace.graph import Node, reads
from anatomy.views import Axis, Board, Cell, Entry, Grid, Index, Math, Region, Scale, Stack, Window

if TYPE_CHECKING:
    from anatomy.transformer import Model

_WHOLE = Window()
_WEIGHT_LETTERS = {"word": "v", "": "i", "dim": "d", "neuron": "n"}
_MAX_REGIONS = 1024


@dataclass(frozen=True)
class Recorded:
    """What a model hands to a run."""

    steps: Mapping[str, Node]
    weights: Mapping[str, Node]
    output: np.ndarray
    next_probs: np.ndarray | None
    logits: Node | None = None  # what `next_token` was given
    printed: str = ""


@dataclass(frozen=True)
class Derivation:
    """How one cell came about. Without a formula, each line says why there is none."""

    board: Board
    value: float  # recomputed from the formula
    lang: Language
    _checked: Checked | None = field(repr=False)

    @property
    def explained(self) -> bool:
        return self.board.working is not None

    @property
    def general(self) -> str:
        return board_renderer.lines(self.board, self.lang)[0]

    @property
    def substituted(self) -> str:
        return board_renderer.lines(self.board, self.lang)[1]

    @property
    def numeric(self) -> str:
        return board_renderer.lines(self.board, self.lang)[2]

    @property
    def latex(self) -> str:
        return board_renderer.latex(self.board)

    @cached_property
    def inputs(self) -> list[tuple[str, Index]]:
        """The cells that the formula reads, as (full name, index)."""
        cells: list[tuple[str, Index]] = []
        for node, flat in self._checked.inputs.items() if self._checked else ():
            flat = np.arange(math.prod(node.shape)) if flat is None else flat
            places = np.transpose(np.unravel_index(flat, node.shape or (1,))).tolist()
            cells += [(node.name, tuple(place[: len(node.shape)])) for place in places]
        return cells

    def __repr__(self) -> str:
        return board_renderer.text(self.board, self.lang)

    def _repr_html_(self) -> str:
        from anatomy.render import notebook

        return notebook.board(self.board, self.lang)


class Run:
    def __init__(self, model: "Model", ids: Mapping[Stack, Sequence[int]], recorded: Recorded):
        self.model, self.ids, self.recorded = model, ids, recorded
        self.steps = list(recorded.steps)
        self.output, self.next_probs = recorded.output, recorded.next_probs
        self.printed = recorded.printed
        tokenizers = model.preset.tokenizers
        self._tokens = {stack: tokenizers[stack].labels(ids[stack]) for stack in ids}
        self.tokens = self._tokens.get("encoder") or self._tokens["decoder"]
        self.target_tokens = self._tokens["decoder"] if len(ids) == 2 else []
        self._nodes = {**recorded.weights, **recorded.steps}
        self._explainer = Explainer(recorded.steps, _known_axes)
        self._scales: dict[Node, Scale] = {}

    def __repr__(self) -> str:
        return f"<Run of {self.model.preset.name}: {' '.join(self.tokens)}>"

    def _repr_html_(self) -> str:
        from anatomy.render import notebook

        heads = ((name, lead) for name in self.steps for lead in np.ndindex(self[name].shape[:-2]))
        small = Window(rows=16, columns=32)
        shown = [
            self.grid(name, lead, small) for (name, lead), _ in zip(heads, range(48), strict=False)
        ]
        return notebook.run(shown, "en")

    def __getitem__(self, name: str) -> np.ndarray:
        """A step's or a weight's array, read-only."""
        return np.asarray(self._node(name).value)

    def __contains__(self, name: str) -> bool:
        return any(full == name or full.endswith(f".{name}") for full in self._nodes)

    def entry(self, name: str) -> Entry:
        node = self._node(name)
        if node.kind == "weight":
            return Entry(node.name, node.shape)
        sources = tuple(source.name for source in reads(node))
        return Entry(node.name, node.shape, node.line, node.detail.functions, sources)

    def axes(self, name: str) -> tuple[Axis, ...]:
        node = self._node(name)
        meanings = [place.meaning if place else "" for place in self._explainer.places(node, node)]
        own = letters(node)
        if node.kind == "weight":
            own = tuple(_WEIGHT_LETTERS.get(m.rpartition(".")[2], "k") for m in meanings)
        return tuple(map(Axis, own, node.shape, meanings))

    def labels(self, name: str, axis: int, lang: Language = "en", lead: Index = ()) -> list[str]:
        """The name of each place on an axis. `lead` gives the first indices, such as the head."""
        node = self._node(name)
        axis %= len(node.shape)
        return self._labels(node, axis, lang, lead, range(node.shape[axis]))

    def grid(
        self, name: str, lead: Index = (), window: Window = _WHOLE, lang: Language = "en"
    ) -> Grid:
        node, array = self._node(name), self[name]
        lead = checked_index(node.name, node.shape[:-2], lead)
        matrix = np.atleast_2d(array[lead])
        rows = range(matrix.shape[0])[min(max(window.top, 0), matrix.shape[0] - 1) :][: window.rows]
        columns = range(matrix.shape[1])[min(max(window.left, 0), matrix.shape[1] - 1) :]
        columns = columns[: window.columns]
        if node not in self._scales:
            self._scales[node] = scale_of(array)
        return Grid(
            node.name,
            self.axes(node.name),
            lead,
            Window(rows.start, columns.start, len(rows), len(columns)),
            matrix[rows.start : rows.stop, columns.start : columns.stop].astype(float),
            tuple(self._labels(node, array.ndim - 2, lang, lead, rows)),
            tuple(self._labels(node, array.ndim - 1, lang, lead, columns)),
            self._scales[node],
        )

    def formula(self, name: str) -> Math | None:
        """A step's general form. That of edited code is first tried on a few cells."""
        node = self._node(name)
        return self._explainer.general(node, self.model.is_edited) if node.args else None

    def inputs(self, name: str, *index: int) -> tuple[Region, ...]:
        step, node, cell = self._locate(name, index)
        return _regions(self._explainer.check(step, node, cell))

    def explain(
        self, name: str, *index: int, lang: Language = "en", full: bool = False
    ) -> Derivation:
        """`name` may be a part of a step, such as "ln1_out:mean". `full` writes long sums out."""
        if lang not in LANGUAGES:
            raise SettingError("error.language", lang=lang)
        step, node, cell = self._locate(name, index)
        words = partial(self._words, step, lang)
        board = Board(
            Cell(step.name if node is step else f"{step.name}:{name.partition(':')[2]}", cell),
            tuple(self._label(step, node, axis, lang, cell) for axis in range(len(cell))),
            float(np.real(np.asarray(node.value)[cell])),
            node.line,
            guard.lines_of(self.model.source)[node.line - 1].strip() if node.line else "",
            working=None,
            parts=(),
            notes=(say(lang, f"note.weight.{self.model.preset.origin}"),),
            inputs=(),
        )
        if node.kind == "weight":
            if Cell(node.name, cell) in self.model.edited_cells:
                board = replace(board, notes=(say(lang, "note.weight.edited"),))
            return Derivation(board, board.value, lang, None)
        found = self._explainer.explain(step, node, cell, words, lang, full)
        board = replace(
            board,
            working=found.workings[0] if found.workings else None,
            parts=tuple(found.workings[1:]),
            notes=tuple(found.notes),
            inputs=_regions(found.checked),
        )
        value = float(np.real(found.checked.value)) if found.checked else board.value
        return Derivation(board, value, lang, found.checked)

    def _node(self, name: str) -> Node:
        return self._nodes[resolve(str(name), self._nodes)]

    def _locate(self, name: str, index: Sequence[Any]) -> tuple[Node, Node, Index]:
        whole, _, part = str(name).partition(":")
        step = self._node(whole)
        node = self._explainer.part(step, part) if part else step
        return step, node, checked_index(name, node.shape, index)

    def _labels(
        self, node: Node, axis: int, lang: Language, lead: Index, along: range
    ) -> list[str]:
        if axis < 0:
            return [""]
        known = (*lead, *[-1] * len(node.shape))[: len(node.shape)]
        cells = ((*known[:axis], at, *known[axis + 1 :]) for at in along)
        return [self._label(node, node, axis, lang, cell) for cell in cells]

    def _label(self, step: Node, node: Node, axis: int, lang: Language, cell: Index) -> str:
        """`cell` has -1 for an index that is not known."""
        place = self._explainer.places(step, node)[axis]
        if place is None or any(k and at < 0 for k, at in zip(place.strides, cell, strict=True)):
            return ""
        at = place.offset + sum(map(operator.mul, place.strides, cell))
        stack: Any = place.meaning.partition(".")[0]
        if place.meaning.endswith((".token", ".word")):
            is_token = place.meaning.endswith(".token")
            words = (
                self._tokens[stack] if is_token else self.model.preset.tokenizers[stack].vocabulary
            )
            return words[at] if 0 <= at < len(words) else ""
        names = self.model.preset.labels.get(place.meaning, ())
        return names[at].text(lang) if 0 <= at < len(names) else ""

    def _words(
        self, step: Node, lang: Language, node: Node, axis: int, cell: Index
    ) -> tuple[str, str]:
        """A word stands in for its index; the name of a feature only describes it."""
        label, place = (
            self._label(step, node, axis, lang, cell),
            self._explainer.places(step, node)[axis],
        )
        if not (label and place and place.meaning.endswith((".token", ".word"))):
            return "", label
        stack: Any = place.meaning.partition(".")[0]
        repeats = place.meaning.endswith(".token") and self._tokens[stack].count(label) > 1
        return (f"{label}({cell[axis]})" if repeats else label), ""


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


def _known_axes(node: Node) -> tuple[str, ...] | None:
    if node.kind == "input":
        return (f"{node.name.partition('.')[0]}.token",)
    meanings = layout.axes(node.name)
    if not meanings or len(meanings) != len(node.shape):
        return None
    # A table of positions has no labels to pass on: its rows take on the tokens that they meet.
    return tuple("" if meaning.endswith(".place") else meaning for meaning in meanings)


def _regions(checked: Checked | None) -> tuple[Region, ...]:
    """The inputs as boxes: one where they fill it, else one for each run along the last axis."""
    regions: list[Region] = []
    for node, flat in checked.inputs.items() if checked else ():
        if flat is None or not node.shape:
            regions.append(Region(node.name, (0,) * len(node.shape), node.shape))
            continue
        cells = np.transpose(np.unravel_index(flat, node.shape))
        breaks = np.flatnonzero((np.diff(flat) != 1) | (cells[1:, -1] == 0)) + 1
        is_box = np.prod(cells.max(axis=0) + 1 - cells.min(axis=0)) == len(flat)
        for run in [cells] if is_box or len(breaks) > _MAX_REGIONS else np.split(cells, breaks):
            start, stop = run.min(axis=0).tolist(), (run.max(axis=0) + 1).tolist()
            regions.append(Region(node.name, tuple(start), tuple(stop)))
    return tuple(regions)
