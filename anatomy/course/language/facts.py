"""Evaluates a whole script: the value of each span, the scenes to open and the question's key."""

from dataclasses import replace

from anatomy.core.catalogue import Language
from anatomy.core.errors import AnatomyError, FormatError
from anatomy.course.files.script import HOME, CellsRead, Fact, Key, Problem, Reading, Span, Stop
from anatomy.course.language.answer_keys import key_of
from anatomy.course.language.environment import Environment
from anatomy.course.language.interpreter import evaluate, is_cells, setup_of
from anatomy.course.language.syntax import parse
from anatomy.course.language.values import Numbers, as_numbers, holds, printed, table

MOST_READS = 12


def reading(env: Environment, lang: Language) -> Reading:
    """The spans of the part that `env.home` names. Nothing here raises for a faulty lesson."""
    script, problems, stops, key = env.script, [], {}, None
    for name, scene in script.scenes.items():
        try:
            stops[name] = Stop(setup_of(env, name), None)
            if scene.show and env.can_run(stops[name].setup):
                stops[name] = replace(stops[name], show=_shown(env, scene.show.text, name).region)
        except AnatomyError as error:
            is_show = scene.show is not None and name in stops
            problems.append(
                Problem.of(scene.show.line if scene.show and is_show else scene.line, error)
            )
    if script.question and env.home == HOME:
        key = key_of(env, script.question, lang, problems)
    facts = tuple(_fact(env, span, key, lang) for span in script.spans.get(env.home, ()))
    return Reading(facts, stops, key, tuple(problems))


def _shown(env: Environment, source: str, scene: str) -> CellsRead:
    if not is_cells(parse(source), env):
        raise FormatError("course.error.not_cells")
    return evaluate(env, source, scene)[1][-1]


def _fact(env: Environment, span: Span, key: Key | None, lang: Language) -> Fact:
    try:
        return _found(env, span, key, lang)
    except AnatomyError as error:
        return Fact("missing", problem=Problem.of(span.rule.line, error))


def _found(env: Environment, span: Span, key: Key | None, lang: Language) -> Fact:
    node = parse(span.rule.text)
    if node.kind == "at" and not node.parts and span.is_labelled:
        if node.text not in env.script.scenes:
            raise FormatError("course.error.scene", name=node.text)
        setup_of(env, node.text)  # a scene that cannot be set up gets no link
        return Fact("scene", node.text)
    value, found = evaluate(env, span.rule.text, env.home)
    is_direct = is_cells(node, env)
    reads = (found[-1],) if is_direct else tuple(dict.fromkeys(found))
    if isinstance(value, Numbers) and value.is_truth:
        if not span.is_labelled:
            raise FormatError("course.error.bare_claim")
        return Fact("true" if holds(value) else "false", reads=reads[:MOST_READS])
    if span.is_labelled and not is_direct:
        raise FormatError("course.error.not_pointer")
    if span.is_labelled:
        is_secret = key is not None and any(map(reads[0].overlaps, key.hidden))
        return Fact("cells", reads=reads, table=table(as_numbers(value), lang), is_secret=is_secret)
    text = printed(value, lang, span.digits, span.is_percent)
    is_secret = key is not None and (
        any(read.overlaps(h) for read in reads for h in key.hidden if is_direct or read.cell)
        or _is_answer(env, span, key, reads, printed(value, lang, key.digits))
    )
    return Fact("cells" if is_direct else "value", text, reads[:MOST_READS], is_secret=is_secret)


def _is_answer(
    env: Environment, span: Span, key: Key, reads: tuple[CellsRead, ...], text: str
) -> bool:
    """The answer's own expression, or another way to it such as the largest of a hidden row."""
    answer = env.script.question.answer if env.script.question else None
    if answer is None or text != key.text:
        return False
    is_same = parse(answer.text) == parse(span.rule.text)
    return is_same or any(read.overlaps(hidden) for read in reads for hidden in key.hidden)
