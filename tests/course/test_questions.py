import asyncio
import csv
import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from anatomy.core.errors import FormatError, SettingError
from anatomy.core.types import Cell, Design, WeightEdit
from anatomy.course.files import reader
from anatomy.course.files.library import Item
from anatomy.course.layout.worksheet import worksheet
from anatomy.course.marking import marks, progress
from anatomy.course.marking.answers import mark
from anatomy.course.marking.progress import Progress, Record
from anatomy.engine import course

SAMPLES = Path(__file__).parent / "samples"
VARIED = "text: any\npick i: where(E[:, 1] > 0)\npick h: [0, 1]\nrequire: h == 0"
BOND = """## Question
Let 私 ignore 猫.
```answer
passes: attn[0, 私, 猫] < 0.5; 私 gives 猫 less than half.
solution: cut
```
```scene cut
set: W_Q[2, 1] = 0
```"""
CUT = Design(weight_edits=(WeightEdit(Cell("encoder.0.W_Q", (2, 1)), 0.0),))


def asking(*lines):
    return "## Question\nWhat?\n```answer\n" + "\n".join(lines) + "\n```"


@pytest.mark.parametrize("answer", ["0.91", "０．９１２", "0,91", "91%", "91.2 ％", ".92"])
def test_a_right_answer_is_taken_as_typed_within_the_rounding(sheet, answer):
    assert mark(sheet(asking("answer: attn[0, これ, 花]")).key, answer, "en").is_right


def test_the_usual_slips_are_named(sheet):
    key = sheet(
        asking(
            "answer: attn[0, 私, 猫]", "slip no-scaling: softmax(scores[0, 私, :] * sqrt(8))[猫]"
        ),
        "text: 私 は 猫 が 好き",
    ).key
    slips = {"1.00": "√d_k", "0.49": "another head", "97.7": "%", "0.5001": ""}
    for answer, named in slips.items():
        verdict = mark(key, answer, "en")
        assert not verdict.is_right
        assert named in verdict.hint


def test_a_list_is_marked_in_order_and_n_minus_1_is_named(sheet):
    lines = "answer: (x - mean(x)) / std(x)", "slip n-1: (x - mean(x)) / sqrt(var(x) * 4 / 3)"
    key, x = sheet(asking(*lines), "let x: [3, -1, -1, -1]").key, np.array([3, -1, -1, -1])
    assert mark(key, "1.73, −0.58, −0.58, −0.58", "en").is_right
    assert mark(key, "1.73, -0.58, -0.58 and -0.58", "en").is_right
    assert mark(key, "1.73と-0.58と-0.58と-0.58", "en").is_right
    assert not mark(key, "-0.58 1.73 -0.58 -0.58", "en").is_right
    assert "n − 1" in mark(key, " ".join(map(str, x / x.std(ddof=1))), "en").hint
    with pytest.raises(SettingError, match="Give 4 numbers"):
        mark(key, "1.73", "en")


def test_a_count_must_be_exact(sheet):
    key = sheet(asking("answer: 2 * size(W_1)")).key
    assert [mark(key, text, "en").is_right for text in ("1,024", "1024", "1025")] == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("大きい、美しい、人気", True),
        ("「人気」「美しい」「大きい」", True),
        ("人気美しい大きい", True),
        ("7 8 9", True),
        ("789", False),
        ("大きいと美しいと人気", True),
        ("大きい、美しい、そして人気。", True),
        ("大きい や 美しい と 人気", True),
        ("７と８と９", True),
        ("7, 8 and 9", True),
        ("7, 8, AND 9.", True),
        ("rows 7/8 & 9", True),
        ("7番、8番、9番", True),
        ("美しい(7)、8、9", True),
        ("7 and 8", False),
        ("7 8 or 9", False),
        ("7と89", False),
        ("7 8 9 と", False),
        ("大きいと美しいと人気と猫", False),
        ("人気 美しい", False),
        ("人気 美しい 大きい 猫", False),
    ],
)
def test_words_are_taken_in_any_order_but_must_be_complete(sheet, answer, is_right):
    assert (
        mark(sheet(asking("answer: where(W_E[:, 1] > 0)")).key, answer, "ja").is_right == is_right
    )


def test_the_model_decides_between_choices_that_are_claims(sheet):
    choices = [f'- [{word}]{{best(attn[0, 0, :]) == "{word}"}}' for word in ("猫", "花")]
    body = "\n".join(["## Question", "Who?", *choices])
    assert sheet(body).key.values == (1,)
    assert sheet(body, "text: 私 は 猫 が 好き").key.values == (0,)


def test_a_seed_always_gives_the_same_variant_and_seeds_differ(sheet):
    settings = VARIED
    made = [
        sheet("{i} {h}\n" + asking("answer: X[i, 0]"), settings, seed=str(n)) for n in range(12)
    ]
    drawn = [(each.home.text, *(fact.text for _, fact in each.facts.values())) for each in made]
    assert len(set(drawn)) > 3
    assert all(word in text and head == "0" for text, word, head in drawn)
    assert sheet("", settings, seed="5").script.chosen == made[5].script.chosen


def test_a_design_is_checked_by_running_it(sheet):
    made = sheet(BOND, "text: 私 は 猫 が 好き")
    assert made.key.passed == (False,)
    assert course.key(replace(made.home, design=CUT), made.script, "en").passed == (True,)


def test_a_worksheet_gives_answers_only_in_its_key(sheet):
    body = asking("answer: attn[0, これ, 花]").replace(
        "What?", "From [the scores]{scores[0, 0, :]}?"
    )
    questions, key = str(worksheet([sheet(body)], "1", "en")).split("Answer key")
    assert "3\n花" in questions
    assert ("4.442" in questions, "0.91" in questions, "0.91" in key) == (True, False, True)


def test_a_wide_table_of_a_worksheet_continues_in_another(sheet):
    body = asking("answer: attn[0, 0, 0]").replace("What?", "From [a column]{W_E[:, 8]}?")
    paper = str(worksheet([sheet(body, "preset: english-mini")], "1", "en"))
    widths = [table.count("<td") for table in paper.split("<table")[1:]]
    assert widths == [11, 11]


def test_a_version_1_progress_file_is_read_and_written_back():
    loaded = progress.from_file((SAMPLES / "progress-1.json").read_bytes())
    assert loaded.record("lesson 7").answers == ("1.0", "０．８３")
    assert loaded.record("exercise 1").design == CUT
    for encoding in ("utf-8", "utf-8-sig"):
        assert progress.from_file(progress.to_file(loaded).encode(encoding)) == loaded


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"format": "transformer-anatomy-progress", "version": 4}', "later release"),
        (b'{"format": "transformer-anatomy-progress", "vers', "damaged"),
        (b"[" * 100_000, "damaged"),
        (b" " * 1_000_001, "larger than 1 MB"),
    ],
    ids=["later", "cut off", "nested", "large"],
)
def test_a_bad_progress_file_says_why(data, cause):
    with pytest.raises(FormatError, match=cause):
        progress.from_file(data)


def test_loading_an_older_file_loses_no_answer():
    here = Progress("s", "", {"a": Record(("1",), True), "b": Record(("1",))})
    older = Progress("s", "Name", {"a": Record(("0",)), "c": Record(("2",), True)})
    assert progress.merged(here, older).records == {**older.records, **here.records}


def test_marks_are_recomputed_and_names_stay_text():
    items = [
        Item("lesson", "7", (SAMPLES / "lesson-1.md").read_text("utf-8")),
        Item("exercise", "1", f"---\nformat: 1\ntext: 私 は 猫 が 好き\n---\n# Cut\n{BOND}"),
    ]

    async def key_of(item, seed, design):
        script = reader.read(item.text).script
        home = course.pose(Design(), script, seed)[2]
        return course.key(replace(home, design=design or home.design), script, "en")

    honest = progress.from_file((SAMPLES / "progress-1.json").read_bytes())
    claimed = {
        "lesson 7": Record(("0.5",), True),
        "exercise 1": Record(("",), True, False, Design(source="1 / 0")),
    }
    files = {
        "a.json": honest,
        "b.json": Progress("007", "=1+1", claimed),
        "c.json": Progress("007"),
    }
    rows = asyncio.run(marks.marked(list(files.items()), items, key_of, "en"))
    table = list(csv.reader(io.StringIO(marks.to_csv(rows, items, "en"))))
    assert table[0][0] == "\ufeffFile"
    assert table[1] == ["a.json", "学生A", "s1", "2", "1", "1", "1", ""]
    assert table[2][:7] == ["b.json", "'=1+1", "'007", "0", "0", "0", "0"]
    assert "ZeroDivisionError" in table[2][7]
    assert table[3][5:] == ["", "", "Another file has the same seed."]


def test_words_gathered_from_several_sentences_are_answered_by_their_ids(sheet):
    key = sheet("## Question\n```answer\nanswer: each(where(E[:, 1] > 0))\n```").key
    assert mark(key, "7 8 9", "en").is_right
    assert mark(key, "美しい 7 人気", "en").is_right
    assert not mark(key, "0 2 3", "en").is_right
