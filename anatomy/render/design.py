"""Describes a preset's design, and one neuron's part in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from anatomy.catalogue import Language, catalogue, say
from anatomy.render import heatmap
from anatomy.render.markup import Markup, tag
from anatomy.views import About


@dataclass(frozen=True)
class Part:
    place: int
    label: str
    purpose: str


@dataclass(frozen=True)
class Topic:
    axis: str  # "encoder.dim", "encoder.0.neuron", ...
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Firing:
    tokens: tuple[str, ...]
    place: int
    value: float


@dataclass(frozen=True)
class Neuron:
    part: Part
    firings: tuple[Firing, ...] | None  # strongest first; None until they are measured


def panel(about: About, topics: Sequence[Topic], is_edited: bool, lang: Language) -> Markup:
    return tag(
        "div",
        tag("h2", about.title.text(lang) or about.name),
        tag("p", say(lang, "design.edited"), class_="notice") if is_edited else None,
        tag(
            "p",
            tag("b", say(lang, f"origin.{about.origin}.long")),
            " ",
            about.description.text(lang),
        ),
        tag("div", [_table(topic, lang) for topic in topics], class_="design-tables"),
        class_="design",
    )


def _table(topic: Topic, lang: Language) -> Markup:
    owner, _, kind = topic.axis.rpartition(".")
    heading = catalogue(lang).get(f"design.{kind}", kind)
    rows = [
        tag(
            "tr",
            tag("td", part.place, class_="number"),
            tag("th", part.label, scope="row"),
            tag("td", part.purpose),
        )
        for part in topic.parts
    ]
    return tag("section", tag("h3", heading, " ", tag("code", owner)), tag("table", rows))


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
    return tag("div", tag("p", tag("b", title), " ", part.purpose), answer, class_="neuron")


def _firing(firing: Firing) -> Markup:
    words = [
        (tag("mark", token) if at == firing.place else token, " ")
        for at, token in enumerate(firing.tokens)
    ]
    return tag("li", tag("span", heatmap.number(firing.value), class_="number"), " ", words)
