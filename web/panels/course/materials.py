"""Finds the course's files, built in or the teacher's own, and evaluates them on the model."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from anatomy.core.errors import AnatomyError, FormatError
from anatomy.core.types import Design, Setup
from anatomy.course.files import images, library, reader
from anatomy.course.files.library import Category, Item
from anatomy.course.files.script import HOME, Reading, Script
from anatomy.course.language.evaluated_lesson import EvaluatedLesson
from anatomy.course.marking import records
from anatomy.course.marking.progress import Progress
from anatomy.engine import course
from web.app.page import page
from web.app.state import State
from web.browser import loader
from web.panels.course import consent


async def items(category: Category, state: State) -> dict[str, Item]:
    found = library.items(category, state.lang)
    if category != "lesson" or "editing" not in page.hooks:  # it loads with any open work
        return found
    from web.panels.editing import workspace

    return {**found, **{item.id: item for item in own(workspace.lessons())}}


def own(lessons: dict[str, tuple[str, Design]]) -> list[Item]:
    return [Item("lesson", name, text, True, design) for name, (text, design) in lessons.items()]


async def find(name: str, state: State) -> Item:
    """The lesson or exercise with this `Item.name`."""
    category, _, id = name.partition(" ")
    found = await items("exercise" if category == "exercise" else "lesson", state)
    if id not in found:
        raise FormatError("course.error.item", id=id)
    return found[id]


async def pose(item: Item, seed: str, state: State) -> tuple[Script, Setup]:
    """The variant that a seed gives, and its scene on the model that the file was written on."""
    consent.require(item, state.setup.design)
    design = item.design
    script = reader.read(item.text).script
    presets = {f"presets/{scene.preset}" for scene in script.scenes.values()}
    # Beforehand, since a scene that fails is reported in its lesson and not tried again.
    await page.loader.need(*presets & loader.BUNDLES)
    with suppress(loader.DownloadError):  # its description stands in, and the next visit retries
        await page.loader.need(*(f"images/{name}" for name in images.names(item).values()))
    is_unopened = design.is_checkpoint and design.preset != state.setup.design.preset
    if design.preset != script.preset or (is_unopened and not design.is_edited):
        design = Design()  # so that edits of another preset do not start the worker
    bare = replace(script, spans={})
    text, chosen, home = await page.ask(course.pose, design, bare, f"{seed} {item.name}")
    return script.variant(text, chosen), home


async def read(script: Script, setup: Setup, part: str, state: State) -> Reading:
    return await page.ask(course.read, setup, script, part, state.lang)


async def evaluate(item: Item, seed: str, state: State) -> EvaluatedLesson:
    """A lesson, exercise or guide page, evaluated on the model and sentence that it names."""
    script, home = await pose(item, seed, state)
    # Until the reader has agreed to a real model, its cells are merely missing.
    is_ready = not home.design.is_checkpoint or home.design.preset == state.setup.design.preset
    found = await read(script, home, HOME, state) if is_ready else Reading()
    return EvaluatedLesson(item, reader.read(item.text), script, home, {HOME: found})


async def earned(candidates: Iterable[Item], progress: Progress, state: State) -> list[Item]:
    """The items answered rightly in any edition. The model runs only for an unsure record."""
    found = []
    for item in candidates:
        record = records.kept(progress, item)
        if records.is_unsure(progress, item) and not item.design.is_checkpoint:
            with suppress(AnatomyError):
                script, home = await pose(item, progress.seed, state)
                run = records.marked_run(script, home, record.design)
                if record.design is None or not record.design.has_code:  # it may be from a file
                    key = await page.ask(course.key, run, script, state.lang)
                    record = records.judged(progress, item, key)
        others = (records.kept(progress, each) for each in library.editions(item)[1:])
        found += [item] * any(each.is_right for each in (record, *others))
    return found


async def neighbour(item: Item, by: int, state: State) -> Item | None:
    siblings = await items(item.category, state)
    place = list(siblings).index(item.id) + by if item.id in siblings else -1
    return list(siblings.values())[place] if 0 <= place < len(siblings) else None


async def related(item: Item, state: State) -> list[Item]:
    """A lesson's exercises or an exercise's lesson, and then what comes next."""
    if item.category == "exercise":
        found = [(await items("lesson", state)).get(item.practises)]
    else:
        exercises = (await items("exercise", state)).values()
        found = [each for each in exercises if each.practises == item.id]
    return list(filter(None, [*found, await neighbour(item, 1, state)]))
