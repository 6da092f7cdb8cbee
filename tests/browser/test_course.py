import csv
import io
import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import anatomy
from anatomy.core.catalogue import say
from anatomy.core.types import Design
from anatomy.course.files import library, reader
from anatomy.course.files.script import HOME
from anatomy.course.marking import progress
from anatomy.course.marking.progress import Progress, Record
from anatomy.course.marking.records import record_name
from anatomy.engine import course
from anatomy.engine.cache import run_of
from anatomy.presets import examples
from anatomy.runtime.passes import holding
from tests.browser import editing
from tests.browser.devices import drop
from tests.browser.driving import new_page, settle, visit
from tests.checkpoints import tiny
from tests.checkpoints.in_browser import AGREE, agree, site_with_hub

# Clicks each reference in turn, and notes where the page went. One call a lesson keeps it quick.
FOLLOW = """async () => {
    const settled = async () => {
        while (document.documentElement.dataset.state === "busy")
            await new Promise((resolve) => setTimeout(resolve));
    };
    const seen = {};
    for (const { id } of document.querySelectorAll("#lesson [data-action='course.follow']")) {
        const reference = document.getElementById(id);
        reference.click();
        await settled();
        const keys = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
        const text = (selector) => document.querySelector(selector)?.textContent ?? "";
        seen[reference.dataset.span] = {
            keys, text: reference.textContent, board: text("#board"), message: text("#message"),
            working: text("#course-working"),
            faults: document.querySelectorAll("#lesson .course-head .notice.bad").length,
        };
    }
    return seen;
}"""
OWN = """---
format: 1
text: 私 は 猫 が 好き
show: attn[0, 私, 猫]
---
# <i>Mine</i>
<script type="py">import js; js.window.ran = True</script> <b py-click="1">b</b>
It is {attn[0, 私, 猫]}, [over half]{attn[0, 私, 猫] > 0.5}.
## Question
How much does 好き give?
```answer
answer: attn[1, 好き, 猫]
```
"""


def click(page, selector):
    page.click(selector)
    settle(page)


def solved(item, seed, lang="en"):
    script = reader.read(item.text).script
    text, chosen, home = course.pose(Design(), script, f"{seed} {item.name}")
    script = script.variant(text, chosen)
    return script, home, course.read(home, script, HOME, lang)


def typed(key, is_right):
    if key.kind == "choice":
        return str(int(key.values[0]) if is_right else int(not key.values[0]))
    if key.kind == "places":
        return "、".join(names[0] for names in key.places) if is_right else "nonsense"
    return " ".join(f"{value + 7 * (not is_right):.{key.digits}f}" for value in key.values)


def answer(page, key, is_right):
    if key.kind == "choice":
        page.check(f"#course-choice-{typed(key, is_right)}")
    else:
        page.fill("#lesson input[name=answer]", typed(key, is_right))
    click(page, "#course-check")
    assert page.locator(f"#course-feedback .notice.{'good' if is_right else 'bad'}").count() == 1


def tab(page, name):
    if not page.locator("#dialog[open] .course-menu").count():
        click(page, "header [data-action='course.open']")
    click(page, f"#course-tab-{name}")


def download(page, selector):
    with page.expect_download() as saved:
        page.click(selector)
    return saved.value.path().read_bytes()


def test_a_first_visit_offers_lesson_0_and_its_numbers_lead_to_derivations(open_page):
    page = open_page("lang=ja")
    first = library.items("lesson", "ja")["0"]
    assert first.title in page.inner_text(".course-offer")
    click(page, ".course-offer .primary")
    assert "lesson=0" in page.url
    click(page, "#course-next")
    assert "lesson=1" in page.url
    page.go_back()
    settle(page)
    assert page.inner_text("#course-title") == first.title
    click(page, "#course-close")
    assert not page.is_visible("#lesson") and "lesson=" not in page.url
    page.reload()
    settle(page)
    assert not page.locator("#lesson").is_visible()


def test_a_closed_offer_stays_away_while_the_page_starts_and_afterwards(open_page):
    page = open_page("lang=ja")
    click(page, "#course-close")
    page.add_init_script("""new MutationObserver(() => {
        window.wasOffered ||= Boolean(document.querySelector(".course-offer"));
    }).observe(document, { childList: true, subtree: true })""")
    page.reload()
    settle(page)
    click(page, "[data-action='course.open']")
    assert page.evaluate("wasOffered") is False


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_every_lesson_can_be_walked_followed_and_answered(shared_page, lang):
    page, lessons = shared_page, library.items("lesson", lang)
    lessons = {id: item for id, item in lessons.items() if item.has_question}
    assert len(lessons) == 34
    for id, item in lessons.items():
        script, home, found = solved(item, lang, lang)
        visit(page, f"lesson={id}&seed={lang}&lang={lang}")
        assert f"preset={home.design.preset}&" in page.url, id
        assert page.locator("#lesson .course-head .notice").count() == 0, id
        answer(page, found.key, is_right=False)
        assert page.locator("#lesson .course-key").count() == 0
        answer(page, found.key, is_right=True)
        assert page.locator("#lesson .course-secret").count() == 0

        seen = page.evaluate(FOLLOW)
        assert seen, id
        for name, there in seen.items():
            number = int(name.rpartition("-")[2])
            span, fact = script.spans[HOME][number], found.facts[number]
            where = f"lesson {id}, line {span.rule.line}"
            assert (there["message"], there["faults"]) == ("", 0), where
            assert span.is_labelled or there["text"] == fact.text, where
            if fact.kind == "value":
                assert fact.text in there["working"], where
            if fact.kind == "scene":
                assert there["keys"]["preset"] == found.stops[fact.text].setup.design.preset, where
            for read in fact.reads[:1]:
                assert f".{read.region.step}".endswith(f".{there['keys']['step']}"), where
                if read.cell and read.cell.index:
                    assert there["keys"]["cell"] == ",".join(map(str, read.cell.index)), where
                    assert read.value.replace(",", "").lstrip("−") in there["board"], where
    tab(page, "progress")
    saved = progress.from_file(download(page, "[data-action='course.save']"))
    tries = [(len(record.answers), record.is_right) for record in saved.records.values()]
    assert tries == [(2, True)] * len(lessons)
    page.keyboard.press("Escape")


def test_every_exercise_hides_its_cell_until_it_is_answered(shared_page):
    page, hidden = shared_page, 0
    for id, item in library.items("exercise", "en").items():
        _, home, found = solved(item, "s1")
        visit(page, f"exercise={id}&seed=Ｓ１&lang=en")
        assert page.input_value("#text").replace(" ", "") == home.text.replace(" ", "")
        if found.key.kind == "design":
            click(page, "#course-check")
            assert page.locator("#lesson .course-failed").count() > 0
            continue
        cells = [read.cell for read in found.key.hidden if read.cell and read.scene == HOME]
        for cell in cells[:1]:
            index = ",".join(map(str, cell.index))
            here = f"preset={home.design.preset}&text={home.text}&target={home.target}"
            visit(page, f"{here}&step={cell.step}&cell={index}&exercise={id}")
            shown = page.locator(f"#canvas [data-name='{cell.step}'] [data-cell='{index}']")
            assert "?" in shown.text_content()
            assert "?" in page.inner_text("#board")
            hidden += 1
        answer(page, found.key, is_right=False)
        answer(page, found.key, is_right=True)
        for cell in cells[:1]:
            expected = holding(run_of(home), cell.step)[cell.step][cell.index]
            assert f"{abs(expected):.3f}" in page.inner_text("#board")
    assert hidden


def test_another_sentence_is_said_to_break_a_lesson_and_the_way_back_mends_it(shared_page):
    page = shared_page
    visit(page, "lesson=7&lang=en")
    page.fill("#text", "I like cats.")
    page.press("#text", "Enter")
    settle(page)
    assert page.locator("#lesson .course-head .notice.bad").is_visible()
    click(page, "[data-action='course.back']")
    assert page.locator("#lesson .course-missing, #lesson .course-head .notice").count() == 0


def test_an_edit_changes_a_lessons_numbers_and_strikes_out_what_it_makes_false(shared_page):
    page = shared_page
    visit(page, "lesson=7&step=W_Q&cell=2,1&lang=en")
    page.fill("#board-tools input", "0")
    page.press("#board-tools input", "Enter")
    settle(page)
    assert "0.915" not in page.inner_text("#lesson")
    assert page.locator("#lesson .course-false").count() > 0
    click(page, "[data-action='course.back']")
    assert "0.915" in page.inner_text("#lesson")
    assert page.locator("#lesson .course-false").count() == 0


def test_a_lessons_frames_outlast_a_reload_but_not_another_sentence(open_page):
    page = open_page("lesson=7&lang=en")
    frames = page.locator("#canvas .pointed")
    count = frames.count()
    assert count > 0 and "preset=" in page.url
    page.reload()
    expect(frames).to_have_count(count, timeout=30_000)
    settle(page)
    visit(page, "preset=english-mini&text=I like cats&step=attn&lesson=7&lang=en")
    page.reload()
    page.wait_for_selector("#course-title")
    settle(page)
    assert frames.count() == 0


def test_the_guide_and_the_worksheet_print_without_the_page(shared_page):
    page = shared_page
    for lang in ("en", "ja"):
        for id, item in library.items("guide", lang).items():
            visit(page, f"guide={id}&lang={lang}")
            assert page.inner_text("#course-paper h2") == item.title
            assert page.locator("#course-paper :is(.course-missing, .course-false)").count() == 0
    tab(page, "worksheet")
    questions, answers = (
        page.locator(f"#course-paper section:nth-child({n}) > ol > li") for n in (1, 2)
    )
    assert questions.count() == answers.count() > 8
    page.emulate_media(media="print")
    assert answers.last.is_visible()
    assert not page.locator("#canvas").is_visible()
    page.emulate_media(media="screen")
    page.keyboard.press("Escape")


def test_a_lesson_written_in_the_page_reaches_a_clean_profile_as_text(open_page):
    page = open_page("lang=en")
    tab(page, "write")
    click(page, "#dialog [data-action='course.write']")
    assert say("en", "course.write.sound") in page.inner_text("#course-problems")
    page.fill("#course-source", OWN.replace("> 0.5", "> 0.99"))
    settle(page)
    assert "Line 8: This claim is false" in page.inner_text("#course-problems")
    click(page, "#course-problems button")
    selected = "(box) => box.value.slice(box.selectionStart, box.selectionEnd)"
    assert page.eval_on_selector("#course-source", selected).endswith("> 0.99}.")
    deep = ["$" + "{" * 290 + "a" + "}" * 290 + "$", "[" * 300 + "a" + "]{1<2}" * 300, "{loop}"]
    page.fill("#course-source", OWN.replace("show:", "let loop: -loop\nshow:") + "\n\n".join(deep))
    settle(page)
    assert page.inner_text("#course-problems").count("nested too deeply") == 2
    page.fill("#course-source", OWN)
    settle(page)
    assert "It is 0.977" in page.inner_text("#course-preview")
    click(page, "[data-action='course.share']")
    link = page.locator("#dialog :is(input, textarea)[readonly]").input_value()

    other = open_page(link.partition("#")[2])
    assert other.inner_text("#course-title") == "<i>Mine</i>"
    assert other.locator("#lesson :is(script, b, i)").count() == 0
    assert other.evaluate("window.ran") is None
    other.fill("#lesson input[name=answer]", "９５％")
    click(other, "#course-check")
    other.reload()
    settle(other)
    assert say("en", "course.ask.done") in other.inner_text("#course-feedback")


def test_a_design_is_checked_by_running_the_edit_and_a_class_is_marked(open_page):
    exercises = library.items("exercise", "en").values()
    item = next(each for each in exercises if each.kind == "design")
    script, home, found = solved(item, "a")
    solution = found.stops[script.question.solution].setup.design
    page = open_page(f"exercise={item.id}&seed=a&lang=en")
    pointers = page.locator("#lesson .course-pointer").all()
    for pointer, edit in zip(pointers, solution.weight_edits, strict=True):
        pointer.click()  # which must keep the edits so far
        settle(page)
        page.fill("#board-tools input", str(edit.value))
        page.press("#board-tools input", "Enter")
        settle(page)
    click(page, "#course-check")
    assert page.locator("#course-feedback .notice.good").count() == 1
    tab(page, "progress")
    page.fill("#course-student", "=1+1")
    honest = download(page, "[data-action='course.save']").decode()

    def handed_in(seed, source):
        record = Record(("",), is_right=True, design=replace(solution, source=source))
        return progress.to_file(Progress(seed, "", {record_name(item): record}))

    source = run_of(home).model.source
    files = {
        "honest.json": honest,
        "cut.json": honest[:80],
        "nested.json": "[" * 200_000,
        "page.json": handed_in("b", f"{source}\nimport js\njs.document.title = 'ran'\n"),
        "code.json": handed_in("a", f"{source}\n# edited\n"),
        "claims.json": json.dumps(json.loads(honest)).replace("weight_edits", "unknown"),
    }
    drop(page, files)
    table = list(csv.reader(io.StringIO(download(page, "[data-action='course.export']").decode())))
    assert [(row[0], row[1], row[3]) for row in table[1:]] == [
        ("honest.json", "'=1+1", "1"),
        ("page.json", "", "0"),
        ("code.json", "", "1"),
        ("cut.json", "", ""),
        ("nested.json", "", ""),
        ("claims.json", "", ""),
    ]
    assert page.title() != "ran"


def test_code_is_checked_once_it_has_run_and_a_lesson_written_on_it_keeps_it(open_page):
    page = open_page("exercise=16&lang=en")
    editing.open_editor(page)
    masked = "softmax(np.where(np.tri(len(x)) > 0, scores, -np.inf))"
    editing.type_over(page, "softmax(scores)", masked)
    click(page, "#course-check")
    assert page.inner_text("#course-feedback") == say("en", "course.ask.not_run")
    editing.run(page)
    click(page, "#course-check")
    assert page.locator("#course-feedback .notice.good").count() == 1
    assert examples.find("causal-mask").title.en in page.inner_text(".course-key")
    tab(page, "write")
    click(page, "#dialog [data-action='course.write']")
    click(page, "[data-action='course.share']")

    student = open_page(page.input_value("#editing-link").partition("#")[2])
    assert masked in student.inner_text("#editing-offer")
    editing.press(student, "consent")
    assert "This number is live: 0.000" in student.inner_text("#lesson")
    assert not student.locator("#editor").is_visible()


def test_a_part_on_a_real_model_downloads_nothing_until_asked(browser, site_folder):
    real = """## Real model
```scene real
preset: tiny/gpt2
text: the cat
show: 0.attn[0, 1, 0]
```
It gives {0.attn[0, 1, 0]}.
"""
    expected = anatomy.load(tiny.FOLDER / "gpt2").run("the cat")["0.attn"][0, 1, 0]
    with site_with_hub(site_folder, {"tiny/gpt2": tiny.FOLDER / "gpt2"}) as (host, hub):
        page = new_page(browser, host, origins=hub.origins)
        page.goto(host.url)
        settle(page)
        drop(page, {"mine.md": OWN + real})
        page.click("#course-real summary")
        assert "It gives —" in page.inner_text("#course-real")
        assert not hub.requests
        page.click("[data-action='course.real']")
        page.wait_for_selector(AGREE)
        assert "model.safetensors" not in hub.downloads()
        agree(page)
        assert f"It gives {expected:.3f}" in page.inner_text("#course-real")
        assert "cell=0,1,0" in page.url
        assert "It is 0.977" in page.inner_text("#lesson")
        click(page, "[data-action='course.back']")
        assert "preset=japanese-mini" in page.url
        page.context.close()
    assert not [problem for problem in page.problems if "404" not in problem]
