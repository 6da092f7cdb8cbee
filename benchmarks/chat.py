"""A chat with SmolLM2 in the page, beside its bare matrix products. Downloads it if need be."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from anatomy.checkpoints import files, load_checkpoint
from anatomy.runtime.chat import SUGGESTED
from benchmarks.checkpoints import READ_MEMORY, TIME, WATCH_MEMORY
from benchmarks.harness import SETTLE, Row, report
from benchmarks.side_by_side import START_PYODIDE, lay_out_pyodide
from tests.browser.driving import built_site, chromium, new_page, visit
from tests.browser.hosting import Host
from tests.browser.reading import keys
from tests.checkpoints.in_browser import agree, downloaded, follow_link, site_with_hub

MESSAGES = ("Hello!", "What is the capital of Japan?")

# The milliseconds from Send until each count of the reply's tokens was on the screen.
SEND = """async (message) => {
    const times = [], view = document.getElementById("view");
    const observer = new MutationObserver(() => {
        if (view.querySelectorAll(".chat-user").length <= turns) return;
        const count = view.querySelectorAll(".chat-new[role]").length;
        while (times.length < count) times.push(performance.now() - start);
    });
    const turns = view.querySelectorAll(".chat-user").length, start = performance.now();
    observer.observe(view, { childList: true, subtree: true });
    document.getElementById("chat-message").value = message;
    document.getElementById("chat-send").click();
    SETTLE
    observer.disconnect();
    return times;
}""".replace("SETTLE", SETTLE)
OPEN = """async (selector) => {
    const start = performance.now();
    document.querySelector(selector).click();
    SETTLE
    return performance.now() - start;
}""".replace("SETTLE", SETTLE)
PRODUCTS = """async (config) => {
    START_PYODIDE
    return pyodide.pyimport("chat_products").milliseconds(config, 40).toJs();
}""".replace("START_PYODIDE", START_PYODIDE)


def bare_products(browser, model: Path) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch, Host(scratch) as host:
        lay_out_pyodide(Path(scratch), Path(__file__).with_stem("chat_products"))
        page = new_page(browser, host)
        page.goto(host.url)
        milliseconds = page.evaluate(PRODUCTS, (model / files.CONFIG).read_text("utf-8"))
        page.context.close()
    return milliseconds


def rows(browser, model: Path) -> Iterator[Row]:
    bares, stored = bare_products(browser, model), load_checkpoint(model).weights
    weights = sum(array.nbytes for name, array in stored.items() if not name.endswith("W_U"))
    with built_site() as folder, site_with_hub(folder, {SUGGESTED: model}) as (host, hub):
        page = new_page(browser, host, origins=hub.origins, service_workers="allow")
        page.goto(f"{host.url}#step=Y")
        page.wait_for_selector("html[data-snapshot]", state="attached")  # the worker starts from it
        page.on("worker", lambda worker: worker.evaluate(WATCH_MEMORY))
        toy = statistics.median(page.evaluate(TIME, "click"))
        follow_link(page, f"preset={SUGGESTED}&view=chat")
        agree(page)

        def memory(when: str) -> Row:
            used, _ = page.workers[-1].evaluate(READ_MEMORY)
            measured = (
                f"{used / 1e6:.0f} MB: {used / weights:.2f}x the weights' {weights / 1e6:.0f}"
            )
            return Row(f"Peak memory {when}", measured, "at most 1.5x", used <= 1.5 * weights)

        for message in MESSAGES:
            times = page.evaluate(SEND, message)
            prompt = page.locator("#chat-sequence span").count() - len(times)
            yield Row(f"The first token, after {prompt} tokens", f"{times[0]:,.0f} ms")
            each = float(np.median(np.diff(times)))
            what = f"A further token (median of {len(times) - 1}), against its bare products"
            for way, bare in zip(("the kernel", "einsum"), bares, strict=True):
                measured = f"{each:.0f} ms against {bare:.0f} ms: {each / bare:.2f}x"
                yield Row(f"{what} by {way}", measured, "at most 1.5x", each <= 1.5 * bare)
        yield memory("after both replies")

        took = page.evaluate(OPEN, ".chat-assistant [data-turn='1'][data-place='5']")
        length = int(keys(page)["cell"].partition(",")[0]) + 1
        yield Row(f"Opening the run behind a token, of {length} tokens", f"{took:,.0f} ms")
        visit(page, page.url.partition("#")[2] + "&step=decoder.3.Y&cell=0,0")
        real = statistics.median(page.evaluate(TIME, "click"))
        measured = f"{real:.1f} ms against {toy:.1f} ms"
        yield Row(
            "A click on a cell there, against the toy", measured, "at most 2x", real <= 2 * toy
        )
        yield memory("with that run open")
        page.context.close()


def main() -> None:
    with chromium() as browser:
        model = downloaded(SUGGESTED, files.TOKENIZER_CONFIG)
        report("SmolLM2-135M-Instruct: a chat in the page", rows(browser, model))
