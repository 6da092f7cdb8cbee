"""The course's dialog: lessons, exercises and progress, and the teacher's tools."""

from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from anatomy.course.files.library import Category, Item
from anatomy.course.layout import panel
from anatomy.course.layout.panel import button, field
from anatomy.course.layout.worksheet import needs_screen, worksheet
from anatomy.course.marking.marks import heading
from anatomy.render.markup import Markup, join, tag
from web.app.page import page
from web.browser import dialogs, dom
from web.panels.course import class_marks, consent, frame, materials, progress_tab, student


@dataclass
class _Bookmark:
    guide_page: str = ""  # the guide opens where it was left


async def show(tab: str, guide_page: str = "") -> None:
    frame.show(tab, await _TABS[tab](guide_page))


def listing(items: Iterable[Item], earned: Collection[Item]) -> Markup:
    def entry(item: Item) -> Markup:
        done = tag(
            "span", "✓", class_="course-passed", role="img", aria_label=page.say("course.done")
        )
        label = join(
            tag("span", item.id if item.id.isdecimal() else "", class_="course-id"),
            tag("span", item.title, class_="course-gap"),
            tag("span", page.say(f"course.kind.{item.kind}"), class_="badge")
            if item.kind
            else None,
            done if item in earned else None,
        )
        return tag("li", button(label, "course.choose", "quiet", item=item.name))

    return tag("ul", map(entry, items), class_="course-list")


def _listing_tab(category: Category) -> Callable[[str], Awaitable[Markup]]:
    async def content(_: str) -> Markup:
        items = (await materials.items(category, page.state)).values()
        own = [item for item in items if item.is_own]
        earned = await materials.earned(items, student.load(), page.state)
        return join(
            listing((item for item in items if not item.is_own), earned),
            (tag("h3", page.say("course.own")), listing(own, earned)) if own else None,
            tag("p", button(page.say("changes.link"), "course.changes", "link"))
            if category == "lesson"
            else None,
        )

    return content


async def _guide(guide_page: str) -> Markup:
    memory = page.memory(_Bookmark)
    memory.guide_page = guide_page or memory.guide_page
    pages = await materials.items("guide", page.state)
    if not pages:
        return Markup()
    chosen = pages.get(memory.guide_page) or next(iter(pages.values()))
    links = (
        tag(
            "button",
            item.title,
            id=f"course-page-{item.id}",
            class_="chip",
            aria_pressed=item is chosen,
            data_action="course.open",
            data_tab="guide",
            data_page=item.id,
        )
        for item in pages.values()
    )
    text = panel.page(await materials.evaluate(chosen, "", page.state), page.state.lang)
    tools = tag("div", links, tag("span", class_="course-gap"), _print(), class_="row")
    return join(tools, tag("div", text, id="course-paper", class_="course-page"))


def _print() -> Markup:
    return button(page.say("course.print"), "course.print")


async def _worksheet(_: str) -> Markup:
    lessons = await materials.items("lesson", page.state)
    ids = list(lessons)
    usual = [id for id in ids if lessons[id].has_question][:8] or ids
    first, last = (
        _value(f"course-{end}", default) for end, default in (("from", usual[0]), ("to", usual[-1]))
    )
    seed = student.clean(_value("course-sheet-seed", "1"))
    start, stop = sorted(ids.index(id) if id in ids else 0 for id in (first, last))
    exercises = (await materials.items("exercise", page.state)).values()
    items = [
        item
        for id in ids[start : stop + 1]
        for item in (lessons[id], *(each for each in exercises if each.practises == id))
    ]
    for item in items:
        await consent.ask(item)
    evaluated = [await materials.evaluate(item, seed, page.state) for item in items]
    left_out = ", ".join(
        heading(each.item, page.state.lang) for each in evaluated if needs_screen(each)
    )

    control = {"data_action": "course.worksheet", "data_keep": True}

    def choice(end: str, chosen: str) -> Markup:
        options = (
            tag(
                "option",
                f"{id if id.isdecimal() else ''} {item.title}",
                value=id,
                selected=id == chosen,
            )
            for id, item in lessons.items()
        )
        select = tag("select", options, id=f"course-{end}", **control)
        return field(page.say(f"course.worksheet.{end}"), select)

    box = tag("input", id="course-sheet-seed", value=seed, size=8, **control)
    fields = choice("from", first), choice("to", last), field(page.say("course.marks.seed"), box)
    return join(
        tag("div", fields, _print(), class_="row course-fields"),
        tag("p", page.say("course.worksheet.note"), class_="muted"),
        tag("p", page.say("course.worksheet.left_out", names=left_out), class_="muted")
        if left_out
        else None,
        tag(
            "div",
            worksheet(evaluated, seed, page.state.lang),
            id="course-paper",
            class_="course-page",
        ),
    )


def _value(id: str, default: str) -> str:
    element = dom.get(id)
    return str(element.value) if element else default


async def _write(_: str) -> Markup:
    own = (item for item in (await materials.items("lesson", page.state)).values() if item.is_own)
    edit = [tag("li", button(item.title, "course.write", "link", item=item.name)) for item in own]
    new = button(page.say("course.write.new"), "course.write", "primary", item="")
    return tag(
        "div",
        tag("p", page.say("course.write.intro")),
        tag("ul", edit) if edit else None,
        tag("div", new, button(page.say("course.write.import"), "course.import"), class_="row"),
        class_="course-page stack",
    )


_TABS: dict[str, Callable[[str], Awaitable[Markup]]] = {
    "lesson": _listing_tab("lesson"),
    "exercise": _listing_tab("exercise"),
    "progress": progress_tab.html,
    "guide": _guide,
    "worksheet": _worksheet,
    "marks": class_marks.html,
    "write": _write,
}


async def on_open(element: Any) -> None:
    await show(
        element.getAttribute("data-tab") or "lesson", element.getAttribute("data-page") or ""
    )


async def on_changes(_: Any) -> None:
    dialogs.close()
    await page.update(view="changes")


async def on_worksheet(_: Any) -> None:
    frame.refresh("worksheet", await _worksheet(""))


async def on_print(_: Any) -> None:
    if dom.get("course-sheet-seed"):  # a seed that was just typed may not be on the paper yet
        frame.refresh("worksheet", await _worksheet(""))
    dom.window.print()  # the print styles show #course-paper alone
    dom.announce("printed")
