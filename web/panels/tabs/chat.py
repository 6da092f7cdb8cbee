"""The Chat tab's actions: send a message, stream the reply, and open the run behind a token."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design
from anatomy.tabs.chat import ChatSession, conversation, slots
from anatomy.tabs.chat.conversation import Exchange, Exchanges, Transcript
from anatomy.tabs.content import View
from web.app.hooks import Hooks
from web.app.page import page
from web.browser import dom

_HEAD_START = 0.004  # seconds; a token is drawn while the worker computes the next


@dataclass
class _Chat(ChatSession):
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # one change at a time


def session(_: Transcript, __: View) -> ChatSession:
    if box := dom.get("chat-message"):
        _keep_draft(box)
    return page.memory(_Chat)


def _keep_draft(box: Any) -> None:
    page.memory(_Chat).draft = box.value


def _set_draft(text: str) -> None:
    page.memory(_Chat).draft = text
    if box := dom.get("chat-message"):
        box.value = text
        box.focus()


def _wanted() -> tuple[Design, str | None]:
    return page.wanted.setup.design, page.wanted.extra.get(conversation.KEY)


def _exchanges() -> Exchanges:
    try:
        return conversation.read(page.wanted.extra)
    except AnatomyError:  # the tab has said so, and shows an empty conversation
        return ()


async def _show(exchanges: Exchanges, record: bool = True) -> None:
    keys = {conversation.KEY: conversation.write(exchanges)}
    await page.update(record, extra=page.wanted.with_keys(**keys).extra)


def _interrupt() -> asyncio.Lock:
    """Stops a reply, and gives the lock to hold while changing the conversation."""
    kept = page.memory(_Chat)
    kept.running = False
    return kept.turn


async def _send(_: Any) -> None:
    message = dom.get("chat-message").value.strip()
    if message and not page.memory(_Chat).turn.locked():
        await _answer((*_exchanges(), Exchange(message)), is_new=True)


async def _answer(exchanges: Exchanges, is_new: bool = False) -> None:
    """Writes the last reply. A message that is refused stays in its box."""
    kept, before = page.memory(_Chat), _wanted()
    async with kept.turn:
        setup, lang = page.wanted.setup, page.state.lang
        transcript = await page.ask(conversation.transcript, setup, exchanges, lang)
        if transcript.problem:
            page.tell(transcript.problem)
        elif _wanted() == before:
            if is_new:
                _set_draft("")
            kept.running = True
            await _stream(transcript, exchanges, is_new)


async def _stream(transcript: Transcript, exchanges: Exchanges, record: bool) -> None:
    """The address has the message from the start, and the reply once it ends or is stopped."""
    kept, loop = page.memory(_Chat), asyncio.get_running_loop()
    design, key = page.wanted.setup.design, conversation.write(exchanges)
    prompt, reply = tuple(token.id for token in transcript.prompt), transcript.replies[-1]

    def paint() -> None:
        if kept.running and _wanted() == (design, key) and dom.get("chat-turns"):
            now = replace(transcript, replies=(*transcript.replies[:-1], reply))
            limit = page.shown().outline.about.max_tokens
            for id_, markup in slots(now, exchanges, limit, page.state.lang).items():
                dom.put(id_, markup)

    try:
        await _show(exchanges, record)
        while kept.running and not reply.stop and _wanted() == (design, key):
            reply = await page.ask(conversation.extend, design, prompt, reply.ids)
            loop.call_later(_HEAD_START, paint)
    finally:
        kept.running = False
        if _wanted()[1] == key:
            await _show((*exchanges[:-1], exchanges[-1]._replace(reply=reply.ids)), record=False)
        else:
            await page.update(record=False)  # Send takes the place of Stop


def _stop(_: Any) -> None:
    _interrupt()


async def _go_on(_: Any) -> None:
    if not page.memory(_Chat).turn.locked():
        await _answer(_exchanges())


async def _undo(_: Any) -> None:
    async with _interrupt():
        if exchanges := _exchanges():
            _set_draft("\n".join(filter(None, (exchanges[-1].message, page.memory(_Chat).draft))))
            await _show(exchanges[:-1])


async def _restart(_: Any) -> None:
    async with _interrupt():
        await _show(())


async def _open(token: Any) -> None:
    turn, place = int(token.dataset.turn), int(token.dataset.place)
    async with _interrupt():
        before, exchanges = _wanted(), _exchanges()[: turn + 1]
        found = await page.ask(conversation.choice, before[0], exchanges, place)
        step, cell = (found.logit.step, found.logit.index) if found.logit else (None, None)
        if _wanted() != before:
            return
        await page.update(setup=found.setup, view="", step=step, cell=cell)
        if found.now is not None:
            page.tell(page.say("chat.differs", token=found.token, now=found.now), kind="info")


HOOKS = Hooks(
    actions={
        "chat.send": _send,
        "chat.draft": _keep_draft,
        "chat.stop": _stop,
        "chat.go_on": _go_on,
        "chat.undo": _undo,
        "chat.new": _restart,
        "chat.open": _open,
    }
)
