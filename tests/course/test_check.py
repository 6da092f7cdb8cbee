import shutil
from pathlib import Path

import pytest

import anatomy
from anatomy.cli.main import main
from anatomy.core.paths import PRESETS
from anatomy.core.types import Cell, WeightEdit
from anatomy.course.files import library, reader
from anatomy.course.files.lesson import walk
from anatomy.presets.library import to_json

SAMPLE = Path(__file__).parent / "samples" / "lesson-1.md"


def test_the_built_in_course_holds(capsys):
    assert main(["check"]) == 0, capsys.readouterr().out


def test_changing_a_weight_makes_the_check_fail_at_a_file_and_line(tmp_path, capsys):
    (tmp_path / "lessons").mkdir()
    (lesson,) = (PRESETS / "lessons" / "ja").glob("07-*.md")
    copy = Path(shutil.copy(lesson, tmp_path / "lessons"))
    assert main(["check", str(tmp_path)]) == 0
    edits = [WeightEdit(Cell("encoder.0.W_K", (0, column)), -1.0) for column in (0, 1)]
    changed = anatomy.load("japanese-mini").with_weights(edits).preset
    (tmp_path / "japanese-mini.json").write_text(to_json(changed), "utf-8")
    capsys.readouterr()
    assert main(["check", str(tmp_path)]) == 1
    failure = next(line for line in capsys.readouterr().out.splitlines() if "is false" in line)
    number = int(failure.removeprefix(f"{copy}:").partition(":")[0])
    assert "]{" in copy.read_text("utf-8").splitlines()[number - 1]


def test_one_unreadable_file_does_not_stop_the_others(tmp_path, capsys):
    (tmp_path / "a.md").write_bytes(SAMPLE.read_text("utf-8").encode("shift_jis"))
    shutil.copy(SAMPLE, tmp_path / "b.md")
    assert main(["check", str(tmp_path)]) == 1
    assert (
        "a.md is not UTF-8 text. Save it as UTF-8.\nFiles checked: 2. Failures: 1."
        in capsys.readouterr().out
    )


def test_a_folder_without_lessons_is_not_a_pass(tmp_path, capsys):
    assert main(["check", str(tmp_path)]) == 1
    assert "no lessons" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("body", "settings", "line", "cause"),
    [
        ("One\ntwo [so]{attn[0, 0, 3] < 0.5}", "", 8, "attn[0, 0, 3] = 0.912"),
        ("- a\n\n  b {attn[0, 猫, 0]}", "", 9, "猫"),
        ("| a |\n|---|\n| b |\n| {nope} |", "", 10, "nope"),
        (r"$\frak$ and $\nothing$", "", 7, "typeset"),
        ("$" + "{" * 290 + "a" + "}" * 290 + "$", "", 7, "nested"),
        ("", "colour: red", 3, "colour"),
        ("", "show: attn[9, 0, 0]", 3, "outside"),
        ("", "view: nowhere", 3, "overview"),
        ("", "preset: ../secret.py", 3, "not a preset"),
        ("", "pick i: nope", 3, "nope"),
        ("[so]{max(attn[0, 0, :]) < 0.95}", "text: any", 7, "is false"),
        ("```scene s\ntext: 犬\n```", "", 7, "犬"),
        ("## Question\nWhat?", "", 7, "needs a list"),
        ("## Question\n- [x] a\n- [x] b", "", 8, "Exactly one"),
        ("## Question\n```answer\nanswer: log(0)\n```", "", 9, "finite"),
        ("## Question\n```answer\npasses: 1 < 2\n```", "", 8, "already"),
        (
            "## Question\n```answer\npasses: 1 > 2\nsolution: s\n```\n```scene s\n```",
            "",
            9,
            "solution",
        ),
    ],
)
def test_each_failure_is_reported_at_its_line(problems, body, settings, line, cause):
    assert [at for at, message in problems(body, settings) if cause in message][:1] == [line]


def test_all_34_lessons_have_every_part_in_both_languages():
    for lang in ("en", "ja"):
        assert len(list((PRESETS / "lessons" / lang).glob("*.md"))) == 35
        tour, *lessons = library.items("lesson", lang).values()
        assert not tour.has_question
        for item in lessons:
            assert item.has_question
            lesson = reader.read(item.text)
            assert all(map(lesson.section, ("goal", "explanation", "observe", "question")))
            assert sum(p.kind == "list_item" for p in walk(lesson.section("observe").body)) == 3
