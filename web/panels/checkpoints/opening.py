"""Takes a checkpoint from its name to the worker: consent, download, keeping and reading."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from anatomy.checkpoints import files
from anatomy.core import hub_ids
from anatomy.core.errors import AnatomyError, CheckpointError
from anatomy.core.types import Design
from anatomy.engine.checkpoints import load
from anatomy.render.markup import Markup
from web.app.page import page
from web.app.state import State
from web.browser import dialogs, dom
from web.panels.checkpoints import folder, hub, screens, store
from web.panels.checkpoints.store import Files

_Result = TypeVar("_Result")

# Failures that a second attempt may get past.
_TRANSIENT = {"cut", "unreachable", "refused", "too_many_requests", "memory"}
_MODULES = ("tokenizers", "matmul")


@dataclass
class _Opening:
    """The checkpoint that the dialog is about. Closing the dialog cancels its task."""

    name: str
    task: asyncio.Future[None]
    answered: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class _Checkpoints:
    current: _Opening | None = None
    ready: set[str] = field(default_factory=set)  # the checkpoints that the worker can run
    tokenizers: set[str] = field(default_factory=set)  # those of which it has only the tokenizer
    picked: dict[str, Files] = field(default_factory=dict)  # from folders
    unkept: set[str] = field(default_factory=set)  # not stored, and the user is yet to hear of it


async def prepare(name: str) -> bool:
    """True once the worker can run this checkpoint; False if the user declined or it failed."""
    memory = page.memory(_Checkpoints)
    if name not in memory.ready:
        await _in_dialog(name, _read)
    return name in memory.ready


async def prepare_tokenizer(name: str) -> bool:
    """Like `prepare`, but the worker needs to read only the tokenizer."""
    memory = page.memory(_Checkpoints)
    if name not in memory.ready | memory.tokenizers:
        await _in_dialog(name, _read_tokenizer)
    return name in memory.ready | memory.tokenizers


async def _in_dialog(name: str, read: Callable[[str], Awaitable[None]]) -> None:
    memory = page.memory(_Checkpoints)
    if memory.current is None or memory.current.name != name or memory.current.task.done():
        if memory.current is not None:
            memory.current.task.cancel()
        memory.current = _Opening(name, asyncio.ensure_future(_open(name, read)))
    task = memory.current.task
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()


def go_on() -> None:
    memory = page.memory(_Checkpoints)
    if memory.current is not None:
        memory.current.answered.set()


def accept_folder(name: str, found: Files) -> bool:
    """Records a picked folder's files, and says whether the dialog was waiting for them."""
    memory = page.memory(_Checkpoints)
    waiting = memory.current is not None and not memory.current.task.done()
    if memory.current is not None and waiting:
        name = memory.current.name
        go_on()
    memory.picked[name] = found
    memory.ready.discard(name)
    return waiting


def forget(name: str) -> None:
    """Marks a deleted checkpoint as needing a download, unless it is the model on show."""
    if name != page.state.setup.design.preset:
        page.memory(_Checkpoints).ready.discard(name)


async def _open(name: str, read: Callable[[str], Awaitable[None]]) -> None:
    dialogs.show(name.removeprefix(folder.PREFIX), screens.waiting("checkpoint.looking"))
    await _until_done(lambda: read(name))
    dialogs.close()


async def _until_done(attempt: Callable[[], Awaitable[_Result]]) -> _Result:
    """Shows each failure, and tries again for as long as the user asks to."""
    while True:
        try:
            return await attempt()
        except AnatomyError as error:
            transient = error.key.removeprefix("checkpoint.") in _TRANSIENT
            await _ask(screens.failure(error, transient or not isinstance(error, CheckpointError)))


async def _ask(question: Markup) -> None:
    memory = page.memory(_Checkpoints)
    assert memory.current is not None
    memory.current.answered.clear()
    _show(question)
    dom.get("dialog-body").querySelector("button, input").focus()
    with dom.working(-1):  # the page is not busy while it waits for the user
        await memory.current.answered.wait()


def _show(screen: Markup) -> None:
    dom.put("dialog-body", screen)


async def _read(name: str) -> None:
    is_folder = name.startswith(folder.PREFIX)
    found = await (_from_folder(name) if is_folder else _from_hub(name))
    _show(screens.waiting("checkpoint.reading"))
    page.engine.stop()  # WebAssembly gives memory back only when it ends
    page.engine.mount(files.mount_point(name), found, *_MODULES)
    try:
        await page.ask(load, Design(name))
    except BaseException as error:
        page.engine.stop()
        if isinstance(error, CheckpointError) and error.key != "checkpoint.memory":
            page.memory(_Checkpoints).picked.pop(name, None)
            await store.delete(name)  # the files are at fault
        raise
    page.memory(_Checkpoints).ready.add(name)


async def _read_tokenizer(name: str) -> None:
    """A downloaded tokenizer lasts until the page is closed. A stored checkpoint lends its own."""
    if not (found := await store.read(name)):
        _show(screens.waiting("checkpoint.asking"))
        offer = await hub.ask_tokenizer_size(name)
        await _ask(screens.consent(offer, "tokens.consent"))
        _show(screens.downloading(0, offer.size))
        found = await hub.download_tokenizer(offer, lambda n: screens.advance(n, offer.size))
    page.engine.mount(files.mount_point(name), {files.TOKENIZER: found[files.TOKENIZER]}, *_MODULES)
    page.memory(_Checkpoints).tokenizers.add(name)


async def _from_folder(name: str) -> Files:
    memory = page.memory(_Checkpoints)
    while name not in memory.picked:
        await _ask(screens.folder_again(name.removeprefix(folder.PREFIX)))
    hub.check_size(name, store.size(memory.picked[name]))
    return memory.picked[name]


async def _from_hub(name: str) -> Files:
    if hub_ids.read(name) != name:
        raise CheckpointError("checkpoint.id", name=name)
    if kept := await store.read(name):
        return kept
    _show(screens.waiting("checkpoint.asking"))
    offer = await hub.ask_sizes(name)
    offer.pieces.update(earlier := await store.unfinished(name, offer.version))
    await _ask(screens.consent(offer, "checkpoint.consent_detail"))

    def progress(done: int) -> None:
        screens.advance(done, offer.size)

    async def download() -> Files:
        _show(screens.downloading(min(offer.arrived, offer.size), offer.size))
        return await hub.download(offer, progress)

    if not earlier:
        await store.begin(name, offer.version)
    try:
        found = await _until_done(download)
    except asyncio.CancelledError:
        await store.delete(name)
        raise
    _show(screens.waiting("checkpoint.keeping"))
    if await store.keep(name, found):
        return await store.read(name) or found  # the stored copy is on disk, not in memory
    page.memory(_Checkpoints).unkept.add(name)
    return found


def _closed(event: Any) -> None:
    # The event comes late, and by then the dialog may be open again for another purpose.
    memory = page.memory(_Checkpoints)
    if memory.current is not None and not event.target.open:
        memory.current.task.cancel()


def connect() -> None:
    dom.listen(dom.get("dialog"), "close", _closed)


async def prepare_or_cancel(old: State, new: State) -> State:
    design = new.setup.design
    return new if not design.is_checkpoint or await prepare(design.preset) else old


async def close_if_left(state: State, _: dict[str, str]) -> State:
    """Closes the dialog of a checkpoint being opened when the address moves away from it."""
    memory = page.memory(_Checkpoints)
    design = state.setup.design
    is_ready = not design.is_checkpoint or design.preset in memory.ready
    if is_ready and memory.current is not None and not memory.current.task.done():
        dialogs.close()
    return state


async def warn_if_not_stored(_: State, new: State) -> None:
    memory = page.memory(_Checkpoints)
    if (name := new.setup.design.preset) in memory.unkept:
        memory.unkept.remove(name)
        page.tell(page.say("checkpoint.not_kept", name=name), kind="info")
