"""Renders a question: as a form with feedback in the page, and as text for paper."""

from dataclasses import dataclass, field, replace

from anatomy.core.catalogue import Language, say
from anatomy.course.files.lesson import Section
from anatomy.course.files.script import Key, SceneSettings
from anatomy.course.language.evaluated_lesson import EvaluatedLesson
from anatomy.course.layout.prose import ProseContext, html
from anatomy.course.marking.answers import Verdict, tolerance
from anatomy.course.marking.progress import Record
from anatomy.render.markup import Markup, join, tag

_STYLES = {"right": "notice good", "wrong": "notice bad", "unmarked": "notice"}


@dataclass(frozen=True)
class Attempt:
    record: Record = field(default_factory=Record)
    answer: str = ""  # the latest in this visit, and what came of it
    verdict: Verdict | None = None
    refusal: str = ""
    passed: tuple[bool, ...] = ()
    counts: bool = True  # False where a change to the run has changed the answer

    @property
    def is_over(self) -> bool:
        return self.record.is_over


def instruction(key: Key, lang: Language) -> str:
    if key.kind == "places":
        return say(lang, "course.ask.places")
    if key.kind != "numbers":
        return ""
    many = say(lang, "course.ask.many", count=len(key.values)) if len(key.values) > 1 else ""
    within = f"{tolerance(key.digits):.{key.digits}f}"
    rounding = "course.ask.decimals" if key.digits else "course.ask.whole"
    return many + say(lang, rounding, within=within)


def form(
    section: Section, evaluated: EvaluatedLesson, attempt: Attempt, context: ProseContext
) -> Markup:
    lang, key = context.lang, evaluated.key
    if key is None:
        return tag("p", say(lang, "course.ask.impossible"), class_="muted")
    check = tag("button", say(lang, "course.ask.check"), id="course-check", class_="primary")
    if key.kind == "design":
        buttons = tag("div", check, _editor_button(evaluated, lang), class_="row")
        fields = join(_conditions(evaluated, attempt.passed), buttons)
    elif key.kind == "choice":
        fields = join(_choices(section, attempt, context), check)
    else:
        box = tag(
            "input",
            id=f"course-answer-{evaluated.item.name.replace(' ', '-')}",
            name="answer",
            value=attempt.answer,
            autocomplete="off",
            autocapitalize="off",
            maxlength=500,
            aria_label=say(lang, "course.ask.answer"),
            aria_describedby="course-instruction",
            data_keep=True,
        )
        how = tag("p", instruction(key, lang), id="course-instruction", class_="muted")
        fields = join(how, tag("div", box, check, class_="course-answer"))
    return join(
        tag("form", fields, data_action="course.answer"),
        None if attempt.counts else tag("p", say(lang, "course.ask.practice"), class_="muted"),
        tag("div", _feedback(section, key, attempt, context), id="course-feedback"),
        answer(section, evaluated, context) if attempt.is_over else None,
    )


def printed(section: Section, context: ProseContext) -> Markup | None:
    """The choices with tick boxes. Letters or numbers could be confused with answers."""
    labels = [tag("li", html(choice.label, context)) for choice in section.choices]
    return tag("ul", labels, class_="course-boxes") if labels else None


def answer(section: Section, evaluated: EvaluatedLesson, context: ProseContext) -> Markup:
    key, lang = evaluated.key, context.lang
    right: str | Markup = key.text if key else "—"
    if key and key.kind == "choice":
        right = html(section.choices[_chosen(key.values[0], section)].label, context)
    if key and key.kind == "design":
        right = _solution(evaluated, lang)
    stated = tag("p", tag("strong", say(lang, "course.ask.right_answer")), " ", right)
    return tag(
        "div", stated if right else None, html(section.solution, context), class_="course-key"
    )


def _conditions(evaluated: EvaluatedLesson, passed: tuple[bool, ...]) -> Markup:
    rules = evaluated.script.question.passes if evaluated.script.question else ()
    marks = ["passed" if each else "failed" for each in passed] or [""] * len(rules)
    signs = {"passed": "✓", "failed": "✗", "": "○"}
    items = [
        tag("li", tag("span", signs[mark], class_=f"course-{mark}"), rule.note or rule.text)
        for rule, mark in zip(rules, marks, strict=False)
    ]
    return tag("ul", items, class_="course-conditions") if items else join()


def _solving_scene(evaluated: EvaluatedLesson) -> tuple[str | None, SceneSettings]:
    name = evaluated.script.question.solution if evaluated.script.question else None
    return name, evaluated.script.scenes.get(name or "", SceneSettings())


def _editor_button(evaluated: EvaluatedLesson, lang: Language) -> Markup | None:
    """A task that is solved by interventions alone needs no editor."""
    _, scene = _solving_scene(evaluated)
    if scene.patches and not (scene.sets or scene.example):
        return None
    return tag("button", say(lang, "course.ask.edit"), type="button", data_action="editing.open")


def _solution(evaluated: EvaluatedLesson, lang: Language) -> Markup:
    name, scene = _solving_scene(evaluated)
    steps: list[str | Markup] = [tag("code", rule.text) for rule in (*scene.sets, *scene.patches)]
    if scene.example and name in evaluated.stops:  # so the example exists
        from anatomy.presets import examples  # few lessons need it

        title = examples.find(scene.example).title.text(lang)
        steps.insert(0, say(lang, "course.ask.example", title=title))
    return Markup(", ").join(steps)


def _chosen(number: float, section: Section) -> int:
    return min(max(int(number), 0), len(section.choices) - 1)


def _choices(section: Section, attempt: Attempt, context: ProseContext) -> Markup:
    options = (
        tag(
            "label",
            tag(
                "input",
                type="radio",
                name="answer",
                value=number,
                id=f"course-choice-{number}",
                checked=attempt.answer == str(number),
            ),
            tag("span", html(choice.label, replace(context, is_live=False))),
        )
        for number, choice in enumerate(section.choices)
    )
    label = say(context.lang, "course.ask.answer")
    return tag("div", options, role="radiogroup", aria_label=label, class_="course-choices")


def _feedback(section: Section, key: Key, attempt: Attempt, context: ProseContext) -> Markup:
    """It says "Right" only where the record, which Marks reads, has earned the mark."""
    lang, verdict, record = context.lang, attempt.verdict, attempt.record
    said = None
    if attempt.refusal:
        said = tag("div", attempt.refusal, class_="notice", role="alert")
    elif verdict:
        outcome = "wrong" if not verdict.is_right else "right" if record.is_right else "unmarked"
        choice = section.choices[int(attempt.answer)] if key.kind == "choice" else None
        why = html(choice.feedback, context) if choice else verdict.hint
        word = tag("strong", say(lang, f"course.ask.{outcome}"))
        said = tag("div", word, " ", why, class_=_STYLES[outcome], role="alert")
    standing = None
    if record.is_right and not (verdict and verdict.is_right):
        standing = tag("div", say(lang, "course.ask.done"), class_="notice good")
    elif record.is_shown and not record.is_right:
        standing = tag("p", say(lang, "course.ask.shown"), class_="muted")
    give_up = tag("button", say(lang, "course.ask.show"), class_="link", data_action="course.show")
    return join(said, standing, give_up if record.answers and not attempt.is_over else None)
