"""Plays the forward or the backward pass, one step after another."""

import asyncio
from dataclasses import dataclass
from typing import Any

from anatomy.core.names import LOSS, is_backward
from anatomy.core.tabs import has_canvas
from anatomy.render.stages import backward_stages
from web.app.page import page
from web.app.state import State
from web.browser import dom
from web.controls import trail


@dataclass
class _Player:
    timer: asyncio.TimerHandle | None = None
    is_playing: bool = False


def _is_backward() -> bool:
    return is_backward(page.shown().stage.main)


def _steps(backward: bool) -> list[str]:
    """Every step of a pass; or, in a picture that marks some as its stops, those."""
    outline = page.shown().outline
    if backward:
        return [step.name for stage in backward_stages(outline) for step in stage.steps]
    stops = {each.dataset.linkStep for each in dom.get("view").querySelectorAll("[data-stop]")}
    forward = (step.name for step in outline.steps if not is_backward(step.name))
    return [name for name in forward if name in stops or not stops]


async def advance(by: int = 1) -> bool:
    """Shows the next step, or the one before. False at the end."""
    scene, steps = page.shown(), _steps(_is_backward())
    order = {step.name: at for at, step in enumerate(scene.outline.steps)}
    near = page.wanted.step, scene.current, scene.stage.main
    now = next((order[name] for name in near if name in order), -1)  # an unused weight has none
    ahead = next((step for step in steps[::by] if (order[step] - now) * by > 0), None)
    if page.state.lecture:
        return await trail.go(by, ahead)
    return ahead is not None and await _show(ahead)


async def _show(step: str) -> bool:
    view = page.state.view if has_canvas(page.state.view) and not is_backward(step) else ""
    # One entry for Back, however many steps are played.
    return await page.update(not page.state.stepping, step=step, stepping=True, view=view)


def _play(is_playing: bool) -> None:
    memory = page.memory(_Player)
    memory.is_playing = is_playing
    if memory.timer:
        memory.timer.cancel()
    for name, backward in (("forward", False), ("backward", True)):
        if button := dom.get("playback").querySelector(f"#do-{name}"):
            is_pressed = is_playing and backward == _is_backward()
            button.setAttribute("aria-pressed", str(is_pressed).lower())
    if is_playing:
        seconds = float(dom.get("speed").value)
        memory.timer = asyncio.get_running_loop().call_later(seconds, lambda: page.spawn(_tick()))


async def _tick() -> None:
    has_more = False
    try:
        has_more = await advance()
    finally:
        _play(page.memory(_Player).is_playing and has_more)


async def toggle(backward: bool, _: Any) -> None:
    """Plays from the start, or on from where it was paused; pressed while playing, it pauses."""
    is_same, was_playing = backward == _is_backward(), page.memory(_Player).is_playing
    _play(False)
    if is_same and was_playing:
        return
    if not (is_same and page.state.stepping) or page.state.step == _steps(backward)[-1]:
        await _show(LOSS if backward else _steps(False)[0])
    _play(True)


async def on_next(_: Any) -> None:
    _play(False)
    await advance()


async def on_reset(_: Any) -> None:
    _play(False)
    await _show(_steps(False)[0])


async def pause_if_left(old: State, new: State) -> None:
    has_left = not new.stepping or not has_canvas(new.view) or new.lang != old.lang
    if page.memory(_Player).is_playing and has_left:
        _play(False)
