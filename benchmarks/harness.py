"""What the benchmarks share: a timer, a table, and a ready page."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tests.browser.driving import opened

__all__ = ["PEAK", "SETTLE", "Row", "median_ms", "opened", "report"]

# JavaScript that waits until the page is ready again and the browser has laid it out.
# It sleeps meanwhile: polling would keep a core busy, and slow the worker that is being timed.
SETTLE = """
    do await new Promise((resolve) => {
        const root = document.documentElement, { port1, port2 } = new MessageChannel();
        const observer = new MutationObserver(() => port2.postMessage(0));
        port1.onmessage = () => resolve(observer.disconnect());
        if (root.dataset.state === "ready") port2.postMessage(0);
        else observer.observe(root, { attributeFilter: ["data-state"] });
    }); while (document.documentElement.dataset.state !== "ready");
    document.documentElement.getBoundingClientRect();
"""
# WebAssembly memory grows in steps of a fifth and never shrinks: its peak is the last byte written.
PEAK = "(memory) => 4 * new Uint32Array(memory.buffer).findLastIndex(Boolean)"
VERDICTS = {True: "met", False: "**missed**", None: ""}


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    target: str = ""
    met: bool | None = None


def median_ms(work: Callable[[], object], repeats: int = 7) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def report(title: str, rows: Iterable[Row]) -> None:
    print(f"\n### {title}\n\n| What | Measured | Target | |\n|---|---|---|---|")
    for row in rows:
        verdict = VERDICTS[None if row.met is None else bool(row.met)]
        print(f"| {row.what} | {row.measured} | {row.target} | {verdict} |", flush=True)
