"""What a tab's module provides, and the steps from its address keys to its markup."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, Generic, TypeVar

from anatomy.core import user_input
from anatomy.core.catalogue import Language, say
from anatomy.core.errors import AnatomyError, SettingError
from anatomy.core.names import block_of
from anatomy.core.tabs import TABS
from anatomy.core.types import Board, Cell, Outline, Setup
from anatomy.render.markup import Child, Markup, join, tag
from anatomy.runtime.sampling import check_whole
from anatomy.tabs.boards import Wanted

Options = TypeVar("Options")
Reply = TypeVar("Reply")
Session = TypeVar("Session")


@dataclass(frozen=True)
class View:
    """The part of the page's state that a tab is drawn from."""

    setup: Setup
    outline: Outline
    lang: Language
    keys: Mapping[str, str] = field(default_factory=dict)  # of the address
    hidden: tuple[Cell, ...] = ()  # a question asks for these, so they must not be shown
    head: int = 0
    step: str = ""  # the one whose heatmap has the selection
    stepping: bool = False  # Forward is playing, and has not reached the steps after `step`
    session: object = None  # what a tab with actions of its own keeps in the page

    @property
    def hides_prediction(self) -> bool:
        """Whether a question asks for a cell outside the blocks, such as a probability."""
        return any("." not in block_of(cell.step) for cell in self.hidden)

    def session_or(self, fresh: Session) -> Session:
        """The tab's session in the page, or else this one."""
        return self.session if isinstance(self.session, type(fresh)) else fresh

    def whole(self, key: str, most: int | None = None) -> int:
        """An address key's whole number, which is 0 if it is left out."""
        number = user_input.whole(self.keys.get(key, "0"))
        check_whole(key, number, least=0, most=most)
        return number


@dataclass(frozen=True)
class Content(Generic[Options, Reply]):
    # Reads the address keys. A SettingError refuses a value.
    options: Callable[[View], Options]
    # An annotated, top-level function from plain data to plain data: it may run in the worker.
    request: Callable[[Setup, Options, Language], Reply]
    draw: Callable[[Reply, View], Markup]
    # Drawn above the result, and also when the request fails.
    controls: Callable[[View], Child] = lambda view: None
    # A request like `request`, for the board of a number whose step is named `<tab>.<anything>`.
    board: Callable[[Setup, Options, Wanted], Board] | None = None


def content_of(name: str) -> Content[Any, Any]:
    content: Content[Any, Any] = import_module(f"anatomy.tabs.{name}").CONTENT
    return content


async def render(
    name: str,
    view: View,
    ask: Callable[..., Awaitable[Any]],
    session: Callable[[Any, View], object] | None = None,
) -> Markup:
    """A tab that cannot be drawn says why in its own place, and keeps its controls."""
    content = content_of(name)
    view, refusals = usable(name, view)
    try:
        reply = await ask(content.request, view.setup, content.options(view), view.lang)
        body = content.draw(reply, replace(view, session=session(reply, view)) if session else view)
    except AnatomyError as error:
        body = _refusal(error.message(view.lang))
    return join(refusals, content.controls(view), body)


def usable(name: str, view: View) -> tuple[View, list[Markup]]:
    """The view without the keys whose values the tab refuses, and a notice for each of those."""
    keys, refusals = {}, []
    for key in filter(view.keys.__contains__, TABS[name].keys):
        text = view.keys[key]
        try:
            content_of(name).options(replace(view, keys={key: text}))
            keys[key] = text
        except SettingError as error:
            gaps = {"name": key, "text": text[:40], "why": error.message(view.lang)}
            refusals.append(_refusal(say(view.lang, "page.error.address", **gaps)))
    return replace(view, keys=keys), refusals


def _refusal(text: str) -> Markup:
    return tag("p", text, class_="notice bad")
