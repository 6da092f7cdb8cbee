"""The page's one home for state, and the update that is the only way to change what it shows."""

import asyncio
import importlib
import traceback
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from typing import Any, TypeVar, cast

from anatomy.core import catalogue
from anatomy.core.errors import AnatomyError
from web.app import layout, panels
from web.app.history import History
from web.app.hooks import Hooks, Listener
from web.app.scene import Scene, compose
from web.app.state import State
from web.browser import dom
from web.browser.engine import Engine, needs_worker
from web.browser.loader import DownloadError, Loader

T = TypeVar("T")


class Page:
    def __init__(self) -> None:
        self.state = State()  # on the screen
        self.wanted = self.state  # on its way there; quick changes build on one another
        self.scene: Scene | None = None
        self.hooks: dict[str, Hooks] = {}  # of each part that has loaded, in that order
        self.history = History()
        self.loader = Loader()
        self.engine = Engine(self.loader)
        self.ask = self.engine.ask
        self._memories: dict[type, object] = {}
        self._seen: dict[Listener, State] = {}
        self._loading: dict[str, asyncio.Future[None]] = {}
        self._running: set[asyncio.Future[None]] = set()
        self._ticket = 0  # of the latest update
        self._is_stale = False

    def memory(self, kind: type[T]) -> T:
        """The page's one instance of a class, in which a feature keeps what is not in `State`."""
        if kind not in self._memories:
            self._memories[kind] = kind()
        return cast(T, self._memories[kind])

    def shown(self) -> Scene:
        """The scene, for handlers: none of them runs before the first picture."""
        assert self.scene
        return self.scene

    def say(self, key: str, /, **gaps: object) -> str:
        return catalogue.say(self.state.lang, key, **gaps)

    def tell(self, message: str | AnatomyError, kind: str = "error") -> None:
        text = message.message(self.state.lang) if isinstance(message, AnatomyError) else message
        slot = "dialog-message" if dom.get("dialog").open else "message"
        dom.put(slot, layout.message(text, kind, self.state.lang))

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """The page is busy from this instant until `work` ends. Bad input becomes a message."""

        async def run() -> None:
            try:
                await work
            except AnatomyError as error:
                self.tell(error)
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"[:300]
                self.tell(self.say("page.error.unexpected", cause=cause))
                dom.window.console.error(traceback.format_exc())
            finally:
                dom.count_task(-1)

        dom.count_task(1)
        self._running.add(task := asyncio.ensure_future(run()))
        task.add_done_callback(self._running.discard)

    def act(self, name: str, element: Any) -> None:
        """Starts an action. One named `<panel>.<action>` loads its panel first."""

        async def run() -> None:
            if (panel := name.partition(".")[0]) in panels.PANELS:
                await self.load(panel)
            (action,) = (each.actions[name] for each in self.hooks.values() if name in each.actions)
            if (work := action(element)) is not None:
                await work

        self.spawn(run())

    async def update(self, record: bool | None = True, **changes: Any) -> bool:
        """Runs the model and draws it. False if it was cancelled or a later update overtook it.

        After an error the last good picture stays. `record=False` adds no entry for Back, and None
        is for the middle of a drag: the address follows when that pauses.
        """
        self._ticket = ticket = self._ticket + 1
        self.wanted = new = self.wanted.changed(changes)
        dom.get("working").classList.toggle("stoppable", needs_worker(new.setup.design))
        try:
            scene = await self._compose(new, changes, ticket)
        except AnatomyError:
            if ticket == self._ticket:
                raise
            return False
        finally:
            if ticket == self._ticket:
                self.wanted = self.state
        if scene is None or ticket != self._ticket:
            return False
        last, self.scene, self._is_stale = self.scene, scene, False
        self.state = self.wanted = scene.state
        for hooks in self.hooks.values():
            if hooks.paint:
                hooks.paint(scene, last)
        self.history.write(scene.state, scene.shorten, record)
        await self._notify()
        return True

    async def refresh(self) -> None:
        """Asks for everything again, for when the same state should now look different."""
        self._is_stale = True
        await self.update(record=False)

    async def _compose(self, new: State, changes: Mapping[str, Any], ticket: int) -> Scene | None:
        await self.load(*panels.needed(new))
        for gate in [each.before_change for each in self.hooks.values() if each.before_change]:
            old = self.state
            new = await gate(old, new)
            if new is old or ticket != self._ticket:
                return None
        compare = next((each.compare for each in self.hooks.values() if each.compare), None)
        last = None if self._is_stale else self.scene
        scene = await compose(new, self.ask, changes, last, compare)
        with suppress(DownloadError):
            await self.load(*panels.useful(scene.state, scene.entries[scene.current]))
        for draw in [each.draw_tab for each in self.hooks.values() if each.draw_tab]:
            if scene.state.view:
                scene = await draw(scene)
        return scene

    async def _notify(self) -> None:
        for listener in [each for hooks in self.hooks.values() for each in hooks.on_change]:
            seen = self._seen.get(listener)
            if self.scene and seen is not self.state:
                self._seen[listener] = self.state
                await listener(seen or self.state, self.state)

    async def load(self, *names: str) -> None:
        """Downloads and starts panels, each once. A failed download is tried again next time."""
        for name in names:
            if name not in self.hooks:  # a panel's own first updates must not wait for it
                if name not in self._loading:
                    self._loading[name] = asyncio.ensure_future(self._start(name))
                await self._loading[name]

    async def _start(self, name: str) -> None:
        try:
            await self.loader.need(name)
        finally:
            del self._loading[name]
        self.hooks[name] = hooks = importlib.import_module(f"web.panels.{name}.hooks").HOOKS
        if hooks.start:
            hooks.start()
        await self._notify()


page = Page()
