"""Opens work from the address, a file or storage. Code from elsewhere waits for consent."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from anatomy.core.errors import (
    AnatomyError,
    CodeError,
    FormatError,
    PresetError,
    SettingError,
    StepError,
    TextError,
)
from anatomy.core.types import Design, Outline, Setup
from anatomy.engine.core import outline
from anatomy.work import files
from anatomy.work.format import check_size, from_link
from anatomy.work.store import Saved, received
from web.app.page import page
from web.app.state import State
from web.browser import dialogs, storage
from web.browser.files import File, pick_files
from web.panels.editing import workspace
from web.panels.editing.workspace import Workspace


def _shown(state: State, saved: Saved) -> State:
    """The state that saved work was left in, or its plain model while its code awaits consent."""
    work = saved.work
    if saved.waiting:
        return State(Setup(saved.design), state.lang)
    return State(work.setup, state.lang, work.step, work.cell, view=work.view, extra=work.keys)


def _simpler(design: Design) -> list[Design]:
    """The design without the parts that may be at fault, fewest first. No weight edit is lost."""
    edits = tuple(replace(edit, places=edit.places or ()) for edit in design.weight_edits)
    without_recipe = replace(design, recipe=None, weight_edits=edits)
    designs = replace(design, source=None), without_recipe, replace(without_recipe, source=None)
    return [each for each in dict.fromkeys(designs) if each != design]


async def _ran(setup: Setup) -> tuple[Setup, Outline]:
    """Runs a setup, or the design's first sentence if the design lacks the setup's words."""
    try:
        return setup, await page.ask(outline, setup)
    except TextError:
        setup = Setup(setup.design, sampling=setup.sampling)
        return setup, await page.ask(outline, setup)


async def _salvaged(state: State) -> State:
    for design in _simpler(state.setup.design):
        with suppress(AnatomyError):
            setup, found = await _ran(replace(state.setup, design=design))
            names = [entry.name for entry in (*found.steps, *found.weights)]
            if setup.text == state.setup.text and state.step in names:
                return State(setup, state.lang, state.step, state.cell)
            return State(setup, state.lang)
    design = state.setup.design
    return State(Setup(Design(design.preset, design.preset_file)), state.lang)


async def _tried(state: State, name: str, saved: Saved) -> tuple[State, str]:
    """Test-runs opened work. Code that fails stays as a draft, beside the parts that do run."""
    session = page.memory(Workspace)
    design = state.setup.design
    session.problem = None
    is_at_hand = not design.is_checkpoint or design.preset == page.state.setup.design.preset
    if not design.is_edited or not is_at_hand:
        return state, name
    try:
        await _ran(state.setup)
    except (CodeError, PresetError, StepError) as error:
        session.problem = error
    except (TextError, SettingError):
        pass  # the sentence or a setting is at fault, and the page says so
    if session.problem is None:
        return state, name
    shown = await _salvaged(state)
    sentence = state.setup.text if shown.setup.text != state.setup.text else None
    rest = Saved(saved.work.under(shown.setup), saved.drafts, sentence=sentence)
    is_whole = saved.drafts.on(design) == design and (
        len(shown.setup.design.weight_edits) == len(design.weight_edits)
    )
    return shown, session.store.put(name, rest) if is_whole else session.store.hold(rest)


async def from_address(state: State, keys: dict[str, str]) -> State:
    session = page.memory(Workspace)
    name = keys.get("work", "")
    if page.scene is None and not name:
        left = storage.read(workspace.RESUME) or ""
        name, session.kept = (left, "") if keys.keys() <= {"lang"} else ("", left)
    try:
        if "share" in keys:
            name = session.store.hold(received(from_link(keys["share"])))
        saved = session.store.reload(name)
        if saved is None and "work" in keys:
            raise FormatError("error.work_elsewhere")
    except AnatomyError as error:
        session.problem = error
        workspace.notify()
        return state
    if saved is None:
        return state
    if "share" in keys or "preset" not in keys:
        state = _shown(state, saved)
    elif keys["preset"] == saved.design.preset:
        state = replace(state, setup=replace(state.setup, design=saved.design))
    elif saved.has_edits:  # the preset in the address was changed by hand
        return state
    state, name = await _tried(state, name, saved)
    workspace.expect(state.setup.design, name)
    return state.with_keys(work=name)


async def _open(name: str, saved: Saved) -> None:
    state, name = await _tried(_shown(page.state, saved), name, saved)
    await workspace.show(state.setup, name, view=state.view, extra=state.extra)
    dialogs.close()
    if state.step is not None and page.state.setup.design == state.setup.design:
        await page.update(step=state.step, cell=state.cell, record=False)


async def from_store(button: Any) -> None:
    if saved := page.memory(Workspace).store.reload(button.dataset.work):
        await _open(button.dataset.work, saved)


async def consent() -> None:
    await _open(page.memory(Workspace).name, replace(workspace.current(), waiting=False))


async def from_drop(dropped: list[File]) -> bool:
    """Opens one dropped work or preset file. Several files, or Markdown, are the course's."""
    if len(dropped) != 1 or dropped[0].name.lower().endswith(".md"):
        return False
    await _from_file(dropped[0])
    return True


async def from_picker(_: Any) -> None:
    for file in await pick_files(accept=",".join(files.SUFFIXES)):
        await _from_file(file)


async def _from_file(file: File) -> None:
    check_size(file.size)
    saved = received(files.opened(file.name, await file.read(), workspace.on_screen(page.state)))
    await _open(page.memory(Workspace).store.hold(saved), saved)
