"""Zeroing each of distilgpt2's heads: beside TransformerLens, and in the page. Downloads it."""

import statistics
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from transformer_lens import TransformerBridge

import anatomy
from benchmarks.checkpoints import MODEL, page_of_passes
from benchmarks.harness import SETTLE, Row, median_ms, report
from tests.browser.driving import built_site, chromium, new_page, settle, visit
from tests.checkpoints.in_browser import agree, downloaded, follow_link, site_with_hub

TEXTS = {
    9: "apple desk river blue horse and apple desk river",
    32: "The committee met on Tuesday, and after a long debate it agreed to fund the library. "
    "The council met on Friday, and after a short debate it agreed to",
}
WORDS = ("blue", "green", "red", "close", "fund")
ROUNDS = 3

# From Measure until the map of heads is whole, and until the map of tokens is too.
MEASURE = """async (word) => {
    const view = document.getElementById("view"), start = performance.now(), times = [];
    const observer = new MutationObserver(() => {
        const map = view.querySelector("#effects-maps svg");
        const isNew = view.querySelector("#effects-maps p").textContent.includes(word);
        if (isNew && !map.textContent.includes("?")) times.push(performance.now() - start);
    });
    observer.observe(view, { childList: true, subtree: true });
    const box = document.getElementById("effects-word");
    box.value = word;
    box.form.requestSubmit();
    SETTLE
    observer.disconnect();
    return [times[0], performance.now() - start];
}""".replace("SETTLE", SETTLE)
CLICK = """async (selector) => {
    const start = performance.now();
    document.querySelector(selector).dispatchEvent(new MouseEvent("click", { bubbles: true }));
    SETTLE
    return performance.now() - start;
}""".replace("SETTLE", SETTLE)


def hooked_sweep(lens: TransformerBridge, text: str, word: str) -> np.ndarray:
    tokens, chosen = lens.to_tokens(text, prepend_bos=False), lens.to_single_token(f" {word}")

    def zero(head: int, z: torch.Tensor, hook: object) -> torch.Tensor:
        z[:, :, head] = 0
        return z

    def score(*hooks: object) -> float:
        return lens.run_with_hooks(tokens, fwd_hooks=hooks)[0, -1].log_softmax(0)[chosen].item()

    with torch.inference_mode():
        shape = lens.cfg.n_layers, lens.cfg.n_heads
        after = [score((f"blocks.{b}.attn.hook_z", partial(zero, h))) for b, h in np.ndindex(shape)]
        return np.reshape(after, shape) - score()


def in_cpython() -> Iterator[Row]:
    model, lens = anatomy.load(MODEL), TransformerBridge.boot_transformers(MODEL, device="cpu")
    for length, text in TEXTS.items():
        assert len(model.run(text).tokens) == length
        ours = lambda text=text: model.effects(text, "blue").heads  # noqa: E731
        theirs = partial(hooked_sweep, lens, text, "blue")
        np.testing.assert_allclose(ours(), theirs(), atol=1e-3)  # which also warms both up
        times = [(median_ms(ours, 1), median_ms(theirs, 1)) for _ in range(ROUNDS)]
        mine, rival = map(statistics.median, zip(*times, strict=True))
        measured = f"{mine:,.0f} ms against {rival:,.0f} ms: {rival / mine:.1f}x as fast"
        what = f"72 heads at {length} tokens, beside TransformerLens's hooked runs"
        yield Row(what, measured, "at least 4x; the aim is 10x", rival >= 4 * mine)


def in_the_page(browser) -> Iterator[Row]:
    model = downloaded(MODEL)
    with (
        page_of_passes(browser, model) as (passes, _),
        built_site() as folder,
        site_with_hub(folder, {MODEL: model}) as (host, hub),
    ):

        def plain_ms(length: int) -> float:
            return statistics.median(passes.evaluate(f"passes.plain({length})") for _ in range(9))

        page = new_page(browser, host, origins=hub.origins)
        page.goto(host.url)
        settle(page)
        follow_link(page, f"preset={MODEL}")
        agree(page)
        for length, text in TEXTS.items():
            visit(page, f"preset={MODEL}&text={text}&view=effects&word=the")
            plain_ms(length)  # which lets the browser compile it
            times = [(plain_ms(length), *page.evaluate(MEASURE, word)) for word in WORDS]
            plain, heads, both = map(statistics.median, zip(*times, strict=True))
            measured = f"{heads:,.0f} ms: {heads / plain:.1f} plain passes of {plain:.0f} ms"
            what = f"The map of heads at {length} tokens"
            yield Row(what, measured, "at most 20", heads <= 20 * plain)
            yield Row("That and the map of tokens", f"{both:,.0f} ms")
            square = "[data-link-step='effects.heads.0'][data-link-cell='3,{}']".format
            clicks = [page.evaluate(CLICK, square(head)) for head in (4, 4, 10, 10)]
            yield Row("Applying a square, with its board", f"{statistics.median(clicks):,.0f} ms")


def main() -> None:
    report("A sweep in CPython, on every core", in_cpython())
    with chromium() as browser:
        report("A sweep in the page", in_the_page(browser))
