"""Training a team, and its file to submit."""

import dataclasses
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import FIXTURES, cli

import evoarena
from evoarena import Agent, InputError, pods
from evoarena.brains.network import Dense, Network
from evoarena.worlds.pods.team.teams import champion_file

PATIENT = {"limit_ms": 20_000, "first_limit_ms": 60_000}
CHAMPION = Agent.load(champion_file("legend"))
OLD_RUN = FIXTURES / "pod-team-run-v1"
TINY = {"dense_layers": [4], "parallel_episodes": 4, "validation_episodes": 2}


def moves_in(folder):
    return [[turn["moves"] for turn in next(pods.replay(file))["turns"]] for file in sorted(Path(folder).glob("*.gz"))]


def built(source):
    """Without optimisation flags, as the contest builds it."""
    if not shutil.which("g++"):
        pytest.skip("needs g++")
    subprocess.run(["g++", "-std=gnu++17", "-Wall", "-Wextra", "-Werror", source, "-o", "bot"], check=True)
    return "./bot"


@pytest.mark.parametrize(("agent", "league"), [("policy", "legend"), ("policy", "gold"), (str(OLD_RUN), "legend")])
def test_both_exports_make_the_moves_of_the_team_in_the_arena(agent, league):
    pods.export(agent, to="python", out="bot.py", league=league)
    pods.export(agent, to="cpp", out="bot.cpp", league=league, search_ms=0)
    assert "evoarena" not in Path("bot.py").read_text().partition("\n")[2]
    for number, bot in enumerate([agent, "bot.py", built("bot.cpp")]):
        result = pods.match([bot, "heuristic"], games=2, league=league, replays=f"games-{number}", **PATIENT)
        assert (result.faults, result.warnings) == ([], [])
        assert moves_in(f"games-{number}") == moves_in("games-0")
    assert min(map(len, moves_in("games-0"))) > 50


@pytest.mark.slow
def test_the_entry_searches_and_so_beats_its_own_networks():
    pods.export("champion", to="cpp", out="bot.cpp")
    assert len(Path("bot.cpp").read_text()) < 100_000
    # A count of rollouts in place of the clock, so that the games repeat on any machine.
    timed = "while (std::chrono::steady_clock::now() < deadline)"
    Path("bot.cpp").write_text(
        Path("bot.cpp").read_text().replace(timed, "(void)deadline; for (int n = 0; n < 12; n++)")
    )
    assert pods.match([built("bot.cpp"), "policy"], games=6, laps=2, **PATIENT).wins[0] >= 5


@pytest.mark.parametrize("bot", ["heuristic", "genetic", "policy", "champion"])
def test_in_gold_every_bot_finishes_with_a_thrust_of_at_most_100(bot):
    race = pods.Race(4, laps=1, league="gold")
    bots, powers = [pods.Bot(bot, race, pods.Effort(simulations=16)) for _ in range(2)], set()
    while not race.end:
        moves = [move for team in range(2) for move in bots[team].answer(race.observe(team))]
        powers |= {int(power) for move in moves if (power := move.split()[2]).isdigit()}
        race.step(moves)
    assert (race.end, max(powers)) == ("finish", 100)


@pytest.mark.parametrize(("league", "count"), [("gold", 0), ("legend", 1)])
def test_a_match_says_when_a_team_is_outside_its_league(league, count):
    notices = []
    pods.match(
        [str(champion_file("gold")), "heuristic"], games=1, laps=1, league=league, workers=1, notify=notices.append
    )
    assert sum("trained in the gold league" in notice for notice in notices) == count


def test_gold_refuses_more_thrust_and_a_second_boost_gives_100():
    race, twin = pods.Race(4, league="gold"), pods.Race(4, league="gold")
    with pytest.raises(InputError, match="at most 100, not 200"):
        race.step(["0 0 200"] * 4)
    for one, second in ((race, "BOOST"), (twin, "100")):
        one.step(["0 0 BOOST"] * 4)
        one.step([f"0 0 {second}"] * 4)
    assert race.pods == twin.pods


def test_a_run_keeps_its_league_and_so_does_its_export():
    pods.train(run="team", league="gold", epochs=1, settings=TINY)
    assert pods.train(run="team", epochs=2).champion.about["settings"]["league"] == "gold"
    pods.export("team", to="cpp", out="bot.cpp", notify=pytest.fail)
    assert "Gold league" in Path("bot.cpp").read_text()
    pods.export("team", to="cpp", out="bot.cpp", league="legend", notify=(notices := []).append)
    assert "trained in the gold league" in notices[0]
    with pytest.raises(InputError, match="cannot change league"):
        pods.train(run="team", league="legend", epochs=3)
    with pytest.raises(InputError, match="bronze league has one"):
        pods.train(league="bronze")


def test_the_settings_of_version_0_2_0_still_train_a_team():
    settings = {"population_size": 2, "opponents": 1, "turns": 40, "dense_layers": [2], "validation_episodes": 2}
    result = pods.train(run="team", epochs=1, settings=settings, notify=(notices := []).append)
    assert "optimizer" in result.champion.about["settings"]
    assert any("`turns` is ignored" in notice for notice in notices)
    assert pods.match(["team", "heuristic"], games=1, laps=1).wins == [0, 1]


def test_the_newest_run_is_resumed_even_if_it_is_of_version_0_2_0():
    run = shutil.copytree(OLD_RUN, Path("runs/pod-team/run-20260101-120000"))
    result = pods.train(epochs=3)
    assert (result.run, result.resumed_from, result.champion.senses) == (run, 2, Agent.load(OLD_RUN).senses)
    assert pods.match([str(run), "heuristic"], games=1, laps=1).wins == [0, 1]


@pytest.mark.slow
def test_a_team_learns_to_race_and_is_then_a_bot():
    result = pods.train(run="team", epochs=24, settings={"validation_episodes": 16, "validate_every": 24})
    assert result.champion.about["validation"]["wins_against_random"] == 1
    assert pods.time_attack("team", 4) < 2 * pods.time_attack("heuristic", 4)
    answer = cli("pods", "bot", "team/champion.json", "--simulations=1", input=pods.Race(4).question(0)).stdout
    assert len(answer.splitlines()) == 2
    assert evoarena.evaluate("team", against="random", episodes=8).wins[0] == 8
    assert evoarena.export("team", to="js", out="team.js")


def test_what_is_no_team_or_too_large_is_refused():
    old = Agent.load(OLD_RUN)
    dataclasses.replace(old, genome=old.genome + 0.01).save("mixed.json")
    large = Network(CHAMPION.network.inputs, [Dense(128), Dense(128), CHAMPION.network.layers[-1]])
    dataclasses.replace(CHAMPION, network=large, genome=np.ones(2 * large.genes)).save("large.json")
    Path("mine.py").write_text("print('my own bot')")
    for agent, options, cause in [
        (FIXTURES / "kart-run-v1", {}, "is an agent of 'kart', not a team"),
        ("mixed.json", {}, "weights between"),
        ("large.json", {}, "the contest takes 100,000"),
        ("champion", {"out": "mine.py"}, "not written by evoarena"),
        ("champion", {"search_ms": 5}, "too slow to search"),
        ("champion", {"to": "cpp", "out": "bot.cpp", "search_ms": 80}, "under the turn's 75 ms"),
    ]:
        with pytest.raises(InputError, match=cause):
            pods.export(agent, **{"to": "python", "out": "bot.py"} | options)
    assert not Path("bot.py").exists()
    with pytest.raises(InputError, match="not a team"):
        pods.match([str(FIXTURES / "kart-run-v1"), "heuristic"])
