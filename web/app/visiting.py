"""Takes the page to an address, leaving out whatever part of it cannot be shown."""

from collections.abc import Sequence
from dataclasses import fields, replace

from anatomy.core.errors import AnatomyError, SettingError, StepError, TextError
from anatomy.core.types import Sampling
from web.app import address, panels
from web.app.page import page
from web.app.state import State


async def visit(keys: dict[str, str], resuming: Sequence[str] = ()) -> None:
    """Shows what an address names, or as much of it as can be shown, and says what is wrong."""
    new, bad_value = address.read(address.completed(keys, page.state.lang), page.state)
    problem: AnatomyError | None = bad_value
    try:
        await page.load(*resuming, *panels.owners(keys))
        for hooks in [page.hooks[name] for name in panels.PANELS if name in page.hooks]:
            if hooks.on_address:
                new = await hooks.on_address(new, keys)
    except AnatomyError as error:
        problem = error
    while True:
        try:
            if not await page.update(
                False, **{f.name: getattr(new, f.name) for f in fields(State)}
            ):
                if page.scene is None:
                    await page.update(False, lang=new.lang)
                page.history.write(page.state, page.shown().shorten, False)
            break
        except AnatomyError as error:
            problem, simpler = problem or error, _without(error, new)
            if simpler == new:
                raise
            new = simpler
    if problem:
        page.tell(problem)


def _without(error: AnatomyError, failed: State) -> State:
    """A state with the likely cause of an error left out."""
    setup = failed.setup
    remedies: dict[type[AnatomyError], list[State]] = {
        StepError: [
            replace(failed, cell=None, head=0),
            replace(failed, step=None, stage=None),
        ],
        TextError: [
            replace(failed, setup=replace(setup, target="", generated=())),
            replace(failed, setup=replace(setup, text=None)),
        ],
        SettingError: [replace(failed, setup=replace(setup, sampling=Sampling(), generated=()))],
    }
    untried = (each for each in remedies.get(type(error), []) if each != failed)
    return next(untried, State(lang=failed.lang))
