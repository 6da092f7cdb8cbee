"""The course's hooks. They load just after the first picture, and import the rest when used."""

from importlib import import_module
from typing import Any

from anatomy.core.types import Setup
from anatomy.course.files import library
from anatomy.render.markup import Markup
from web.app.hooks import Action, Hooks
from web.app.page import page
from web.app.state import State
from web.browser import dialogs, dom, storage
from web.browser.files import File
from web.panels.course.keys import CLOSED, KEYS, LEFT, SCENE, scene_of

# Each action, and the module whose function of that name handles it.
_ACTIONS = {
    "navigation": ("choose", "previous", "next", "close", "back", "follow", "fold", "real"),
    "answering": ("answer", "show"),
    "menu": ("open", "print", "worksheet", "changes"),
    "progress_tab": ("identify", "resume", "save", "load"),
    "class_marks": ("mark", "export", "clear"),
    "authoring": (
        *("write", "import", "typed", "line", "insert", "adopt"),
        *("try", "share", "download", "delete"),
    ),
}


async def _fill_in(state: State, keys: dict[str, str]) -> State:
    if "guide" not in keys and dom.document.querySelector("#dialog[open] .course-menu"):
        dialogs.close()  # a link in the guide leads to the page behind it
    if not any(key in keys for key in (*KEYS, "seed")) and not scene_of(page.state):
        return state
    from web.panels.course import links

    return await links.from_address(state, keys)


async def _keep_scene_true(old: State, new: State) -> State:
    """The address names a scene only until its lesson closes or its model changes."""
    is_changed = scene_of(old) == scene_of(new) and old.setup.design != new.setup.design
    return new.with_keys(**{SCENE: None}) if is_changed or not scene_of(new) else new


async def _draw(old: State, new: State) -> None:
    is_open = any(key in state.extra for key in KEYS for state in (old, new))
    if not is_open and storage.read(CLOSED):
        dom.put("lesson", Markup())
    elif is_open or not _is_offered(new):
        from web.panels.course import lesson_panel

        await lesson_panel.draw(old, new)
    if taste := dom.get("course-taste"):  # the offer's text speaks of the page's first run
        taste.hidden = page.state.setup != Setup()


async def _open_guide(_: State, new: State) -> None:
    if "guide" in new.extra:
        from web.panels.course import menu

        await page.update(extra=new.with_keys(guide=None).extra, record=False)
        await menu.show("guide", new.extra["guide"])


async def _tell_of_earlier_answers(_: State, new: State) -> None:
    if LEFT in new.extra:
        await page.update(extra=new.with_keys(**{LEFT: None}).extra, record=False)
        page.tell(page.say("course.progress.left", seed=new.extra[LEFT]), "note")


def _is_offered(state: State) -> bool:
    """The site is built with the first lesson on offer, which spares loading Markdown at start."""
    offer = dom.document.querySelector(f".course-offer[lang={state.lang}]")
    first = library.first(state.lang)
    return first is None or (bool(offer) and offer.dataset.mark == first.mark)


async def _take(files: list[File]) -> bool:
    from web.panels.course import authoring, class_marks

    if all(file.name.lower().endswith(".md") for file in files):
        await authoring.take(files)
        return True
    return await class_marks.take(files)


def _action(module: str, name: str) -> Action:
    async def handle(element: Any) -> None:
        await getattr(import_module(f"web.panels.course.{module}"), f"on_{name}")(element)

    return handle


HOOKS = Hooks(
    actions={
        f"course.{name}": _action(module, name) for module in _ACTIONS for name in _ACTIONS[module]
    },
    on_address=_fill_in,
    before_change=_keep_scene_true,
    on_change=(_draw, _open_guide, _tell_of_earlier_answers),
    on_drop=_take,
)
