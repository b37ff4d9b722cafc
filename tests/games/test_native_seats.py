"""A C game with turns, teams and roles, against its twin in Python."""

from pathlib import Path

import numpy as np
import pytest
from runtimes import need
from seat_games import RAID
from support import SMALL_GAME, build

import evoarena
from evoarena import Env, InputError, Player

pytestmark = pytest.mark.slow

SOURCE = Path(__file__).with_name("raid.c")
STRICT = "-pedantic", "-Wall", "-Wextra", "-Werror"


@pytest.mark.parametrize("language", [["-std=c99"], ["-x", "c++", "-std=c++11"]], ids=["c99", "c++"])
def test_a_c_game_steps_redeals_clicks_and_ends_as_its_python_twin(language):
    if "c++" in language:
        need("c++")
    envs = [Env(game, count=64) for game in (build(SOURCE, *language, *STRICT), RAID)]
    assert envs[0]._game.spec == envs[1]._game.spec
    courses = []
    for env in envs:
        players, course = [Player("lunge"), Player("random"), Player("random")], []
        while not env.is_over().all():
            seats = np.tile([True, False, False], (64, 1)) & env.acting()
            env._batch.redeal(seats, dice := np.arange(64 * 3, dtype=np.uint64).reshape(64, 3))
            actions = np.stack([player.decide(env, seat) for seat, player in enumerate(players)], axis=1)
            course += [dice, env.acting(), env.senses(), env.legal(), actions, *env.step(actions), env.winner()]
        courses.append([table.tolist() for table in course])
        assert set(env.winner()) == {-1, 0, 1}
        assert [env._batch.click(0, x, 0.5) for x in (-0.5, 0.5, 2.5, 3.5)] == [-1, 0, 2, -1]
    assert courses[0] == courses[1]


def test_a_c_game_with_roles_trains_as_its_python_twin():
    c, python = (evoarena.train(game, epochs=4, settings=SMALL_GAME, workers=1) for game in (build(SOURCE), RAID))
    assert (c.digest, c.agent_steps, c.champion.roles) == (python.digest, python.agent_steps, ("hero", "guard"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("? -1 : 1;", "? -1 : 2;", "winner"),
        ("{0, 1, 1}", "{0, 2, 2}", "teams are numbered from 0 without gaps"),
        ('"guard", "guard"}', '"guard", NULL}', "each of roles is a name"),
        ("NULL, 3}", "NULL, -3}", "the choice 'target' needs"),
        ("NULL, 3}", "NULL, 2000000000}", "over 8,192 options"),
        ("false, redeal", "true, redeal", "give one of the two"),
    ],
)
def test_a_fault_in_what_version_2_adds_is_named(old, new, message):
    Path("game.c").write_text(SOURCE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        evoarena.check(build("game.c"))
