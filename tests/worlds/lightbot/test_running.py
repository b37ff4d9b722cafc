import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cli, lightbot_boards

from evoarena import InputError, lightbot
from evoarena.bench.lightbot import interpret
from evoarena.lightbot import Board
from evoarena.worlds.lightbot.board_files import BUILT_IN

EXAMPLE = "name: example\nfacing: east\n0@ 0  1*\n.  .  2\n0  3* 3\n"
PUBLISHED = {
    "original-03": "main: F J J F X L F X F X",
    "original-06": "main: F J J R J 1 R F F F R 1 | f1: J X 2 R X | f2: J L F F F",
    "original-10": "main: 1 L F 2 R J L J 2 F F X | f2: L J J F R J J | f1: F F F J 2 F L X",
}


def test_every_record_and_published_program_wins(shared):
    records = list(csv.DictReader((shared / "lightbot/records.csv").read_text().splitlines()))
    for row in records:
        outcome = lightbot.run(shared / f"lightbot/boards/{row['board']}.txt", row["program"])
        assert (outcome.solved, outcome.length, outcome.program) == (True, int(row["length"]), row["program"])
    assert len(records) == 38
    assert all(lightbot.run(shared / f"lightbot/boards/{name}.txt", text).solved for name, text in PUBLISHED.items())


def test_other_projects_maps_are_the_matching_text_boards(shared):
    pairs = [("haan-maps.txt", n, f"haan-{n:02d}") for n in range(16)]
    for file, entry, name in [*pairs, ("correa-maps.json", 8, "correa-02"), ("correa-cgc-maps.json", 14, "correa-00")]:
        theirs, ours = (
            lightbot.load_board(shared / "lightbot/foreign" / file, entry=entry),
            lightbot.load_board(shared / f"lightbot/boards/{name}.txt"),
        )
        assert vars(theirs) | {"name": ""} == vars(ours) | {"name": ""}


def test_a_json_map_counts_rows_from_the_bottom():
    rows = [[{"h": "1", "t": "b"}], [{"h": 2, "t": "l"}]]
    Path("maps.json").write_text(json.dumps([{"map": rows, "position": {"x": 0, "y": 1}, "direction": 0}] * 2))
    assert str(lightbot.load_board("maps.json", entry=1)) == "name: maps-01\nfacing: south\n1@\n2*\n"
    with pytest.raises(InputError, match="holds 2 maps"):
        lightbot.load_board("maps.json")


@given(lightbot_boards(), st.text("FJXLR12", max_size=12), st.text("FJXLR2", max_size=8), st.text("FJXLR", max_size=8))
def test_the_simulator_agrees_with_a_plain_interpreter(board, main, f1, f2):
    assert lightbot.run(board, f"main: {main} | f1: {f1} | f2: {f2}").dark == interpret(board, [main, f1, f2])


@given(lightbot_boards(), st.lists(st.text("FJXXLR12", min_size=1, max_size=5), min_size=3, max_size=3))
def test_recursion_wins_exactly_when_a_long_expansion_does(board, routines):
    pending, actions = routines[0], ""
    for _ in range(3000):
        if pending:
            head, pending = pending[0], pending[1:40]
            pending, actions = (routines[int(head)] + pending, actions) if head in "12" else (pending, actions + head)
    outcome = lightbot.run(board, "|".join(routines), settings={"recursion": True})
    assert outcome.solved == (interpret(board, [actions]) == 0)
    assert outcome.loops == (bool(pending) and not outcome.solved)


def test_the_win_is_instant_and_a_second_light_undoes_the_first():
    assert lightbot.run(Board.parse("0@ 0*"), "F X X").solved
    assert lightbot.run(Board.parse("0*@ 0*"), "X X F X").dark == 1


@pytest.mark.parametrize(
    "text",
    [
        EXAMPLE.upper().replace("EXAMPLE", "example"),
        "\ufeff" + EXAMPLE.replace("\n", "\r\n\r\n"),
        EXAMPLE.replace("  ", "\t"),
        "name: example,,\nfacing: east,,\n0@,0,1*\n.,.,2\n0,3*,3\n,,\n",
    ],
)
def test_boards_work_as_people_save_them(text):
    Path("board").write_text(text, encoding="utf-8", newline="")
    assert lightbot.load_board("board") == Board.parse(EXAMPLE)


@pytest.mark.parametrize("text", ["\ufeffMain: f,j\tx\r\n\r\nF1: r 2\r\n", "FJX|R2", "f1: R f2 | main: F J X | f2:"])
def test_programs_work_as_people_write_them(text):
    assert lightbot.run("porch", text).program == "main: F J X | f1: R 2 | f2:"


@pytest.mark.parametrize(
    ("board", "program", "cause"),
    [
        ("0@ 0\n\n0* 0 0", "X", "line 3: has 3 cells, and line 1 has 2"),
        ("0 0*", "X", "start, marked @"),
        ("0@ 0 2*", "X", "lamp at row 1, column 3 cannot be reached"),
        ("0@ 0 q*", "X", "line 1, cell 3"),
        ("0@ 0*", "main: 1 | f1: FFFFFFFFX", "f1 has 9 commands, and only 8 slots"),
        ("0@ 0*", "main: 2 | f2: F 1", "f2, slot 2: f2 may not call f1"),
        ("0@ 0*", "main: F W", "main, slot 2: 'W'"),
    ],
)
def test_bad_input_is_named_with_its_place(board, program, cause):
    with pytest.raises(InputError, match=cause):
        lightbot.run(Board.parse(board), program)


def test_exit_statuses_and_slot_settings():
    long = "main: R R R R R R R R R R R R F F F X"
    assert [cli("lightbot", "run", "porch", text).returncode for text in ("FFFX", "FFX", long)] == [0, 1, 2]
    assert json.loads(cli("lightbot", "run", "porch", long, "--set=main_slots=16", "--json").stdout)["length"] == 16


def test_a_dozen_boards_ship_and_read_back_from_their_text():
    assert len(BUILT_IN) == 12
    assert all(Board.parse(str(board)) == board for board in map(lightbot.load_board, BUILT_IN))
