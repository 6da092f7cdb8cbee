"""The actions of the “Real models” dialog."""

from typing import Any

from anatomy.core import hub_ids
from anatomy.core.types import Design, Setup
from web.app.page import page
from web.browser import dialogs, dom
from web.panels.checkpoints import folder, opening, screens, store


async def offer_models(_: Any) -> None:
    dialogs.show(page.say("checkpoint.title"), screens.chooser(await store.listing()))


async def choose(button: Any) -> None:
    await _show(button.dataset.model)


async def choose_typed(form: Any) -> None:
    await _show(hub_ids.read(form.elements.model.value))


async def choose_folder(picker: Any) -> None:
    if picked := folder.take(picker):
        name, found = picked
        if not opening.accept_folder(name, found):
            await _show(name)
            await page.refresh()  # another folder of the same name may have been on show


async def delete(button: Any) -> None:
    await store.delete(button.dataset.model)
    opening.forget(button.dataset.model)
    dom.put("dialog-body", screens.chooser(await store.listing()))


async def _show(name: str) -> None:
    if await opening.prepare(name):
        dialogs.close()
        setup = page.state.setup
        if setup.design.preset != name or not setup.design.is_checkpoint:
            setup = Setup(Design(name), sampling=setup.sampling)
        await page.update(setup=setup)
