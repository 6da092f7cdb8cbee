"""Describes a preset, and what each of its named dimensions, heads and neurons is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from anatomy.core.catalogue import Language, catalogue, say
from anatomy.core.types import Setup
from anatomy.engine.cache import model_of
from anatomy.engine.design import part_at
from anatomy.render.markup import Markup, tag
from anatomy.render.neuron import Part
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.markup import notice


@dataclass(frozen=True)
class Topic:
    axis: str  # "encoder.dim", "encoder.0.neuron", ...
    parts: tuple[Part, ...]


def request(setup: Setup, _: None, lang: Language) -> tuple[Topic, ...]:
    preset = model_of(setup.design).preset
    found = []
    for axis in dict.fromkeys([*preset.labels, *preset.purposes]):
        size = max(len(preset.labels.get(axis, ())), len(preset.purposes.get(axis, ())))
        parts = (part_at(setup.design, axis, place, lang) for place in range(size))
        found.append(Topic(axis, tuple(part for part in parts if part.label or part.purpose)))
    return tuple(topic for topic in found if topic.parts)


def draw(topics: Sequence[Topic], view: View) -> Markup:
    about, is_edited, lang = view.outline.about, view.setup.design.is_edited, view.lang
    return tag(
        "div",
        tag("h2", about.title.text(lang) or about.name),
        notice(say(lang, "design.edited")) if is_edited else None,
        tag("p", about.description.text(lang) or say(lang, f"origin.{about.origin}.long")),
        tag("div", [_table(topic, lang) for topic in topics], class_="design-tables"),
        class_="design",
    )


def _table(topic: Topic, lang: Language) -> Markup:
    owner, _, kind = topic.axis.rpartition(".")
    heading = catalogue(lang).get(f"design.{kind}", kind)
    order = {part.place: at for at, part in enumerate(topic.parts)}

    def row_key(part: Part) -> tuple[str, str, int]:
        """Adjacent parts with the same notes share a row."""
        return part.label, part.purpose, part.place - order[part.place]

    rows = [
        tag(
            "tr",
            tag("th", _span([part.place for part in parts]), scope="row", class_="number"),
            tag("td", tag("b", label)),
            tag("td", purpose),
        )
        for (label, purpose, _), parts in groupby(topic.parts, row_key)
    ]
    return tag("section", tag("h3", heading, " ", tag("code", owner)), tag("table", rows))


def _span(places: Sequence[int]) -> str:
    return f"{places[0]}–{places[-1]}" if len(places) > 1 else str(places[0])


CONTENT = Content(lambda view: None, request, draw)
