"""Takes the page to a lesson, to one of its scenes, or to the cells that it refers to."""

from dataclasses import replace
from typing import Any

from anatomy.core.catalogue import LANGUAGES
from anatomy.core.types import Design, Region, Setup
from anatomy.course.files import library
from anatomy.course.files.library import Item
from anatomy.course.files.script import HOME, REAL, SceneSettings
from anatomy.course.files.settings import VIEW_KEYS
from anatomy.course.layout import panel
from anatomy.render.markup import Markup
from web.app.page import page
from web.app.state import State
from web.browser import dialogs, dom, storage
from web.canvas import paint
from web.panels.course import consent, materials, open_lesson, student
from web.panels.course.keys import CLOSED, KEYS, SCENE
from web.panels.course.open_lesson import LessonMemory, OpenLesson


def _looking_at(region: Region | None) -> dict[str, Any]:
    if region is None:
        return {"step": None, "cell": None}
    sizes = [stop - start for start, stop in zip(region.start, region.stop, strict=True)]
    lead = {"lead": region.start[0]} if len(sizes) == 3 and sizes[0] == 1 else {}
    return {"step": region.step, "cell": region.start if set(sizes) <= {1} else None, **lead}


def arrival(lesson: OpenLesson, scene: str, state: State) -> dict[str, Any]:
    """Records a move to one of the lesson's scenes, and returns the state's fields for it."""
    lesson.visit = lesson.visit.led_to([scene])
    stop = lesson.visit.stop(scene)
    settings = lesson.visit.evaluated.script.scenes.get(scene, SceneSettings())
    keys = {**dict.fromkeys((*KEYS, *VIEW_KEYS)), lesson.item.category: lesson.item.id}
    keys[SCENE] = lesson.visit.scene_key(scene)
    return {
        "setup": stop.setup,
        "head": 0,
        **_looking_at(stop.show),
        "view": settings.view,
        "extra": state.with_keys(**{**keys, **settings.view_keys}).extra,
        "pointed": lesson.visit.pointed(scene),
        "hidden": lesson.hidden(stop.setup),
    }


def readers_design(state: State) -> Design:
    lesson = page.memory(LessonMemory).current
    if lesson and state.setup.design == page.state.setup.design:
        return lesson.visit.readers_design(open_lesson.on_page())
    return state.setup.design


async def enter(item: Item, design: Design, state: State) -> dict[str, Any]:
    """Opens a file in its own scene. A lesson keeps the reader's edits of the same preset."""
    lesson = await open_lesson.opened(item, replace(state, setup=Setup(design)))
    home = lesson.visit.evaluated.home
    is_plain = home.design == Design(design.preset)
    if item.category == "lesson" and is_plain:
        lesson = await open_lesson.following(lesson, replace(home, design=design), state)
    page.memory(LessonMemory).current = lesson
    return arrival(lesson, HOME, state)


async def go(item: Item, design: Design | None = None) -> None:
    await consent.ask(item)
    fields = await enter(item, design or readers_design(page.state), page.state)
    dialogs.close()
    await page.update(**fields)
    dom.get("lesson").scrollTop = 0


async def arrive(item: Item, design: Design | None = None) -> None:
    """Goes to a lesson's home scene without adding an entry for Back."""
    await page.update(False, **await enter(item, design or readers_design(page.state), page.state))


async def translated_scenes(item: Item, state: State) -> list[Setup]:
    """The home scenes of a built-in item in the other languages."""
    translations = (library.items(item.category, lang).get(item.id) for lang in LANGUAGES)
    others = [] if item.is_own else [each for each in translations if each and each != item]
    return [(await materials.pose(each, student.load().seed, state))[1] for each in others]


async def on_choose(element: Any) -> None:
    await go(await materials.find(element.dataset.item, page.state))
    if title := dom.get("course-title"):
        title.focus()


async def _turn(by: int) -> None:
    memory = page.memory(LessonMemory)
    if memory.current and (item := await materials.neighbour(memory.current.item, by, page.state)):
        await go(item)


async def on_previous(_: Any) -> None:
    await _turn(-1)


async def on_next(_: Any) -> None:
    await _turn(1)


async def on_close(_: Any) -> None:
    storage.write(CLOSED, "1")
    dom.put("lesson", Markup())
    extra = page.state.with_keys(**dict.fromkeys(KEYS)).extra
    await page.update(extra=extra, pointed=(), hidden=())


async def on_back(_: Any) -> None:
    """Returns to the lesson's home scene, from one of its other scenes or from anywhere else."""
    lesson, design = page.memory(LessonMemory).current, page.state.setup.design
    if lesson is None:
        return
    where, home = lesson.visit.whereabouts(open_lesson.on_page()), lesson.visit.evaluated.home
    if where == "visiting" or REAL in lesson.visit.bases:
        await page.update(**arrival(lesson, HOME, page.state))
    elif lesson.visit.is_task and design.preset == home.design.preset:
        await page.update(setup=lesson.visit.way_to(HOME, page.state.setup))
    else:
        plain = Design(home.design.preset, home.design.preset_file)
        await page.update(**await enter(lesson.item, plain, page.state))


async def on_real(_: Any) -> None:
    memory = page.memory(LessonMemory)
    for is_first in (True, False):  # its cells are known only once the model is open
        if not memory.current:
            return
        if not await page.update(is_first, **arrival(memory.current, REAL, page.state)):
            return


async def on_follow(element: Any) -> None:
    id, operand = element.dataset.span, element.getAttribute("data-read")
    if offer := element.closest(".course-offer"):
        await go(await materials.find(offer.dataset.item, page.state))
    lesson = page.memory(LessonMemory).current
    facts = lesson.visit.evaluated.facts.items() if lesson else ()
    span, fact = next(((s, f) for s, (name, f) in facts if name == id), (None, None))
    if lesson is None or span is None or fact is None:
        return
    if fact.kind == "scene":
        await page.update(**arrival(lesson, fact.text, page.state))
        paint.show_stage()
        return
    reads = [fact.reads[int(operand)]] if operand else fact.reads
    if reads:
        scene = reads[0].scene
        lesson.visit = lesson.visit.led_to([scene])
        setup = lesson.visit.way_to(scene, page.state.setup)
        await page.update(
            setup=setup,
            extra=page.state.with_keys(**{SCENE: lesson.visit.scene_key(scene)}).extra,
            view="",
            pointed=tuple(read.region for read in reads if read.scene == scene),
            hidden=lesson.hidden(setup),
            **_looking_at(reads[0].region),
        )
        if fact.kind != "value":  # whose working appears in the lesson itself
            paint.show_stage()
    if dom.get("course-working"):
        working = panel.working(span, id, fact, page.state.lang)
        dom.put("course-working", working if fact.kind == "value" else Markup())


async def on_fold(_: Any) -> None:
    dom.put("course-working", Markup())
