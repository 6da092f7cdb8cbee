"""Resolves a script's scenes to cached runs, and limits the cost of evaluating a lesson."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from anatomy.core.errors import CodeError, FormatError, TextError
from anatomy.core.types import Design, Setup
from anatomy.course.files.script import HOME, ORIGINAL, CellsRead, Rule, Script
from anatomy.course.language.values import Places, Ruler, Value, as_numbers, as_places, numbers
from anatomy.runtime.run import Run

if TYPE_CHECKING:
    from anatomy.runtime.experiments.effects import Effects

RunOf = Callable[[Setup], Run]

# A lesson from someone else is evaluated in the page, so these bound the time that it can take.
LIMITS = {"nodes": 20_000, "cells": 10_000_000, "runs": 48, "tokens": 400}
# A checkpoint runs in the worker, which can be stopped, and its tables are this much larger.
CHECKPOINT_CELLS = 200


@dataclass
class Environment:
    script: Script
    run_of: RunOf
    base: Setup  # what the page shows
    home: str = HOME  # the scene that `base` stands for
    root: Design | None = None  # a teacher's edits, which the lesson's own scene keeps
    setups: dict[str, Setup] = field(default_factory=dict)
    runs: dict[Setup, Run] = field(default_factory=dict)
    named: dict[tuple[str, Setup], tuple[Value, list[CellsRead]]] = field(default_factory=dict)
    rulers: dict[object, Ruler] = field(default_factory=dict)
    effects: dict[object, "Effects"] = field(default_factory=dict)
    spent: dict[str, int] = field(default_factory=lambda: dict.fromkeys(LIMITS, 0))

    def spend(self, what: str, amount: int = 1) -> None:
        self.spent[what] += amount
        is_large = what == "cells" and self.base.design.is_checkpoint
        if self.spent[what] > LIMITS[what] * (CHECKPOINT_CELLS if is_large else 1):
            raise FormatError("course.error.cost")

    def joined(self, items: Sequence[Value]) -> Value:
        """One flat list, of places if any of them is one."""
        if not items or any(isinstance(item, Places) for item in items):
            return Places(tuple(place for item in items for place in as_places(item).items))
        given = [as_numbers(item) for item in items]
        self.spend("cells", sum(each.array.size for each in given))
        flat = np.concatenate([each.array.ravel() for each in given])
        return numbers(flat, is_whole=all(each.is_whole for each in given))

    def can_run(self, setup: Setup) -> bool:
        """A checkpoint runs only once the reader has opened it."""
        return not setup.design.is_checkpoint or setup.design.preset == self.base.design.preset

    def run(self, setup: Setup) -> Run:
        if setup not in self.runs:
            if not self.can_run(setup):
                raise FormatError("course.error.not_loaded", preset=setup.design.preset)
            self.spend("runs")
            self.runs[setup] = self.run_of(setup)
        return self.runs[setup]

    def rule(self, name: str) -> Rule | None:
        rules = (*self.script.picks, *self.script.lets)
        return next((rule for rule in rules if rule.name == name), None)

    def unedited(self, name: str, parent: Callable[[str], Setup]) -> Setup:
        """A scene's setup, before its example edit and its `set` and `patch` lines are applied."""
        scene = self.script.scenes.get(HOME if name == ORIGINAL else name)
        if scene is None:
            raise FormatError("course.error.scene", name=name)
        setup = parent(scene.parent) if scene.parent else Setup()
        if scene.preset is not None:
            setup = Setup(Design(scene.preset), setup.text)
            if scene.parent == HOME and scene.text is None:
                setup = self._with_readable_text(setup)
        if self.root and name == HOME and scene.example is None:
            setup = Setup(self.root)
        if scene.text is not None:
            setup = Setup(setup.design, scene.text)
        if scene.target is not None:
            setup = Setup(setup.design, setup.text, scene.target)
        return replace(setup, sampling=scene.sampling)

    def _with_readable_text(self, setup: Setup) -> Setup:
        """The lesson's own text, where the page's has words that a scene's preset lacks."""
        own = self.script.scenes[HOME].text
        if own not in (None, setup.text) and self.can_run(setup):
            try:
                self.run(setup)
            except TextError:
                return replace(setup, text=own)
        return setup

    def with_example(self, name: str, setup: Setup) -> Setup:
        try:
            return self._applied(name, setup)
        except CodeError:  # the reader has rewritten the lines that it changes
            plain = Design(setup.design.preset, setup.design.preset_file)
            return self._applied(name, replace(setup, design=plain))

    def _applied(self, name: str, setup: Setup) -> Setup:
        from anatomy.presets import examples  # few lessons need it

        design, model = setup.design, self.run(setup).model
        before = model.source, design.recipe or model.preset.recipe
        source, recipe = examples.apply(examples.find(name), *before)
        design = replace(
            design,
            source=design.source if source == before[0] else source,
            recipe=design.recipe if recipe == before[1] else recipe,
        )
        return replace(setup, design=design)
