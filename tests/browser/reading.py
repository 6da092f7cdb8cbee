"""What a student does on the page, and how to read what it then shows."""

from urllib.parse import parse_qsl

from tests.browser.driving import settle

LONGEST = "私は猫が" * 16  # 64 tokens


def cell(step, index):
    return f'[data-step="{step}"] [data-cell="{index}"]'


def press(page, selector):
    page.click(selector)
    settle(page)


def type_sentence(page, text):
    page.fill("#text", text)
    page.press("#text", "Enter")
    settle(page)


def board(page):
    return page.text_content("#board")


def heatmaps(page):
    return page.eval_on_selector_all("[data-step]", "(all) => all.map((e) => e.dataset.step)")


def keys(page):
    return dict(parse_qsl(page.evaluate("location.hash.slice(1)")))
