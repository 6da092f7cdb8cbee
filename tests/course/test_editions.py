"""The two languages ask different questions, and every stored answer keeps its mark."""

import asyncio
import json
import re
from pathlib import Path

import pytest

from anatomy.core.types import Design
from anatomy.course.files import library, reader
from anatomy.course.layout.prose import ProseContext, html
from anatomy.course.marking import marks, progress, records
from anatomy.course.marking.answers import mark
from anatomy.course.marking.progress import Progress, Record
from anatomy.engine import course

SAMPLES = Path(__file__).parent / "samples"
# What the first release gave the files that were made with it, one in each language.
RELEASED = json.loads((SAMPLES / "marks.json").read_bytes())


def questions(lang):
    return [
        item
        for category in ("lesson", "exercise")
        for item in library.items(category, lang).values()
        if item.has_question
    ]


def key_of(item, seed, design=None):
    script = reader.read(item.text).script
    text, chosen, home = course.pose(Design(), script, f"{seed} {item.name}")
    script = script.variant(text, chosen)
    return course.key(records.marked_run(script, home, design), script, "en")


def marked(handed, lang):
    async def ask(*arguments):
        return key_of(*arguments)

    [row] = asyncio.run(marks.marked([("f.json", handed)], questions(lang), ask, lang))
    assert row.notes == ()
    return row.tries


@pytest.mark.parametrize("teacher", ["en", "ja"])
@pytest.mark.parametrize("student", ["en", "ja"])
def test_a_released_progress_file_keeps_every_mark(student, teacher):
    handed = progress.from_file((SAMPLES / f"{student}.progress.json").read_bytes())
    assert marked(handed, teacher) == RELEASED[student]


@pytest.mark.parametrize("teacher", ["en", "ja"])
def test_an_answer_counts_only_for_its_own_edition_and_the_better_mark_stands(teacher):
    english, japanese = ("cat cats furry feed", "本 小説 読む")

    def tries(answers):
        return marked(Progress("s", "", {k: Record(v) for k, v in answers.items()}), teacher)

    assert tries({"lesson 1 english": (english,)}) == {"lesson 1": 1}
    assert tries({"lesson 1 english": (japanese,), "lesson 1": (english,)}) == {"lesson 1": 0}
    assert tries({"lesson 1 english": ("cat",), "lesson 1": ("本", japanese)}) == {"lesson 1": 2}
    assert tries({"lesson 1 english": (english,), "lesson 1": ("本", japanese)}) == {"lesson 1": 1}


def test_an_earlier_answer_is_not_taken_for_one_to_the_english_question():
    stored = Progress("s", "", {"lesson 1": Record(("本 小説 読む",), True)})
    assert records.kept(stored, library.items("lesson", "en")["1"]) == Record()


def conditions(item):
    """A design task's, with the scenes that they are checked on."""
    script = reader.read(item.text).script
    texts = [rule.text for rule in script.question.passes]
    return texts and records.with_definitions(script, ["lesson", *texts])


@pytest.mark.parametrize("seed", ["a", "b"])
def test_translations_that_share_a_record_share_their_answer(seed):
    for english, japanese in zip(questions("en"), questions("ja"), strict=True):
        assert (english.name, english.kind) == (japanese.name, japanese.kind)
        assert english.text != japanese.text
        if records.record_name(english) == records.record_name(japanese):
            a, b = (key_of(item, seed) for item in (english, japanese))
            assert conditions(english) == conditions(japanese), english.name
            assert (a.values, a.places, a.digits) == (b.values, b.places, b.digits), english.name


def test_the_english_course_has_japanese_only_where_it_translates():
    has_japanese = [x.name for x in questions("en") if re.search("[\u3040-\u9fff]", x.text)]
    assert has_japanese == ["lesson 16", "exercise 19"]


@pytest.mark.parametrize(
    "answer", ["hon shousetsu yomu", "ほん、しょうせつ、よむ", "Hon, 小説, ヨム"]
)
def test_a_japanese_answer_may_be_typed_in_kana_or_romaji(answer):
    key = key_of(library.items("lesson", "ja")["1"], "s")
    assert mark(key, answer, "ja").is_right
    assert not mark(key, f"{answer} neko", "ja").is_right


def test_a_label_is_found_without_its_quotation_marks(problems):
    claim = '[so]{0.Y[猫, はの前] == 0.Y[猫, "before は"] == 0.Y[猫, 20]}'
    assert problems(claim, "preset: japanese-deep") == []


@pytest.mark.parametrize(
    ("lang", "text", "kept"),
    [("en", "“cats” is 猫 here", ["“cats”", "猫"]), ("ja", "ここで「猫」を見る", ["「猫」"])],
)
def test_the_tokens_that_a_lesson_mentions_are_kept_from_translators(sheet, lang, text, kept):
    markup = html(sheet(text).lesson.sections[0].body, ProseContext(lang, {}))
    assert re.findall('<span translate="no"(?: data-word)?>(.*?)</span>', markup) == kept
