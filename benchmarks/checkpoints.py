"""distilgpt2 in the browser, beside onnxruntime-web. Downloads it if need be."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from anatomy.checkpoints import files, load_checkpoint
from benchmarks.checkpoints_onnx import export
from benchmarks.harness import PEAK, SETTLE, Row, report
from benchmarks.side_by_side import START_PYODIDE, lay_out_pyodide, npm_packages
from tests.browser.driving import built_site, chromium, new_page, visit
from tests.browser.hosting import Host
from tests.checkpoints.in_browser import agree, downloaded, follow_link, site_with_hub

MODEL = "distilbert/distilgpt2"
ONNXRUNTIME = "onnxruntime-web@1.31.1"
LENGTHS = (32, 128)
ROUNDS = 5
TEXT = "One two three four five six seven eight" + " and one two three four five six seven" * 3
ACTS = {
    "click": "A click on a cell",
    "pan": "A pan of the canvas",
    "slide": "A drag on a heatmap (on a large one it draws a new window)",
}

START_PASSES = """async ([folder, names]) => {
    START_PYODIDE
    pyodide.FS.mkdirTree(folder);
    for (const name of names) {
        pyodide.FS.writeFile(`${folder}/${name}`, await bytes(name), { canOwn: true });
    }
    window.passes = pyodide.pyimport("checkpoints_passes");
}""".replace("START_PYODIDE", START_PYODIDE)
START_ONNX = """async () => {
    const ort = await import("./ort/ort.wasm.bundle.min.mjs");
    ort.env.wasm.numThreads = 1;
    const session = await ort.InferenceSession.create("model.onnx");
    const whole = (numbers) => new ort.Tensor("int64", BigInt64Array.from(numbers, BigInt));
    const empty = new ort.Tensor("float32", [], [12, 0, 64]);
    // Runs the tokens from `first` to `end`, which are their own ids, after the cache in `earlier`.
    async function run(first, end, earlier) {
        const all = Array.from({ length: end }, (_, place) => place), places = all.slice(first);
        const mask = places.flatMap((i) => all.map((j) => (j > i ? -Infinity : 0)));
        const inputs = { ids: whole(places), places: whole(places) };
        inputs.mask = new ort.Tensor("float32", mask, [places.length, end]);
        for (const name of session.outputNames.slice(1)) {
            inputs[`${name}_before`] = earlier?.[name] ?? empty;
        }
        const start = performance.now();
        return { ...(await session.run(inputs)), ms: performance.now() - start };
    }
    window.onnx = async (length, further) => {
        const runs = [await run(0, length)];
        for (let n = length; n < length + further; n++) runs.push(await run(n, n + 1, runs.at(-1)));
        return { times: runs.map(({ ms }) => ms), logits: runs.at(-1).logits.data };
    };
}"""
TIME = """async (kind) => {
    const times = [];
    const drag = (target, by) => {
        const pointer = { bubbles: true, pointerId: 1, pointerType: "mouse", isPrimary: true };
        for (const [type, clientX] of [["down", 400], ["move", 400 + by], ["up", 400 + by]]) {
            target.dispatchEvent(new PointerEvent(`pointer${type}`, { ...pointer, clientX }));
        }
    };
    const acts = {
        click: (cell) => cell.dispatchEvent(new MouseEvent("click", { bubbles: true })),
        pan: (_, turn) => drag(document.getElementById("world"), turn % 2 ? 60 : -60),
        slide: (cell) => drag(cell, -120),
    };
    for (let turn = 0; turn < 9; turn++) {
        const cell = document.querySelectorAll("#canvas [data-name$='.Y'] [data-cell]")[turn];
        const start = performance.now();
        acts[kind](cell, turn);
        SETTLE
        times.push(performance.now() - start);
        await new Promise((resolve) => setTimeout(resolve, 300));
    }
    return times;
}""".replace("SETTLE", SETTLE)
WATCH_MEMORY = """() => {
    const { grow } = WebAssembly.Memory.prototype;
    WebAssembly.Memory.prototype.grow = function (pages) {
        // Python's is the largest; the matrix kernel has a small one of its own.
        if (!(self.watched?.buffer.byteLength > this.buffer.byteLength)) self.watched = this;
        return grow.call(this, pages);
    };
}"""
READ_MEMORY = f"() => [({PEAK})(watched), watched.buffer.byteLength]"


@contextmanager
def page_of_passes(browser, model: Path):
    """Stock Pyodide with the model's files, `passes`, and the folder that it is served from."""
    with tempfile.TemporaryDirectory() as scratch, Host(scratch) as host:
        lay_out_pyodide(folder := Path(scratch), Path(__file__).with_stem("checkpoints_passes"))
        names = [files.CONFIG, files.TOKENIZER, files.WEIGHTS]
        for name in names:
            shutil.copy(model / name, folder)
        page = new_page(browser, host)
        page.goto(host.url)
        page.evaluate(START_PASSES, [files.mount_point(MODEL), names])
        yield page, folder
        page.context.close()


def ratio(what: str, ours: float, theirs: float, least: float | None = None) -> Row:
    measured = f"{ours:,.0f} ms against {theirs:,.0f} ms: {theirs / ours:.2f}x as fast"
    if least is None:
        return Row(what, measured)
    return Row(what, measured, f"at least {least}x", theirs / ours >= least)


def passes(browser, model: Path) -> Iterator[Row]:
    with page_of_passes(browser, model) as (page, folder):
        shutil.copytree(npm_packages(ONNXRUNTIME) / "onnxruntime-web/dist", folder / "ort")
        (folder / "model.onnx").write_bytes(export(load_checkpoint(model)))
        page.evaluate(START_ONNX)
        theirs = page.evaluate("async () => [...(await onnx(3, 1)).logits]")
        ours = page.evaluate("passes.last_logits([0, 1, 2, 3]).toJs()")
        np.testing.assert_allclose(ours, theirs, atol=1e-2)  # the two run the same model

        def one_round(length: int) -> list[float]:
            first, *further = page.evaluate("async (n) => (await onnx(n, 7)).times", length)
            ours = page.evaluate("(length) => passes.ours(length).toJs()", length)
            return [*ours, first, statistics.median(further)]

        for length in LENGTHS:
            one_round(length)  # lets the browser compile both
            rounds = [one_round(length) for _ in range(ROUNDS)]
            first, further, shown, their_first, their_further = np.median(rounds, axis=0)
            yield ratio(f"First pass, traced, all logits, {length} tokens", first, their_first, 0.7)
            yield ratio(f"A further token after {length}", further, their_further, 0.7)
            yield ratio("The same with every step traced", shown, their_further)


def the_page(browser, model: Path) -> Iterator[Row]:
    with built_site() as folder, site_with_hub(folder, {MODEL: model}) as (host, hub):
        page = new_page(browser, host, origins=hub.origins, service_workers="allow")
        page.goto(f"{host.url}#step=Y")
        page.wait_for_selector("html[data-snapshot]", state="attached")  # the worker starts from it
        page.on("worker", lambda worker: worker.evaluate(WATCH_MEMORY))

        def times() -> dict[str, float]:
            return {kind: statistics.median(page.evaluate(TIME, kind)) for kind in ACTS}

        toy = times()
        follow_link(page, f"preset={MODEL}&text={TEXT}&step=decoder.3.Y")
        agree(page)
        for kind, real in times().items():
            measured = f"{real:.1f} ms against {toy[kind]:.1f} ms"
            yield Row(
                f"{ACTS[kind]}, against the toy", measured, "at most 2x", real <= 2 * toy[kind]
            )
        for word in ("Two", "Three", "Four"):
            visit(page, f"preset={MODEL}&text={TEXT.replace('One', word)}&step=logits&cell=31,13")
        used, reserved = page.workers[-1].evaluate(READ_MEMORY)
        page.context.close()
    stored = load_checkpoint(model).weights
    weights = sum(array.nbytes for name, array in stored.items() if not name.endswith("W_U"))

    def beside_weights(size: int) -> str:
        return f"{size / 1e6:.0f} MB: {size / weights:.2f}x the weights' {weights / 1e6:.0f} MB"

    what = "Peak of the worker's WebAssembly memory over four texts of 32 tokens"
    yield Row(what, beside_weights(used), "at most 1.5x", used <= 1.5 * weights)
    yield Row("The same, with address space that was never written to", beside_weights(reserved))


def main() -> None:
    model = downloaded(MODEL)
    with chromium() as browser:
        report(
            "distilgpt2 against onnxruntime-web, on one thread and with its KV cache",
            passes(browser, model),
        )
        report("distilgpt2: in the page", the_page(browser, model))
