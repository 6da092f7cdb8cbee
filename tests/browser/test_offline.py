import pytest

from anatomy.catalogue import say
from anatomy.presets.library import names
from anatomy.site.build import build
from tests.browser import editing
from tests.browser.driving import PATIENCE_MS, settle, visit
from tests.browser.hosting import Host

STORED = """async () => {
    const name = (await caches.keys()).find((name) => name.startsWith("anatomy-site"));
    return (await (await caches.open(name)).keys()).map((request) => request.url);
}"""


def wait_until_stored(page):
    page.wait_for_selector("html[data-offline=ready]", state="attached", timeout=PATIENCE_MS)


def come_back(page, host):
    """A later visit, when the browser's own cache has forgotten the site."""
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto("about:blank")
    page.goto(host.url)
    settle(page)


def release(page):
    return page.evaluate("JSON.parse(document.getElementById('release').textContent)")


def test_after_one_visit_presets_lessons_and_the_editor_need_no_network(open_page, site):
    page = open_page(service_workers="allow")
    wait_until_stored(page)
    site.faults[""] = "down"
    come_back(page, site)

    for name in names():
        visit(page, f"preset={name}")
        assert page.input_value("#preset") == name
        assert page.locator("#canvas [data-cell]").count()
    visit(page, "preset=japanese-mini&lesson=7")
    assert page.inner_text("#lesson").strip()

    visit(page, "preset=japanese-mini&step=attn")
    editing.edit(page, editing.SCALING, "")
    assert editing.value(page, "attn", "0,0,3") == pytest.approx(1, abs=0.001)
    editing.type_over(page, editing.SCORES, f"    sum(iter(int, 1))\n{editing.SCORES}")
    page.keyboard.press("Control+Enter")
    page.locator('[data-action="stop"]:visible').first.click()
    settle(page)
    assert say("en", "error.stopped") in page.inner_text("#app")
    editing.edit(page, "sum(iter(int, 1))", "print('back again')")
    assert "back again" in page.inner_text("[role=log]")


def test_a_store_that_the_browser_emptied_is_filled_again(open_page, site):
    page = open_page(service_workers="allow")
    wait_until_stored(page)
    whole = set(page.evaluate(STORED))
    page.evaluate("caches.keys().then((names) => Promise.all(names.map((n) => caches.delete(n))))")
    come_back(page, site)
    wait_until_stored(page)
    assert set(page.evaluate(STORED)) == whole


def test_a_new_release_replaces_the_old_only_when_it_is_whole(open_page, site_folder, tmp_path):
    (tmp_path / "own/lessons").mkdir(parents=True)
    (tmp_path / "own/lessons/extra.md").write_text("# Extra\n\nOne more lesson.\n")
    build(tmp_path / "new", tmp_path / "own")
    with Host(site_folder) as host:
        page = open_page(host=host, service_workers="allow")
        wait_until_stored(page)
        old = release(page)
        editing.edit(page, editing.SCALING, " / 7")
        page.evaluate("caches.open('another site').then(() => {})")

        host.folder = tmp_path / "new"
        host.faults["assets/course."] = "missing"
        come_back(page, host)
        new = release(page)
        assert new["id"] != old["id"]
        host.faults[""] = "down"
        come_back(page, host)
        assert release(page) == old

        host.faults.clear()
        come_back(page, host)
        page.problems.clear()
        wait_until_stored(page)
        host.faults[""] = "down"
        come_back(page, host)
        assert release(page) == new
        files = {host.url + asset["file"] for asset in new["assets"].values()}
        assert set(page.evaluate(STORED)) == {host.url, *files}
        assert page.evaluate("caches.has('another site')")
        editing.open_editor(page)
        assert " / 7" in editing.text(page)
