"""A redraw costs the browser work only for what has changed. Elements are counted, not time."""

import json

from tests.browser.driving import settle


def restyled(page, act):
    """How many elements Chromium computes styles for during `act`."""
    browser = page.context.browser
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    act()
    settle(page)
    page.evaluate("document.body.offsetWidth")
    events = json.loads(browser.stop_tracing())["traceEvents"]
    passes = [event for event in events if event["name"] == "UpdateLayoutTree"]
    return sum(event["args"].get("elementCount", 0) for event in passes)


def test_a_click_does_not_restyle_the_heatmaps(open_page):
    page = open_page("step=Q&cell=0,0,0")
    page.wait_for_selector("#lesson > *")
    on_canvas = page.locator("#world *").count()
    cell = page.locator('#world [data-step=Q] [data-cell="0,1,1"]')
    assert 0 < restyled(page, lambda: cell.dispatch_event("click")) < on_canvas / 2
