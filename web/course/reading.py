"""Keeps the open lesson in step with the page, and takes the page to what the lesson points at."""

import itertools
from dataclasses import dataclass, field, replace
from typing import Any

from anatomy.course import panel
from anatomy.course.asking import Attempt
from anatomy.course.library import Item
from anatomy.course.script import HOME, ORIGINAL, REAL, Key, Scene, Stop
from anatomy.course.settings import VIEW_KEYS
from anatomy.course.sheet import Sheet
from anatomy.errors import AnatomyError
from anatomy.render.markup import Markup
from anatomy.views import Cell, Design, Region, Setup
from web import app, dom
from web.course import CLOSED, KEYS, shelves, student
from web.state import State


@dataclass
class Open:
    sheet: Sheet
    seed: str
    lang: str
    home_key: Key | None
    base: Setup  # what the lesson's numbers are read from
    real: Setup | None = None  # and those of its part on a real model
    attempt: Attempt = field(default_factory=Attempt)

    @property
    def counts(self) -> bool:
        """Whether the question has the answer that a teacher's marking will expect."""
        key, home = self.sheet.key, self.home_key
        return (
            key is not None
            and home is not None
            and key.text == home.text
            and (key.kind != "choice" or key.values == home.values)
        )

    @property
    def is_task(self) -> bool:
        return self.home_key is not None and self.home_key.kind == "design"


current: Open | None = None


def _name(state: State) -> str | None:
    return next((f"{key} {state.extra[key]}" for key in KEYS if key in state.extra), None)


async def _open(item: Item, state: State) -> Open:
    """The one that is open already, unless its text, the seed or the language has changed."""
    seed = student.load().seed
    if current and (current.sheet.item, current.seed, current.lang) == (item, seed, state.lang):
        return current
    sheet = await shelves.sheet(item, seed, state)
    return Open(sheet, seed, state.lang, sheet.key, sheet.home)


def _same_run(a: Setup, b: Setup) -> bool:
    def plain(setup: Setup) -> Setup:
        first = app.outline.about.sentences[:1] if app.outline else ()
        text = "".join(first) if setup.text is None else setup.text
        return replace(setup, text="".join(text.split()), target="".join(setup.target.split()))

    return plain(a) == plain(b)


def _scene_at(opened: Open, setup: Setup) -> str | None:
    if _same_run(setup, opened.sheet.home):
        return HOME
    stops = (each for each in opened.sheet.stops.items() if each[0] != HOME)
    return next((name for name, stop in stops if _same_run(stop.setup, setup)), None)


async def _follow_page(opened: Open, state: State) -> Open:
    sheet, setup = opened.sheet, state.setup
    scene = _scene_at(opened, setup)
    is_real = REAL in sheet.stops and sheet.stops[REAL].setup.design.preset == setup.design.preset
    base, real, readings = opened.base, None, dict(sheet.readings)
    # An exercise asks about one run. A lesson follows the page, except to its own other scenes.
    if sheet.item.shelf == "lesson" and scene in (None, HOME) and not is_real:
        base = sheet.home if scene == HOME else setup
    if base != opened.base or not sheet.stops:
        readings[HOME] = await shelves.read(sheet.script, base, HOME, state)
    if is_real:
        real = setup if scene is None else opened.real or sheet.stops[REAL].setup
        real = setup if scene == REAL else real
    if real is None:
        readings.pop(REAL, None)
    elif real != opened.real:
        readings[REAL] = await shelves.read(sheet.script, real, REAL, state)
    if (base, real) == (opened.base, opened.real) and sheet.stops:
        return opened
    attempt = opened.attempt if readings[HOME].key == sheet.key else Attempt()
    sheet = replace(sheet, readings=readings)
    return replace(opened, sheet=sheet, base=base, real=real, attempt=attempt)


async def draw(old: State, state: State) -> None:
    global current
    name = _name(state)
    if name is None:
        current = None
        await _offer(state)
        if state.hidden or state.pointed:
            await app.update(hidden=(), pointed=(), record=False)
        return
    try:
        opened = await _follow_page(await _open(await shelves.find(name, state), state), state)
    except AnatomyError as error:
        current = None
        dom.put("lesson", panel.failure(error.message(state.lang), state.lang))
        return
    if app.state is state:
        current = opened
        await show(state)
        before, after = ((_name(s), s.setup.design.preset, s.setup.text) for s in (old, state))
        if state.pointed and state.pointed is old.pointed and before != after:
            await app.update(pointed=(), record=False)  # they were cells of another run


async def _offer(state: State) -> None:
    first = next(iter((await shelves.items("lesson", state)).values()), None)
    if first is None or dom.stored(CLOSED):
        dom.put("lesson", Markup())
    else:
        dom.put("lesson", panel.offer(await shelves.sheet(first, "", state), state.lang))


async def show(state: State) -> None:
    if current is None:
        return
    sheet, scene = current.sheet, _scene_at(current, state.setup)
    record = student.load().record(sheet.item.name)
    attempt = replace(current.attempt, record=record, counts=current.counts)
    setup = replace(state.setup, design=sheet.home.design) if current.is_task else state.setup
    is_working = current.is_task and state.setup.design.preset == sheet.home.design.preset
    is_home = scene == HOME or (is_working and _same_run(setup, sheet.home))
    situation = panel.Situation(
        attempt,
        is_away=not is_home and scene is None and (current.real is None or _is_lost(current)),
        is_visiting=not is_home and (scene is not None or current.real is not None),
        unfolded=[each.id.removeprefix("course-") for each in _all("#lesson details[open]")],
        related=await _related(sheet, state),
    )
    dom.put("lesson", panel.panel(sheet, situation, state.lang))
    hidden = () if attempt.is_over else _hidden(current, state.setup)
    if hidden != state.hidden:
        await app.update(hidden=hidden, record=False)


def _is_lost(opened: Open) -> bool:
    return opened.real != opened.sheet.stops[REAL].setup


def _all(selector: str) -> list[Any]:
    return list(dom.document.querySelectorAll(selector))


def _hidden(opened: Open, setup: Setup) -> tuple[Cell, ...]:
    reads = opened.sheet.key.hidden if opened.sheet.key else ()
    return tuple(
        Cell(read.region.step, index)
        for read in reads
        if _same_run(_stop(opened, read.scene).setup, setup)
        for index in itertools.product(*map(range, read.region.start, read.region.stop))
    )


async def _related(sheet: Sheet, state: State) -> list[Item]:
    item = sheet.item
    if item.shelf == "exercise":
        lesson = (await shelves.items("lesson", state)).get(item.practises)
        related = [lesson] if lesson else []
    else:
        exercises = (await shelves.items("exercise", state)).values()
        related = [each for each in exercises if each.practises == item.id]
    following = await _neighbour(item, 1, state)
    return [*related, following] if following else related


async def _neighbour(item: Item, by: int, state: State) -> Item | None:
    shelf = await shelves.items(item.shelf, state)
    place = list(shelf).index(item.id) + by if item.id in shelf else -1
    return list(shelf.values())[place] if 0 <= place < len(shelf) else None


def _stop(opened: Open, scene: str) -> Stop:
    sheet = opened.sheet
    if scene == ORIGINAL:
        return Stop(replace(sheet.home), None)
    part = REAL if REAL in (scene, sheet.script.scenes.get(scene, Scene()).parent) else HOME
    stops = sheet.readings[part].stops if part in sheet.readings else sheet.stops
    return stops.get(scene, Stop(sheet.home, None))


def _looking_at(region: Region | None) -> dict[str, Any]:
    if region is None:
        return {}
    sizes = [stop - start for start, stop in zip(region.start, region.stop, strict=True)]
    head = {"head": region.start[0]} if len(sizes) == 3 and sizes[0] == 1 else {}
    return {"step": region.step, "cell": region.start if set(sizes) <= {1} else None, **head}


def _arrival(opened: Open, scene: str, state: State) -> dict[str, Any]:
    """The state's fields for a scene, with the cells that the lesson asks to observe there."""
    sheet, stop = opened.sheet, _stop(opened, scene)
    settings = sheet.script.scenes.get(scene, Scene())
    facts = sheet.facts_of("observe" if sheet.item.shelf == "lesson" else "question")
    reads = (read for fact in facts if fact.kind == "cells" for read in fact.reads)
    keys = {**dict.fromkeys((*KEYS, *VIEW_KEYS)), sheet.item.shelf: sheet.item.id}
    is_over = student.load().record(sheet.item.name).is_over
    return {
        "setup": stop.setup,
        "step": None,
        "cell": None,
        **_looking_at(stop.show),
        "view": settings.view,
        "extra": state.with_keys(**{**keys, **settings.view_keys}).extra,
        "pointed": tuple(dict.fromkeys(read.region for read in reads if read.scene == scene)),
        "hidden": () if is_over else _hidden(opened, stop.setup),
    }


async def _prepare(item: Item, state: State, keeps_edits: bool) -> Open:
    """Opens a file in its own scene. A lesson goes on following edits of the same preset."""
    global current
    design = state.setup.design
    is_scenery = (
        current is not None
        and not current.sheet.item.is_own
        and (
            (_scene_at(current, state.setup) is not None and not current.base.design.is_edited)
            or design == current.sheet.home.design
        )
    )
    current = None
    opened = await _open(item, replace(state, setup=Setup()) if is_scenery else state)
    home = opened.sheet.home
    is_welcome = (item.shelf == "lesson" or opened.is_task) and not home.design.is_edited
    if keeps_edits and is_welcome and not is_scenery and design.preset == home.design.preset:
        setup = replace(home, design=design)
        opened = await _follow_page(opened, replace(state, setup=setup))
        opened.base = setup if item.shelf == "lesson" else home
    current = opened
    return opened


async def go(item: Item, keeps_edits: bool = True) -> None:
    design = app.state.setup.design
    opened = await _prepare(item, app.state, keeps_edits)
    fields = _arrival(opened, HOME, app.state)
    if opened.is_task and keeps_edits and design.preset == opened.sheet.home.design.preset:
        fields["setup"] = replace(fields["setup"], design=design)
    dom.close_dialog()
    await app.update(**fields)
    dom.get("lesson").scrollTop = 0


async def from_address(state: State, keys: dict[str, str]) -> State:
    """`#lesson=7` alone opens the lesson's scene. Whatever else the address says is kept."""
    if "seed" in keys:
        student.use_seed(keys["seed"])
        state = state.with_keys(seed=None)
    name = _name(state)
    dom.close_dialog()
    if name is None or ("preset" in keys and keys.keys() & {"step", "text"}):
        return state
    opened = await _prepare(await shelves.find(name, state), state, keeps_edits=True)
    fields = _arrival(opened, HOME, state)
    setup = fields["setup"]
    if keys.get("preset", setup.design.preset) != setup.design.preset:
        return state
    given: dict[str, Any] = {
        key: getattr(state.setup, key) for key in ("text", "target", "generated") if key in keys
    }
    if keys.keys() & {"temperature", "top_k", "top_p"}:
        given["sampling"] = state.setup.sampling
    fields["setup"] = replace(setup, **given)
    fields["extra"] = {**fields["extra"], **state.extra}
    if "text" in keys:  # the lesson's cells may not exist
        fields.update(cell=None, pointed=(), hidden=())
    if keys.keys() & {"step", "cell", "view"}:
        fields.update(step=state.step or fields["step"], cell=state.cell, view=state.view)
    return replace(state, **fields)


async def on_choose(element: Any) -> None:
    await go(await shelves.find(element.dataset.item, app.state))
    if title := dom.document.getElementById("course-title"):
        title.focus()


async def _step(by: int) -> None:
    item = await _neighbour(current.sheet.item, by, app.state) if current else None
    if item:
        await go(item)


async def on_previous(_: Any) -> None:
    await _step(-1)


async def on_next(_: Any) -> None:
    await _step(1)


async def on_close(_: Any) -> None:
    dom.store(CLOSED, "1")
    dom.put("lesson", Markup())
    extra = app.state.with_keys(**dict.fromkeys(KEYS)).extra
    await app.update(extra=extra, pointed=(), hidden=())


async def on_back(_: Any) -> None:
    """From one of the scenes, back to where the reader was. From elsewhere, all the way."""
    if current is None:
        return
    scene, item = _scene_at(current, app.state.setup), current.sheet.item
    if scene not in (None, HOME) or current.real or (item.is_own and scene is None):
        fields = _arrival(current, HOME, app.state)
        if scene is None and not current.real:
            fields.update(setup=current.sheet.home, cell=None, pointed=())
        await app.update(**fields)
        return
    if item.is_own:  # it is its author's edits that contradict it
        await app.update(setup=Setup(Design(app.state.setup.design.preset)))
    await go(item, keeps_edits=current.is_task)


async def on_real(_: Any) -> None:
    if current and await app.update(**_arrival(current, REAL, app.state)) and current.real:
        await app.update(**_arrival(current, REAL, app.state), record=False)  # now with its cells


async def on_follow(element: Any) -> None:
    id, number = element.dataset.span, element.getAttribute("data-read")
    if offer := element.closest(".course-offer"):
        await go(await shelves.find(offer.dataset.item, app.state))
    found = (
        [(s, f) for s, (each, f) in current.sheet.facts.items() if each == id] if current else []
    )
    if current is None or not found:
        return
    span, fact = found[0]
    if fact.kind == "scene":
        await app.update(**_arrival(current, fact.text, app.state))
        return
    if not number:
        is_computed = fact.kind == "value"
        dom.put(
            "course-working",
            panel.working(span, id, fact, app.state.lang) if is_computed else Markup(),
        )
    if not fact.reads:
        return
    read = fact.reads[int(number) if number else 0]
    reads = [read] if number else [each for each in fact.reads if each.scene == read.scene]
    await app.update(
        setup=_stop(current, read.scene).setup,
        view="",
        pointed=tuple(each.region for each in reads),
        **_looking_at(read.region),
    )


async def on_fold(_: Any) -> None:
    dom.put("course-working", Markup())
