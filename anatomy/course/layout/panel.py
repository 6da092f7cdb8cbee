"""Renders a lesson or exercise for the lesson panel, and a page of the guide."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from anatomy.core.catalogue import Language, say
from anatomy.core.types import Design
from anatomy.course.files.lesson import Section
from anatomy.course.files.library import Item
from anatomy.course.files.script import HOME, REAL, Fact, Span
from anatomy.course.language.evaluated_lesson import EvaluatedLesson
from anatomy.course.layout import questions
from anatomy.course.layout.prose import ProseContext, html
from anatomy.course.layout.visit import Whereabouts
from anatomy.render.markup import Child, Markup, join, tag


@dataclass(frozen=True)
class Situation:
    """What the panel shows besides the lesson's text."""

    attempt: questions.Attempt
    whereabouts: Whereabouts = "home"
    unfolded: Collection[str] = ()
    related: Sequence[Item] = ()  # exercises, and what comes next


def button(label: Child, action: str, style: str | None = None, **data: object) -> Markup:
    attributes = {f"data_{name}": value for name, value in data.items()}
    return tag("button", label, type="button", class_=style, data_action=action, **attributes)


def field(label: str, control: Child) -> Markup:
    return tag("label", label, control, class_="field")


def name(item: Item, lang: Language) -> str:
    if item.is_own or not item.id.isdecimal():
        return say(lang, f"course.{item.category}_own")
    return say(lang, f"course.{item.category}_number", id=item.id)


def panel(evaluated: EvaluatedLesson, situation: Situation, lang: Language) -> Markup:
    item, kind = evaluated.item, evaluated.item.kind
    context = ProseContext.of(evaluated, lang, is_answered=situation.attempt.is_over)
    menu = button(f"{name(item, lang)} ▾", "course.open", "quiet", tab=item.category)
    badge = tag("span", say(lang, f"course.kind.{kind}"), class_="badge") if kind else None
    top = _top_bar([menu, badge], lang, "previous", "next")
    related = (
        button(f"{name(each, lang)} · {each.title}", "course.choose", "link", item=each.name)
        for each in situation.related
    )
    write = say(lang, "course.write.edit" if item.is_own else "course.write.copy")
    return tag(
        "article",
        tag("div", top, _notice(evaluated, situation, lang), class_="course-head"),
        tag("h2", evaluated.lesson.title, id="course-title", tabindex=-1),
        (_section(section, evaluated, situation, context) for section in evaluated.lesson.sections),
        tag("footer", related, button(write, "course.write", "quiet", item=item.name)),
        tag("div", id="course-working", aria_live="polite"),
        class_="course prose",
    )


def _top_bar(start: Child, lang: Language, *actions: str) -> Markup:
    """`start` on the left. On the right, a sign for each of these actions and one to close."""
    signs = {"previous": "‹", "next": "›", "close": "×"}
    buttons = (_symbol(signs[x], say(lang, f"course.{x}"), x) for x in (*actions, "close"))
    return tag("div", start, tag("span", class_="course-gap"), buttons, class_="course-top")


def _symbol(sign: str, label: str, action: str) -> Markup:
    return tag(
        "button",
        sign,
        id=f"course-{action}",
        class_="quiet course-symbol",
        aria_label=label,
        title=label,
        data_action=f"course.{action}",
    )


def failure(message: str, lang: Language) -> Markup:
    """The panel's content for a lesson that cannot be opened."""
    top = _top_bar(button(say(lang, "course.all"), "course.open", "quiet"), lang)
    return tag("div", top, tag("p", message, class_="notice bad", role="alert"), class_="course")


def offer(evaluated: EvaluatedLesson, lang: Language) -> Markup:
    """An invitation to a lesson: its title, its goal and a button to start it."""
    context = ProseContext(lang, evaluated.facts)
    start = say(lang, "course.start", lesson=name(evaluated.item, lang))
    choices = tag(
        "div",
        button(start, "course.choose", "primary", item=evaluated.item.name),
        button(say(lang, "course.all"), "course.open"),
        class_="row",
    )
    goal = evaluated.lesson.section("goal")
    # It speaks of the lesson's model, so it is hidden until the page finds itself on that one.
    explanation = (
        evaluated.lesson.section("explanation") if evaluated.home.design == Design() else None
    )
    return tag(
        "article",
        _top_bar(tag("span", name(evaluated.item, lang), class_="muted"), lang),
        tag("h2", evaluated.lesson.title),
        tag("div", html(goal.body, context), class_="course-goal") if goal else None,
        choices,
        tag("div", html(explanation.body, context), id="course-taste", hidden=True)
        if explanation
        else None,
        class_="course course-offer prose",
        lang=lang,
        data_item=evaluated.item.name,
        data_mark=evaluated.item.mark,
    )


def page(evaluated: EvaluatedLesson, lang: Language) -> Markup:
    """A whole file without interactive parts: a page of the guide, or a lesson's preview."""
    context = ProseContext.of(evaluated, lang, is_live=False, is_answered=True)
    sections = (
        join(
            _heading(section, context),
            html(section.body, context),
            questions.printed(section, context),
            questions.answer(section, evaluated, context) if section.role == "question" else None,
        )
        for section in evaluated.lesson.sections
    )
    return tag("article", tag("h2", evaluated.lesson.title), sections, class_="course prose")


def _heading(section: Section, context: ProseContext) -> Markup | None:
    return tag("h3", html(section.heading, context)) if section.heading else None


def _section(
    section: Section, evaluated: EvaluatedLesson, situation: Situation, context: ProseContext
) -> Markup:
    body = html(section.body, context)
    if section.role == "goal":
        return tag("div", body, class_="course-goal")
    if section.role == "question":
        form = questions.form(section, evaluated, situation.attempt, context)
        heading = _heading(section, context) if evaluated.item.category == "lesson" else None
        return tag("section", heading, body, form, class_="course-question")
    if section.role == "real" and REAL in evaluated.stops and REAL not in evaluated.readings:
        preset = evaluated.stops[REAL].setup.design.preset
        load = button(say(context.lang, "course.real.open", preset=preset), "course.real")
        why = tag("p", say(context.lang, "course.real.note"), class_="muted")
        body = join(load, why, body)
    if section.role in ("deeper", "real"):
        summary = tag("summary", html(section.heading, replace(context, is_live=False)))
        is_open = section.role in situation.unfolded
        return tag("details", summary, body, id=f"course-{section.role}", open=is_open)
    return join(_heading(section, context), body)


def _notice(evaluated: EvaluatedLesson, situation: Situation, lang: Language) -> Markup | None:
    where, facts = situation.whereabouts, [fact for _, fact in evaluated.facts.values()]
    false, missing = (sum(fact.kind == kind for fact in facts) for kind in ("false", "missing"))
    said = [
        say(lang, "course.notice.false", count=false) if false else "",
        say(lang, "course.notice.missing", count=missing) if missing else "",
    ]
    if where == "away" and not (false or missing):
        said = [say(lang, f"course.notice.away_{evaluated.item.category}")]
    if where == "visiting":
        said.insert(0, say(lang, "course.notice.visiting"))
    elif where == "home":
        faults = [*evaluated.lesson.problems, *evaluated.readings[HOME].problems]
        faults += [fact.problem for fact in facts if fact.problem]
        said += [fault.message.text(lang) for fault in faults[:1]]
    if not any(said):
        return None
    is_edited = evaluated.home.design.is_edited and not evaluated.item.is_own and (false or missing)
    has_way_back = where != "home" or is_edited
    return tag(
        "div",
        " ".join(filter(None, said)),
        " ",
        button(say(lang, "course.back"), "course.back", "link") if has_way_back else None,
        class_="notice bad" if false or missing else "notice",
        role="status",
    )


def working(span: Span, id: str, fact: Fact, lang: Language) -> Markup:
    """How a computed number came about, with a link to each of the cells that it reads."""
    operands = (
        button(
            f"{read.source} = {read.value}" if read.value else read.source,
            "course.follow",
            "link",
            span=id,
            read=number,
        )
        for number, read in enumerate(fact.reads)
    )
    return join(
        _symbol("×", say(lang, "course.close"), "fold"),
        tag("p", tag("code", span.rule.text), " = ", tag("strong", fact.text)),
        tag("div", operands, class_="row"),
    )
