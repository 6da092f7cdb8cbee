"""Shows the next token's probabilities, and generates text one token at a time."""

from dataclasses import dataclass, field

from anatomy.core.catalogue import say
from anatomy.render.markup import Markup, join, tag
from anatomy.tabs.content import Content, View
from anatomy.tabs.generate import settings, trail
from anatomy.tabs.generate.bars import line, probabilities
from anatomy.tabs.generate.forecast import Forecast, next_token
from anatomy.tabs.generate.trail import Trail
from anatomy.tabs.shared.markup import caption, notice


@dataclass
class GenerateSession:
    """What the page remembers between draws. `web/panels/tabs/generate.py` keeps it up to date."""

    trail: Trail = field(default_factory=Trail)
    running: bool = False
    draft: str | None = None  # a word that is being typed


def draw(forecast: Forecast, view: View) -> Markup:
    session = view.session_or(GenerateSession())
    lang, place = view.lang, len(view.setup.generated)
    translates = view.outline.about.family == "encoder-decoder"
    stuck = forecast.stop is not None or forecast.draw is None

    def button(key: str, action: str, **attributes: object) -> Markup:
        label = say(lang, f"generate.{key}")
        return tag(
            "button",
            label,
            id=f"tabs-{action}",
            data_action=f"generate.{action}",
            **attributes,
        )

    run = "pause" if session.running else "translate" if translates else "run"
    written = say(lang, "generate.translated" if translates else "generate.written")
    buttons = [
        button("next", "next", class_="primary", disabled=stuck),
        button(run, "run", disabled=stuck, data_keep=True),
        button("back", "back", disabled=not place),
        button("restart", "restart", disabled=not session.trail.turns),
        tag(
            "output",
            [written, " ", tag("b", forecast.text, id="tabs-written")] if place else None,
        ),
    ]
    if forecast.stop:
        reason = say(lang, f"generate.stop.{forecast.stop}", limit=view.outline.about.max_tokens)
        drawn = tag("div", notice(reason), id="tabs-stop")
    elif any(cell.step == forecast.final for cell in view.hidden):
        drawn = Markup()
    else:
        drawn = line(forecast, lang)
    any_word = tag(
        "form",
        tag("label", say(lang, "generate.any_word"), for_="tabs-word"),
        tag(
            "input", id="tabs-word", value=session.draft, autocapitalize="off", required=True,
            data_keep=True,
        ),
        tag("button", say(lang, "generate.append"), disabled=forecast.stop is not None),
        class_="row",
        data_action="generate.word",
    )  # fmt: skip
    choices = [
        probabilities(forecast, lang, view.hidden),
        caption(say(lang, "generate.hint")),
        any_word,
    ]
    if forecast.stop == "end":  # bars for a token that will never come would only mislead
        choices = [caption(say(lang, "generate.ended"))]
    return join(
        tag("div", buttons, class_="row"),
        tag("div", trail.html(forecast.prompt, session.trail, place, lang), id="tabs-text"),
        caption(say(lang, "generate.revisited")) if place < len(session.trail.turns) else None,
        tag(
            "div",
            tag("div", settings.html(view), drawn),
            tag("div", choices),
            class_="tabs-columns",
        ),
    )


CONTENT = Content(lambda view: settings.seed_of(view.keys), next_token, draw)
