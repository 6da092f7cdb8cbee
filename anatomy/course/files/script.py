"""Plain data for the engine: a lesson's expressions and scenes, and their results."""

from dataclasses import dataclass, field, replace
from typing import Literal

from anatomy.core.errors import AnatomyError
from anatomy.core.phrase import Phrase
from anatomy.core.types import Cell, Design, Region, Sampling, Setup

HOME = "lesson"  # the scene of the settings
REAL = "real"  # the scene that a `Real model` section starts with
ORIGINAL = "original"  # the lesson's scene without the reader's changes


@dataclass(frozen=True)
class Rule:
    """An expression, and the line of the file that holds it."""

    text: str
    line: int = 0
    name: str = ""  # of a `let`, a `pick` or a usual slip
    note: str = ""  # the author's sentence about it


@dataclass(frozen=True)
class SceneSettings:
    """The settings of a run that a lesson refers to. None inherits from the parent scene."""

    line: int = 1
    parent: str | None = None
    preset: str | None = None
    text: str | None = None
    target: str | None = None
    sampling: Sampling = field(default_factory=Sampling)
    example: str | None = None
    sets: tuple[Rule, ...] = ()
    patches: tuple[Rule, ...] = ()
    show: Rule | None = None
    view: str = ""
    view_keys: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Span:
    """An expression in the text."""

    rule: Rule
    is_labelled: bool  # [words]{…}, as against {…}
    digits: int | None = None
    is_percent: bool = False


@dataclass(frozen=True)
class Question:
    line: int
    answer: Rule | None = None
    digits: int = 2
    hides: tuple[Rule, ...] = ()
    slips: tuple[Rule, ...] = ()
    choices: tuple[Rule, ...] = ()  # for each, a claim that holds if it is the right one
    passes: tuple[Rule, ...] = ()  # a design task's conditions
    solution: str | None = None


@dataclass(frozen=True)
class Script:
    scenes: dict[str, SceneSettings]
    lets: tuple[Rule, ...] = ()
    spans: dict[str, tuple[Span, ...]] = field(default_factory=dict)  # under HOME and REAL
    question: Question | None = None
    # What varies between students. `chosen` is one variant: an option's number for each pick.
    texts: tuple[str, ...] = ()  # ("any",) stands for the preset's sentences
    picks: tuple[Rule, ...] = ()
    requires: tuple[Rule, ...] = ()
    chosen: tuple[int, ...] = ()

    @property
    def preset(self) -> str:
        return self.scenes[HOME].preset or Design().preset

    def variant(self, text: str | None, chosen: tuple[int, ...]) -> "Script":
        scenes = {**self.scenes, HOME: replace(self.scenes[HOME], text=text)}
        return replace(self, scenes=scenes, texts=(), chosen=chosen)


@dataclass(frozen=True)
class Problem:
    line: int
    message: Phrase

    @staticmethod
    def of(line: int, error: AnatomyError) -> "Problem":
        return Problem(line, error.phrase)


@dataclass(frozen=True)
class CellsRead:
    """Cells that an expression reads."""

    scene: str
    region: Region
    source: str  # as the author wrote it
    value: str  # "" unless it is one cell

    @property
    def cell(self) -> Cell | None:
        return Cell(self.region.step, self.region.start) if self.value else None

    def overlaps(self, other: "CellsRead") -> bool:
        a, b = self.region, other.region
        sides = zip(a.start, a.stop, b.start, b.stop, strict=True)
        is_same = (self.scene, a.step) == (other.scene, b.step)
        return is_same and all(max(s, t) < min(e, f) for s, e, t, f in sides)


def is_inside(a: Region, b: Region) -> bool:
    sides = zip(b.start, a.start, a.stop, b.stop, strict=True)
    return a.step == b.step and all(p <= q and r <= s for p, q, r, s in sides)


@dataclass(frozen=True)
class Fact:
    """A span's result. `cells` are read directly from the run; a `value` is computed."""

    kind: Literal["cells", "value", "true", "false", "scene", "missing"]
    text: str = ""  # the value as printed, or the scene's name
    reads: tuple[CellsRead, ...] = ()
    problem: Problem | None = None
    table: tuple[tuple[str, ...], ...] = ()  # the few cells of a pointer, with their labels
    is_secret: bool = False  # it would give the question's answer away


@dataclass(frozen=True)
class Slip:
    values: tuple[float, ...]
    message: Phrase


@dataclass(frozen=True)
class Key:
    """The right answer to a question."""

    kind: Literal["numbers", "places", "choice", "design"]
    text: str = ""
    values: tuple[float, ...] = ()  # for a choice, the number of the right one
    digits: int = 0
    places: tuple[tuple[str, ...], ...] = ()  # for each, every way to write it
    slips: tuple[Slip, ...] = ()
    hidden: tuple[CellsRead, ...] = ()
    passed: tuple[bool, ...] = ()  # each condition of a design task


@dataclass(frozen=True)
class Stop:
    """A resolved scene: its setup, and the cells to show."""

    setup: Setup
    show: Region | None


@dataclass(frozen=True)
class Reading:
    """A script evaluated on one setup."""

    facts: tuple[Fact, ...] = ()
    stops: dict[str, Stop] = field(default_factory=dict)
    key: Key | None = None
    problems: tuple[Problem, ...] = ()  # of scenes and the question; a span's is in its fact
