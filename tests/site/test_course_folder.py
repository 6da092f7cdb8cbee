"""A teacher's course.toml and images, as `anatomy build` gathers them and `check` reports them."""

import base64
import json
import unicodedata

import pytest

from anatomy import AnatomyError, Phrase
from anatomy.cli.main import main
from anatomy.course.files.reader import read
from anatomy.course.layout.prose import ProseContext, html
from anatomy.site import course_file
from anatomy.site.presets import presets
from anatomy.site.tools import write_tree

HEAD = "---\nformat: 1\n---\n# Mine\n\n"
PNG = b"\x89PNG\r\n\x1a\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg">{}</svg>'


@pytest.fixture
def folder(tmp_path):
    def fill(files):
        data = {name: x.encode() if isinstance(x, str) else x for name, x in files.items()}
        write_tree(tmp_path / "course", data)
        return tmp_path / "course"

    return fill


def assert_both_refuse(course, capsys, place, cause):
    with pytest.raises(AnatomyError) as caught:
        presets(course)
    assert f"{place}: " in str(caught.value) and cause in str(caught.value)
    assert main(["check", str(course)]) == 1
    assert str(caught.value) in capsys.readouterr().out


@pytest.mark.parametrize(
    "text",
    [
        'title = "Mine"\npreset = "random"\nlessons = [7, "mine", 1]',
        '\ufefftitle = " Mine "\r\npreset = "random.py"\r\nlessons = ["07", "mine.md", "１"]\r\n',
        "title = 'Mine'\rpreset = 'random'\rlessons = [\r '07-softmax.md',\r 'mine', '1',\r]",
    ],
)
def test_settings_are_read_however_they_are_spelled(folder, text):
    course = folder({"Course.toml.txt": text, "lessons/mine.md": HEAD})
    found = course_file.read(course_file.find(course))
    assert (found.title.ja, found.preset.en, found.lessons) == (
        "Mine",
        "random",
        ("7", "mine", "1"),
    )


def test_a_title_may_differ_by_language(folder):
    course = folder({"course.toml": 'title.en = "Mine"\ntitle.ja = "私の講義"'})
    assert course_file.read(course / "course.toml").title == Phrase("Mine", "私の講義")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = “Mine”", "straight quotation marks"),
        ("lessons = [1, 2", "is not TOML"),
        ('titel = "Mine"', "“titel” is not a setting"),
        ('[course]\ntitle = "Mine"', "“course” is not a setting"),
        ('title.jp = "Mine"', "“jp” is not a language"),
        ("title = 101", "must be text"),
        (f'title = "{"x" * 81}"', "at most 80"),
        ('preset = "gpt9"', "no preset “gpt9”. The presets are: "),
        ('lessons = "1, 2"', "must be a list"),
        ("lessons = [true]", "must be a list"),
        ("lessons = [99]", "no lesson “99”"),
        ('lessons = [7, "07"]', "7 is listed twice"),
    ],
)
def test_a_mistake_in_the_settings_is_named_with_its_line(folder, capsys, text, cause):
    assert_both_refuse(folder({"course.toml": f"# Mine\n{text}"}), capsys, "course.toml:2", cause)


def test_lessons_that_are_not_listed_stay_private_with_their_exercises_and_images(folder):
    draft = {"lessons/draft.md": HEAD + "![The exam](exam.png)", "lessons/exam.png": PNG}
    files = presets(folder({"course.toml": "lessons = [7]", **draft}))
    texts = {name: data for name, data in files.items() if name.startswith("presets/lessons/")}
    exercises = [data for name, data in texts.items() if "exercises" in name]
    assert exercises and all(b"\nlesson: 7\n" in data for data in exercises)
    assert len(texts) == len(exercises) + 2 and "presets/lessons/ja/07-softmax.md" in texts
    assert not any("course/images/" in name for name in files)


def test_each_lesson_gets_the_image_beside_it_and_unused_ones_stay_private(folder):
    text, name = HEAD + "![A cat](<図 が.png>)", unicodedata.normalize("NFD", "図 が.png")
    given = {"lessons/unused.png": PNG}
    for lang in ("en", "ja"):
        given |= {f"lessons/{lang}/a.md": text, f"lessons/{lang}/{name}": PNG + lang.encode()}
    files = presets(folder(given))
    index = json.loads(files["presets/course/images.json"])
    for lang in ("en", "ja"):
        (stored,) = index[f"lessons/{lang}/a.md"].values()
        url = b"data:image/png;base64," + base64.b64encode(PNG + lang.encode())
        assert files[f"presets/course/images/{stored}"] == url
    assert sum("course/images/" in name for name in files) == 2


@pytest.mark.parametrize(
    ("address", "data", "cause"),
    [
        ("other.png", PNG, "There is no image other.png"),
        ("../../x.png", PNG, "outside the course’s folder"),
        ("x.png", PNG + bytes(1_000_000), "larger than 1 MB"),
        ("x.png", b"student,mark", "is not a PNG"),
        ("x.png", b"<html><script/></html>", "is not a PNG"),
        ("x.png", SVG.format('<image href="photo.png"/>'), "from other files"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_an_image_that_cannot_be_shown_is_named(folder, capsys, address, data, cause):
    files = {"lessons/a.md": f"{HEAD}![A cat]({address})", "lessons/x.png": data, "../x.png": PNG}
    assert_both_refuse(folder(files), capsys, "a.md:6", cause)


def test_too_many_images_are_refused(folder):
    files = {f"lessons/{n}.png": PNG + bytes([n]) * 990_000 for n in range(11)}
    text = HEAD + "\n".join(f"![A cat]({n}.png)" for n in range(11))
    with pytest.raises(AnatomyError, match="more than 10 MB"):
        presets(folder({**files, "lessons/a.md": text}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("![A cat](https://example.org/cat.png)", "Nothing is fetched"),
        ("![A cat](//example.org/cat.png)", "Nothing is fetched"),
        ("![A cat](C:\\cat.png)", "relative path"),
        ("![](cat.png)", "Describe the image"),
        ("![A cat](my cat.png)", "angle brackets"),
        ("！［猫］（cat.png）", "half-width"),
    ],
)
def test_an_image_that_is_written_wrongly_is_reported_and_not_drawn(text, cause):
    lesson = read(HEAD + text)
    (problem,) = lesson.problems
    assert cause in problem.message.en
    assert "<img" not in html(lesson.sections[0].body, ProseContext("en", {}, {}))
