"""What the page shows, as one value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from anatomy.core import names, tabs
from anatomy.core.catalogue import DEFAULT_LANGUAGE, Language
from anatomy.core.types import Cell, Index, Region, Setup

Lecture = Literal["", "matrix", "row"]


@dataclass(frozen=True)
class State:
    setup: Setup = field(default_factory=Setup)
    lang: Language = DEFAULT_LANGUAGE
    step: str | None = None  # a step or a weight; None is the first attention
    cell: Index | None = None
    stage: str | None = None  # a step of the stage on show, where that is not `step`'s own
    head: int = 0
    view: str = ""  # a tab that takes the heatmaps' place
    lecture: Lecture = ""  # what is enlarged
    extra: Mapping[str, str] = field(default_factory=dict)  # the panels' address keys
    # The rest is not in the address.
    expert: int = 0
    lead: int | None = None  # asks once for the head, group or expert that `step` has at this index
    pointed: tuple[Region, ...] = ()
    hidden: tuple[Cell, ...] = ()
    corners: Mapping[str, Index] = field(default_factory=dict)  # each heatmap's first cell
    unfolded: frozenset[str] = frozenset()  # the matrices that show their zeros
    full: bool = False  # the board writes out every term
    digits: int = 3  # decimals on the board
    stepping: bool = False  # the steps after `step` are still to come

    @property
    def selection(self) -> Cell | None:
        return None if self.step is None or self.cell is None else Cell(self.step, self.cell)

    def is_of_tab(self, step: str | None) -> bool:
        """Whether a step is one that the open tab computes, which the run itself lacks."""
        return bool(self.view and step and step.startswith(f"{self.view}."))

    @property
    def shows_one_matrix(self) -> bool:
        return bool(self.lecture) or self.extra.get("embed") == "1"

    @property
    def backward_step(self) -> str:
        """The step or stage that asks for the backward pass, if any. Tabs show the forward one."""
        asking = (name for name in (self.step, self.stage) if name and names.is_backward(name))
        return "" if self.view else next(asking, "")

    def with_keys(self, **keys: str | None) -> "State":
        """Sets panels' address keys; None removes one."""
        merged = {**self.extra, **keys}
        return replace(self, extra={key: text for key, text in merged.items() if text is not None})

    def changed(self, changes: Mapping[str, Any]) -> "State":
        """Choosing a model, a step or a cell also forgets what belonged to the one before."""
        forgotten: dict[str, Any] = {}
        if "step" in changes:
            forgotten |= {"cell": None, "stage": None, "stepping": False}
        if "step" in changes or "cell" in changes:
            forgotten["full"] = False
        if changes.get("setup", self.setup).design.preset != self.setup.design.preset:
            keys = self.with_keys(**dict.fromkeys(tabs.MODEL_KEYS)).extra
            forgotten |= {"corners": {}, "unfolded": frozenset(), "cell": None, "extra": keys}
            forgotten["expert"] = 0
        return replace(self, **{**forgotten, **changes})
