"""Renders a lesson's prose as HTML. Only the elements named here can appear."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import FormatError
from anatomy.course.files import tex
from anatomy.course.files.images import urls
from anatomy.course.files.lesson import Piece, is_link
from anatomy.course.files.script import Fact, Span
from anatomy.course.language.evaluated_lesson import EvaluatedLesson
from anatomy.render.markup import Markup, join, tag

_ELEMENTS = {
    "paragraph": "p",
    "bullet_list": "ul",
    "list_item": "li",
    "hardbreak": "br",
    **{name: name for name in ("em", "strong", "blockquote", "hr", "thead", "tbody", "tr")},
}
_LONGEST_WORD = 8
_WIDE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")


@dataclass(frozen=True)
class ProseContext:
    lang: Language
    facts: Mapping[Span, tuple[str, Fact]]  # each with the id that a click sends back
    images: Mapping[str, str] | None = None  # data URLs by address; None leaves images out
    is_live: bool = True  # numbers and pointers can be clicked
    is_answered: bool = False

    @staticmethod
    def of(evaluated: EvaluatedLesson, lang: Language, **options: bool) -> "ProseContext":
        return ProseContext(lang, evaluated.facts, urls(evaluated.item), **options)


def html(pieces: Iterable[Piece], context: ProseContext) -> Markup:
    pieces = tuple(pieces)
    return join(
        _piece(piece, context)
        for at, piece in enumerate(pieces)
        # Japanese has no space where its source breaks a line.
        if not (piece.kind == "softbreak" and _WIDE.match(pieces[at - 1].text[-1:]))
    )


def _piece(piece: Piece, context: ProseContext) -> Markup:
    if piece.span:
        return _span(piece, piece.span, context)
    if piece.kind == "link" and is_link(piece.text):
        outside = {} if piece.text[0] == "#" else {"target": "_blank", "rel": "noopener noreferrer"}
        return tag(
            "a", html(piece.parts, replace(context, is_live=False)), href=piece.text, **outside
        )
    inner = html(piece.parts, context)
    match piece.kind:
        case "image":
            return _image(piece, context)
        case "text":
            return _text(piece.text, context.lang)
        case "softbreak":
            return join(" ")
        case "code_inline":
            return tag("code", piece.text)
        case "fence" if piece.info.split()[:1] in (["scene"], ["answer"]):
            return join()
        case "fence" | "code_block":
            return tag("pre", tag("code", piece.text), tabindex=0)
        case "math" | "display":
            return _math(piece)
        case "heading":
            return tag("h4", inner)
        case "ordered_list":
            return tag("ol", inner, start=piece.text or None)
        case "table":
            return tag("div", tag("table", inner), class_="course-scroll", tabindex=0)
        case "th" | "td":
            return tag(piece.kind, inner, class_="number" if "right" in piece.text else None)
    return tag(_ELEMENTS[piece.kind], inner) if piece.kind in _ELEMENTS else inner


def _text(text: str, lang: Language) -> Markup:
    """Protects the tokens and labels that the text mentions from a browser's translator."""
    parts = re.split(say(lang, "course.mention_pattern"), text)
    return join(_mention(part) if at % 2 else part for at, part in enumerate(parts))


def _mention(text: str) -> Markup:
    """A word stays on one line. A quoted sentence breaks as the text around it does."""
    return tag("span", text, translate="no", data_word=len(text) <= _LONGEST_WORD)


def _image(piece: Piece, context: ProseContext) -> Markup:
    """Always an <img> of a data URL, in which an SVG can run no script and fetch nothing."""
    if context.images is None:
        return join()
    if piece.info not in context.images:
        flag = tag("span", say(context.lang, "course.no_image"), class_="course-flag")
        return join(_text(piece.text, context.lang), flag)
    return tag("img", src=context.images[piece.info], alt=piece.text, class_="course-image")


def _math(piece: Piece) -> Markup:
    try:
        math = tex.mathml(piece.text, piece.kind == "display")
    except FormatError:
        return tag("code", piece.text)
    return (
        tag("span", math, class_="course-scroll", tabindex=0) if piece.kind == "display" else math
    )


def _span(piece: Piece, span: Span, context: ProseContext) -> Markup:
    id, fact = context.facts.get(span, ("", Fact("missing")))
    lang = context.lang
    if fact.kind == "true":
        return tag("span", html(piece.parts, context), class_="course-claim")
    if fact.kind == "false":
        flag = tag("span", say(lang, "course.false"), class_="course-flag")
        return join(tag("s", html(piece.parts, context), class_="course-false"), flag)
    label = html(piece.parts, replace(context, is_live=False))
    if fact.kind == "missing":
        why = fact.problem.message.text(lang) if fact.problem else None
        flag = tag("span", say(lang, "course.unchecked"), class_="course-flag")
        text = tag("span", label or "—", class_="course-missing", title=why)
        return join(text, flag if label and why else None)
    if fact.is_secret and not context.is_answered and not span.is_labelled:
        return tag("span", "?", class_="course-secret", title=say(lang, "course.secret"))
    style = "course-pointer" if span.is_labelled else "course-number"
    translate = None if span.is_labelled else "no"
    if not context.is_live:
        return tag("span", label or fact.text, class_=style, translate=translate)
    # Not a <button>, which could not break across lines.
    return tag(
        "span",
        label or fact.text,
        class_=style,
        translate=translate,
        id=f"course-{id}",
        role="button",
        tabindex=0,
        data_action="course.follow",
        data_span=id,
    )
