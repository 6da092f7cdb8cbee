from anatomy.engine.editing import marked_lines, texts
from anatomy.presets import library
from anatomy.views import Design


def test_lines_are_marked_without_running_anything():
    source = "raise SystemExit\nx = 1  # [i]\ny = 2  # (i)\n"
    assert marked_lines(Design(source=source)) == ((2, "x"),)
    assert marked_lines(Design(source="x = (  # [i]")) == ()


def test_the_source_to_edit_is_the_one_that_the_preset_runs():
    assert "Pre-LN" not in texts(Design()).source and texts(Design("translate")).recipe is None
    recipe = library.load_preset("japanese-mini").recipe + "print('made')\n"
    assert texts(Design(recipe=recipe)).printed == "made\n"
