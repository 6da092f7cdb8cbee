import csv
import json
import socket
from xml.etree import ElementTree

import pytest

import anatomy
from anatomy.cli.main import COMMANDS, main
from anatomy.presets.library import load_preset, to_json
from anatomy.site import tools
from anatomy.site.presets import presets


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line):
        status = main(line.split())
        return status, *capsys.readouterr()

    return command


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"usage: anatomy {name}" in capsys.readouterr().out


@pytest.mark.parametrize("cell", ["0 0 2", "0,0,2", "[0, 0, 2]", "０、０、２"])
def test_explain_prints_the_derivation_of_a_cell_however_it_is_typed(command, cell):
    status, out, _ = command(f"explain attn --text 私は猫が好き {cell}")
    assert status == 0
    assert "attn[0, 私, 猫]" in out
    assert "= 0.977" in out


def test_explain_lists_the_steps_when_none_is_named(command):
    listed = [line.split()[0] for line in command("explain")[1].splitlines()]
    assert listed == anatomy.load("japanese-mini").run("私").steps


def test_explain_follows_edited_code_as_windows_saves_it(command, tmp_path):
    source = anatomy.load("japanese-mini").source.replace(" / d_k**0.5", "")
    (tmp_path / "mine.py").write_text(source, "utf-8-sig", newline="\r\n")
    assert "√" in command("explain scores 0 0 3")[1]
    status, out, _ = command("explain scores 0 0 3 --source mine.py")
    assert status == 0
    assert "√" not in out


def test_export_writes_the_numbers_that_the_model_computed(command, tmp_path):
    run = anatomy.load("japanese-mini").run("私は猫が好き")
    for name in ("a.csv", "a.svg"):
        assert command(f"export attn 1 --text 私は猫が好き -o {name}")[0] == 0
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[1:] == run.tokens
    assert [list(map(float, row[1:])) for row in rows] == run["attn"][1].tolist()
    assert "0.948" in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
    latex = command("export attn 1 4 2 --text 私は猫が好き --format latex")[1]
    assert latex.strip() == run.explain("attn", 1, 4, 2).latex.strip()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("explain attn 0 0 9", "2 × 5 × 5"),
        ("explain attn 0 x", "0 x"),
        ("explain atn 0", "atn"),
        ("explain --text 犬 --lang ja", "語彙"),
        ("explain --preset nothing", "japanese-mini"),
        ("explain --source absent.py", "absent.py"),
        ("export attn 0", "--format"),
        ("export attn -o a.svg", "anatomy export attn 0"),
        ("export attn 0 -o absent/a.svg", "absent"),
        ("build absent", "absent is not a folder"),
        ("build .", "no presets"),
        ("serve --port 70000", "70000"),
    ],
)
def test_bad_input_gets_one_message_that_names_the_cause(command, line, cause):
    status, out, err = command(line)
    assert (status, out) == (1, "")
    assert cause in err
    assert err.count("\n") == 1


def test_serve_says_that_a_port_is_taken(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = command(f"serve --port {taken.getsockname()[1]}")
    assert status == 1
    assert "--port" in err


def test_build_leaves_another_site_alone(command, tmp_path):
    (tmp_path / "index.html").write_text("my home page")
    assert "another site" in command("build --out .")[2]
    assert (tmp_path / "index.html").read_text() == "my home page"


def test_a_missing_node_gets_one_clear_line(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(anatomy.AnatomyError, match=r"Node\.js 20 or later"):
        tools.program.__wrapped__("node")


def test_only_a_teachers_presets_and_lessons_are_published(tmp_path):
    own = {
        "translate.py": load_preset("japanese-mini").recipe,
        "mine.json": to_json(load_preset("random")),
        "lessons/extra.md": "# Extra",
        "lessons/.draft.md": "# Draft",
        "marks.csv": "name,mark",
        "notes.md": "private",
    }
    tools.write_tree(tmp_path, {name: text.encode() for name, text in own.items()})
    built_in, files = presets(None), presets(tmp_path)
    added = {"presets/translate.py", "presets/mine.json", "presets/lessons/extra.md"}
    assert files.keys() - built_in.keys() == added
    assert built_in.keys() - files.keys() == {"presets/translate.json"}
    assert json.loads(files["presets/index.json"])[-1]["name"] == "mine"


def test_a_teachers_broken_preset_stops_the_build_and_is_named(command, tmp_path):
    (tmp_path / "broken.json").write_text("{")
    status, _, err = command("build .")
    assert status == 1
    assert "broken.json" in err
    assert not (tmp_path / "_site").exists()
