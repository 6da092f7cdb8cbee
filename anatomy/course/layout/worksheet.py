"""Renders questions as a printable worksheet, with the answer key on its own page."""

import math
import re
from collections.abc import Sequence

from anatomy.core.catalogue import Language, say
from anatomy.course.files.lesson import Section, walk
from anatomy.course.language.evaluated_lesson import EvaluatedLesson
from anatomy.course.layout import questions
from anatomy.course.layout.panel import name
from anatomy.course.layout.prose import ProseContext, html
from anatomy.course.marking.records import with_definitions
from anatomy.render.markup import Markup, join, tag

_OTHER_RUNS = re.compile(r"\b(each|generate|head_effects|token_effects|direct|head_scores)\s*\(")

_COLUMNS = 16  # of numbers, across an A4 page


def needs_screen(evaluated: EvaluatedLesson) -> bool:
    """A design has to be run, and some functions read runs and steps that are not printed."""
    question = evaluated.script.question
    if question is None:
        return False
    rules = (question.answer, *question.choices)
    texts = with_definitions(evaluated.script, (rule.text for rule in rules if rule))
    return bool(question.passes) or any(map(_OTHER_RUNS.search, texts))


def worksheet(lessons: Sequence[EvaluatedLesson], seed: str, lang: Language) -> Markup:
    """Questions that need the screen are left out."""
    on_paper = (each for each in lessons if not needs_screen(each))
    asked = [(each, s) for each in on_paper if (s := each.lesson.section("question"))]
    stamp = tag("span", f"{say(lang, 'course.marks.seed')}: {seed}")
    blank = tag("span", say(lang, "course.marks.student"), class_="course-blank")
    items = (tag("li", _question(evaluated, section, lang)) for evaluated, section in asked)
    answers = (tag("li", _answer(evaluated, section, lang)) for evaluated, section in asked)
    return tag(
        "article",
        tag(
            "section",
            tag("h2", say(lang, "course.tab.worksheet")),
            tag("p", stamp, blank, class_="row"),
            tag("ol", items),
        ),
        tag(
            "section",
            tag("h2", say(lang, "course.worksheet.key")),
            tag("p", stamp),
            tag("ol", answers),
            class_="course-answers",
        ),
        class_="course course-worksheet prose",
    )


def _title(evaluated: EvaluatedLesson, lang: Language) -> Markup:
    return tag("h3", f"{name(evaluated.item, lang)} · {evaluated.lesson.title}")


def _question(evaluated: EvaluatedLesson, section: Section, lang: Language) -> Markup:
    context, home, key = (
        ProseContext.of(evaluated, lang, is_live=False),
        evaluated.home,
        evaluated.key,
    )
    changes = (f"{x.cells()} {x.describe(lang)}" for x in home.design.interventions if x.is_on)
    setting = " · ".join(filter(None, (home.design.preset, home.text, home.target, *changes)))
    pointers = (
        (piece, evaluated.facts[piece.span][1])
        for piece in walk(section.body)
        if piece.span and piece.span.is_labelled and piece.span in evaluated.facts
    )
    given = [
        _table(html(piece.parts, context), fact.table)
        for piece, fact in pointers
        if fact.table and not fact.is_secret
    ]
    return join(
        _title(evaluated, lang),
        tag("p", setting, class_="muted"),
        html(section.body, context),
        given,
        questions.printed(section, context),
        tag("p", questions.instruction(key, lang) if key else "", class_="muted"),
        None
        if section.choices
        else tag("p", say(lang, "course.ask.answer"), class_="course-blank"),
    )


def _table(caption: Markup, rows: Sequence[Sequence[str]]) -> Markup:
    """A table that is too wide for the paper continues in another."""
    pieces = math.ceil((len(rows[0]) - 1) / _COLUMNS)
    width = math.ceil((len(rows[0]) - 1) / pieces)
    return join(
        _table_piece(caption, [(row[0], *row[left : left + width]) for row in rows])
        for left in range(1, len(rows[0]), width)
    )


def _table_piece(caption: Markup, rows: Sequence[Sequence[str]]) -> Markup:
    head, *body = rows
    names = (tag("th", name.strip().replace(" ", "\n", 1)) for name in head)
    lines = (tag("tr", tag("th", name), (tag("td", x) for x in row)) for name, *row in body)
    table = tag("table", tag("caption", caption), tag("tr", names), lines)
    return tag("div", table, class_="course-given course-scroll", tabindex=0)


def _answer(evaluated: EvaluatedLesson, section: Section, lang: Language) -> Markup:
    context = ProseContext.of(evaluated, lang, is_live=False, is_answered=True)
    return join(_title(evaluated, lang), questions.answer(section, evaluated, context))
