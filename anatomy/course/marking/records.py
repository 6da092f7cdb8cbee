"""Matches stored records to questions and marks them, for students and teachers alike."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import astuple, replace
from functools import lru_cache

from anatomy.core import serialise
from anatomy.core.catalogue import DEFAULT_LANGUAGE
from anatomy.core.errors import FormatError, SettingError
from anatomy.core.types import Design, Setup
from anatomy.course.files import reader
from anatomy.course.files.lesson import Lesson, walk
from anatomy.course.files.library import Item
from anatomy.course.files.script import HOME, Key, Script
from anatomy.course.marking.answers import mark
from anatomy.course.marking.progress import MOST_TRIES, Progress, Record


@lru_cache(maxsize=256)
def record_name(item: Item) -> str:
    """An own lesson's file name is not unique, so a digest of its question and model is added."""
    if not item.is_own:
        return f"{item.name} {item.edition}".rstrip()
    try:
        lesson = reader.read(item.text)
    except FormatError:
        return f"{item.name} unreadable"
    design = item.design if item.design.preset == lesson.script.preset else Design()
    edits = sorted(
        {(e.cell.step, e.cell.index): e.value + 0.0 for e in design.weight_edits}.items()
    )
    applied = (serialise.dump(each) for each in design.interventions if each.is_on)
    model = design.preset_file, design.recipe, design.source, edits, *applied
    asked = json.dumps([_wording(lesson), _computation(lesson.script), model])
    return f"{item.name} {hashlib.sha256(asked.encode()).hexdigest()[:10]}"


def _wording(lesson: Lesson) -> str:
    section = lesson.section("question")
    if section is None:
        return ""
    pieces = walk((*section.body, *(piece for each in section.choices for piece in each.label)))
    texts = (piece.span.rule.text if piece.span else piece.text for piece in pieces)
    return "".join("".join(texts).split())


def _computation(script: Script) -> list[object]:
    """What decides the answer."""
    if (question := script.question) is None:
        return []
    rules = (question.answer, *question.choices, *question.passes, *script.picks, *script.requires)
    texts = with_definitions(script, [HOME, *(rule.text for rule in rules if rule)])
    return [question.digits, script.texts, texts]


def with_definitions(script: Script, expressions: Iterable[str]) -> list[str]:
    """These, and the text of each `let` and scene that they use, however indirectly."""
    defined = {let.name: let.text for let in script.lets}
    for name, scene in script.scenes.items():
        run = scene.preset, scene.text, scene.target, astuple(scene.sampling), scene.example
        lines = (rule.text for rule in (*scene.sets, *scene.patches))
        defined[name] = json.dumps([*run, *lines], ensure_ascii=False)
    texts = [unicodedata.normalize("NFKC", text) for text in expressions]
    for text in texts:  # which grows
        used = [defined.pop(name) for name in re.findall(r"\w+", text) if name in defined]
        texts += [unicodedata.normalize("NFKC", each) for each in used]
    return texts


def kept(progress: Progress, item: Item) -> Record:
    """The stored record. Version 1 stored an own lesson's under its file name alone."""
    return progress.record(item.name if is_unsure(progress, item) else record_name(item))


def is_unsure(progress: Progress, item: Item) -> bool:
    """Whether the kept record may be that of another lesson with the same file name."""
    names = progress.records
    return item.is_own and record_name(item) not in names and item.name in names


def judged(progress: Progress, item: Item, key: Key) -> Record:
    """The record, marked against the key. A record of another lesson counts as empty."""
    record = kept(progress, item)
    is_right = right_try(key, record) > 0
    if is_unsure(progress, item) and record.is_right and not is_right:
        return Record()
    return replace(record, is_right=is_right)


def allows_interventions(script: Script, home: Setup) -> bool:
    """Whether a task has or counts any. Any other would be passed by typing in its result."""
    rules = script.question.passes if script.question else ()
    texts = with_definitions(script, (rule.text for rule in rules))
    is_counted = any(re.search(r"\bpatche[sd]\s*\(", text) for text in texts)
    has_own = home.design.interventions or any(scene.patches for scene in script.scenes.values())
    return is_counted or bool(has_own)


def marked_run(script: Script, home: Setup, design: Design | None) -> Setup:
    """The run that a key comes from: the lesson's own, or for a task the student's design."""
    if design and script.question and script.question.passes:
        if not allows_interventions(script, home):
            design = replace(design, interventions=())
        return replace(home, design=replace(design, preset=home.design.preset))
    return home


def right_try(key: Key, record: Record) -> int:
    """The number of the first right try, counted from 1, or 0 if none was right."""
    if key.kind == "design":  # only the last design is kept
        return len(record.answers) if all(key.passed) else 0
    for number, answer in enumerate(record.answers[:MOST_TRIES], 1):
        try:
            if mark(key, answer, DEFAULT_LANGUAGE).is_right:
                return number
        except SettingError:
            continue  # not an answer to this question, so not a right one
    return 0
