"""Loads and draws the open tab, and handles the actions that any tab can use."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

from anatomy.core import first_screen, user_input
from anatomy.core.errors import AnatomyError
from anatomy.core.tabs import TABS
from anatomy.core.types import Outline
from anatomy.runtime.sampling import check_whole
from anatomy.tabs.boards import Wanted
from anatomy.tabs.content import View, content_of, render, usable
from anatomy.tabs.shared.controls import SET
from web.app.hooks import Hooks
from web.app.page import page
from web.app.scene import Scene, whole
from web.app.state import State
from web.browser import dom


class _LastReplies(dict[object, tuple[object, object]]):
    """For each request, its last arguments and reply."""


async def _ask(request: Callable[..., Any], *arguments: object) -> Any:
    """Asks the engine, unless that was the last question: a click on a cell redraws the tab too."""
    last = page.memory(_LastReplies)
    if request not in last or last[request][0] != arguments:
        last[request] = arguments, await page.ask(request, *arguments)
    return last[request][1]


def _view(state: State, outline: Outline) -> View:
    place = state.head, whole(state.step or ""), state.stepping
    return View(state.setup, outline, state.lang, state.extra, state.hidden, *place)


async def _draw(scene: Scene) -> Scene:
    state = scene.state
    name, view, session = state.view, _view(state, scene.outline), None
    if name != first_screen.TAB:  # which comes with the page
        await page.loader.need(f"tabs/{name}")
    if TABS[name].has_actions:
        module = import_module(f"web.panels.tabs.{name}")
        page.hooks[f"tabs/{name}"], session = module.HOOKS, module.session
    scene = replace(scene, tab=await render(name, view, _ask, session))
    if not (state.selection and state.is_of_tab(state.step)):
        return scene
    content, wanted = (
        content_of(name),
        Wanted(state.selection, state.lang, state.full, state.digits),
    )
    with suppress(AnatomyError):  # under other settings the tab may not have this number
        if content.board:
            options = content.options(usable(name, view)[0])
            return replace(scene, board=await _ask(content.board, state.setup, options, wanted))
    return replace(scene, state=replace(state, step=None, cell=None))


async def _set_keys(control: Any) -> None:
    form = control.closest("form")
    values: dict[str, list[str]] = {}
    for field in form.querySelectorAll("[name]") if form else [control]:
        values.setdefault(field.name, []).append(_value(field))
    cleared = dict.fromkeys(getattr(control.dataset, "clears", "").split())
    keys = {key: ",".join(texts) or None for key, texts in values.items()}
    # A value that the tab refuses raises here, before it reaches the address.
    given = replace(page.state, extra={}).with_keys(**keys)
    content_of(page.state.view).options(_view(given, page.shown().outline))
    await page.update(extra=page.wanted.with_keys(**cleared, **keys).extra)


def _value(field: Any) -> str:
    if field.type == "checkbox":
        return str(int(field.checked))
    if field.inputMode != "numeric":
        return str(field.value).strip()
    number = user_input.whole(field.value)
    if field.max:
        check_whole(field.name, number, least=int(field.min), most=int(field.max))
    return str(number)


async def _open_head(button: Any) -> None:
    await page.update(step=button.name, head=int(button.value), view="")


async def _put_back_refused(_: State, __: State) -> None:
    """A value that was refused must not stay beside the results of the one in force."""
    for box in dom.get("view").querySelectorAll("input[data-action]:not(:focus)"):
        box.value, box.checked = box.defaultValue, box.defaultChecked


HOOKS = Hooks(
    actions={
        SET: _set_keys,
        "tabs.head": _open_head,
        "tabs.tokens": lambda _: page.update(view="tokens"),
    },
    draw_tab=_draw,
    on_change=[_put_back_refused],
)
