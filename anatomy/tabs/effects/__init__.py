"""Shows what each head and each token's vector does to a prediction, and who wrote its logit."""

from dataclasses import dataclass

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import StepError
from anatomy.core.types import Board, Setup
from anatomy.render.markup import Markup, join, tag
from anatomy.tabs.boards import Wanted
from anatomy.tabs.content import Content, View
from anatomy.tabs.effects import direct, maps
from anatomy.tabs.shared.controls import SET, control_row, labelled
from anatomy.tabs.shared.markup import caption, notice
from anatomy.tabs.shared.measuring import Inquiry, inquiry_of
from anatomy.tabs.shared.tokens import stacks_of, token_selector


@dataclass(frozen=True)
class Findings:
    maps: maps.Maps
    ledger: direct.Ledger | str  # or why there is none


def request(setup: Setup, inquiry: Inquiry, lang: Language) -> Findings:
    found = maps.begin(setup, inquiry)
    try:
        return Findings(found, direct.ledger(setup, inquiry))
    except StepError as error:
        return Findings(found, error.message(lang))


def board(setup: Setup, inquiry: Inquiry, wanted: Wanted) -> Board:
    is_direct = wanted.cell.step.startswith(direct.PATH)
    return (direct.board if is_direct else maps.board)(setup, inquiry, wanted)


def controls(view: View) -> Markup:
    inquiry, lang = inquiry_of(view), view.lang
    typing = {"autocapitalize": "off", "autocomplete": "off", "data_action": SET, "data_keep": True}
    boxes = (
        labelled(
            say(lang, f"effects.{key}"),
            tag(
                "input",
                id=f"effects-{key}",
                name=key,
                value=getattr(inquiry, key),
                placeholder=say(lang, f"effects.{key}.empty"),
                **typing,
            ),
        )
        for key in ("word", "minus", "against")
    )
    button = tag("button", say(lang, "effects.measure"), class_="primary")
    form = control_row(boxes, button, name="form", data_action=SET)
    return control_row(token_selector(view, stacks_of(view.outline)[-1]), form)


def draw(found: Findings, view: View) -> Markup:
    lang, ledger = view.lang, found.ledger
    return join(
        tag("div", maps.draw(view.session_or(maps.Sweeping(found.maps)), view), id="effects-maps"),
        caption(say(lang, "effects.limits")),
        tag("h3", say(lang, "effects.direct")),
        notice(ledger) if isinstance(ledger, str) else direct.draw(ledger, view),
    )


CONTENT = Content(inquiry_of, request, draw, controls, board)
