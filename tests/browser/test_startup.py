import gzip
import re

import pytest

from anatomy.core.catalogue import say
from anatomy.site.build import START
from tests.browser.driving import BARE, settle

FIRST_CELL = '#canvas [data-cell="0,3,0"]'  # in the first screen's heatmap
BOND = '#canvas [data-step="attn"] [data-cell="0,2,3"]'
# The shell waits this long on a silent network. Only the first load is impatient.
IMPATIENT = """
if (!sessionStorage.again) {
  sessionStorage.again = true;
  const wait = setTimeout;
  window.setTimeout = (then, ms, ...rest) => wait(then, ms === 15000 ? 1000 : ms, ...rest);
}
"""
HOLD_BACK_PYTHON = """
const released = new Promise((resolve) => (window.letPythonStart = resolve));
const { compile } = WebAssembly;
WebAssembly.compile = (bytes) => released.then(() => compile(bytes));
"""
NO_STORAGE = """
for (const name of ["localStorage", "indexedDB", "caches"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("no", "SecurityError"); } });
}
Object.defineProperty(navigator, "serviceWorker", { get: () => window.caches });
"""


def assets(site):
    return {found[1] for path in site.requests if (found := re.search(r"assets/([^.]+)", path))}


@pytest.mark.parametrize(("locale", "lang"), [("ja-JP", "ja"), ("fr-FR", "en")])
def test_a_heatmap_and_a_lesson_show_before_python_arrives(open_page, site, locale, lang):
    site.faults["assets/"] = "stall"
    page = open_page(BARE, ready=False, locale=locale)
    assert page.get_attribute("html", "data-state") == "loading"
    assert page.get_attribute("html", "lang") == lang
    assert page.text_content(FIRST_CELL) == {"en": "0.011", "ja": "0.567"}[lang]
    assert page.inner_text("#lesson").strip()
    assert page.is_visible("#loading-bar")
    assert len(gzip.compress((site.folder / "index.html").read_bytes())) < 100_000


def test_a_click_before_python_is_honoured(open_page):
    page = open_page(BARE, ready=False, init_script=HOLD_BACK_PYTHON)
    page.click(FIRST_CELL)
    assert page.get_attribute("html", "data-state") == "loading"
    page.evaluate("letPythonStart()")
    page.wait_for_url("**cell=0,3,0*")
    settle(page)
    assert "= 0.011" in page.text_content("#board")


def test_the_first_derivation_takes_at_most_5_6_megabytes(open_page, site):
    page = open_page("step=attn&cell=0,2,3")
    assert "0.834" in page.text_content("#board")
    assert assets(site) <= {*START, "course"}
    files = [file for name in START for file in site.folder.glob(f"assets/{name}.*")]
    first_view = len(gzip.compress((site.folder / "index.html").read_bytes()))
    assert first_view + sum(file.stat().st_size for file in files) < 5_600_000


def test_the_first_screen_needs_no_further_download(open_page, site):
    assert open_page(BARE).is_visible("#flow")
    assert assets(site) <= {*START, "course"}


def test_a_second_visit_downloads_nothing_again(open_page, site):
    page = open_page()
    # Past the browser's own cache, which a host lets live for ten minutes only.
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    site.requests.clear()
    page.reload()
    settle(page)
    assert not assets(site) & set(START)


FAULTS = ("corrupt", "corrupt", "stall", "cut", "missing", "down")


@pytest.mark.parametrize(("asset", "fault"), list(zip(START, FAULTS, strict=True)))
def test_a_bad_download_ends_in_a_message_and_a_retry_that_works(open_page, site, asset, fault):
    site.faults[f"assets/{asset}."] = fault
    page = open_page("lang=ja&step=attn&cell=0,2,3", ready=False, init_script=IMPATIENT)
    page.wait_for_selector("html[data-state=failed]")
    assert page.inner_text("[role=alert]#loading-message") == say("ja", "shell.download")
    site.faults.clear()
    with page.expect_navigation():
        page.click("#retry")
    page.problems.clear()
    settle(page)
    assert "0.834" in page.text_content("#board")


def test_a_page_that_is_cut_short_offers_a_retry(open_page, site):
    page = open_page(BARE, ready=False)
    whole = (site.folder / "index.html").read_text("utf-8")
    page.route(site.url, lambda route: route.fulfill(body=whole[:-2000], content_type="text/html"))
    page.reload()
    page.wait_for_selector("html[data-state=failed]")
    assert page.is_visible("#retry")
    page.goto("about:blank")
    page.problems.clear()


def test_a_part_that_loads_later_can_fail_and_be_asked_for_again(open_page, site):
    page = open_page()
    site.faults["assets/editing."] = "corrupt"
    page.click('[data-action="editing.toggle"]')
    settle(page)
    assert say("en", "error.download", name="editing") in page.inner_text("#message")
    site.faults.clear()
    page.problems.clear()
    page.click('[data-action="editing.toggle"]')
    page.wait_for_selector(".cm-editor")


def test_markup_that_comes_later_is_not_searched_for_python(open_page):
    page = open_page()
    code = "__import__('js').window.ran = True"
    markup = f'<b id="late" py-click="{code}">b</b><script type="py">{code}</script>'
    page.eval_on_selector("#licences", "(slot, markup) => (slot.innerHTML = markup)", markup)
    page.click("#late")
    page.click(BOND)
    settle(page)
    assert page.evaluate("window.ran") is None


def test_the_page_starts_where_all_storage_is_denied(open_page):
    page = open_page("step=attn&cell=0,2,3", init_script=NO_STORAGE)
    assert "0.834" in page.text_content("#board")


@pytest.mark.parametrize(
    ("script", "key"),
    [
        ("delete window.WebAssembly", "shell.browser"),
        (
            "WebAssembly.instantiate = async () => { throw new RangeError('memory') }",
            "shell.failed",
        ),
    ],
)
def test_a_browser_that_cannot_run_python_says_so(open_page, script, key):
    page = open_page(ready=False, init_script=script)
    page.wait_for_selector("html[data-state=failed]")
    assert page.inner_text("#loading-message") == say("en", key)
    page.goto("about:blank")
    page.problems.clear()


def test_the_shell_keeps_its_variables_off_the_window(open_page):
    short = "Object.keys(window).filter((name) => name.length < 3)"
    assert open_page("lang=en").evaluate(short) == []
