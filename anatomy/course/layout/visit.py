"""Tracks which of a lesson's scenes the page shows, and which run its numbers follow."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from anatomy.core.types import Cell, Design, Region, Setup
from anatomy.course.files.script import HOME, REAL, Key, Stop, is_inside
from anatomy.course.language.evaluated_lesson import EvaluatedLesson

# At the lesson's own scene, at another of its scenes, or somewhere that it does not know.
Whereabouts = Literal["home", "visiting", "away"]


def same_run(a: Setup, b: Setup) -> bool:
    """Compares setups, ignoring the spaces in their texts."""

    def plain(setup: Setup) -> Setup:
        text, target = ("".join(each.split()) for each in (setup.text or "", setup.target))
        return replace(setup, text=text, target=target)

    return plain(a) == plain(b)


def _prompt(setup: Setup) -> Setup:
    """The setup without generated tokens, since a lesson's numbers refer to the prompt."""
    return replace(setup, generated=())


@dataclass(frozen=True)
class Visit:
    evaluated: EvaluatedLesson
    home_key: Key | None
    bases: dict[str, Setup]  # what each part of the lesson was read from
    # The scenes that the lesson has led to. The same run, reached by the reader's own edit or
    # typing, is theirs: the lesson's numbers must follow it.
    tour: tuple[Setup, ...] = ()

    @property
    def is_task(self) -> bool:
        return self.home_key is not None and self.home_key.kind == "design"

    @property
    def counts(self) -> bool:
        """Whether the question has the answer that a teacher's marking will expect."""
        key, home = self.evaluated.key, self.home_key
        if key is None or home is None:
            return False
        return key.values == home.values if key.kind == "choice" else key.text == home.text

    def stop(self, scene: str) -> Stop:
        """A scene's setup and cells. A real model's scenes come from that model's reading."""
        settings = self.evaluated.script.scenes.get(scene)
        is_real = settings is not None and REAL in (scene, settings.parent)
        readings = self.evaluated.readings
        reading = readings.get(REAL if is_real else HOME, readings[HOME])
        return reading.stops.get(scene, Stop(self.evaluated.home, None))

    def scene_key(self, scene: str) -> str | None:
        """The name by which an address brings back a scene's edits. A task's scenes have none."""
        design, homes = self.stop(scene).setup.design, (self.stop(HOME).setup, self.evaluated.home)
        is_own = design.is_edited and all(design != home.design for home in homes)
        return scene if is_own and not self.is_task else None

    def way_to(self, scene: str, setup: Setup) -> Setup:
        """The setup to show for a scene. In a design task, the student's edits are kept."""
        there = self.stop(scene).setup
        if self.is_task and scene == HOME and setup.design.preset == there.design.preset:
            return replace(there, design=setup.design)
        return there

    def whereabouts(self, setup: Setup) -> Whereabouts:
        if setup.generated:
            where = self.whereabouts(_prompt(setup))
            return "visiting" if where == "home" else where
        # In a task, editing is what the student is asked to do.
        if self.has_home_text(setup) if self.is_task else same_run(setup, self.evaluated.home):
            return "home"
        if self._is_trained_aside(setup.design):
            return "visiting"
        if REAL in self.bases and same_run(setup, self.evaluated.stops[REAL].setup):
            return "visiting"
        if any(same_run(setup, base) for base in self.bases.values()):
            return "away"
        return "visiting" if any(same_run(setup, scene) for scene in self.tour) else "away"

    def _is_trained_aside(self, design: Design) -> bool:
        """A lesson that only links to the Train tab is not about the model that comes of it."""
        views = {name: scene.view for name, scene in self.evaluated.script.scenes.items()}
        is_new = design.preset_file not in (None, self.evaluated.home.design.preset_file)
        return is_new and views[HOME] != "train" and "train" in views.values()

    def has_home_text(self, setup: Setup) -> bool:
        """Whether this is the lesson's own run, but for any edits to its model."""
        home = self.evaluated.home
        is_same_preset = setup.design.preset == home.design.preset
        return is_same_preset and same_run(setup, replace(home, design=setup.design))

    def led_to(self, scenes: Iterable[str]) -> "Visit":
        setups = (self.stop(name).setup for name in scenes if name != HOME)
        return replace(self, tour=tuple(dict.fromkeys((*self.tour, *setups))))

    def bases_for(self, setup: Setup) -> dict[str, Setup]:
        """The setups to evaluate on: the page's for a lesson, a fixed one for an exercise."""
        setup = _prompt(setup)
        where, real = self.whereabouts(setup), self.evaluated.stops.get(REAL)
        if real and real.setup.design.preset == setup.design.preset:
            is_scene = where == "visiting" and not same_run(setup, real.setup)
            base = self.bases.get(REAL, real.setup) if is_scene else setup
            return {HOME: self.bases[HOME], REAL: base}
        if where == "visiting" or self.evaluated.item.category == "exercise":
            return {HOME: self.bases[HOME]}
        return {HOME: setup if where == "away" or self.is_task else self.evaluated.home}

    def readers_design(self, setup: Setup) -> Design:
        """The reader's own edits, without those that this lesson made or asked for."""
        design = self.bases[HOME].design if self.whereabouts(setup) == "visiting" else setup.design
        is_ours = self.evaluated.item.category == "exercise" or design == self.evaluated.home.design
        if any(scene.patches for scene in self.evaluated.script.scenes.values()):
            design = replace(design, interventions=())
        return Design() if is_ours else design

    def pointed(self, scene: str) -> tuple[Region, ...]:
        """The cells of a scene that the reader is asked to look at, or else the row it shows."""
        is_lesson = self.evaluated.item.category == "lesson"
        facts = self.evaluated.facts_of("observe" if is_lesson else "question")
        reads = (read for fact in facts if fact.kind == "cells" for read in fact.reads)
        regions = dict.fromkeys(read.region for read in reads if read.scene == scene)
        if not regions and (shown := self.stop(scene).show) and _is_line(shown):
            return (shown,)
        return tuple(a for a in regions if not any(is_inside(a, b) for b in regions if b != a))

    def hidden(self, setup: Setup) -> tuple[Cell, ...]:
        """The cells of the page's run that would give the answer away."""
        return tuple(
            Cell(read.region.step, index)
            for read in (self.evaluated.key.hidden if self.evaluated.key else ())
            if same_run(self.stop(read.scene).setup, _prompt(setup))
            for index in itertools.product(*map(range, read.region.start, read.region.stop))
        )


def _is_line(region: Region) -> bool:
    """Whether it is one row or one column of a matrix."""
    sizes = [stop - start for start, stop in zip(region.start, region.stop, strict=True)]
    return len(sizes) > 1 and sum(size > 1 for size in sizes) == 1
