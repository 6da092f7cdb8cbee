"""Takes the page to a lesson, to one of its scenes, or to the cells that it refers to."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from anatomy.core.catalogue import LANGUAGES
from anatomy.core.errors import TextError
from anatomy.core.types import Design, Region, Setup
from anatomy.course.files import library
from anatomy.course.files.library import Item
from anatomy.course.files.script import HOME, REAL, SceneSettings
from anatomy.course.files.settings import VIEW_KEYS
from anatomy.course.layout import panel
from anatomy.engine import core
from anatomy.render.markup import Markup
from web.app.page import page
from web.app.state import State
from web.browser import dialogs, dom, storage
from web.canvas import paint
from web.panels.course import consent, materials, open_lesson, student
from web.panels.course.keys import CLOSED, KEYS, LEFT
from web.panels.course.open_lesson import LessonMemory, OpenLesson


def _looking_at(region: Region | None) -> dict[str, Any]:
    if region is None:
        return {"step": None, "cell": None}
    sizes = [stop - start for start, stop in zip(region.start, region.stop, strict=True)]
    lead = {"lead": region.start[0]} if len(sizes) == 3 and sizes[0] == 1 else {}
    return {"step": region.step, "cell": region.start if set(sizes) <= {1} else None, **lead}


def _arrival(lesson: OpenLesson, scene: str, state: State) -> dict[str, Any]:
    """Records a move to one of the lesson's scenes, and returns the state's fields for it."""
    lesson.visit = lesson.visit.led_to([scene])
    stop = lesson.visit.stop(scene)
    settings = lesson.visit.evaluated.script.scenes.get(scene, SceneSettings())
    keys = {**dict.fromkeys((*KEYS, *VIEW_KEYS)), lesson.item.category: lesson.item.id}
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


async def _enter(item: Item, design: Design, state: State) -> dict[str, Any]:
    """Opens a file in its own scene. A lesson keeps the reader's edits of the same preset."""
    lesson = await open_lesson.opened(item, replace(state, setup=Setup(design)))
    home = lesson.visit.evaluated.home
    is_plain = home.design == Design(design.preset)
    if item.category == "lesson" and is_plain:
        lesson = await open_lesson.following(lesson, replace(home, design=design), state)
    page.memory(LessonMemory).current = lesson
    return _arrival(lesson, HOME, state)


async def go(item: Item, design: Design | None = None) -> None:
    await consent.ask(item)
    fields = await _enter(item, design or readers_design(page.state), page.state)
    dialogs.close()
    await page.update(**fields)
    dom.get("lesson").scrollTop = 0


async def arrive(item: Item, design: Design | None = None) -> None:
    """Goes to a lesson's home scene without adding an entry for Back."""
    await page.update(False, **await _enter(item, design or readers_design(page.state), page.state))


async def translated_scenes(item: Item, state: State) -> list[Setup]:
    """The home scenes of a built-in item in the other languages."""
    translations = (library.items(item.category, lang).get(item.id) for lang in LANGUAGES)
    others = [] if item.is_own else [each for each in translations if each and each != item]
    return [(await materials.pose(each, student.load().seed, state))[1] for each in others]


async def _able_to_read(text: str, own: Setup, item: Item, state: State) -> Setup:
    """The item's own scene, or that of a translation if only its model reads the text."""
    for setup in [own, *await translated_scenes(item, state)]:
        if setup.design.is_checkpoint:
            break
        with suppress(TextError):
            await page.ask(core.outline, replace(setup, text=text))
            return setup
    return own


async def from_address(state: State, keys: dict[str, str]) -> State:
    """`#lesson=7` alone opens the lesson's scene. Whatever else the address says is kept."""
    if "seed" in keys:
        left = student.use_seed(keys["seed"])
        state = state.with_keys(seed=None, **{LEFT: left.seed if left else None})
    name = open_lesson.named(state)
    dialogs.close()
    if name is None or ("preset" in keys and keys.keys() & {"step", "text"}):
        return state
    item = await materials.find(name, state)
    fields = await _enter(item, readers_design(state), state)
    setup = fields["setup"]
    if "text" in keys and "preset" not in keys:
        setup = await _able_to_read(keys["text"], setup, item, state)
    if keys.get("preset", setup.design.preset) != setup.design.preset:
        return state
    given = {
        key: getattr(state.setup, key) for key in keys.keys() & {"text", "target", "generated"}
    }
    if keys.keys() & {"temperature", "top_k", "top_p"}:
        given["sampling"] = state.setup.sampling
    fields.update(setup=replace(setup, **given), extra={**fields["extra"], **state.extra})
    if "text" in keys:  # the lesson's cells may not exist
        fields.update(cell=None, pointed=(), hidden=())
    if keys.keys() & {"step", "cell", "view"}:
        fields.update(step=state.step or fields["step"], cell=state.cell, view=state.view)
    dom.get("lesson").scrollTop = 0
    return replace(state, **fields)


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
        await page.update(**_arrival(lesson, HOME, page.state))
    elif lesson.visit.is_task and design.preset == home.design.preset:
        await page.update(setup=lesson.visit.way_to(HOME, page.state.setup))
    else:
        plain = Design(home.design.preset, home.design.preset_file)
        await page.update(**await _enter(lesson.item, plain, page.state))


async def on_real(_: Any) -> None:
    memory = page.memory(LessonMemory)
    for is_first in (True, False):  # its cells are known only once the model is open
        if not memory.current:
            return
        if not await page.update(is_first, **_arrival(memory.current, REAL, page.state)):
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
        await page.update(**_arrival(lesson, fact.text, page.state))
        paint.show_stage()
        return
    reads = [fact.reads[int(operand)]] if operand else fact.reads
    if reads:
        lesson.visit = lesson.visit.led_to([reads[0].scene])
        setup = lesson.visit.way_to(reads[0].scene, page.state.setup)
        await page.update(
            setup=setup,
            view="",
            pointed=tuple(read.region for read in reads if read.scene == reads[0].scene),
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
