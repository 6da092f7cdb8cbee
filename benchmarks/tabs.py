"""Generation and the views of a whole run, in Python and in the page, on a toy and on GPT-2."""

import json
import statistics
from collections.abc import Iterator
from functools import partial

import anatomy
from anatomy.core import serialise
from anatomy.tabs import depth, embeddings, heads, overview
from anatomy.tabs.generate import forecast
from benchmarks.harness import SETTLE, Row, median_ms, report
from tests.browser.driving import built_site, chromium, new_page, settle, visit
from tests.checkpoints.in_browser import agree, downloaded, follow_link, site_with_hub

GPT2 = "openai-community/gpt2"
SENTENCE = "The committee met on Tuesday, and after a long debate it agreed to fund the library. "
CASES = {
    "japanese-gpt, 4 tokens": ("japanese-gpt", "私は本を", ("花", "猫", "本")),
    "induction, 56 tokens": ("induction", "ABCDEFG" * 8, ("A", "B", "C")),
    "GPT-2, 119 tokens": (GPT2, (SENTENCE * 7).strip(), ("king", "man", "woman")),
}
TOKENS = 8
VIEWS = ("flow", "parameters", "embeddings", "cache", "heads", "depth", "overview", "generate")

# From an event until the page is ready and laid out; then the browser's own time for that markup.
TIME = """async ([selector, value]) => {
    const html = document.documentElement, view = document.getElementById("view");
    const element = document.querySelector(selector), start = performance.now();
    if (element.disabled) return null; // as Next token is once the text has ended
    if (value === null) element.click();
    else {
        element.value = value;
        element.dispatchEvent(new Event("change", { bubbles: true }));
    }
    SETTLE
    const ours = performance.now() - start, markup = view.innerHTML, again = performance.now();
    view.innerHTML = markup;
    html.getBoundingClientRect();
    return [ours, performance.now() - again];
}""".replace("SETTLE", SETTLE)


def in_python() -> Iterator[Row]:
    for case, (name, text, words) in CASES.items():
        model = anatomy.load(name)
        run = model.run(text)
        analyses = {
            "generate": partial(forecast.forecast, run, 0, 0, "en"),
            "overview": partial(overview.survey, run),
            "depth": partial(depth.follow, run, "decoder", 1),
            "heads": partial(heads.split, run, "decoder.0", 1),
            "embeddings": partial(embeddings.explore, run, "decoder", words),
        }
        for view, analyse in analyses.items():
            size = len(json.dumps(serialise.dump(analyse()))) / 1000
            measured = f"{median_ms(analyse, 3):.1f} ms, a reply of {size:.0f} KB"
            yield Row(f"{case}: {view}", measured, "at most 250 KB", size <= 250)
        write = partial(model.generate, text, TOKENS)
        yield Row(f"{case}: each token", f"{median_ms(write, 3) / len(write().ids):.1f} ms")


def in_the_page(page, case: str) -> Iterator[Row]:
    def timed(what: str, events: list[tuple[str, str | None]]) -> Row:
        times = zip(*filter(None, [page.evaluate(TIME, event) for event in events]), strict=True)
        ours, browser = map(statistics.median, times)
        measured = f"{ours:.0f} ms; the tab's markup alone takes {browser:.0f} ms"
        if "GPT-2" in case:
            return Row(f"{case}: {what}", measured)
        met = ours <= max(2 * browser, 50)
        return Row(f"{case}: {what}", measured, "at most 2x, or 50 ms", met)

    tab = "#tab-{}".format
    for view in VIEWS:
        page.click(tab(view))
        settle(page)
        if view in ("depth", "heads"):
            yield timed(f"{view}, another token", [("#tabs-token", str(n)) for n in range(3)])
        elif view != "generate":
            page.click(tab("generate"))
            settle(page)
            yield timed(f"opening {view}", [(tab(view), None)])
    yield timed("the next token", [("#tabs-next", None)] * 5)
    yield timed("back to the prompt", [("#tabs-restart", None)])
    yield timed("a slider", [("#tabs-temperature-slider", f"0.{n}") for n in range(1, 8)])
    yield timed("a bar's derivation", [(".tabs-bars td button", None)])
    yield timed("the next token, with that derivation", [("#tabs-next", None)] * 5)


def pages() -> Iterator[Row]:
    models = {GPT2: downloaded(GPT2)}
    with (
        built_site() as folder,
        site_with_hub(folder, models) as (host, hub),
        chromium() as browser,
    ):
        page = new_page(browser, host, origins=hub.origins)
        page.goto(host.url)
        settle(page)
        for case, (name, text, _) in CASES.items():
            fragment = f"preset={name}&text={text}&view=generate"
            if name == GPT2:
                follow_link(page, fragment)
                agree(page)
            else:
                visit(page, fragment)
            yield from in_the_page(page, case)


def main() -> None:
    report("Generation and analyses in Python", in_python())
    report("Generation and analyses in the page", pages())
