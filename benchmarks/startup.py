"""Start-up, beside a stock PyScript page that only imports numpy, on the same kind of server."""

import gzip
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page

from anatomy.site.downloads import node_modules, numpy_wheel
from benchmarks.harness import Row, report
from tests.browser.driving import built_site, chromium, new_page
from tests.browser.hosting import Host

STOCK = """<!doctype html>
<html><link rel="icon" href="data:,"><script type="module" src="pyscript/core.js"></script>
<script type="py" config='{"interpreter": "./pyodide/pyodide.mjs",
  "files": {"./numpy.zip": "/lib/python3.14/site-packages/*"}}'>
import numpy
from pyscript import document
document.documentElement.dataset.state = "ready"
</script></html>"""

# The clock stops at the first moment that the page is ready and shows the derivation.
STOPWATCH = """
window.finished = new Promise((resolve) => new MutationObserver(() => {
  if (document.documentElement?.dataset.state !== "ready") return;
  resolve([performance.now(), !!document.querySelector("#board math")]);
}).observe(document, { subtree: true, attributeFilter: ["data-state"] }));
"""
DERIVATION = "#step=attn&cell=0,0,3"


@dataclass(frozen=True)
class Visits:
    cold: float  # seconds
    warm: float
    megabytes: float


def write_stock(folder: Path) -> None:
    shutil.copytree(node_modules() / "pyodide", folder / "pyodide")
    shutil.copytree(node_modules() / "@pyscript/core/dist", folder / "pyscript")
    shutil.copy(numpy_wheel(), folder / "numpy.zip")
    (folder / "index.html").write_text(STOCK)


def load(page: Page, url: str) -> float:
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    milliseconds, has_derivation = page.evaluate("finished")
    assert has_derivation or DERIVATION not in url
    return milliseconds / 1000


def visits(browser: Browser, host: Host, fragment: str) -> Visits:
    """A first visit in a clean profile, then the better-cached of two more."""
    page = new_page(browser, host, init_script=STOPWATCH, service_workers="allow")
    before = host.sent
    cold = load(page, host.url + fragment)
    sent = host.sent - before
    if fragment:
        page.wait_for_selector("html[data-offline=ready]", state="attached")
    load(page, host.url + fragment)
    warm = load(page, host.url + fragment)
    page.context.close()
    return Visits(cold, warm, sent / 1e6)


def compare(
    browser: Browser, ours: Path, stock: Path, bits: int | None, rounds: int
) -> list[Visits]:
    with Host(ours, bits) as our_host, Host(stock, bits) as stock_host:
        stock_host.warm_up()
        pairs = [
            (visits(browser, our_host, DERIVATION), visits(browser, stock_host, ""))
            for _ in range(rounds)
        ]
    return [
        Visits(*(statistics.median(getattr(run, key) for run in runs) for key in vars(runs[0])))
        for runs in zip(*pairs, strict=True)
    ]


def speed(what: str, ours: float, stock: float, times: int | None) -> Row:
    measured = f"{ours:.2f} s; stock {stock:.2f} s; {stock / ours:.1f}x"
    if times is None:
        return Row(what, measured)
    return Row(what, measured, f"at least {times}x", stock / ours >= times)


def main() -> None:
    with built_site() as site, tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        write_stock(Path(scratch))
        ours, stock = compare(browser, site, Path(scratch), None, rounds=3)
        slow_ours, slow_stock = compare(browser, site, Path(scratch), 10_000_000, rounds=1)
        first_view = len(gzip.compress((site / "index.html").read_bytes(), 6)) / 1000
        offline = sum(file.stat().st_size for file in (site / "assets").iterdir()) / 1e6
    transferred = f"{ours.megabytes:.1f} MB; stock {stock.megabytes:.1f} MB"
    rows = [
        Row("First heatmap and lesson text", f"{first_view:.0f} KB", "100 KB", first_view <= 100),
        speed("Cold start to the first derivation", ours.cold, stock.cold, 2),
        speed("Warm start", ours.warm, stock.warm, 3),
        speed("Cold start at 10 Mbit/s", slow_ours.cold, slow_stock.cold, None),
        speed("Warm start at 10 Mbit/s", slow_ours.warm, slow_stock.warm, None),
        Row(
            "Transferred before the first derivation", transferred, "7.5 MB", ours.megabytes <= 7.5
        ),
        Row("The whole offline copy", f"{offline:.1f} MB"),
    ]
    report("Start-up", rows)
