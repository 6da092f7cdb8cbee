"""Starts the page: takes over the first view, and shows what the address names."""

from dataclasses import replace

from web import address, app, controls, dom, events, exporting, gestures, panels, runtime

__all__ = ["exporting", "main"]  # importing a module registers its actions


async def main() -> None:
    keys = address.keys(dom.window.location.hash)
    language = "ja" if dom.document.documentElement.lang == "ja" else "en"
    app.state = app.wanted = replace(app.state, lang=language)
    box = dom.get("text")
    if box.value != box.defaultValue:  # typed while Python was loading
        keys["text"] = box.value
    if "/" in keys.get("preset", ""):
        # A checkpoint first asks for consent, and that needs a working page behind it.
        await app.update(record=False)
    else:
        await _resume()
        await app.visit(keys)
    for module in (events, gestures, controls):
        module.connect()
    runtime.ready()
    if "/" in keys.get("preset", ""):
        await _resume()
        app.spawn(app.visit(keys))
    elif target := runtime.early_click():
        events.click(target)
    app.spawn(app.load("course"))


async def _resume() -> None:
    await app.load(*(name for name in panels.PANELS if dom.stored(f"{name}.resume")))
