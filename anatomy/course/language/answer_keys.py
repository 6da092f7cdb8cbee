"""Computes a question's answer key, with the values that common mistakes would give."""

import math
from collections.abc import Iterator

import numpy as np

from anatomy.core import glossary
from anatomy.core.catalogue import DEFAULT_LANGUAGE, Language
from anatomy.core.errors import AnatomyError, FormatError
from anatomy.core.phrase import Phrase, said
from anatomy.course.files.script import HOME, CellsRead, Key, Problem, Question, Rule, Slip
from anatomy.course.language.environment import Environment
from anatomy.course.language.interpreter import Evaluation, evaluate, is_cells
from anatomy.course.language.syntax import parse
from anatomy.course.language.values import Numbers, Places, Value, as_numbers, holds, printed
from anatomy.runtime.passes import holding

MOST_HIDDEN = 1024


def key_of(
    env: Environment, question: Question, lang: Language, problems: list[Problem]
) -> Key | None:
    """None, and a problem at the line that failed, if the question cannot be asked of this run."""
    line = question.line

    def value(rule: Rule) -> tuple[Value, list[CellsRead]]:
        nonlocal line
        line = rule.line
        return evaluate(env, rule.text, HOME)

    try:
        hidden = [_hidden(env, rule, value(rule)[1]) for rule in question.hides]
        if question.answer is None:
            truths = [holds(value(rule)[0]) for rule in question.choices or question.passes]
            line = question.line
            return _of_claims(question, truths, tuple(hidden))
        slips = [Slip(_floats(value(rule)[0]), _message(rule)) for rule in question.slips]
        answer, reads = value(question.answer)
        if is_cells(parse(question.answer.text), env):
            hidden.append(_hidden(env, question.answer, reads))
            slips += _misread(env, reads[-1])
        return _of_value(answer, question.digits, tuple(slips), tuple(hidden), lang)
    except AnatomyError as error:
        problems.append(Problem.of(line, error))
        return None


def _of_claims(question: Question, truths: list[bool], hidden: tuple[CellsRead, ...]) -> Key:
    if question.passes:
        return Key("design", passed=tuple(truths))
    if sum(truths) != 1:
        raise FormatError("course.error.choices", count=sum(truths))
    return Key("choice", values=(float(truths.index(True)),), hidden=hidden)


def _of_value(
    answer: Value,
    digits: int,
    slips: tuple[Slip, ...],
    hidden: tuple[CellsRead, ...],
    lang: Language,
) -> Key:
    if isinstance(answer, Places):
        if not answer.items:
            raise FormatError("course.error.answer")
        places = tuple(
            (
                *place.label.values(),
                *(
                    reading
                    for text in dict.fromkeys(place.label.values())
                    for reading in glossary.readings(text)
                ),
                *_digits(place.number),
            )
            for place in answer.items
        )
        return Key("places", printed(answer, lang), places=places, hidden=hidden)
    if answer.is_truth or not np.isfinite(answer.array).all():
        raise FormatError("course.error.answer")
    digits = 0 if answer.is_whole else digits
    text = printed(answer, lang, digits)
    return Key("numbers", text, _floats(answer), digits, slips=slips, hidden=hidden)


def _digits(number: int | None) -> tuple[str, ...]:
    return () if number is None else (str(number),)


def _floats(value: Value) -> tuple[float, ...]:
    printed(value, DEFAULT_LANGUAGE)  # refuses a list too long to type
    return tuple(float(x) for x in as_numbers(value).array.flat)


def _message(slip: Rule) -> Phrase:
    return Phrase(slip.note) if slip.note else said(f"course.slip.{slip.name}")


def _hidden(env: Environment, rule: Rule, reads: list[CellsRead]) -> CellsRead:
    if not is_cells(parse(rule.text), env):
        raise FormatError("course.error.not_cells")
    region = reads[-1].region
    count = math.prod(stop - start for start, stop in zip(region.start, region.stop, strict=True))
    if count > MOST_HIDDEN:
        raise FormatError("course.error.too_many", count=count, limit=MOST_HIDDEN)
    return reads[-1]


def _misread(env: Environment, read: CellsRead) -> Iterator[Slip]:
    """The same cells in another head, and with rows and columns swapped."""
    region = read.region
    run = holding(Evaluation(env, read.scene).run, region.step)
    array, axes = np.asarray(run[region.step]), run.axes(region.step)
    box = tuple(map(slice, region.start, region.stop))
    others: list[tuple[str, np.ndarray]] = []
    if len(axes) == 3 and axes[0].letter == "h":
        others += [("wrong-head", head[box[1:]]) for head in array]
    if len(axes) >= 2 and axes[-1].size == axes[-2].size:
        others.append(("transposed", array.swapaxes(-1, -2)[box]))
    for name, values in others:
        yield Slip(_floats(Numbers(values, ())), said(f"course.slip.{name}"))
