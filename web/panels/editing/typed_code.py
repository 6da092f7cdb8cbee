"""Joins the code as it is typed to the design that last ran, for running or passing on."""

from contextlib import suppress
from dataclasses import replace

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design
from anatomy.engine.editing import anchored_edits, carried
from anatomy.work.format import Work
from anatomy.work.store import Drafts, Saved
from web.app.page import page


async def design(ran: Design, drafts: Drafts) -> Design:
    """The design with the typed code. A changed recipe is run, to carry other edits over to it."""
    typed = drafts.on(ran)
    if typed.recipe == ran.recipe or not (typed.weight_edits or typed.source):
        return typed
    source, edits = await page.ask(carried, ran, typed)
    return replace(typed, source=source, weight_edits=edits)


async def work(saved: Saved) -> Work:
    """Saved work with its typed code, mistakes included. Code that awaits consent is not run."""
    setup = saved.work.setup
    typed = saved.drafts.on(setup.design)
    if not saved.waiting and typed.recipe != setup.design.recipe:
        with suppress(AnatomyError):
            typed = replace(typed, weight_edits=await page.ask(anchored_edits, setup.design))
            typed = await design(setup.design, saved.drafts)
    setup = replace(setup, design=typed, text=saved.sentence or setup.text)
    return replace(saved.work, setup=setup).with_lessons(saved.work.written)
