"""Editing, comparing, saving and sharing. Importing a module registers its actions and hooks."""

from web.editing import banner, desk, editor, opening, sharing, weights

__all__ = ["banner", "desk", "editor", "opening", "sharing", "weights"]
