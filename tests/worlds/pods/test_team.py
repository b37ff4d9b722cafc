import dataclasses
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from evoarena.worlds.pods.team.pilot import Pilot
from support import FIXTURES, cli

import evoarena
from evoarena import Agent, InputError, pods
from evoarena.games.rounds import Round
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.lanes import lane_numbers
from evoarena.kernels.records import lanewise
from evoarena.worlds.pods.bots import sketch
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters, follow_heuristic
from evoarena.worlds.pods.sim.protocol import Move
from evoarena.worlds.pods.sim.race import pods_to_steer
from evoarena.worlds.pods.sim.records import new_commands
from evoarena.worlds.pods.team import flying, races, role_networks, team_channels
from evoarena.worlds.pods.team.team_game import TeamGame

PATIENT = {"limit_ms": 20_000, "first_limit_ms": 60_000}
CHAMPION = Agent.load(team_channels.CHAMPION_FILE)


def test_the_team_s_network_is_its_two_roles_side_by_side():
    senses = np.random.default_rng(0).normal(size=(2, len(team_channels.SENSES)))
    apart = np.concatenate([*map(flying.think, team_channels.roles_of(CHAMPION).layers(), senses)])
    assert CHAMPION.brain().step(senses.ravel()) == pytest.approx(apart, abs=1e-3)


@entry_point
def react(state, role):
    for index in range(4):
        sketch.find_goals(lanewise(state.start[index]), state.route)
    role_networks.react(state.start, role, role == 0, state.weights[role], state.buffers, lane_numbers() >= 0.0)


def test_the_pilot_senses_what_training_does_from_the_grid_to_the_finish():
    race, networks, errors, powers = pods.Race(2), team_channels.champion_roles().layers(), [], set()
    pilot, rival = Pilot(np.ravel(race.checkpoints), race.laps), pods.Bot("heuristic", race)
    planner = pods.Bot("champion", race)._planner
    while not race.end:
        seen = race._pods.copy()
        seen["heading"] = np.radians(np.array(race.observe(0))[:, 4])
        planner._cast_roles(seen := races.facing_goals(seen, race.turn))
        planner._set_start(seen)
        moves = flying.answer(pilot, networks, race.observe(0))
        is_relieved = race.clocks[0] < races.LAST_MINUTE  # the pilot's pods then swap roles, and the search's do not
        for role, expected in enumerate([] if is_relieved else pilot._senses.reshape(2, -1)):
            react(planner._state, role)
            errors.append(np.abs(planner._state.buffers.values[: len(expected), 0] - expected).max())
        powers |= {move.split()[2] for move in moves}
        race.step(moves + rival.answer(race.observe(1)))
    assert (race.winner, race.end, {"SHIELD", "BOOST"} <= powers) == (0, "finish", True)
    assert len(errors) > 200 and max(errors) < 1e-3


def test_the_other_pod_has_a_try_when_the_clock_runs_low():
    race, racers = pods.Race(1), []
    pilot = Pilot(np.ravel(race.checkpoints), race.laps)
    while not race.end:
        flying.answer(pilot, team_channels.champion_roles().layers(), race.observe(0))
        racers.append((pilot._racer, race.clocks[0] < races.LAST_MINUTE))
        race.step(["0 0 0"] * 4)
    assert set(racers) == {(0, False), (1, True)}


def test_races_in_batches_end_as_they_do_one_at_a_time():
    episodes, expected = Round.of(np.arange(10), ["heuristic"]), []
    played = TeamGame().play_fused("heuristic", None, episodes)
    for seed, seat in zip(episodes.seeds.tolist(), episodes.teams, strict=True):
        race, commands = pods.Race(races.map_of(seed)), new_commands()
        while not race.end:
            for team in range(2):
                follow_heuristic(pods_to_steer(race), team, race._course, HeuristicParameters(), commands)
            race.step([str(Move(*command)) for command in commands.tolist()])
        expected.append((1 if race.winner == seat else -1, race.turn))
    assert list(zip(played.own[0], played.steps[0], strict=True)) == expected
    assert TeamGame().play_fused(CHAMPION, CHAMPION.genome[None], episodes).own.tolist() == [[1] * 10]


def moves_in(folder):
    return [[turn["moves"] for turn in next(pods.replay(file))["turns"]] for file in sorted(Path(folder).glob("*.gz"))]


@pytest.mark.parametrize(("agent", "bot"), [("champion", "policy"), [str(FIXTURES / "pod-team-run-v1")] * 2])
def test_both_exports_make_the_moves_of_the_agent_in_the_arena(agent, bot):
    pods.export(agent, to="python", out="bot.py")
    pods.export(agent, to="cpp", out="bot.cpp")
    assert "evoarena" not in Path("bot.py").read_text().partition("\n")[2]
    bots = [bot, "bot.py"]
    if shutil.which("g++"):
        subprocess.run(["g++", "-std=gnu++17", "-Wall", "-Wextra", "-Werror", "bot.cpp", "-o", "bot"], check=True)
        bots.append("./bot")
    for number, one in enumerate(bots):
        result = pods.match([one, "policy"], games=4, replays=f"games-{number}", **PATIENT)
        assert (result.faults, result.warnings) == ([], [])
        assert moves_in(f"games-{number}") == moves_in("games-0")
    assert min(map(len, moves_in("games-0"))) > 50


@pytest.mark.slow
def test_a_team_learns_to_race_and_is_then_a_bot():
    settings = {"population_size": 64, "dense_layers": [8], "opponents": 2, "validation_episodes": 16, "turns": 40}
    result = pods.train(run="team", epochs=200, settings=settings | {"learning_rate": 0.05, "sigma": 0.1})
    assert result.champion.about["validation"]["wins_against_random"] == 1
    assert pods.time_attack("team", 4) < 2 * pods.time_attack("heuristic", 4)
    race = pods.Race(4)
    answer = cli("pods", "bot", "team/champion.json", "--simulations=1", input=race.question(0)).stdout
    assert len(answer.splitlines()) == 2
    assert evoarena.evaluate("team", against="random", episodes=8).wins[0] == 8
    assert evoarena.audit(result).passed


def test_what_is_no_team_or_too_large_is_refused():
    dataclasses.replace(CHAMPION, genome=CHAMPION.genome + 0.01).save("mixed.json")
    large = team_channels.team_network([64, 64])
    weights = np.random.default_rng(0).normal(size=team_channels.places(large).shape)
    dataclasses.replace(CHAMPION, network=large, genome=team_channels.team_genome(large, weights)).save("large.json")
    Path("mine.py").write_text("print('my own bot')")
    for agent, out, cause in [
        (FIXTURES / "kart-run-v1", "bot.py", "is an agent of 'kart', not a team"),
        ("mixed.json", "bot.py", "weights between"),
        ("large.json", "bot.py", "the contest takes 100,000"),
        ("champion", "mine.py", "not written by evoarena"),
    ]:
        with pytest.raises(InputError, match=cause):
            pods.export(agent, to="python", out=out)
    assert not Path("bot.py").exists()
    with pytest.raises(InputError, match="not a team"):
        pods.match([str(FIXTURES / "kart-run-v1"), "heuristic"])
    with pytest.raises(InputError, match="does not apply to a team"):
        pods.train(settings={"lstm_layers": 1})
