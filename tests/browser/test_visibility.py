"""What is on the screen together, at each size: a cell, its inputs, its board and its lesson."""

import pytest
from playwright.sync_api import expect

import anatomy
from tests.browser import editing
from tests.browser.driving import settle, visit
from tests.browser.reading import LONGEST, cell, press

LARGE = ["1366x650", "1920x1080", "768x1024"]
PHONES = ["390x664", "844x390"]
PRESETS = {"japanese-mini": "ja", "english-mini": "en"}

# The selectors that match nothing, or something that is cut off or lies under a pinned label.
UNSEEN = """(selectors) => selectors.filter((selector) => {
    const isSeen = (element) => {
        const box = element.getBoundingClientRect();
        const pane = element.closest("#canvas, #board, #lesson").getBoundingClientRect();
        const isIn = (frame) => box.left >= frame.left - 3 && box.right <= frame.right + 3
            && box.top >= frame.top - 3 && box.bottom <= frame.bottom + 3;
        const labels = [...element.closest("svg")?.querySelectorAll(".held > rect") ?? []];
        const isUnder = labels.map((each) => each.getBoundingClientRect()).some((label) =>
            label.right > box.left + 3 && label.bottom > box.top + 3
            && label.left < box.right - 3 && label.top < box.bottom - 3);
        const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
        return box.width + box.height > 0 && isIn(pane) && isIn(screen) && !isUnder;
    };
    const found = [...document.querySelectorAll(selector)];
    return !found.length || !found.every(isSeen);
})"""
CELL, FIRST_LINE = "#canvas [aria-selected]", "#derivation .board-line:first-of-type"


def unseen(page, *selectors):
    return page.evaluate(UNSEEN, selectors)


def inputs(*steps):
    return [f'[id="figure-{step}"] .input' for step in steps]


def resize(page, size):
    width, height = map(int, size.split("x"))
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("scrollTo(0, 0)")
    next_frames(page)


def next_frames(page):
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")


@pytest.fixture
def page(shared_page):
    resize(shared_page, "1366x768")
    visit(shared_page, "preset=japanese-mini&step=X&lang=en")
    return shared_page


def last_cells(preset):
    """Each step's run, and the address of its far corner."""
    model = anatomy.load(preset)
    run = model.run(model.preset.sentences[0])
    for step in run.steps:
        index = ",".join(str(size - 1) for size in run.shape(step))
        yield run.entry(step), f"preset={preset}&step={step}&cell={index}&lang={PRESETS[preset]}"


@pytest.mark.parametrize("size", LARGE + PHONES)
def test_every_step_shows_its_cell_its_inputs_and_the_boards_first_line(page, size):
    resize(page, size)
    missing = {}
    for step, address in (each for preset in PRESETS for each in last_cells(preset)):
        visit(page, address)
        wanted = CELL, FIRST_LINE, *(inputs(*step.reads) if size in LARGE else ())
        if found := unseen(page, *wanted):
            missing[address] = found
    assert not missing


def test_a_laptop_shows_every_matrix_of_a_stage(page):
    missing = []
    for _, address in (each for preset in PRESETS for each in last_cells(preset)):
        visit(page, address)
        missing += [address] * len(unseen(page, "#world .plate"))
    assert not missing


def test_wide_and_large_matrices_keep_their_inputs_in_view(page):
    visit(page, "preset=japanese-gpt&step=0.ffn_pre&cell=1,31")
    assert not unseen(page, CELL, *inputs("decoder.0.ln2_out", "decoder.0.W_1"))
    visit(page, f"preset=japanese-mini&text={LONGEST}&step=scores&cell=0,60,33")
    assert not unseen(page, CELL, *inputs("encoder.0.Q", "encoder.0.K"))


@pytest.mark.parametrize("size", PHONES)
def test_a_phone_shows_a_lessons_sentence_with_its_cell(page, size):
    resize(page, size)
    visit(page, "lesson=7&lang=en")
    pointer = page.locator('#lesson [data-action="course.follow"]', has_text="The row of").first
    pointer.click()
    settle(page)
    expect(pointer).to_be_in_viewport(ratio=0.9)
    assert not unseen(page, "#canvas .pointed")


@pytest.mark.parametrize("lang", ["ja", "en"])
def test_the_cells_that_a_lesson_opens_on_are_in_view(page, lang):
    missing, pointing = [], 0
    for lesson in range(1, 19):
        visit(page, f"lesson={lesson}&lang={lang}")
        if page.locator("#canvas .pointed").count():
            pointing += 1
            missing += [lesson] * len(unseen(page, "#canvas .pointed"))
    assert pointing > 8 and not missing


def test_zeros_open_by_click_and_by_key(page):
    visit(page, "step=Q&cell=0,1,1&lang=en")
    hidden = page.locator(cell("Q", "0,1,5"))
    expect(hidden).to_have_count(0)
    press(page, '[data-step="Q"] .folds')
    expect(hidden).to_be_in_viewport()
    button = page.get_by_role("button", name="Q: Fold zeros", exact=True)
    button.press("Enter")
    expect(page.get_by_role("button", name="Q: Show zeros", exact=True)).to_be_focused()
    page.locator(cell("Q", "0,1,1")).press("ArrowRight")
    expect(page.locator(cell("Q", "0,1,2"))).to_be_focused()


def test_the_split_moves_by_mouse_and_by_key_and_goes_back(page):
    def top():
        next_frames(page)
        return page.locator("#board").bounding_box()["y"]

    visit(page, "step=ffn_pre&cell=4,7")
    start = top()
    page.hover("#split")
    page.mouse.down()
    page.mouse.move(500, 400, steps=3)
    page.mouse.up()
    assert top() == pytest.approx(400, abs=2) and not unseen(page, CELL)
    page.press("#split", "ArrowDown")
    assert 420 < top() < 450
    page.press("#split", "Enter")
    assert top() == pytest.approx(start, abs=2)


def test_the_board_takes_the_room_that_the_heatmaps_leave(page):
    visit(page, "step=attn&text=猫")
    canvas, world = (page.locator(each).bounding_box() for each in ("#canvas", "#world"))
    assert canvas["height"] == pytest.approx(world["height"], abs=4)


@pytest.mark.parametrize("size", ["1366x650", "390x664"])
def test_fourteen_tokens_can_be_read_in_their_box_and_on_the_attention_map(page, size):
    resize(page, size)
    visit(page, f"text={' '.join(['美しい 花'] * 7)}&step=Q&lang=ja")
    cut = "(box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]"
    assert max(page.eval_on_selector("#text", cut)) <= 4
    sizes = "(words) => words.map((word) => 12 * Math.hypot(...['a', 'b'].map((k) => word.getScreenCTM()[k])))"  # noqa: E501
    found = page.eval_on_selector_all("#attention text", sizes)
    assert len(found) == 28 and min(found) >= 9.5


def test_the_first_key_skips_to_the_selected_cell(open_page):
    page = open_page("step=attn&cell=0,2,3")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(cell("attn", "0,2,3"))).to_be_focused()


def test_a_new_step_is_in_view_after_run(open_page):
    page = open_page("step=attn&lang=en")
    editing.edit(page, "    Y = join", "    mine = attn_out * 2  # [h, i, c]\n    Y = join")
    next_frames(page)
    assert not unseen(page, '[data-step="mine"]', *inputs("encoder.0.attn_out"))


@pytest.mark.parametrize("size", ["1280x650", "1366x768", "1920x1080"])
def test_a_tasks_conditions_are_in_view_beside_the_editor(open_page, size):
    page = open_page("exercise=12&lang=en")
    resize(page, size)
    editing.press(page, "open")
    next_frames(page)
    assert not unseen(page, CELL, ".course-conditions", "#course-check")


def test_flows_board_is_readable_between_the_editor_and_a_lesson(open_page):
    page = open_page("lesson=0&lang=en")
    editing.open_editor(page)
    next_frames(page)
    assert page.locator("#board").bounding_box()["width"] >= 400
    assert not unseen(page, CELL)


def test_long_words_stay_inside_the_attention_map(page):
    visit(page, f"preset=english-mini&text={' '.join(['beautiful'] * 10)}&step=attn&lang=en")
    overhangs = """(words) => words.map((word) => {
        const [box, map] = [word, word.ownerSVGElement].map((each) => each.getBoundingClientRect());
        const across = Math.max(map.left - box.left, box.right - map.right);
        return Math.max(across, map.top - box.top, box.bottom - map.bottom);
    })"""
    found = page.eval_on_selector_all(".attention-lines text", overhangs)
    assert len(found) == 20 and max(found) <= 1
