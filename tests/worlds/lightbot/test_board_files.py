import json

import pytest

from evoarena import InputError
from evoarena.lightbot import Board
from evoarena.worlds.lightbot.board_files import parse_board


@pytest.mark.parametrize(
    ("tile", "fields", "cause"),
    [
        ({"t": "e"}, {}, "row 1, column 1 is a lift"),
        ({"t": "p"}, {}, "unknown type 'p'"),
        ({"to": [1, 1]}, {}, "row 1, column 1 has 'to'"),
        ({"h": 1.5}, {}, "1.5, which is not a whole number"),
        ({}, {"portals": []}, "the map has 'portals'"),
        ({}, {"position": {"x": 0, "y": 0, "z": 2}}, "position has 'z'"),
        ({}, {"direction": 4}, "not 4"),
    ],
)
def test_a_map_with_rules_that_we_do_not_know_is_refused(tile, fields, cause):
    rows = [[{"h": 1, "t": "b"} | tile, {"h": 1, "t": "l"}]]
    text = json.dumps({"map": rows, "position": {"x": 0, "y": 0}, "direction": 1, "medals": {}} | fields)
    with pytest.raises(InputError, match=cause):
        parse_board(text, name="mine", entry=None)


@pytest.mark.parametrize("mark", ",;\t")
def test_an_empty_cell_of_a_spreadsheet_is_a_hole(mark):
    assert Board.parse(",0@,,,\n,0,0,,\n,,0,0,\n,,,0*,".replace(",", mark)) == Board.parse(
        "0@ . .\n0 0 .\n. 0 0\n. . 0*"
    )


@pytest.mark.parametrize(
    ("text", "cause"), [("0@,,0*\n0,0", "line 1: has an empty cell"), ("facing: n\nfacing: s\n0@ 0*", "given twice")]
)
def test_a_board_with_two_readings_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Board.parse(text)


def test_a_guessed_facing_is_told():
    said = []
    for text in ("0@ 0*", "Facing = east # as usual\n0@ 0* # one row"):
        assert parse_board(text, name="", entry=None, notify=said.append).facing == "east"
    assert len(said) == 1 and "faces east" in said[0]
