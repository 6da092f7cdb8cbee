"""The record in which a part of the page lists its actions and its places in an update."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from web.app.heatmaps import Compare
from web.app.scene import Scene
from web.app.state import State
from web.browser.files import File

Action = Callable[[Any], Awaitable[object] | None]
Listener = Callable[[State, State], Awaitable[None]]


@dataclass(frozen=True)
class Hooks:
    # By the `data-action` of the element, which the handler is given.
    actions: Mapping[str, Action] = field(default_factory=dict)
    # Called once, when the part is added to the page.
    start: Callable[[], None] | None = None
    # Completes the state that was read from an address, given the address's keys.
    on_address: Callable[[State, dict[str, str]], Awaitable[State]] | None = None
    # Given the old and the new state before the model runs. Returning the old one cancels.
    before_change: Callable[[State, State], Awaitable[State]] | None = None
    # Gives each grid's before, after and difference.
    compare: Compare | None = None
    # Adds the content of the open tab, and the board of a number that the tab computes.
    draw_tab: Callable[[Scene], Awaitable[Scene]] | None = None
    # Puts the new scene into the document, given the scene before.
    paint: Callable[[Scene, Scene | None], None] | None = None
    # Each is given the state that it last saw and the new one, after the picture is painted.
    on_change: Sequence[Listener] = ()
    # Is offered dropped files, and says whether it took them.
    on_drop: Callable[[list[File]], Awaitable[bool]] | None = None
