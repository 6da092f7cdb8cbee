"""The Share dialog: the link and its QR code, files, and the work saved in this browser."""

from dataclasses import replace
from string import punctuation
from typing import Any
from urllib.parse import quote

from anatomy.core.errors import FormatError
from anatomy.engine.editing import preset_file
from anatomy.render.markup import Markup, join, tag
from anatomy.work import qr
from anatomy.work.format import Work, to_link
from anatomy.work.store import Saved
from web.app import address
from web.app.page import page
from web.browser import dialogs, dom
from web.panels.editing import typed_code, workspace
from web.panels.editing.saved_list import listing
from web.panels.editing.widgets import button, download, download_work


async def _work() -> Work:
    """The work to share or download: what is on screen, with the code as it is typed."""
    saved = workspace.current()
    if saved.waiting:
        return saved.work
    work = workspace.on_screen(page.state)
    if lesson := _open_lesson():  # for students, who must not get the teacher's drafts
        return work.lesson_alone(lesson)
    return await typed_code.work(replace(saved, work=work))


def _open_lesson() -> str | None:
    name = page.state.extra.get("lesson")
    return name if name in workspace.lessons() else None


def _lessons_sent() -> Markup | None:
    lessons, name = workspace.lessons(), _open_lesson()
    if name:
        is_same = lessons[name][1] == page.state.setup.design and not workspace.has_unrun_code()
        text = page.say("course.share.one" if is_same else "course.share.without_edits")
    else:
        text = page.say("course.share.all", count=len(lessons))
    return tag("p", text, class_="notice", id="editing-lessons") if lessons else None


def _url(work: Work) -> str:
    site: str = dom.window.location.href.partition("#")[0]
    if Saved(work).is_blank:
        fragment = address.write(page.state.with_keys(work=None), page.shown().shorten)
        return site + quote(fragment, safe=punctuation)  # mail and QR readers need ASCII
    return f"{site}#share={to_link(work)}"


def _link(work: Work) -> Markup:
    try:
        url = _url(work)
    except FormatError as error:
        return tag("p", error.message(page.state.lang), class_="notice")
    label = page.say("editing.link")
    box = tag("input", id="editing-link", value=url, readonly=True, aria_label=label)
    code = qr.data_uri(url)
    return join(
        tag("p", page.say("editing.link_text"), class_="muted"),
        tag("p", page.say("editing.share_not_run"), class_="notice")
        if workspace.has_unrun_code() and not _open_lesson()
        else None,
        tag("div", box, button("copy", id="editing-copy", class_="primary"), class_="row"),
        tag("img", src=code, alt=page.say("editing.qr"), id="editing-qr")
        if code
        else tag("p", page.say("editing.qr_long"), class_="muted"),
    )


async def share(_: Any) -> None:
    export = None if page.state.setup.design.is_checkpoint else button("export")
    files = tag(
        "section",
        tag("h3", page.say("editing.files")),
        tag("div", button("download"), export, button("import"), class_="row"),
        tag("p", page.say("editing.files_text"), class_="muted"),
        tag("h3", page.say("editing.shelf")),
        tag("div", await listing(), id="editing-saved"),
        tag("p", page.say("editing.shelf_text"), class_="muted"),
    )
    link = tag(
        "section",
        tag("h3", page.say("editing.link")),
        _lessons_sent(),
        _link(await _work()),
        tag("p", tag("button", page.say("embed.copy"), data_action="embed.code")),
    )
    dialogs.show(page.say("editing.share"), tag("div", link, files, id="editing-share"), wide=True)


async def copy(source: Any) -> None:
    box = dom.get("editing-link")
    box.select()
    await dom.copy(box.value)
    source.textContent = page.say("editing.copied")


async def download_open(_: Any) -> None:
    download_work(page.shown().outline.about.name, await _work())


async def export(_: Any) -> None:
    """Saves a preset file made from the recipe as it is typed, or shows that recipe's error."""
    drafts = replace(workspace.drafts(), source=None)
    text = await page.ask(preset_file, await typed_code.design(page.state.setup.design, drafts))
    download(page.shown().outline.about.name, "preset", text)
