"""Completes the state of an address that names a lesson, or one of its scenes."""

from contextlib import suppress
from dataclasses import replace

from anatomy.core.errors import TextError
from anatomy.core.types import Design, Setup
from anatomy.course.files.library import Item
from anatomy.course.files.script import HOME, REAL
from anatomy.engine import core
from web.app.page import page
from web.app.state import State
from web.browser import dialogs, dom
from web.panels.course import materials, open_lesson, student
from web.panels.course.keys import LEFT, SCENE, scene_of
from web.panels.course.navigation import arrival, enter, readers_design, translated_scenes
from web.panels.course.open_lesson import LessonMemory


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
        return await _with_scenes_edits(state)
    item = await materials.find(name, state)
    fields = await enter(item, readers_design(state), state)
    if (lesson := page.memory(LessonMemory).current) and SCENE in keys:
        fields = arrival(lesson, lesson.visit.scene_key(keys[SCENE]) or HOME, state)
    setup, state = fields["setup"], state.with_keys(**{SCENE: None})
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


async def _with_scenes_edits(state: State) -> State:
    """Gives the model the edits of the scene that the address names, in place of the last one's."""
    memory, name = page.memory(LessonMemory), open_lesson.named(state)
    has_work, is_checkpoint = "work" in state.extra, state.setup.design.is_checkpoint
    if not has_work and scene_of(state) == scene_of(page.state):
        return state
    if name and SCENE in state.extra and not (is_checkpoint if has_work else _has_own_edits(state)):
        await _read_beneath_scene(await materials.find(name, state), state)
        if is_checkpoint and not await _open_real_model(state):
            return page.state
    elif has_work or SCENE in state.extra:  # the reader's edits stay, as they do on any Back
        return state.with_keys(**{SCENE: None})
    if (lesson := memory.current) is None:
        return state
    scene = lesson.visit.scene_key(state.extra.get(SCENE, HOME))
    design = arrival(lesson, scene or HOME, state)["setup"].design
    if design.preset != state.setup.design.preset:
        scene, design = None, state.setup.design if has_work else Design(state.setup.design.preset)
    return replace(state, setup=replace(state.setup, design=design)).with_keys(**{SCENE: scene})


def _has_own_edits(state: State) -> bool:
    """Whether the state has taken over edits from the page that no lesson made."""
    design = state.setup.design
    is_edited = Design(design.preset) != design == page.state.setup.design
    return is_edited and not scene_of(page.state) and readers_design(state) != Design()


async def _read_beneath_scene(item: Item, state: State) -> None:
    """Opens the lesson on the run that the address's scene was made from."""
    memory = page.memory(LessonMemory)
    lesson, has_work = memory.current, "work" in state.extra
    if lesson is None or (lesson.item, lesson.lang) != (item, state.lang):
        lesson = await open_lesson.opened(item, replace(state, setup=Setup()))
    elif not has_work or lesson.visit.bases[HOME].design == state.setup.design:
        return
    base, scenes = lesson.visit.evaluated.home, lesson.visit.evaluated.script.scenes
    scene = scenes.get(state.extra[SCENE])
    if scene and scene.text is None and scene.parent == HOME:
        base = replace(base, text=state.setup.text or base.text)
    if has_work:
        base = replace(base, design=state.setup.design)
    lesson.visit = replace(lesson.visit, tour=())
    memory.current = await open_lesson.following(lesson, base, state)


async def _open_real_model(state: State) -> bool:
    """A checkpoint's scenes are known only once it has run. False if the reader declines it."""
    lesson = page.memory(LessonMemory).current
    if lesson is None or REAL in lesson.visit.bases or REAL not in lesson.visit.evaluated.stops:
        return True
    return await page.update(False, lang=state.lang, **arrival(lesson, REAL, state))
