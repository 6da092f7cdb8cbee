"""The line under an embedded view: its model and sentence, and the ways out of it."""

from dataclasses import dataclass, field
from typing import Any

from anatomy.core.types import Design
from anatomy.render.markup import join, tag
from web.app.layout import button
from web.app.page import page
from web.app.scene import Scene
from web.browser import dom
from web.panels.embed.code import own_page


@dataclass
class _FirstViews:
    """The first view of each model. An operand leads away from it, and there is no Back."""

    first: dict[Design, Scene] = field(default_factory=dict)


def paint(scene: Scene, _: Scene | None) -> None:
    if not dom.IS_EMBEDDED:
        return
    lang, about = scene.state.lang, scene.outline.about
    first = page.memory(_FirstViews).first.setdefault(scene.state.setup.design, scene)
    back = page.say("embed.back", step=first.shorten(first.current))
    model = f"{about.title.text(lang) or about.name} ({page.say(f'origin.{about.origin}')})"
    footer = join(
        tag("button", back, class_="quiet", data_action="embed.back")
        if scene.current != first.current
        else None,
        tag("span", model, " · ", tag("span", scene.outline.text, translate="no")),
        button(lang, "embed.code", "embed.copy"),
        tag("a", page.say("embed.open"), href=own_page(), target="_blank"),
    )
    dom.put("embed-footer", footer)


async def on_back(_: Any) -> None:
    first = page.memory(_FirstViews).first[page.state.setup.design].state
    await page.update(step=first.step, cell=first.cell, head=first.head)
