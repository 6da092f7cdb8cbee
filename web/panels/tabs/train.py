"""The Train tab's actions: start, pause and stop a training, and go back over its snapshots.

The model on show follows the training as saved work of its own, so every view can watch it learn,
and neither a reload nor a later training loses it.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from anatomy.core.types import Design, Setup
from anatomy.render.markup import Markup
from anatomy.tabs.content import View
from anatomy.tabs.train import Present, job, settings, timeline
from anatomy.tabs.train.session import Status, Training, TrainSession
from anatomy.training.corpus import MAX_CHARACTERS
from anatomy.training.plan import ModelSizes
from web.app.hooks import Hooks
from web.app.page import page
from web.app.state import State
from web.browser import dom, storage
from web.controls import header
from web.panels.editing import typed_code, workspace

_SENTENCES = "train.sentences"  # in storage
_REDRAW = 0.4  # seconds at least between pictures
_DRAWING = 0.2  # of the time at most, since the training waits for each picture


@dataclass
class _Session(TrainSession):
    sentences: str = field(default_factory=lambda: storage.read(_SENTENCES) or "")
    sizes: ModelSizes = field(default_factory=ModelSizes)
    started: int = 0
    kept: Design | None = None  # the training's design, as it was last put into the open work
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # held while the worker is being asked


def session(present: Present, _: View) -> TrainSession:
    if page.state.view != "train":  # the worker starts while the teacher chooses
        page.engine.warm()
    page.memory(_Session).sizes = present.sizes
    return page.memory(_Session)


async def _start(form: Any) -> None:
    kept = page.memory(_Session)
    if kept.is_running:
        return
    # From the form itself, so that a refused value stops the training from starting without it.
    typed = {each.name: each.value.strip() or None for each in form.querySelectorAll("[name]")}
    state = page.wanted.with_keys(**typed)
    wanted = settings.job_of(
        View(state.setup, page.shown().outline, state.lang, state.extra), kept.sizes
    )
    kept.started += 1
    sentences = kept.sentences[: MAX_CHARACTERS + 1] if wanted.task in job.OWN else ""
    wanted = replace(wanted, sentences=sentences, number=kept.started)
    kept.is_starting = True
    try:
        await page.load("editing")
        await header.catch_up()
        await page.update(record=False)
        like = await typed_code.design(page.state.setup.design, workspace.drafts())
        async with kept.turn:
            first = await page.engine.ask_worker(job.present, like, wanted)
            example = await page.engine.ask_worker(job.example, like, wanted)
    finally:
        kept.is_starting = False
        await page.update(record=False)
    kept.training = training = Training(like, wanted, example)
    kept.kept = None
    _note(training, first)
    await _run(training)


async def _run(training: Training) -> None:
    kept = page.memory(_Session)
    async with kept.turn:
        try:
            await _show_latest(training)
            due = time.monotonic() + _REDRAW
            while training.status == "running":
                await _ask(job.advance, training)
                if not _is_on_show(kept):  # the teacher has gone on to another model, or an edit
                    _halt(training, "paused")
                elif training.status == "running" and (now := time.monotonic()) > due:
                    await _show_latest(training)
                    due = now + max(_REDRAW, (time.monotonic() - now) / _DRAWING)
            if training.step > training.snapshots[-1].step:  # halted between two snapshots
                await _ask(job.present, training)
        finally:
            _halt(training, "paused")
            if _is_on_show(kept):
                await _show_latest(training)
            _draw_bar()


async def _ask(request: Callable[..., job.Report], training: Training) -> None:
    _note(training, await page.engine.ask_worker(request, training.like, training.job))


def _note(training: Training, progress: job.Report) -> None:
    found, snapshots = progress.snapshot, training.snapshots
    if found and progress.failure:  # it went back to weights that may be older than a snapshot
        snapshots[:] = [each for each in snapshots if each.step < found.step]
    if found and (not snapshots or found.step > snapshots[-1].step):
        snapshots.append(found)
    training.step = progress.step
    training.remark, training.failure = progress.remark, progress.failure
    if progress.failure or progress.step == training.job.plan.steps:
        training.status = "ended"


def _halt(training: Training, status: Status) -> None:
    if training.status != "ended":
        training.status = status


def _is_on_show(kept: _Session) -> bool:
    return page.wanted.setup.design == kept.kept


async def _show_latest(training: Training) -> None:
    """Replaces the training's own earlier weights, and never anything else."""
    kept = page.memory(_Session)
    design = Design(preset_file=training.snapshots[-1].preset_file, source=training.like.source)
    if workspace.current().design == kept.kept:
        await workspace.show(replace(page.wanted.setup, design=design), None, record=False)
    else:
        await workspace.start(Setup(design, *training.example), cell=None, corners={})
    kept.kept = design


async def _pause(_: Any) -> None:
    if training := page.memory(_Session).training:
        _halt(training, "paused")


async def _stop(_: Any) -> None:
    if training := page.memory(_Session).training:
        training.status = "ended"
        _draw_bar()


async def _resume(_: Any) -> None:
    training = page.memory(_Session).training
    if training and training.status == "paused":
        training.status = "running"
        await _run(training)


async def _slide(slider: Any) -> None:
    if training := page.memory(_Session).training:
        file = training.snapshots[int(slider.value)].preset_file
        await workspace.preview(replace(page.wanted.setup.design, preset_file=file))


async def _toggle_settings(_: Any) -> None:
    kept = page.memory(_Session)
    kept.shows_settings = not kept.shows_settings
    await page.update(record=False)


def _keep_sentences(box: Any) -> None:
    page.memory(_Session).sentences = text = str(box.value)
    storage.write(_SENTENCES, text[: MAX_CHARACTERS + 1] or None)
    dom.put("message", Markup())  # any complaint was about the old sentences


def _draw_bar() -> None:
    training = page.memory(_Session).training
    place = training.place_of(page.state.setup.design) if training else None
    if training and place is not None:
        dom.put("timeline", timeline.bar(training, place, page.state.lang))
    else:
        dom.put("timeline", Markup())


async def _follow(_: State, __: State) -> None:
    _draw_bar()


HOOKS = Hooks(
    actions={
        "train.start": _start,
        "train.pause": _pause,
        "train.resume": _resume,
        "train.stop": _stop,
        "train.slide": _slide,
        "train.settings": _toggle_settings,
        "train.sentences": _keep_sentences,
    },
    on_change=[_follow],
)
