"""The course's keys in the address and in storage."""

from web.app.state import State

KEYS = ("lesson", "exercise")
SCENE = "scene"  # in the address, while the model has the edits of that scene of the lesson
CLOSED = "course.closed"  # in storage: the first lesson is no longer offered
LEFT = "left_seed"  # in the address for a moment: a link has put this seed's answers out of sight


def scene_of(state: State) -> dict[str, str]:
    """The keys that name a lesson's scene, or none."""
    keys = {key: state.extra[key] for key in (*KEYS, SCENE) if key in state.extra}
    return keys if SCENE in keys and len(keys) > 1 else {}
