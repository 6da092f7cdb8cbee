"""Draws the page at build time, so that there is something to read before Python loads."""

import asyncio
from collections.abc import Callable
from typing import Any

from anatomy.catalogue import Language
from anatomy.course.first import first_lesson
from anatomy.engine.cache import run_of
from anatomy.render.markup import Markup
from web import bars, screen
from web.scene import compose
from web.state import State


async def ask_here(request: Callable[..., Any], *arguments: Any) -> Any:
    return request(*arguments)


def first_view(lang: Language) -> Markup:
    scene = asyncio.run(compose(State(lang=lang), ask_here))
    plates = {
        name: screen.plate(scene, name, screen.marks(scene, name)) for name in scene.on_canvas
    }
    slots = {
        **bars.regions(scene),
        **screen.board_slots(scene),
        "map": screen.route(scene),
        "sentences": bars.sentences(scene.outline.about, lang, scene.outline.text),
        "world": screen.world(scene, plates),
        "attention": screen.attention_map(scene),
        "lesson": first_lesson(lang, run_of),
    }
    return screen.page(slots, lang)
