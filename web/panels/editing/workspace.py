"""The work that is open in this tab, kept in step with the page and saved at every change."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from anatomy.core.errors import AnatomyError, TextError
from anatomy.core.types import Design, Setup
from anatomy.work.format import Work, check
from anatomy.work.store import Drafts, Saved, Storage, WorkStore, random_name
from web.app import address
from web.app.page import page
from web.app.state import State
from web.browser import dom, storage

RESUME = "editing.resume"  # the work that a visit to the bare address continues
_ADDRESS_KEYS = ("work", "share", "scene")  # each stands for a design, which work holds itself


@dataclass(frozen=True)
class _Coming:
    """A design that is about to run, and the name of its work (None for the open work)."""

    design: Design
    name: str | None


def _store() -> WorkStore:
    return WorkStore(
        Storage(storage.read, storage.write, storage.keys), storage.tab_id(random_name())
    )


@dataclass
class Workspace:
    store: WorkStore = field(default_factory=_store)
    name: str = ""  # of the open work; "" until the user changes something
    kept: str = ""  # work that was just put away, or that an earlier visit left
    problem: AnatomyError | None = None  # why a link or saved work could not be opened as it was
    coming: _Coming | None = None
    previews: set[Design] = field(default_factory=set)  # shown in passing, never saved
    has_saved: bool = False
    listeners: tuple[Callable[[], None], ...] = ()  # what `notify` redraws


def on_screen(state: State) -> Work:
    keys = {key: value for key, value in state.extra.items() if key not in _ADDRESS_KEYS}
    return Work(state.setup, state.step, state.cell, state.view, keys).with_lessons(lessons())


def current() -> Saved:
    session = page.memory(Workspace)
    setup = page.state.setup
    return session.store.get(session.name) or Saved(Work(setup), Drafts.of(setup.design))


def drafts() -> Drafts:
    """What the editor holds. Code that waits for consent never reaches it."""
    return Drafts() if current().waiting else current().drafts


def has_unrun_code() -> bool:
    return drafts() != Drafts.of(page.state.setup.design)


def _next_name() -> str:
    session = page.memory(Workspace)
    return (
        session.name
        if session.coming is None or session.coming.name is None
        else session.coming.name
    )


def lessons() -> dict[str, tuple[str, Design]]:
    """The open work's lessons by title: the Markdown, and the model that it was written on."""
    saved = page.memory(Workspace).store.get(_next_name())
    return saved.work.written if saved else {}


def save_lesson(title: str, markdown: str, design: Design) -> None:
    _save_lessons({**lessons(), title: (markdown, design)})


def delete_lesson(title: str) -> None:
    _save_lessons({other: lesson for other, lesson in lessons().items() if other != title})


def _save_lessons(written: dict[str, tuple[str, Design]]) -> None:
    saved = current()
    _save(replace(saved, work=check(saved.work.with_lessons(written))))


def save_drafts(typed: Drafts) -> None:
    _save(replace(current(), drafts=typed))


def _save(saved: Saved) -> None:
    session = page.memory(Workspace)
    if session.name or not saved.is_blank:
        about = page.shown().outline.about
        session.name = session.store.put(
            session.name, saved, about.title.text(page.state.lang) or about.name
        )
        storage.write(RESUME, None if saved.is_blank else session.name)
        if not session.has_saved:
            storage.persist()
        session.has_saved = True
    _announce()


def _announce() -> None:
    """Puts the open work's name in the address, and redraws the banner and the editor's status."""
    state = _addressed(page.state, page.memory(Workspace).name)
    given = address.keys(dom.window.location.hash)
    if any(given.get(key) != state.extra.get(key) for key in ("work", "scene")):
        page.history.write(state, page.shown().shorten, False)
    notify()


def _addressed(state: State, work: str) -> State:
    """Beside `work`, a lesson's `scene` means edits on top of that work, and not part of it."""
    if (saved := page.memory(Workspace).store.get(work)) and saved.design == state.setup.design:
        state = state.with_keys(scene=None)
    return state.with_keys(work=work if saved and not saved.is_blank else None)


def notify() -> None:
    for listener in page.memory(Workspace).listeners:
        listener()


def expect(design: Design, work: str | None) -> None:
    """Notes which work to open when this design has run."""
    page.memory(Workspace).coming = _Coming(design, work)


async def show(setup: Setup, work: str | None, **changes: Any) -> None:
    """Runs a design on this sentence or, if the design lacks its words, on its own first one."""
    expect(setup.design, work)
    try:
        try:
            await page.update(setup=setup, **changes)
        except TextError:
            await page.update(setup=Setup(setup.design, sampling=setup.sampling), **changes)
    except AnatomyError:
        page.memory(Workspace).coming = None
        raise


async def edit(design: Design, text: str | None = None, **changes: Any) -> None:
    """Makes a changed design part of the open work."""
    session = page.memory(Workspace)
    setup = _under(page.state.setup, design)
    if text is not None:
        setup = replace(setup, text=text, target="", generated=())
    check(Work(setup))
    is_apart = current().waiting or _is_preview(page.state.setup.design)
    left = session.name if is_apart else None
    await show(setup, left and _fresh(setup), **changes)
    if left:
        session.kept = left
        notify()


async def start(setup: Setup, **changes: Any) -> None:
    """Shows a setup as new work. The work that was open stays saved."""
    await show(setup, _fresh(setup), **changes)


async def preview(design: Design) -> None:
    """Shows a design in passing. The open work stays as it is, and an edit starts new work."""
    page.memory(Workspace).previews.add(design)
    await page.update(setup=replace(page.wanted.setup, design=design), record=None)


def _is_preview(design: Design) -> bool:
    """Also a lesson's scene on the user's own model and code, which stay the open work."""
    saved = current()
    own, count = saved.design, len(saved.design.interventions)
    beneath = replace(design, interventions=design.interventions[:count])
    if "scene" in page.state.extra:
        beneath = replace(design, interventions=own.interventions, weight_edits=own.weight_edits)
    is_experiment = saved.has_edits and beneath == own
    return design != own and (is_experiment or design in page.memory(Workspace).previews)


async def restore() -> None:
    """Goes back to the preset as it is shipped or imported. The edited work stays saved."""
    setup = page.state.setup
    design = Design(setup.design.preset, setup.design.preset_file)
    await start(_under(setup, design))


def _under(setup: Setup, design: Design) -> Setup:
    """The setup with another design. Generated ids are dropped if the recipe has changed."""
    same_words = design.recipe == setup.design.recipe
    return replace(setup, design=design, generated=setup.generated if same_words else ())


def _fresh(setup: Setup) -> str:
    """Starts new work that keeps only the lessons, and returns its name."""
    return page.memory(Workspace).store.hold(
        Saved(current().work.under(setup), Drafts.of(setup.design))
    )


def _switch(other: str) -> None:
    session = page.memory(Workspace)
    before, after = session.store.get(session.name), session.store.get(other)
    if before and other != session.name:
        lessons_stay = before.work.lessons == (after.work.lessons if after else {})
        # Code that was not agreed to is not the user's own work, and is not offered again.
        if not before.waiting and (before.has_edits or not lessons_stay):
            session.kept = session.store.keep(session.name)
        storage.write(RESUME, None)
        session.previews.clear()
    session.name = other
    session.kept = "" if session.kept == session.name else session.kept


def _is_kept(design: Design) -> bool:
    """Whether these are the edits of the work that was just put away."""
    session = page.memory(Workspace)
    kept = session.store.get(session.kept)
    return bool(kept and not kept.waiting and kept.design == design != Design(design.preset))


async def keep_in_address(_: State, new: State) -> State:
    return _addressed(new, _next_name()).with_keys(share=None)


async def follow(old: State, new: State) -> None:
    session = page.memory(Workspace)
    design, before = new.setup.design, session.name
    mine = session.coming if session.coming and session.coming.design == design else None
    if session.coming and session.coming.name and not mine:
        if "scene" in new.extra:  # it is beneath that scene
            _switch(session.coming.name)
        else:  # it could not be shown
            session.kept = session.coming.name
    session.coming = None
    if _is_preview(design) and not mine:
        notify()
        return
    if mine:
        _switch(session.name if mine.name is None else mine.name)
    elif not session.name and _is_kept(design):  # back from a lesson's other model
        _switch(session.kept)
    elif design != current().design and current().has_edits:  # a lesson or another preset
        _switch(_fresh(new.setup) if lessons() else "")
    elif session.name and design != current().design:
        session.store.put(
            session.name, replace(current(), work=on_screen(new), drafts=Drafts.of(design))
        )
    if not session.name and not mine:
        (_announce if before else notify)()
    elif mine or session.name != before or old.setup != new.setup:
        saved = current()
        waiting = saved.waiting and design != saved.work.setup.design
        if design.recipe != saved.work.setup.design.recipe:
            saved = replace(saved, sentence=None)
        _save(saved if waiting else replace(saved, work=on_screen(new), waiting=False))
    elif old.lang != new.lang:
        notify()
