"""The Next token tab's actions: add tokens, go back over them, and change the sampling."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any

from anatomy.core import user_input
from anatomy.core.types import Setup
from anatomy.runtime.sampling import MAX_SEED, check
from anatomy.tabs.content import View, usable
from anatomy.tabs.generate import GenerateSession, forecast, settings, trail
from anatomy.tabs.generate.forecast import Forecast, Pick
from web.app.hooks import Hooks
from web.app.page import page
from web.browser import dom
from web.controls import header

_PACE = 0.15  # seconds between a small model's tokens, so that the eye can follow


@dataclass
class _Generation(GenerateSession):
    prompt: tuple[str, ...] = ()
    # One change to the text at a time, so that each of several quick clicks adds a token.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


def session(found: Forecast, view: View) -> GenerateSession:
    kept, box = page.memory(_Generation), dom.get("tabs-word")
    kept.trail = trail.visit(kept.trail, view.setup, found.generated)
    kept.prompt, kept.draft = found.prompt, box.value if box else None
    return kept


def _seed() -> int:
    """The seed of the state on its way to the screen, since one may have just been typed."""
    view = View(page.wanted.setup, page.shown().outline, page.state.lang, page.wanted.extra)
    return settings.seed_of(usable("generate", view)[0].keys)


async def _reseed(_: Any) -> None:
    seed = (_seed() + 1) % (MAX_SEED + 1)
    await page.update(extra=page.wanted.with_keys(draw_seed=str(seed)).extra)


async def _pick(setup: Setup, chosen: int | None = None) -> tuple[Setup, Pick] | None:
    """The setup with one more token, or None if the reader has gone elsewhere meanwhile."""
    kept, before, seed = page.memory(_Generation), page.wanted.setup, _seed()
    pick = await page.ask(forecast.pick, setup, seed, chosen, setup == before)
    now = page.wanted.setup
    if not _has_same_text(now, before):
        return None
    kept.trail = trail.extend(kept.trail, setup, seed, pick)
    return replace(now, generated=(*setup.generated, pick.score.id)), pick


def _has_same_text(first: Setup, second: Setup) -> bool:
    return replace(first, sampling=second.sampling) == second


async def _advance(setup: Setup, record: bool) -> None:
    """In a translation the attention map turns to cross-attention, unless a step is selected."""
    cross = [each.name for each in page.shown().outline.steps if each.name.endswith(".cross.attn")]
    step = {"step": cross[-1]} if cross and page.wanted.step is None else {}
    await page.update(setup=setup, record=record, **step)


def _interrupt() -> asyncio.Lock:
    """Stops Run on, and gives the lock to hold while changing the text."""
    kept = page.memory(_Generation)
    kept.running = False
    return kept.turn


async def _append(chosen: int | None) -> None:
    async with _interrupt():
        if picked := await _pick(page.wanted.setup, chosen):
            await _advance(picked[0], record=True)


async def _draw_one(_: Any) -> None:
    await header.catch_up()
    await _append(None)


async def _append_typed(_: Any) -> None:
    box = dom.get("tabs-word")
    chosen = await page.ask(forecast.find_word, page.state.setup.design, box.value)
    box.value = ""
    await _append(chosen)


async def _run_or_pause(_: Any) -> None:
    kept = page.memory(_Generation)
    kept.running = not kept.running
    if not kept.running:
        return
    async with kept.turn:
        try:
            await header.catch_up()
            await page.update(record=False)  # shows Pause
            await _run_on(kept)
        finally:
            kept.running = False
            await page.update(record=False)


async def _run_on(kept: _Generation) -> None:
    """A small model redraws everything for each token. A real one redraws only its text."""
    setup, record = page.wanted.setup, True
    while picked := await _pick(setup):
        setup, pick = picked
        is_last = pick.stop is not None or not kept.running
        if is_last or not setup.design.is_checkpoint:
            await _advance(setup, record)
            if is_last:
                return
            await asyncio.sleep(_PACE)
            if not (kept.running and _has_same_text(setup, page.wanted.setup)):
                return
            setup, record = page.wanted.setup, False
        elif page.state.view == "generate":
            place, lang = len(setup.generated), page.state.lang
            dom.put("tabs-text", trail.html(kept.prompt, kept.trail, place, lang))


async def _revisit(place: int | None) -> None:
    """Shows the step that chose a token (by default the last), with its settings of the time."""
    async with _interrupt():
        state, known = page.wanted, page.memory(_Generation).trail
        place = max(len(state.setup.generated) - 1, 0) if place is None else place
        setup = replace(state.setup, generated=known.ids[:place])
        if place < len(known.turns) and (then := known.turns[place].setup):
            setup, state = then, state.with_keys(draw_seed=str(known.turns[place].seed))
        await page.update(setup=setup, extra=state.extra)


async def _restart(_: Any) -> None:
    async with _interrupt():
        page.memory(_Generation).trail = trail.Trail()
        await page.update(setup=replace(page.wanted.setup, generated=()))


async def _slide(slider: Any, record: bool | None) -> None:
    is_off = slider.name in settings.OPTIONAL and slider.value == slider.max
    await _set_sampling(slider.name, "" if is_off else slider.value, record)


async def _set_sampling(name: str, text: str, record: bool | None) -> None:
    read = user_input.whole if name == "top_k" else user_input.number
    value: Any = None if name in settings.OPTIONAL and not text.strip() else read(text)
    sampling = replace(page.wanted.setup.sampling, **{name: value})
    check(sampling)
    await page.update(setup=replace(page.wanted.setup, sampling=sampling), record=record)


HOOKS = Hooks(
    actions={
        "generate.next": _draw_one,
        "generate.choose": lambda button: _append(int(button.value)),
        "generate.word": _append_typed,
        "generate.run": _run_or_pause,
        "generate.revisit": lambda button: _revisit(int(button.value)),
        "generate.back": lambda _: _revisit(None),
        "generate.reseed": _reseed,
        "generate.restart": _restart,
        "generate.slide": lambda slider: _slide(slider, record=False),
        "generate.drag": lambda slider: _slide(slider, record=None),
        "generate.type": lambda box: _set_sampling(box.name, box.value, record=True),
    }
)
