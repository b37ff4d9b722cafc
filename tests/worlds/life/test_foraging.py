"""Patches, hidden food, calls, and seeding a collapsed world again."""

import numpy as np
import pytest

from evoarena import life
from evoarena.worlds.life.world_arrays import LifeAction

FOOD_FAR_AHEAD, ENERGY, SIGNAL = 23, 58, 9
STILL = {"preset": "foragers", "seeding_count": 0, "age_limit": 0, "rich_patches": 0, "poison_patches": 0}
GROWER = [(0, ENERGY, 0, 5.0), (1, 0, LifeAction.GROW, 1.0)]


def test_patches_move_and_poison_those_who_grow_in_them_and_energy_is_conserved():
    world = life.World(STILL | {"poison_patches": 2})
    for x in range(4, 42):
        world.add(x, x, GROWER, energy=9)
    ground, tally = world._simulation.arrays.ground, world._simulation.tally
    before = ground["food"] < 0
    world.step(300)
    assert before.any() and (before != (ground["food"] < 0)).any() and world.population < 38
    balance = tally["seeded"] + tally["grown"] - tally["spent"] - tally["lost"]
    assert balance == pytest.approx(world._simulation.living["energy"].sum(), abs=1e-6)


def test_hidden_food_is_only_tasted_underfoot_and_only_now_and_then():
    (world := life.World(STILL)).add(20, 20, GROWER, energy=9)
    simulation, tastes = world._simulation, []
    for _ in range(400):
        world.step()
        tastes.append(simulation.inputs_of(0)[FOOD_FAR_AHEAD])
    assert set(tastes) == {0, simulation.arrays.ground["food"][20 * 46 + 20]}
    assert 0.16 < np.count_nonzero(tastes) / 400 < 0.28


def test_a_call_carries_as_far_as_its_reach_and_then_fades():
    (world := life.World(STILL | {"age_limit": 1, "mark_reach": 3, "mark_fade": 0.3})).add(
        20, 20, [*GROWER, (1, 0, SIGNAL, 90.0)], energy=9
    )
    marks = world._simulation.arrays.ground["signal_a"].reshape(46, 46)
    world.step()
    assert marks[17:24, 17:24] == pytest.approx(1) and np.count_nonzero(marks) == 49
    world.step(2)
    assert marks[17:24, 17:24] == pytest.approx(0.49)


def test_a_collapsed_world_is_seeded_again_and_says_so():
    doomed = {"width": 16, "height": 16, "established_count": 20, "established_generation": 0, "upkeep": 3}
    result = life.run(run="run", ticks=300, settings=doomed | {"seeding_ticks": 1}, notify=(said := []).append)
    assert result.reseedings == len([text for text in said if "seeded again" in text]) > 1
    assert life.World.load("run").reseedings == result.reseedings
    arms = [doomed | {"seeding_ticks": 1, "collapse_share": share} for share in (0, 0.1)]
    counted = {one.measure: one for one in life.experiment(*arms, worlds=2, ticks=400).comparisons}["reseedings"]
    assert counted.a == 0 < counted.b


def test_the_survivors_of_a_frozen_world_outlive_its_new_seeding():
    world = life.World({"width": 30, "height": 30, "seeding_count": 0, "frozen_ticks": 50, "seeding_age_limit": 20})
    for x in range(5, 25, 2):
        world.add(x, 5, [(0, ENERGY, 0, 5.0), (1, 0, LifeAction.GROW, 1.0)], energy=9)
    world.step(60)
    (world := world.fork(seeding_count=1, seeding_corner=1)).step(5)
    assert (world.status, world.reseedings, world.population) == ("seeding", 1, 10)
