"""Exported searches in their own runtimes."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from runtimes import RUNTIMES, need, run_export, run_harness
from search_engines import HARNESSES
from search_games import MARKET, PILE, clueless, states_of, trained

import evoarena
from evoarena import Env, InputError
from evoarena.players.search.searcher import Searcher

pytestmark = pytest.mark.slow


def run_search(world, agent, language, starts=(), fault=0):
    export, harness, _, commands = RUNTIMES[language]
    need(commands[0].split()[0])
    evoarena.export(agent, to=language, out=export, game=world)
    Path(harness).write_text(HARNESSES[language])
    Path("input.txt").write_text(" ".join(map(str, [int(world is PILE), fault, *starts])))
    lines = [line.partition(":") for line in run_harness(language).splitlines()]
    (answer,) = (text for kind, _, text in lines if kind == "test")
    return answer, [list(map(float, text.split())) for kind, _, text in lines if kind == "move"]


@pytest.mark.parametrize("language", RUNTIMES)
@pytest.mark.parametrize("world", [PILE, MARKET], ids=["pile", "market"])
def test_it_passes_its_self_test_and_finds_exactly_what_ours_does(language, world):
    agent = (clueless(PILE, np.random.default_rng(0)) if world is PILE else trained(MARKET)).thinking(1500)
    starts = list(range(4, 21) if world is PILE else range(5))
    env = Env(world, len(starts))
    states_of(env)["left" if world is PILE else "offer"] = starts
    ours = [Searcher(env._batch, agent, seed=5).thoughts(env._batch, episode, 0) for episode in range(len(starts))]
    answer, moves = run_search(world, agent, language, starts)
    assert answer == ""
    assert moves == [pytest.approx([one.option, one.positions, one.values[one.option]], abs=1e-13) for one in ours]


@pytest.mark.parametrize(
    ("language", "fault", "named"),
    [
        *((language, 1, "episode 1, step 0: the sense 'left' is 0.") for language in RUNTIMES),
        ("js", 2, "is allowed is 0, and in evoarena 1"),
        ("js", 3, "the winner is"),
        ("js", 4, "`copy` changes the state"),
        ("js", 5, "the search's option"),
        ("js", 6, "episode 1, step 0: a reward is"),
    ],
)
def test_the_self_test_names_the_first_difference_in_an_engines_rules(language, fault, named):
    world = PILE if fault < 5 else MARKET
    assert named in run_search(world, trained(world), language, fault=fault)[0]


@pytest.mark.parametrize("language", RUNTIMES)
def test_the_policy_of_tuples_is_exported_too(language):
    agent, senses = trained(MARKET), np.random.default_rng(0).integers(-2, 20, (12, 2)) / 16
    lines = [*(("step", row) for row in senses), ("test",)]
    *outputs, (error, _) = run_export(agent, language, lines, role_name := "guest", game=MARKET)
    brain = agent.role(role_name).brain()
    assert np.abs(np.array(outputs) - [brain.step(row) for row in senses]).max() < 1e-4 > error


def test_onnx_has_the_policy_and_says_so():
    agent, said, senses = trained(PILE), [], np.float32(np.arange(-2, 25)[:, None] / 20)
    evoarena.export(agent, to="onnx", out="pile.onnx", game=PILE, notify=said.append)
    (outputs,) = onnxruntime.InferenceSession("pile.onnx").run(None, {"senses": senses})
    assert outputs == pytest.approx(np.array([agent.brain().step(row) for row in senses]), abs=1e-4)
    assert any("Its search is only in the exports of code" in line for line in said)


def test_without_its_game_or_all_roles_the_search_is_not_exported_in_silence():
    agent, said = evoarena.Agent(**vars(trained(MARKET)) | {"game": None}), []
    with pytest.raises(InputError, match="--think 0"):
        evoarena.export(agent, to="js", out="a.js")
    for options in ({"think": 0}, {"role": "host"}):
        evoarena.export(agent, to="js", out="a.js", notify=said.append, **options)
        assert "class Search {" not in Path("a.js").read_text()
    assert any("The search is left out" in line for line in said)
