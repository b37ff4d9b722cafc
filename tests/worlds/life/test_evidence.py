import numpy as np
import pytest

from evoarena import life
from evoarena.intervals import difference_estimate, mean_estimate
from evoarena.worlds.life.world_arrays import LifeAction

ENERGY, OWN_MARK, MARK_AHEAD, RANDOM, SIGNAL = 58, 83, 88, 0, 9
CALM = {"width": 60, "height": 60, "seeding_count": 0, "mutation_rate": 0, "max_population": 1500, "attack_cost": 0}
SITES = [(x, y) for x in range(5, 56, 5) for y in range(5, 55, 5)]


def announcing(action, mark):
    return [(0, ENERGY, 0, 5.0), (1, 0, action, 1.0), (1, 0, SIGNAL, mark)]


def signallers(seed, **settings):
    """Hawks and doves look alike, but say what they are. A listener breeds beside a dove, and turns from a hawk."""
    world, rng = life.World(CALM | {"seed": seed} | settings), np.random.default_rng(seed)
    heeds = [(0, MARK_AHEAD, 1, 9.0), (1, 1, LifeAction.MOVE_LEFT, 3.0), (1, 1, LifeAction.SEXUAL_BIRTH, -3.0)]
    for x, y in SITES:
        sender = announcing(LifeAction.ATTACK, 9.0) if rng.random() < 0.5 else announcing(LifeAction.GROW, -9.0)
        world.add(x, y, sender, energy=3000, facing=2)
        world.add(x, y + 1, [*announcing(LifeAction.GROW, 0.0), *heeds], energy=3000)
    return world


def diarists(seed):
    """Each keeps a note on its own cell, and acts on nothing else."""
    world = life.World(CALM | {"seed": seed})
    coin = [(0, RANDOM, 2, 20.0), (0, ENERGY, 3, 5.0), (1, 2, SIGNAL, 90.0), (1, 3, SIGNAL, -89.99)]
    for x, y in SITES:
        for row in (y, y + 1):
            world.add(
                x,
                row,
                [*coin, (0, OWN_MARK, 1, 9.0), (1, 1, LifeAction.GROW, 1.0), (1, 1, LifeAction.TURN_LEFT, -1.0)],
                energy=3000,
            )
    return world


def found(report):
    return {finding.name for finding in report.findings if finding.found}


@pytest.mark.slow
def test_hand_built_signallers_are_found_and_the_a_a_pair_is_not():
    report = life.signals([signallers(seed) for seed in range(20)], fork_ticks=10)
    assert report.verdict == "communication"
    assert not [name for name in found(report) if name.startswith("A/A")]


def test_nothing_is_found_among_those_who_read_only_their_own_marks():
    report = life.signals([diarists(seed) for seed in range(20)], fork_ticks=10)
    assert (report.verdict, found(report)) == ("none", {"signalling", "signalling beyond spare outputs"})
    assert life.signals([signallers(seed, marks="own") for seed in range(20)], fork_ticks=10).verdict == "none"


@pytest.mark.slow
def test_foragers_evolve_calls_that_feed_them_and_the_picture_is_drawn():
    report = life.signals(4, settings={"preset": "foragers"}, ticks=15_000, fork_ticks=60)
    assert max(code.energy_lost for code in report.codes) > 0.2
    assert max(abs(code.response["grow"]) for code in report.codes) > 0.3
    assert len(report.plot("signals.png").axes[0].get_yticklabels()) == 4


def test_an_experiment_finds_a_real_effect_and_none_between_equal_arms():
    small = {"width": 30, "height": 30, "max_population": 500, "census_ticks": 20, "seeding_ticks": 20}

    def population(change):
        result = life.experiment(small, small | change, worlds=8, ticks=200)
        return next(comparison for comparison in result.comparisons if comparison.measure == "population")

    starved, same = population({"upkeep": 3}), population({})
    assert starved.difference.high < 0 and starved.effect_size.high < -1
    assert same.difference.low < 0 < same.difference.high


def test_intervals_match_textbook_values():
    assert vars(mean_estimate([1, 2, 3, 4, 5, 6])) == pytest.approx(
        {"value": 3.5, "low": 1.5367, "high": 5.4633}, abs=2e-3
    )
    assert difference_estimate([1, 2, 3, 4], [3, 4, 5, 6]).high == pytest.approx(4.2337, abs=2e-3)
