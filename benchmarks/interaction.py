"""Times the page's answers against the browser's own time for the same markup, and its memory."""

import statistics
from typing import Any

from benchmarks.harness import PEAK, Row, opened, report
from tests.browser import editing
from tests.browser.driving import visit

FRAME_MS = 1000 / 60
REPEATS = 21
KINDS = {
    "click": "Click in the same heatmap",
    "elsewhere": "Click in another heatmap",
    "sudden": "Click in the same heatmap with no pointing first",
    "jump": "Click in another heatmap with no pointing first",
    "stage": "Stage",
    "sentence": "Sentence",
}

# `act` does the nth of a kind of interaction. `measure` times one from its event until the page is
# ready and laid out, and then times the browser alone inserting each changed slot's markup.
HELPERS = """() => {
    const $ = (selector) => document.querySelector(selector);
    const fire = (target, Kind, type, init) =>
        target.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, ...init }));
    const cell = (n, step = "attn") =>
        $(`[data-step=${step}] [data-cell="0,${n % 5},${(n * 2) % 5}"]`);
    const root = document.documentElement;
    const changed = (target, options) => new Promise((resolve) => {
        new MutationObserver((_, observer) => (observer.disconnect(), resolve()))
            .observe(target, options);
    });
    const ready = async () => {
        while (root.dataset.state !== "ready") await changed(root, { attributes: true });
    };
    const pointer = { pointerId: 1, isPrimary: true, pointerType: "mouse", clientY: 300 };
    const words = ["私", "猫", "花", "本", "小説", "これ", "それ"];
    const otherCell = (n) => cell(n, n % 2 ? "attn" : "scores");
    const slider = () => $("#view input[type=range]");
    // A pointer rests on a cell before the click. A tap lasts about this long too.
    const rest = async (target) => {
        target.scrollIntoView({ block: "center", inline: "nearest" });
        fire(target, PointerEvent, "pointerover");
        await new Promise((resolve) => setTimeout(resolve, 70));
    };
    // What a person does before the event that is timed.
    const leads = {
        click: (n) => rest(cell(n)),
        elsewhere: (n) => rest(otherCell(n)),
        sentence(n) {
            // Every word changes, and no sentence comes back while its run is still kept.
            const word = (_, at) => words[(n + at * (1 + (Math.floor(n / 7) % 6))) % 7];
            $("#text").value = Array.from({ length: window.tokens }, word).join("");
        },
        slider: (n) => (slider().focus(), (slider().value = 0.5 + (n % 10) / 10)),
    };
    const kinds = {
        click: (n) => fire(cell(n), MouseEvent, "click"),
        elsewhere: (n) => fire(otherCell(n), MouseEvent, "click"),
        sudden: (n) => kinds.click(n),
        jump: (n) => kinds.elsewhere(n),
        stage: (n) => fire($(`.${["qkv", "ffn", "attention"][n % 3]}-node`), MouseEvent, "click"),
        sentence: () => $("#text").form.requestSubmit(),
        slider: () => fire(slider(), Event, "input"),
        async hover(n) {
            const lit = changed($("#world"), { childList: true, subtree: true });
            fire($(`[data-step=scores] [data-cell="0,${n % 5},1"]`), PointerEvent, "pointerover");
            await lit;
        },
        pan(n) {
            fire($("#world"), PointerEvent, "pointerdown", { ...pointer, clientX: 300 });
            const clientX = n % 2 ? 320 : 280;
            fire($("#world"), PointerEvent, "pointermove", { ...pointer, clientX });
            fire($("#world"), PointerEvent, "pointerup", { ...pointer, clientX });
        },
        slide(n) {
            const target = $("[data-step=attn] [data-cell]"), clientX = n % 16 < 8 ? 290 : 510;
            fire(target, PointerEvent, "pointerdown", { ...pointer, clientX: 400 });
            fire(target, PointerEvent, "pointermove", { ...pointer, clientX });
            fire(target, PointerEvent, "pointerup", pointer);
        },
        zoom: (n) =>
            fire($("#world"), WheelEvent, "wheel", { ...pointer, deltaY: n % 2 ? 60 : -60 }),
    };
    const answer = async (kind, n) => (await kinds[kind](n), await ready());
    window.act = async (kind, n) => (await leads[kind]?.(n), await answer(kind, n));
    window.measure = async (kind, n) => {
        await leads[kind]?.(n);
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        const named = () => [...$("#app").querySelectorAll("[id]")];
        const held = new Map(named().map((slot) => [slot, slot.fingerprint]));
        let start = performance.now();
        await answer(kind, n);
        root.getBoundingClientRect();
        const whole = performance.now() - start;
        const slots = named().filter((slot) => slot.fingerprint !== held.get(slot));
        const outer = slots.filter((a) => !slots.some((b) => b !== a && b.contains(a)));
        const before = outer.map((slot) => [slot, slot.innerHTML, [...slot.childNodes]]);
        start = performance.now();
        for (const [slot, markup] of before) slot.innerHTML = markup;
        root.getBoundingClientRect();
        const browser = performance.now() - start;
        for (const [slot, , nodes] of before) slot.replaceChildren(...nodes);
        return [whole, browser];
    };
}"""

WATCH_WASM = """{
    window.memories = [];
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (...all) => {
        const result = await instantiate(...all);
        const exported = Object.values((result.instance ?? result).exports);
        const imported = Object.values(all[1]?.env ?? {});
        memories.push(...[...exported, ...imported].filter((e) => e instanceof WebAssembly.Memory));
        return result;
    };
}"""


def timed(page: Any, kind: str) -> tuple[float, float]:
    runs = [page.evaluate("([k, n]) => measure(k, n)", [kind, n]) for n in range(REPEATS + 3)]
    whole, browser = (statistics.median(times) for times in zip(*runs[3:], strict=True))
    return whole, browser


def against_browser(page: Any, kind: str, what: str) -> Row:
    whole, browser = timed(page, kind)
    measured = f"{whole:.0f} ms, {whole / browser:.1f}x the browser's {browser:.0f} ms"
    return Row(what, measured, "at most 2x", whole <= 2 * browser)


def begin(page: Any, tokens: int) -> None:
    page.evaluate("(count) => (window.tokens = count)", tokens)
    visit(page, "step=attn")
    page.evaluate("act('sentence', 41)")


def within_a_frame(page: Any, kind: str, what: str) -> Row:
    whole, _ = timed(page, kind)
    return Row(what, f"{whole:.1f} ms", "within a frame", whole <= FRAME_MS)


def speed(page: Any, tokens: int) -> list[Row]:
    begin(page, tokens)
    rows = [
        within_a_frame(page, kind, f"{kind.title()}, {tokens} tokens")
        for kind in ("hover", "pan", "zoom")
    ]
    for kind, what in KINDS.items():
        rows.append(against_browser(page, kind, f"{what}, {tokens} tokens"))
    return rows


def memory(page: Any) -> tuple[float, int]:
    """Megabytes of the page's JavaScript and Python together, and the number of live nodes."""
    session = page.context.new_cdp_session(page)
    for _ in range(3):  # replaced nodes are let go only after a frame has been drawn
        page.wait_for_timeout(300)
        session.send("HeapProfiler.collectGarbage")
    heap = session.send("Runtime.getHeapUsage")["usedSize"]
    wasm = max(page.evaluate(f"memories.map({PEAK})"))
    return (heap + wasm) / 1e6, session.send("Memory.getDOMCounters")["nodes"]


def growth(what: str, before: tuple[float, int], after: tuple[float, int]) -> Row:
    measured = f"{before[0]:.0f} to {after[0]:.0f} MB, {before[1]:,} to {after[1]:,} nodes"
    is_flat = after[0] <= 1.1 * before[0] and after[1] <= 1.1 * before[1]
    return Row(what, measured, "flat (within 10%)", is_flat)


def interact(page: Any, count: int) -> None:
    page.evaluate(
        """async (count) => {
            const round = ["sentence", "stage", "stage", "stage"];
            while (round.length < 20) round.push("click", "hover", "zoom", "pan");
            for (let n = 0; n < count; n++) {
                const kind = round[n % 20];
                await act(kind, kind === "stage" ? (n % 20) - 1 : Math.floor(n / 4) + (n % 2));
            }
        }""",
        count,
    )


def edit(page: Any, first: int, count: int) -> None:
    for n in range(first, first + count):
        editing.edit(page, f"d_k**0.5{n or ''}", f"d_k**0.5{n + 1}")


def main() -> None:
    with opened("lang=ja", init_script=WATCH_WASM) as page:
        page.evaluate(HELPERS)
        rows = [*speed(page, 64), *speed(page, 5)]
        begin(page, 64)
        rows.append(within_a_frame(page, "slide", "Drag a large heatmap's window, 64 tokens"))
        visit(page, "preset=japanese-gpt&view=generate")
        rows.append(against_browser(page, "slider", "Temperature slider"))
        report("Interaction", rows)

        visit(page, "step=attn")
        interact(page, 200)
        before = memory(page)
        interact(page, 2000)
        rows = [growth("2,000 interactions", before, memory(page))]
        editing.open_editor(page)
        edit(page, 0, 10)
        before = memory(page)
        edit(page, 10, 200)
        report("The page's memory", [*rows, growth("200 edits", before, memory(page))])
