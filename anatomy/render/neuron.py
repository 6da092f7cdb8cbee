"""Describes what a neuron is for, and the tokens that fire it."""

from dataclasses import dataclass

from anatomy.core.catalogue import Language, say
from anatomy.render import heatmap
from anatomy.render.markup import Markup, join, tag


@dataclass(frozen=True)
class Part:
    place: int
    label: str
    purpose: str


@dataclass(frozen=True)
class Firing:
    tokens: tuple[str, ...]
    place: int
    value: float


@dataclass(frozen=True)
class Neuron:
    part: Part
    is_edited: bool  # the model is, so the purpose may no longer hold
    firings: tuple[Firing, ...] | None  # strongest first; None until they are measured


def neuron(found: Neuron, lang: Language) -> Markup:
    part = found.part
    if found.firings is None:
        answer = tag("button", say(lang, "neuron.measure"), id="measure", data_action="measure")
    elif not found.firings:
        answer = tag("p", say(lang, "neuron.silent"), class_="muted")
    else:
        answer = tag(
            "div",
            tag("p", say(lang, "neuron.strongest"), class_="muted"),
            tag("ol", [_firing(each) for each in found.firings]),
        )
    title = f"{say(lang, 'neuron.title', number=part.place)} {part.label}".strip()
    doubt = say(lang, "design.edited") if found.is_edited and part.purpose else None
    about = tag("b", title), " ", part.purpose, " ", tag("span", doubt, class_="muted")
    return join(tag("p", about, class_="neuron"), answer)


def _firing(firing: Firing) -> Markup:
    words = [
        (tag("mark", token) if at == firing.place else token, " ")
        for at, token in enumerate(firing.tokens)
    ]
    return tag("li", tag("span", heatmap.number(firing.value), class_="number"), " ", words)
