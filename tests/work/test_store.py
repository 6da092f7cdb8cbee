from dataclasses import replace
from pathlib import Path

import pytest

from anatomy.core.errors import FormatError
from anatomy.core.types import Cell, Design, Setup, WeightEdit
from anatomy.work.format import Work
from anatomy.work.store import Drafts, Saved, Storage, WorkStore, received

SAVED_1 = (Path(__file__).parents[1] / "fixtures" / "work" / "saved-1.json").read_text()


class Browser(dict):
    is_full = False

    def store(self, key, value):
        if value is None:
            self.pop(key, None)
        elif self.is_full:
            return False
        else:
            self[key] = value
        return True

    def stored_keys(self, prefix):
        return [key for key in self if key.startswith(prefix)]


def tab(browser, mark):
    return WorkStore(Storage(browser.get, browser.store, browser.stored_keys), mark)


def typed(text):
    return Saved(drafts=Drafts(text))


def texts(storage):
    return sorted(saved.drafts.source for saved in tab(storage, "new").entries().values())


def test_typing_and_reloading_keep_one_entry():
    storage = Browser()
    name = tab(storage, "a").put("", typed("x"))
    assert tab(storage, "a").put(name, typed("xy")) == name
    assert texts(storage) == ["xy"]


def test_another_tab_copies_work_before_changing_it_but_not_to_look_at_it():
    storage = Browser()
    name = tab(storage, "a").put("", typed("first"))
    other = tab(storage, "b")
    assert other.put(name, replace(typed("first"), work=Work(Setup(text="猫")))) == name
    assert other.put(name, typed("second")) != name
    assert texts(storage) == ["first", "second"]


def test_a_duplicated_tab_does_not_overwrite_its_twin():
    storage = Browser()
    one, twin = tab(storage, "a"), tab(storage, "a")
    name = one.put("", typed("start"))
    twin.get(name)
    one.put(name, typed("one"))
    twin.put(name, typed("twin"))
    assert texts(storage) == ["one", "twin"]


def test_work_that_another_tab_deleted_is_saved_again():
    storage = Browser()
    shelf = tab(storage, "a")
    name = shelf.put("", typed("x"))
    tab(storage, "b").delete(name)
    shelf.put(name, typed("xy"))
    assert texts(storage) == ["xy"]


def test_full_storage_is_reported_and_the_tab_keeps_the_work():
    storage = Browser()
    shelf = tab(storage, "a")
    name = shelf.put("", typed("x"))
    storage.is_full = True
    assert shelf.put(name, typed("xy")) == name
    assert (shelf.unsaved, shelf.get(name), texts(storage)) == ({name}, typed("xy"), ["x"])
    storage.is_full = False
    shelf.put(name, typed("xyz"))
    assert (shelf.unsaved, texts(storage)) == (set(), ["xyz"])


def test_received_code_cannot_run_even_after_a_reload():
    storage = Browser()
    edits = (WeightEdit(Cell("W_Q", (0, 0)), 2.0),)
    for code in ({"source": "x"}, {"recipe": "x"}, {"source": ""}):
        work = Work(Setup(Design("random", weight_edits=edits, **code)))
        name = tab(storage, "a").put("", received(work))
        assert tab(storage, "a").get(name).design == Design("random")
    assert received(Work(Setup(Design(weight_edits=edits)))).design.weight_edits == edits


def test_opening_the_same_link_again_adds_no_entry():
    shelf, link = tab(Browser(), "a"), received(Work(Setup(Design(source="x"))))
    name = shelf.put(shelf.hold(link), link)
    assert shelf.hold(link) == name


def test_version_1_opens_and_a_later_version_is_refused_but_left_alone():
    later = SAVED_1.replace('"version": 1', '"version": 3')
    storage = Browser({"work.old": SAVED_1, "work.later": later})
    shelf = tab(storage, "a")
    assert (shelf.get("old").design.source, texts(storage)) == ("x = 1", ["x = 12"])
    with pytest.raises(FormatError, match="later release"):
        shelf.get("later")
    assert storage["work.later"] == later


def test_the_list_shows_opens_and_brings_back_what_another_tab_saved_last():
    storage = Browser()
    one, two = tab(storage, "a"), tab(storage, "b")
    name = one.put("", typed("old"))
    two.get(name)
    one.put(name, typed("new"))
    assert (two.get(name), two.entries()[name]) == (typed("old"), typed("new"))
    assert two.reload(name) == typed("new")
    one.put(name, typed("newest"))
    two.delete(name)
    assert texts(storage) == []
    two.undelete(name)
    assert texts(storage) == ["newest"]


def test_undoing_a_delete_leaves_a_newer_save_alone():
    storage = Browser()
    one, two = tab(storage, "a"), tab(storage, "b")
    name = one.put("", typed("old"))
    two.delete(name)
    one.put(name, typed("new"))
    two.undelete(name)
    assert texts(storage) == ["new"]


def test_work_that_is_put_away_is_stored_again_if_another_tab_deleted_it():
    storage = Browser()
    shelf = tab(storage, "a")
    name = shelf.put("", typed("x"))
    tab(storage, "b").delete(name)
    assert shelf.keep(name) == name and texts(storage) == ["x"]


def test_each_entry_has_its_own_title_which_any_tab_may_change():
    storage = Browser()
    one, two = tab(storage, "a"), tab(storage, "b")
    first, second = (one.put("", typed(text), "Model") for text in "xy")
    assert (two.title(first), two.title(second)) == ("Model", "Model (2)")
    two.rename(first, "Week 3")
    assert one.put(first, typed("xx"), "Model") == first and one.title(first) == "Week 3"
    assert one.title(two.put(first, typed("copy"), "Model")) == "Week 3 (2)"
    two.delete(first)
    two.undelete(first)
    assert one.title(first) == "Week 3"


def test_work_that_storage_refused_is_stored_once_there_is_room():
    storage = Browser()
    shelf = tab(storage, "a")
    old = shelf.put("", typed("old"))
    storage.is_full = True
    name = shelf.put("", typed("x"), "Mine")
    assert shelf.unsaved == {name} and name in shelf.entries()
    storage.is_full = False
    shelf.delete(old)
    assert (shelf.unsaved, texts(storage), tab(storage, "b").title(name)) == (set(), ["x"], "Mine")
