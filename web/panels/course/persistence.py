"""The course's values in storage, with a fallback in memory when storage is full or denied."""

from dataclasses import dataclass, field

from web.app.page import page
from web.browser import storage


@dataclass
class _Fallback:
    unsaved: dict[str, str] = field(default_factory=dict)


def get(key: str) -> str | None:
    return page.memory(_Fallback).unsaved.get(key) or storage.read(key)


def put(key: str, value: str | None) -> bool:
    """None removes the key. False if the value lasts only until the page is closed."""
    memory = page.memory(_Fallback)
    memory.unsaved.pop(key, None)
    is_stored = storage.write(key, value)
    if value and not is_stored:
        memory.unsaved[key] = value
    return is_stored


def keys(prefix: str) -> list[str]:
    unsaved = (key for key in page.memory(_Fallback).unsaved if key.startswith(prefix))
    return sorted({*storage.keys(prefix), *unsaved})
