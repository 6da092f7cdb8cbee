"""The lesson or exercise that is open, with its expressions evaluated on the model."""

import asyncio
from dataclasses import dataclass, field, replace

from anatomy.core.types import Cell, Setup
from anatomy.course.files.library import Item
from anatomy.course.files.script import HOME
from anatomy.course.layout.questions import Attempt
from anatomy.course.layout.visit import Visit
from anatomy.course.marking import records
from anatomy.course.marking.progress import Record
from web.app.page import page
from web.app.state import State
from web.panels.course import materials, student
from web.panels.course.keys import KEYS


@dataclass
class OpenLesson:
    visit: Visit
    seed: str
    lang: str
    attempt: Attempt = field(default_factory=Attempt)

    @property
    def item(self) -> Item:
        return self.visit.evaluated.item

    @property
    def record(self) -> Record:
        """The student's record under this question's seed, even if another tab has changed seed."""
        progress, key = student.load(self.seed), self.visit.home_key
        if key is None or key.kind == "design":  # whose key comes from running the record's design
            return records.kept(progress, self.item)
        return records.judged(progress, self.item, key)

    def keep(self, record: Record) -> None:
        student.save(student.load(self.seed).with_record(records.record_name(self.item), record))

    def hidden(self, setup: Setup) -> tuple[Cell, ...]:
        return () if self.record.is_over else self.visit.hidden(setup)


@dataclass
class LessonMemory:
    current: OpenLesson | None = None


def named(state: State) -> str | None:
    return next((f"{key} {state.extra[key]}" for key in KEYS if key in state.extra), None)


def on_page() -> Setup:
    """The page's setup, with its sentence written out."""
    return replace(page.state.setup, text=page.shown().outline.text)


async def opened(item: Item, state: State) -> OpenLesson:
    seed = student.load().seed
    evaluated = await materials.evaluate(item, seed, state)
    return OpenLesson(Visit(evaluated, evaluated.key, {HOME: evaluated.home}), seed, state.lang)


async def following(lesson: OpenLesson, setup: Setup, state: State) -> OpenLesson:
    """Evaluates again those parts of a lesson whose model or sentence `setup` changes."""
    visit, evaluated = lesson.visit, lesson.visit.evaluated
    bases = visit.bases_for(setup)
    if bases != visit.bases:
        await asyncio.sleep(0)  # the new picture need not wait for the lesson's other runs
    readings = {
        part: evaluated.readings[part]
        if visit.bases.get(part) == base and evaluated.stops
        else await materials.read(evaluated.script, base, part, state)
        for part, base in bases.items()
    }
    if (bases, readings) == (visit.bases, evaluated.readings):
        return lesson
    home_key = visit.home_key if evaluated.stops else readings[HOME].key
    attempt = lesson.attempt if readings[HOME].key == evaluated.key else Attempt()
    evaluated = replace(evaluated, readings=readings)
    visit = replace(visit, evaluated=evaluated, home_key=home_key, bases=bases)
    return replace(lesson, visit=visit, attempt=attempt)
