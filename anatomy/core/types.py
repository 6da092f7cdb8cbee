"""The plain data that passes between the engine, the renderers and the page.

What a redraw makes by the hundred is a named tuple, which is quicker to build, compare and send.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from anatomy.core.intervention import Intervention
from anatomy.core.phrase import Phrase

Stack = Literal["encoder", "decoder"]
Family = Literal["encoder", "decoder", "encoder-decoder"]
Origin = Literal["designed", "trained", "random", "checkpoint"]
Index = tuple[int, ...]


@dataclass(frozen=True)
class Cell:
    step: str
    index: Index


@dataclass(frozen=True)
class Sampling:
    temperature: float = 1.0
    top_k: int | None = None
    top_p: float | None = None


@dataclass(frozen=True)
class Place:
    """Identifies a position along a weight's axis by name, so that it survives recipe changes."""

    label: Phrase  # empty for a place that has only its number
    purpose: int = 0  # a checksum of what it is for, which tells places of one label apart
    rank: int = 0  # among the places of that label
    namesakes: int = 1  # how many those are


@dataclass(frozen=True)
class WeightEdit:
    cell: Cell
    value: float
    # What the cell stood for when the recipe last changed. The edit follows these, and waits while
    # one is gone. () is for an edit whose own recipe has not run: it waits if it has no cell.
    places: tuple[Place, ...] | None = None


@dataclass(frozen=True)
class Design:
    """Which model runs: a preset, and whatever a teacher changed in it."""

    preset: str = "japanese-mini"  # a built-in name, or a checkpoint's Hub id or folder
    preset_file: str | None = None  # the JSON of an imported preset, used instead
    recipe: str | None = None  # an edited recipe, used instead
    source: str | None = None  # edited model code
    weight_edits: tuple[WeightEdit, ...] = ()
    interventions: tuple[Intervention, ...] = ()  # applied in this order

    @property
    def has_code(self) -> bool:
        return self.source is not None or self.recipe is not None

    @property
    def is_edited(self) -> bool:
        return self.has_code or bool(self.weight_edits or self.interventions)

    @property
    def is_checkpoint(self) -> bool:
        return self.preset_file is None and "/" in self.preset


@dataclass(frozen=True)
class Setup:
    """Everything that decides a run's numbers."""

    design: Design = Design()
    text: str | None = None  # None is the preset's first sentence
    target: str = ""  # what an encoder-decoder's decoder has so far
    generated: tuple[int, ...] = ()  # ids that follow the decoder's text
    sampling: Sampling = Sampling()


@dataclass(frozen=True)
class Axis:
    letter: str
    size: int
    # What runs along it, found by following the code that ran: "encoder.token", "decoder.word",
    # "encoder.dim", "encoder.0.neuron", "encoder.0.query", ... or "" where nothing is known.
    meaning: str = ""

    @property
    def kind(self) -> str:
        return self.meaning.rpartition(".")[2]


class Entry(NamedTuple):
    """A step or a weight in a run's table of contents."""

    name: str  # in full: "encoder.0.attn"
    shape: Index
    line: int = 0  # of the source; 0 for a weight
    functions: tuple[str, ...] = ()  # the calls it was computed in, outermost first
    reads: tuple[str, ...] = ()  # the steps and weights it is computed from
    lead: str = ""  # the letter of the first of three or more axes: h, g or e in shipped code


class Term(NamedTuple):
    """A piece of an equation between whole matrices. A matrix's `text` is its full name."""

    kind: Literal["matrix", "sign", "bracket", "power", "scalar", "arrow"]
    text: str


class Equation(NamedTuple):
    """`X × W_Q =`, or `scores →` where no sum or product says it. The step itself follows."""

    step: str
    terms: tuple[Term, ...] = ()


@dataclass(frozen=True)
class About:
    """A preset, as the page presents it."""

    name: str
    origin: Origin
    family: Family
    title: Phrase
    description: Phrase
    sentences: tuple[str, ...]
    vocabulary: tuple[str, ...]  # words to type; empty for a checkpoint
    max_tokens: int
    variants: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outline:
    """A run's tokens and the names and shapes of its arrays, without their values."""

    about: About
    text: str
    tokens: tuple[str, ...]
    target_tokens: tuple[str, ...]  # an encoder-decoder's second sequence
    steps: tuple[Entry, ...]  # in the order computed
    weights: tuple[Entry, ...]
    printed: str
    edited: tuple[Cell, ...] = ()  # the weights that were set by hand
    intervened: tuple["Region", ...] = ()  # the cells of steps that were
    misfits: tuple[Phrase | None, ...] = ()  # for each intervention, why it does not fit this run


@dataclass(frozen=True)
class Scale:
    """How values become colours: one hue from 0 to 1, or blue-white-red from -limit to limit."""

    kind: Literal["share", "signed"]
    limit: float = 1.0


@dataclass(frozen=True)
class Window:
    """A rectangle of a matrix's last two axes."""

    top: int = 0
    left: int = 0
    rows: int = 64
    columns: int = 64


@dataclass(frozen=True, eq=False)
class Grid:
    """A window onto one matrix of a step or weight. A vector is one row; a scalar is one cell."""

    step: str
    axes: tuple[Axis, ...]  # of the whole array
    lead: Index  # the indices before the last two, such as the head
    window: Window  # clipped to the matrix
    values: np.ndarray  # [window.rows, window.columns]
    row_labels: tuple[str, ...]  # "" where a place has only its number
    column_labels: tuple[str, ...]
    scale: Scale  # of the whole array, so that heads and windows compare

    def index(self, row: int, column: int) -> Index:
        """The cell of the whole array that `values[row, column]` holds."""
        place = (*self.lead, self.window.top + row, self.window.left + column)
        return place[len(place) - len(self.axes) :]


@dataclass(frozen=True)
class Region:
    """A box of cells: from `start` up to but not including `stop` on each axis."""

    step: str
    start: Index
    stop: Index


MathKind = Literal[
    "number", "name", "word", "operator", "row", "brackets", "fraction", "root", "power",
    "indexed", "function", "big", "label", "cases", "given", "term", "note",
    "product", "transposed", "slice",
]  # fmt: skip


class Math(NamedTuple):
    """A formula as it is written down; the renderers turn it into text, MathML or LaTeX.

    A "big" operator's parts are its range and its body; "cases" alternate values and conditions;
    "given" is a value and the condition that chose it; "label" and "term" put `text` under a part.
    A "product" is of matrices, written side by side; a "slice" has a start and a stop.
    """

    kind: MathKind
    text: str = ""
    parts: tuple["Math", ...] = ()
    link: Cell | None = None  # the cell that this operand is


@dataclass(frozen=True)
class Working:
    """The three lines of one derivation. `numeric` is a chain of equal expressions."""

    general: Math
    substituted: Math
    numeric: tuple[Math, ...]
    zeros: int = 0  # terms left out because they are zero
    folded: int = 0  # small terms shown as one remainder; `full=True` writes them out


@dataclass(frozen=True)
class MatrixForm:
    """A step's equation in whole matrices."""

    equation: Math
    notes: tuple[str, ...]  # how to read its signs, such as that softmax works on each row


@dataclass(frozen=True)
class Board:
    """The derivation of one cell."""

    cell: Cell
    labels: tuple[str, ...]  # of each index; "" where it has only its number
    value: float
    line: int  # 0 for a weight
    code: str  # the text of that line
    working: Working | None  # None for a weight, and where the cell cannot be explained
    parts: tuple[Working, ...]  # values that the lines use by name, such as a mean
    notes: tuple[str, ...]  # sentences: what is a black box, or why there is no formula
    inputs: tuple[Region, ...]
    digits: int = 3  # decimals; a line that needs more to be true has more
    matrix: MatrixForm | None = None  # where the step has a short one
