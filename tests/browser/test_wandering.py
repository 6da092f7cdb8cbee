"""A seeded walk over whatever controls are on the screen. None may raise an unexpected error."""

import random

import pytest

from tests.browser.driving import settle

# Left out: what needs a download, a file picker or a printer, and what runs on by itself.
STEP = """([kind, which, text]) => {
    const leftOut =
        /checkpoints|course.(real|print|load|mark)|import|forward|tabs.run|tokens.(compare|name)/;
    const root = document.querySelector("dialog[open]") ?? document;
    const shown = [...root.querySelectorAll("[data-action], [data-cell], summary, dialog button")]
        .filter((each) => each.checkVisibility() && !each.disabled);
    const byName = Object.groupBy(shown, (each) => each.dataset.action ?? each.tagName);
    const uses = (window.uses ??= {});
    const names = Object.keys(byName)
        .filter((name) => !leftOut.test(name))
        .sort((a, b) => (uses[a] ?? 0) - (uses[b] ?? 0));
    const pick = (all, share) => all[Math.floor(share * all.length)];
    const name = pick(names, kind ** 2), control = pick(byName[name], which);
    const fire = (type) => control.dispatchEvent(new Event(type, { bubbles: true }));
    uses[name] = (uses[name] ?? 0) + 1;
    control.focus();
    if (control.matches("select")) {
        control.value = pick([...control.options].filter((each) => !each.hidden), which).value;
        fire("change");
    } else if (control.matches("form")) {
        control.requestSubmit();
    } else if (control.matches("textarea, input:not([type=checkbox], [type=radio])")) {
        control.value = text;
        ["input", "change"].forEach(fire);
    } else {
        control.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    }
    return name;
}"""
TEXTS = ["0", "2", "0.5", "３", "-1", "1e400", "", "猫", "私は猫が好き", "<b>&", "😀"]


@pytest.mark.parametrize(
    "start",
    [
        "lesson=9&lang=ja",
        "preset=japanese-gpt&text=私は&view=generate",
        "preset=translate&lang=en",
        "preset=induction&view=effects&step=0.attn&cell=0,1,0",
    ],
)
def test_no_control_fails_wherever_it_is_met(open_page, start):
    page, chance, used = open_page(start), random.Random(start), []
    for _ in range(80):
        used.append(page.evaluate(STEP, [chance.random(), chance.random(), chance.choice(TEXTS)]))
        settle(page)
        assert not page.problems, used
        if chance.random() < 0.1:
            page.keyboard.press("Escape")
    assert len(set(used)) >= 25
