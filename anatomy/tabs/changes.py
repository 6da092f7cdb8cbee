"""Shows what changed since 2017, as a diff of the Transformer's file and Llama's."""

import ast
from dataclasses import dataclass

from anatomy import models
from anatomy.core.catalogue import Language, say
from anatomy.core.types import Setup
from anatomy.presets.architectures import ARCHITECTURES
from anatomy.render.markup import Markup, join, tag
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.markup import caption
from anatomy.work import diff_markup

# Each topic, with its functions in the old file and in the new. Any others come last.
_TOPICS = {
    "positions": (("embed", "positions"), ("embed", "frequencies", "rope")),
    "attention": (("attention",), ("project", "attention", "combine")),
    "norm": (("layer_norm",), ("rms_norm",)),
    "order": (("block", "stack"), ("block", "stack")),
    "ffn": (("gelu", "ffn"), ("silu", "ffn")),
}


@dataclass(frozen=True)
class Change:
    topic: str
    old: str
    new: str


@dataclass(frozen=True)
class Changes:
    changes: tuple[Change, ...]
    same: tuple[str, ...]  # the names of what both files define alike


def request(setup: Setup, _: None, lang: Language) -> Changes:
    return compare(models.source(), models.source(ARCHITECTURES["llama"].module))


def compare(old_file: str, new_file: str) -> Changes:
    old, new = _definitions(old_file), _definitions(new_file)
    same = tuple(name for name in old if old[name] == new.get(name))
    changes = [
        Change(topic, "\n\n".join(map(old.pop, before)), "\n\n".join(map(new.pop, after)))
        for topic, (before, after) in _TOPICS.items()
    ]
    rest = ("\n\n".join(file[name] for name in file if name not in same) for file in (old, new))
    return Changes((*changes, Change("rest", *rest)), same)


def _definitions(source: str) -> dict[str, str]:
    lines = source.splitlines()
    return {
        node.name: "\n".join(lines[node.lineno - 1 : node.end_lineno])
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }


def draw(found: Changes, view: View) -> Markup:
    lang = view.lang
    sections = (
        tag(
            "section",
            tag(
                "div",
                tag("h3", say(lang, f"changes.{change.topic}")),
                tag("p", say(lang, f"changes.{change.topic}.about")),
            ),
            diff_markup.html(change.old, change.new, whole=True),
        )
        for change in found.changes
    )
    return join(
        tag("p", say(lang, "changes.about")),
        tag("div", sections, class_="tabs-changes"),
        caption(say(lang, "changes.same", names=", ".join(found.same))),
    )


CONTENT = Content(lambda view: None, request, draw)
