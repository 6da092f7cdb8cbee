"""Takes an answer to the open question, marks it and records it."""

import sys
from dataclasses import replace
from typing import Any

from anatomy.course.asking import Attempt
from anatomy.course.marking import mark
from anatomy.engine import course
from anatomy.errors import SettingError
from web import app
from web.course import reading, student
from web.worker import ask


async def _require_run() -> None:
    """Otherwise the last code that worked would be marked in place of what the student typed."""
    if "web.editing" in sys.modules:  # until then, nothing has been typed
        from web.editing import desk, editor

        if desk.has_unrun_code():
            await editor.dock.open()
            raise SettingError("course.ask.not_run")


async def on_answer(form: Any) -> None:
    opened, state = reading.current, app.state
    if opened is None or opened.visit.sheet.key is None:
        return
    sheet, key, design = opened.visit.sheet, opened.visit.sheet.key, None
    answer = "" if key.kind == "design" else str(form.elements.namedItem("answer").value)
    try:
        if key.kind == "choice" and not answer:
            raise SettingError("course.ask.choose")
        if key.kind == "design":
            design = state.setup.design
            if design.preset != sheet.home.design.preset:
                raise SettingError("course.ask.preset", preset=sheet.home.design.preset)
            await _require_run()
            key = await ask(
                course.key, replace(sheet.home, design=design), sheet.script, state.lang
            )
        verdict = mark(key, answer, state.lang)
    except SettingError as error:
        opened.attempt = Attempt(answer=answer, refusal=error.message(state.lang))
    else:
        opened.attempt = Attempt(answer=answer, verdict=verdict, passed=key.passed)
        if opened.visit.counts:
            progress = student.load()
            record = progress.record(sheet.item.name).tried(answer, verdict.is_right, design)
            student.save(progress.with_record(sheet.item.name, record))
    await reading.show()


async def on_show(_: Any) -> None:
    if reading.current:
        name, progress = reading.current.item.name, student.load()
        student.save(progress.with_record(name, replace(progress.record(name), is_shown=True)))
        reading.current.attempt = Attempt()
        await reading.show()
