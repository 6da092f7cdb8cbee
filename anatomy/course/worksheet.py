"""Sets questions for paper, with their answer key on a page of its own."""

from collections.abc import Sequence

from anatomy.catalogue import Language, say
from anatomy.course import asking
from anatomy.course.lesson import Section, walk
from anatomy.course.panel import name
from anatomy.course.prose import Context, html
from anatomy.course.sheet import Sheet
from anatomy.render.markup import Markup, join, tag


def worksheet(sheets: Sequence[Sheet], seed: str, lang: Language) -> Markup:
    asked = [(sheet, s) for sheet in sheets if (s := sheet.lesson.section("question"))]
    stamp = tag("span", f"{say(lang, 'course.marks.seed')}: {seed}")
    blank = tag("span", say(lang, "course.marks.student"), class_="course-blank")
    questions = (tag("li", _question(sheet, section, lang)) for sheet, section in asked)
    answers = (tag("li", _answer(sheet, section, lang)) for sheet, section in asked)
    return tag(
        "article",
        tag(
            "section",
            tag("h2", say(lang, "course.tab.worksheet")),
            tag("p", stamp, blank, class_="row"),
            tag("ol", questions),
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


def _title(sheet: Sheet, lang: Language) -> Markup:
    return tag("h3", f"{name(sheet.item, lang)} · {sheet.lesson.title}")


def _question(sheet: Sheet, section: Section, lang: Language) -> Markup:
    context, home = Context(lang, sheet.facts, is_live=False), sheet.home
    setting = " · ".join(filter(None, (home.design.preset, home.text, home.target)))
    pointers = (
        (piece, sheet.facts[piece.span][1])
        for piece in walk(section.body)
        if piece.span and piece.span.is_labelled and piece.span in sheet.facts
    )
    is_task = sheet.key is not None and sheet.key.kind == "design"  # done at the screen
    given = [
        _table(html(piece.parts, context), fact.table)
        for piece, fact in pointers
        if fact.table and not (fact.is_secret or is_task)
    ]
    return join(
        _title(sheet, lang),
        tag("p", setting, class_="muted"),
        html(section.body, context),
        given,
        asking.printed(section, context),
        asking.conditions(sheet),
        tag("p", asking.instruction(sheet.key, lang) if sheet.key else "", class_="muted"),
        tag("p", say(lang, "course.ask.answer"), class_="course-blank"),
    )


def _table(caption: Markup, rows: Sequence[Sequence[str]]) -> Markup:
    head, *body = rows
    names = (tag("th", name.strip().replace(" ", "\n", 1)) for name in head)
    lines = (tag("tr", tag("th", name), (tag("td", x) for x in row)) for name, *row in body)
    table = tag("table", tag("caption", caption), tag("tr", names), lines)
    return tag("div", table, class_="course-given course-scroll", tabindex=0)


def _answer(sheet: Sheet, section: Section, lang: Language) -> Markup:
    context = Context(lang, sheet.facts, is_live=False, is_answered=True)
    return join(_title(sheet, lang), asking.answer(section, sheet, context))
