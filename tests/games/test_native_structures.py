"""A C game whose senses are a grid and entities, against its twin in Python."""

from pathlib import Path

import numpy as np
import pytest
from shaped_games import CROWD
from support import build

import evoarena
from evoarena import Env, InputError
from evoarena.games.native.shared_library import SharedLibrary
from evoarena.games.senses import Entities, Grid

pytestmark = pytest.mark.slow

SOURCE = Path(__file__).with_name("crowd.c")


def spec_after(*edits):
    text = SOURCE.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    Path("game.c").write_text(text)
    return SharedLibrary(str(Path(build("game.c")).resolve())).spec


def test_a_c_game_with_structures_senses_and_trains_as_its_python_twin():
    games = build(SOURCE, "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"), CROWD
    c, python = (Env(game, count=32) for game in games)
    assert c._game.spec == python._game.spec
    for actions in np.random.default_rng(0).uniform(-1, 1, (3, 32, 1, 1)):  # a smaller crowd must leave no trace
        assert np.array_equal(c.senses(), python.senses())
        assert c.step(actions)[0] == pytest.approx(python.step(actions)[0], abs=1e-6)
        c.reset()
        python.reset()
    c, python = (evoarena.train(game, epochs=1, workers=1).champion for game in games)
    assert len(c.network.encoders) == 2
    assert (c.network, c.genome) == (python.network, pytest.approx(python.genome, abs=1e-3))


def test_structures_lie_where_senses_names_them():
    spec = spec_after(('{"people", "lamps",', '{"wind", "lamps", "clock", "people",'), (".planes = 2", ".kinds = 4"))
    assert spec.structures == ((1, Grid("lamps", 3, 3, kinds=4)), (11, Entities("people", 5, ["x", "y"])))
    assert (spec.senses[10], len(spec.senses)) == ("clock", 26)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('{"people", "lamps",', '{"people", "lamp",', "'lamps' must be in senses once"),
        ('{"people", "lamps",', '{"people", "lamps", "people",', "'people' must be in senses once"),
        ('{{"lamps", 3', '{{"people", 3', "two grids or entities are called 'people'"),
        (".planes = 2", ".kinds = 2, .planes = 2", "either kinds or planes"),
        ("3, 3, .planes", "3, 0, .planes", "the columns of 'lamps'"),
        ("3, 3, .planes", "4000, 4000, .planes", "at most 4096 senses"),
        ("5, fields", "-5, fields", "the most of 'people'"),
    ],
)
def test_a_fault_in_a_structure_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        spec_after((old, new))
