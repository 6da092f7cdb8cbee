"""Takes an answer to the open question, marks it and records it."""

from dataclasses import replace
from typing import Any

from anatomy.core.errors import SettingError
from anatomy.course.layout.questions import Attempt
from anatomy.course.marking import records
from anatomy.course.marking.answers import mark
from anatomy.engine import course
from web.app.page import page
from web.panels.course import lesson_panel, open_lesson, student
from web.panels.course.open_lesson import LessonMemory


async def _require_run() -> None:
    """Refuses an answer while typed code has not run, since older code would be marked instead."""
    if "editing" in page.hooks:  # until then, nothing has been typed
        from web.panels.editing import editor, workspace

        if workspace.has_unrun_code():
            await editor.dock().open()
            raise SettingError("course.ask.not_run")


async def on_answer(form: Any) -> None:
    opened, state = page.memory(LessonMemory).current, page.state
    if opened is None or opened.visit.evaluated.key is None:
        return
    evaluated, key, design = opened.visit.evaluated, opened.visit.evaluated.key, None
    answer = "" if key.kind == "design" else str(form.elements.namedItem("answer").value)
    try:
        if key.kind == "choice" and not answer:
            raise SettingError("course.ask.choose")
        if key.kind == "design":
            design = state.setup.design
            if design.preset != evaluated.home.design.preset:
                raise SettingError("course.ask.preset", preset=evaluated.home.design.preset)
            is_intervened = any(each.is_on for each in design.interventions)
            if is_intervened and not records.allows_interventions(evaluated.script, evaluated.home):
                raise SettingError("course.ask.intervened")
            await _require_run()
        if opened.visit.counts:  # then by the very key that Marks will use
            run = records.marked_run(evaluated.script, evaluated.home, design)
            key = await page.ask(course.key, run, evaluated.script, state.lang)
        verdict = mark(key, answer, state.lang)
    except SettingError as error:
        opened.attempt = Attempt(answer=answer, refusal=error.message(state.lang))
    else:
        if opened.visit.counts:
            opened.keep(opened.record.tried(answer, verdict.is_right, design))
        opened.attempt = Attempt(answer=answer, verdict=verdict, passed=key.passed)
    await _show(opened)


async def on_show(_: Any) -> None:
    if opened := page.memory(LessonMemory).current:
        opened.keep(replace(opened.record, is_shown=True))
        opened.attempt = Attempt()
        await _show(opened)


async def _show(opened: open_lesson.OpenLesson) -> None:
    """Redraws the question, and returns to its seed if another tab has changed the seed."""
    left = student.use_seed(opened.seed)
    await lesson_panel.show()
    if left:
        page.tell(page.say("course.progress.left", seed=left.seed), "note")
