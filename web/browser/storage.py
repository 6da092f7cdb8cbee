"""Small texts in the browser's localStorage, under this site's prefix.

`pyscript.storage` writes asynchronously and reads only when it is opened. Work must be saved at the
keystroke that changed it, and a second tab must see it.
"""

from contextlib import suppress

from web.browser.dom import IS_EMBEDDED, IS_FRAMED, JsException, window

_PREFIX: str = window.shell.storagePrefix


def read(key: str) -> str | None:
    value = window.shell.readStored(key)
    return value if isinstance(value, str) else None


def keys(prefix: str) -> list[str]:
    try:
        every = list(window.Object.keys(window.localStorage))
    except (JsException, AttributeError):
        return []
    start = _PREFIX + prefix
    return [key.removeprefix(_PREFIX) for key in every if key.startswith(start)]


def write(key: str, value: str | None) -> bool:
    """None removes the key. False if the browser's storage is full or denied."""
    if IS_EMBEDDED:  # a figure in someone's page must not touch the reader's own work
        return True
    try:
        if value is None:
            window.localStorage.removeItem(_PREFIX + key)
        else:
            window.localStorage.setItem(_PREFIX + key, value)
    except (JsException, AttributeError):
        return False
    return True


def tab_id(new: str) -> str:
    """An id that survives a reload but differs between tabs. A tab without one gets `new`."""
    with suppress(JsException):
        new = window.sessionStorage.getItem(f"{_PREFIX}tab") or new
        window.sessionStorage.setItem(f"{_PREFIX}tab", new)
    return new


def persist() -> None:
    """Asks the browser not to clear the site's storage when it is short of room."""
    if IS_EMBEDDED or IS_FRAMED:  # a sandboxed frame may not ask
        return
    with suppress(JsException, AttributeError):  # a page served without HTTPS cannot ask
        window.navigator.storage.persist()
