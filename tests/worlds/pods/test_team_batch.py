"""Pod racing as an Env, and the pilot that senses and steers in it."""

import numpy as np
import pytest

from evoarena import Env, Player, pods
from evoarena.kernels.compiler import entry_point
from evoarena.worlds.pods.pilot import model, sensing
from evoarena.worlds.pods.pilot.tables import FULL_THRUST, NOW, RAISE_SHIELD, SENSE_COUNT, USE_BOOST, as_pilot
from evoarena.worlds.pods.team.team_batch import map_of
from evoarena.worlds.pods.team.teams import champion_file

CHAMPION = champion_file("legend")


def step(env, teams):
    return env.step(np.stack([teams[seat // 2].decide(env, seat) for seat in range(4)], axis=1))


def race(env, teams, turns=2000):
    while not env.is_over().all() and (turns := turns - 1):
        step(env, teams)
    return env.winner().tolist()


@pytest.mark.parametrize(("better", "worse"), [("heuristic", "random"), (CHAMPION, "heuristic")])
def test_the_better_team_wins_by_its_actions_from_either_side(better, worse):
    for team in range(2):
        env = Env("pods", count=2, notify=pytest.fail)
        assert race(env, [Player(better), Player(worse)][:: 1 - 2 * team]) == [team] * 2


def test_a_racer_is_paid_for_its_progress_and_the_foes_blocker_pays_for_it():
    env, teams = Env("pods"), [Player("heuristic")] * 2
    rewards = np.array([step(env, teams)[0][0] for _ in range(20)])
    assert rewards[:, 0] == pytest.approx(-rewards[:, 3])
    assert rewards[:, 2] == pytest.approx(-rewards[:, 1])
    assert np.ptp(rewards[:, 0]) > 0.01


def test_a_copy_goes_on_as_the_original_does_and_apart_from_it():
    env, teams = Env("pods", count=2), [Player("heuristic")] * 2
    race(env, teams, 10)
    twin, before = env.copy(), env.senses()
    race(twin, teams, 20)
    assert (env.senses() == before).all() and (twin.senses() != before).any()
    race(env, teams, 20)
    assert (env.senses() == twin.senses()).all()


@entry_point
def sense_now(record, pod):
    sensing.sense(as_pilot(record[0]), NOW, pod, 0)


def test_a_bot_senses_through_the_protocol_what_it_did_in_training():
    env, teams, errors = Env("pods"), [Player(CHAMPION), Player("heuristic")], []
    batch = env._batch
    bot = pods.Bot("policy", mirror := pods.Race(map_of(int(batch.seeds[0]))))
    memory = bot._planner._memory
    while not env.is_over().all():
        mirror._pods[:], mirror.turn = batch._races.pods[0], int(batch.steps[0])
        bot.answer(mirror.observe(0))
        for seat, pod in enumerate(batch._races.seated[0, :2]):
            memory.tables["shield"][NOW + pod] = mirror._pods["shield"][pod]  # the answer has already aged these two
            memory.tables["boosts"][NOW + pod] = 1 - mirror._pods["boost_spent"][pod]
            sense_now(memory.record, pod)
            errors.append(np.abs(memory.tables["senses"][:SENSE_COUNT] - env.senses()[0, seat]).max())
        step(env, teams)
    assert len(errors) > 200
    assert max(errors) < 0.06  # the protocol rounds headings to a degree


def test_the_other_pod_races_when_the_clock_runs_low():
    env, racers = Env("pods"), set()
    while not env.is_over().all():
        racers.add((int(env._batch._races.seated[0, 0]), int(env._batch.steps[0]) > 60))
        env.step(np.ones((1, 4, 1)))  # coasting, straight on
    assert racers == {(0, False), (1, True)}


@entry_point
def model_turn(record):
    pilot = as_pilot(record[0])
    for flyer in range(4):
        model.find_goals(pilot, flyer)
    model.play_turn(pilot, 0)


def test_the_pilots_model_follows_the_rules():
    race, rng, misses, bounces = pods.Race(10, laps=50), np.random.default_rng(0), [], 0
    memory, bots = pods.Bot("champion", race)._planner._memory, [pods.Bot("heuristic", race) for _ in range(2)]
    flyers = {name: table[:4] for name, table in memory.tables.items()}
    for _ in range(200):
        moves = [move for team, bot in enumerate(bots) for move in bot.answer(race.observe(team))]
        moves[3] = moves[3] if rng.random() < 0.9 else "0 0 SHIELD"
        before = race._pods.copy()
        race.step(moves)
        for name in ("x", "y", "vx", "vy", "progress", "shield"):
            flyers[name][:] = before[name]
        flyers["heading_x"][:], flyers["heading_y"][:] = np.cos(before["heading"]), np.sin(before["heading"])
        flyers["turn"][:] = np.angle(np.exp(1j * (race._pods["heading"] - before["heading"]))) / np.radians(18)
        powers = [move.split()[2] for move in moves]
        flyers["power"][:] = [{"SHIELD": RAISE_SHIELD, "BOOST": USE_BOOST}.get(one, FULL_THRUST) for one in powers]
        flyers["thrust"][:] = [int(power) if power.isdigit() else 0 for power in powers]
        model_turn(memory.record)
        if race.turn > 1:
            modelled = np.array([flyers[name] for name in ("x", "y", "vx", "vy", "progress")]).T
            misses.append(np.abs(modelled - np.delete(race.pods, 4, axis=1)).max())
            bounces += len(race.impacts)
    assert bounces > 20
    assert np.quantile(misses, 0.97) <= 1


def test_a_pilot_notices_the_shield_of_a_foe_that_hits_it():
    race, believed = pods.Race(4), []
    bots = [pods.Bot("policy", race) for _ in range(2)]
    while not race.end:
        moves = [move for team, bot in enumerate(bots) for move in bot.answer(race.observe(team))]
        true = race._pods
        has_hit_us = (
            (true["shield"][2:] == 3) & np.isin(true["impulse"][2:], true["impulse"][:2]) & (true["impulse"][2:] > 0)
        )
        believed += (bots[0]._planner._memory.tables["shield"][NOW + 2 : NOW + 4][has_hit_us] == 3).tolist()
        race.step(moves)
    assert len(believed) >= 3 and np.mean(believed) >= 0.8
