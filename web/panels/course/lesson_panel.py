"""Keeps the lesson panel in step with the page."""

from dataclasses import replace

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design, Region, Setup
from anatomy.course.files import library
from anatomy.course.files.script import HOME
from anatomy.course.layout import panel
from anatomy.course.marking import records
from anatomy.render.markup import Markup
from web.app.page import page
from web.app.state import State
from web.browser import dom, storage
from web.panels.course import materials, navigation, student
from web.panels.course.keys import CLOSED
from web.panels.course.open_lesson import (
    LessonMemory,
    OpenLesson,
    following,
    named,
    on_page,
    opened,
)


async def draw(old: State, state: State) -> None:
    memory = page.memory(LessonMemory)
    name, setup = named(state), on_page()
    if name is None:
        memory.current = None
        await _offer(state)
        await _mark(state, hidden=(), pointed=())
        return
    try:
        item = await materials.find(name, state)
        found, wanted = memory.current, (item, student.load().seed, state.lang)
        if found and (found.item, found.seed, found.lang) != wanted:
            found = None
        is_reopened = found is None
        if is_reopened and item.is_own and (state.setup, state.step) == (Setup(item.design), None):
            await navigation.arrive(item, item.design)  # it was shared without a view
            return
        if found is None:  # after a reload or Back, the page may be at any of its scenes
            found = await opened(item, state)
            if (
                old.lang != state.lang
                and old.setup == state.setup
                and _is_left_behind(found, setup)
            ):
                await navigation.arrive(item)
                return
            found.visit = found.visit.led_to(found.visit.evaluated.stops)
            if await _has_other_words(found, setup, state):  # the lesson keeps its own numbers
                found.visit = replace(found.visit, tour=(*found.visit.tour, setup))
        found = await following(found, setup, state)
    except AnatomyError as error:
        if page.state is state:
            memory.current = None
            dom.put("lesson", panel.failure(error.message(state.lang), state.lang))
            await _mark(state, hidden=(), pointed=())
        return
    if page.state is state:
        memory.current = found
        if found.visit.whereabouts(setup) == "home":
            found.visit = replace(found.visit, tour=())
        before, after = ((named(s), s.setup.design.preset, s.setup.text) for s in (old, state))
        is_elsewhere = state.pointed is old.pointed and before != after  # their run has gone
        pointed = () if is_elsewhere else state.pointed
        if is_reopened and not pointed and found.visit.has_home_text(setup):
            pointed = found.visit.pointed(HOME)
        await show(pointed)


def _is_left_behind(translation: OpenLesson, setup: Setup) -> bool:
    """Whether the page shows the other language's model, with no edits of the reader's to lose."""
    current = page.memory(LessonMemory).current
    if current is None or current.item.name != translation.item.name:
        return False
    visit, preset = current.visit, current.visit.evaluated.script.preset
    design = visit.bases[HOME].design if visit.whereabouts(setup) == "visiting" else setup.design
    is_plain = design == Design(preset) and not setup.design.is_checkpoint
    return is_plain and preset != translation.visit.evaluated.script.preset


async def _has_other_words(lesson: OpenLesson, setup: Setup, state: State) -> bool:
    """Whether the page shows the model that this lesson has in another language."""
    if setup.design.preset == lesson.visit.evaluated.home.design.preset:
        return False
    scenes = await navigation.translated_scenes(lesson.item, state)
    return any(scene.design.preset == setup.design.preset for scene in scenes)


async def _offer(state: State) -> None:
    first = library.first(state.lang)
    if first is None or storage.read(CLOSED):
        dom.put("lesson", Markup())
    else:
        dom.put("lesson", panel.offer(await materials.evaluate(first, "", state), state.lang))


async def show(pointed: tuple[Region, ...] | None = None) -> None:
    """Draws the open lesson. Without `pointed`, the same cells stay framed."""
    lesson, state, setup = page.memory(LessonMemory).current, page.state, on_page()
    if lesson is None:
        return
    record = lesson.record
    if record.is_right and not records.kept(student.load(lesson.seed), lesson.item).is_right:
        lesson.keep(record)  # it was typed in a way that an earlier release could not read
    unfolded = dom.document.querySelectorAll("#lesson details[open]")
    situation = panel.Situation(
        replace(lesson.attempt, record=record, counts=lesson.visit.counts),
        lesson.visit.whereabouts(setup),
        [each.id.removeprefix("course-") for each in unfolded],
        await materials.related(lesson.item, state),
    )
    dom.put("lesson", panel.panel(lesson.visit.evaluated, situation, state.lang))
    pointed = state.pointed if pointed is None else pointed
    await _mark(state, hidden=lesson.hidden(setup), pointed=pointed)


async def _mark(state: State, **marks: object) -> None:
    if changes := {name: new for name, new in marks.items() if new != getattr(state, name)}:
        await page.update(record=False, **changes)
