"""The tab "My progress": the student's name and seed, their file, and other answers kept here."""

import re
from dataclasses import replace
from typing import Any

from anatomy.course.layout.panel import button, field
from anatomy.course.layout.questions import Attempt
from anatomy.course.marking import progress as files
from anatomy.course.marking.progress import Progress
from anatomy.render.markup import Markup, tag
from web.app.page import page
from web.browser import dialogs
from web.browser.files import pick_files, save_file
from web.panels.course import frame, lesson_panel, materials, navigation, student
from web.panels.course.open_lesson import LessonMemory


async def html(_: str = "") -> Markup:
    progress, counts = student.load(), {}
    for category in ("lesson", "exercise"):
        items = (await materials.items(category, page.state)).values()
        counts[f"{category}s"] = len(await materials.earned(items, progress, page.state))
        counts[f"all_{category}s"] = sum(item.has_question for item in items)
    box = {"data_action": "course.identify", "autocomplete": "off", "maxlength": 40}
    box["data_keep"] = True
    name = tag("input", id="course-student", value=progress.student, data_live=True, **box)
    seed = tag("input", id="course-seed", value=progress.seed, **box)
    fields = (
        field(page.say("course.marks.student"), name),
        field(page.say("course.marks.seed"), seed),
    )
    return tag(
        "div",
        tag("p", page.say("course.progress.summary", **counts)),
        tag("div", fields, class_="row"),
        tag("p", page.say("course.progress.seed"), class_="muted"),
        tag("p", page.say("course.progress.kept")),
        tag(
            "div",
            button(page.say("course.progress.save"), "course.save", "primary"),
            button(page.say("course.progress.load"), "course.load"),
            class_="row",
        ),
        _others(),
        class_="course-page stack",
    )


def described(progress: Progress) -> str:
    name = progress.student or page.say("course.progress.nameless")
    count = len(progress.records)
    return page.say("course.progress.described", name=name, seed=progress.seed, count=count)


def _others() -> Markup | None:
    resume = page.say("course.progress.resume")
    entries = [
        tag("li", described(progress), " ", button(resume, "course.resume", "link", key=key))
        for key, progress in student.others().items()
    ]
    if not entries:
        return None
    said = tag("p", page.say("course.progress.others"))
    return tag("div", said, tag("ul", entries), id="course-others", class_="notice", role="status")


async def _redraw() -> None:
    """Redraws this tab, and the open question for the current seed."""
    memory = page.memory(LessonMemory)
    frame.refresh("progress", await html())
    if memory.current:
        memory.current.attempt = Attempt()
        if memory.current.seed != student.load().seed:
            await navigation.arrive(memory.current.item)
    await lesson_panel.show()


async def on_identify(element: Any) -> None:
    before = student.load()
    if element.id == "course-student":
        student.save(replace(before, student=str(element.value).strip()))
        return
    student.use_seed(element.value)
    if before.student and not student.load().student:
        student.save(replace(student.load(), student=before.student))
    await _redraw()


async def on_resume(element: Any) -> None:
    student.resume(element.dataset.key)
    await _redraw()


async def on_save(_: Any) -> None:
    progress = student.load()
    who = re.sub(r"\W+", "-", f"{progress.student} {progress.seed}").strip("-")
    save_file(f"progress-{who}.json", files.to_file(progress), "application/json")


async def on_load(_: Any) -> None:
    for file in await pick_files(accept=".json"):
        files.check_size(file.size)
        loaded = files.from_file(await file.read())
        loaded = replace(loaded, seed=student.clean(loaded.seed) or student.load().seed)
        here = student.load(loaded.seed)
        choice = "merge" if files.may_merge(here, loaded) else await _whose(here, loaded)
        if choice == "merge":
            student.save(files.merged(student.load(loaded.seed), loaded))
            student.use_seed(loaded.seed)
        elif choice == "apart":
            student.switch_to(loaded)
        frame.show("progress", await html())
        await _redraw()


async def _whose(here: Progress, loaded: Progress) -> str | None:
    text = page.say("course.progress.whose", here=described(here), file=described(loaded))
    answers = {each: page.say(f"course.progress.{each}") for each in ("apart", "merge")}
    answers["cancel"] = page.say("course.write.cancel")
    body = tag("p", text, class_="course-lines")
    return await dialogs.choose(page.say("course.progress.load"), body, answers)
