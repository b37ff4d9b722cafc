import numpy as np
import pytest

from evoarena import pods
from evoarena.worlds.pods.bots import genetic_planner
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters, follow_heuristic
from evoarena.worlds.pods.sim.records import new_commands, new_course, starting_grid
from evoarena.worlds.pods.sim.rule_numbers import SHIELD

QUICK = pods.Effort(simulations=200)
COURSE = new_course(((0, 0), (10_000, 0), (10_000, 6000)), 3)


def habit(*states):
    """The heuristic's two commands, with pods given as dictionaries and the rest far away."""
    grid, commands = starting_grid(COURSE), new_commands()
    grid["x"], grid["y"], grid["heading"], grid["boost_spent"] = [0, -9000, -20_000, -30_000], 0, 0, 1
    for index, state in enumerate(states):
        for key, value in state.items():
            grid[key][index] = value
    follow_heuristic(grid, 0, COURSE, HeuristicParameters(), commands)
    return commands


def test_the_racer_follows_the_source_s_rules():
    far = habit({})[0]
    assert (far["thrust"], far["x"], 0 < far["y"] < 600) == (200, 10_000, True)  # at the edge nearer the next
    assert habit({"heading": 2.5})[0]["thrust"] == 0
    assert 0 < habit({"x": 8800, "heading": 0.6})[0]["thrust"] < 200
    coasting, touching = habit({"x": 8400, "vx": 600})[0], habit({"x": 9400, "vx": 600})[0]
    assert (coasting["y"], coasting["thrust"], touching["y"], touching["thrust"]) == (6000, 0, 6000, 200)
    assert habit({"vx": 700}, {}, {"x": 1500, "vx": -700})[0]["kind"] == SHIELD


def test_the_pod_behind_takes_post_and_then_rams():
    racer = {"progress": 2, "x": 30_000}
    assert 8000 < habit(racer, {"x": 10_000, "y": 4000}, {"x": 0})[1]["x"] < 10_000
    assert habit(racer, {"x": 9200}, {"x": 7000, "y": 500})[1][["x", "y"]].tolist() == (7000, 500)
    assert habit({"x": 9200}, racer, {"x": 7000, "y": 500})[0][["x", "y"]].tolist() == (7000, 500)


def test_the_genetic_planner_keeps_its_safety_and_improves_on_it():
    def planned(simulations):
        effort = pods.Effort(simulations=simulations, horizon=5)
        planner = genetic_planner.GeneticPlanner(COURSE, starting_grid(COURSE), effort, np.random.default_rng(0))
        planner.choose(starting_grid(COURSE), 0, 0.0)
        return planner.state

    short, long = planned(1), planned(2000)
    assert long.genomes.shape[1:] == (5, 2, 3)
    assert np.array_equal(short.genomes[genetic_planner.SAFETY], long.genomes[genetic_planner.SAFETY])
    assert long.scores[: genetic_planner.SAFETY].max() > long.scores[genetic_planner.SAFETY] + 100


@pytest.mark.slow
def test_each_bot_beats_the_one_before_it():
    assert pods.match(["genetic", "heuristic"], games=6, laps=2, effort=pods.Effort(simulations=600)).wins[0] >= 5
    assert pods.match(["champion", "genetic"], games=4, laps=2, effort=QUICK).wins[0] >= 3


@pytest.mark.parametrize("number", [2, 10, 13])
def test_the_champion_is_faster_than_the_heuristic_in_time_attack(number):
    assert pods.time_attack("champion", number, effort=QUICK) < pods.time_attack("heuristic", number)


def test_a_bot_tracks_what_the_protocol_hides():
    race, shields, believed = pods.Race(5, laps=2), [], []
    bots = [pods.Bot("genetic", race, QUICK), pods.Bot("heuristic", race, QUICK)]
    while not race.end:
        moves = [move for team, bot in enumerate(bots) for move in bot.answer(race.observe(team))]
        known, true = bots[0]._tracker.pods, race._pods
        assert known[["progress", "clock"]].tolist() == true[["progress", "clock"]].tolist()
        assert (
            known[["heading", "shield", "boost_spent"]][:2].tolist()
            == true[["heading", "shield", "boost_spent"]][:2].tolist()
        )
        hit = (true["shield"][2:] == 3) & (true["impulse"][2:] > 0)
        shields += hit[hit].tolist()
        believed += (known["shield"][2:][hit] == 3).tolist()
        race.step(moves)
    assert sum(believed) >= 0.8 * len(shields) > 0
    assert known["boost_spent"].tolist() == true["boost_spent"].tolist()
