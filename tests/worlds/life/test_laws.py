import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoarena.life import World
from evoarena.worlds.life.rules.inputs import CELL_FLOATS
from evoarena.worlds.life.rules.seeding import open_tick
from evoarena.worlds.life.world_arrays import LifeAction

OWN_ENERGY = 58
NORTH, EAST, SOUTH, WEST = range(4)


def empty(**settings):
    return World({"width": 20, "height": 20, "seeding_count": 0, "mutation_rate": 0, "max_population": 200} | settings)


def always(action):
    return [(0, OWN_ENERGY, 0, 1.0), (1, 0, action, 1.0)]


def places(world):
    return [(int(c["cell"]) % 20, int(c["cell"]) // 20, int(c["facing"])) for c in world._simulation.living]


def brain(world, slot):
    links = world._simulation.arrays.links[slot, : world._simulation.arrays.creatures[slot]["links"]]
    return links[["layer", "source", "target", "weight"]].tolist()


@pytest.mark.parametrize(("facing", "left", "ahead"), [(SOUTH, (11, 10), (10, 11)), (EAST, (10, 9), (11, 10))])
def test_inputs_have_the_source_s_numbers(facing, left, ahead):
    world = empty()
    for place, energy in {(10, 10): 40, left: 15, ahead: 7}.items():
        world.add(*place, always(LifeAction.GROW), energy=energy, facing=facing)
    world._simulation.arrays.ground["cost"][left[1] * 20 + left[0]] = 0.1
    inputs = world._simulation.sensors.values[
        210 * CELL_FLOATS - world._simulation.sensors.corner + world._simulation.sensors.offsets[facing]
    ]
    assert inputs[[59, 34, 58, 63, 57]] == pytest.approx([15, 0.1, 40, 7, 0])


def test_the_runaway_brain_turns_away_and_then_runs():
    in_front, behind = [(0, n, 0, 1.0) for n in (57, 59, 62, 63, 64)], [(0, n, 1, 1.0) for n in (52, 53, 54)]
    world = empty()
    world.add(
        10,
        10,
        [*in_front, *behind, (1, 0, LifeAction.TURN_RIGHT, 1.0), (1, 1, LifeAction.MOVE_AHEAD, 2.0)],
        energy=20,
        facing=SOUTH,
    )
    world.add(11, 11, always(LifeAction.GROW), energy=15)
    world.step()
    assert places(world)[0] == (10, 10, WEST)
    world.step()
    assert places(world)[0] == (9, 10, WEST)


@pytest.mark.parametrize(("cost", "victim", "after"), [(0, 100, [105, 90]), (1, 100, [103.95, 90.1]), (0, 4, [102])])
def test_an_attack_follows_the_source_s_arithmetic(cost, victim, after):
    world = empty(attack_cost=cost, blocked_cost=0)
    world.add(10, 10, always(LifeAction.ATTACK), energy=100)
    world.add(10, 9, always(LifeAction.GROW), energy=victim)
    world.step()
    assert world._simulation.living["energy"] == pytest.approx(after)


def test_a_child_gets_a_third_and_its_parent_s_brain_and_waits_a_tick():
    world = empty()
    world.add(10, 10, always(LifeAction.ASEXUAL_BIRTH), energy=90.5)
    world.step()
    assert world._simulation.living[["energy", "generation"]].tolist() == [(60, 0), (30, 1)]
    assert brain(world, 1) == brain(world, 0)


def test_crossover_aligns_by_connection_and_the_mate_pays_nothing():
    children = []
    for seed in range(40):
        world = empty(seed=seed, blocked_cost=0)
        world.add(10, 10, [(0, 35, 56, 1.25), (0, 1, 2, 3.0), *always(LifeAction.SEXUAL_BIRTH)], energy=30)
        world.add(10, 9, [*always(LifeAction.GROW), (0, 4, 5, 6.0), (0, 35, 56, 1.5)], energy=50)
        world.step()
        assert world._simulation.living["energy"][1] == 50
        children.append(brain(world, 2))
    assert {tuple(link[3] for link in child if link[1:3] == (35, 56)) for child in children} == {(1.25,), (1.5,)}
    for unshared in ((0, 1, 2, 3.0), (0, 4, 5, 6.0)):
        assert 10 <= sum(unshared in child for child in children) <= 30


@pytest.mark.parametrize(("neighbours", "is_blocked"), [(8, True), (4, False)])
def test_a_diagonal_neighbour_blocks_growth(neighbours, is_blocked):
    world = empty(blocking_neighbours=neighbours)
    for place in ((10, 10), (11, 11)):
        world.add(*place, always(LifeAction.GROW), energy=5)
    world.step()
    assert world._simulation.living["energy"][0] == pytest.approx(
        4.9 if is_blocked else 5 + world._simulation.arrays.ground["food"][210]
    )


def test_signals_stay_on_the_cell_and_walls_stop_a_move():
    world = empty()
    world.add(3, 4, [*always(LifeAction.MOVE_AHEAD), (1, 0, 9, -1.0)], energy=50)
    world.step(3)
    assert places(world) == [(3, 3, NORTH)]
    assert world._simulation.arrays.ground["signal_a"][[83, 63, 103]] == pytest.approx(
        [np.tanh(-0.5)] * 2 + [0], abs=1e-5
    )


worlds = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 10**6),
        "width": st.integers(8, 30),
        "height": st.integers(8, 30),
        "terrain": st.sampled_from(["uniform", "generated"]),
        "max_population": st.sampled_from([5, 60, 500]),
        "max_energy": st.sampled_from([15, 10_000]),
        "age_limit": st.sampled_from([0, 9]),
        "upkeep": st.sampled_from([0, 0.3]),
        "steal_share": st.sampled_from([0.1, 2]),
        "mutation_rate": st.sampled_from([0.1, 1]),
        "seeding_ticks": st.just(7),
        "census_ticks": st.just(10),
        "marks": st.sampled_from(["intact", "swapped", "own"]),
        "max_connections": st.sampled_from([90, 500]),
    }
)


@given(worlds)
def test_energy_is_accounted_for_and_no_cell_holds_two(settings):
    world = World(settings)
    for _ in range(60):
        world.step()
        living, tally, ground = world._simulation.living, world._simulation.tally, world._simulation.arrays.ground
        assert living["energy"].sum() == pytest.approx(
            tally["seeded"] + tally["grown"] - tally["spent"] - tally["lost"], abs=1e-6
        )
        assert (
            sorted(living["cell"])
            == np.flatnonzero(ground["occupant"] >= 0).tolist()
            == np.flatnonzero(ground["energy"]).tolist()
        )
        assert (living["energy"] > 0).all() and (ground["cost"][living["cell"]] >= 0).all()
        assert world.population == len(living)
    for slot in np.flatnonzero(world._simulation.arrays.is_alive):
        ends = [link[:3] for link in brain(world, slot)]
        assert len(ends) == len(set(ends))
        assert all(1 <= sum(end[0] == layer for end in ends) <= settings["max_connections"] for layer in (0, 1))


def plain_outputs(world, slot):
    creature, width = world._simulation.arrays.creatures[slot], world.settings["width"]
    ground = world._simulation.arrays.ground.reshape(-1, width)
    y, x = divmod(int(creature["cell"]), width)
    # Turned so that it faces up, and then read from behind its right shoulder.
    view = np.rot90(ground[y - 3 : y + 4, x - 3 : x + 4], creature["facing"])[4::-1, 5:0:-1].ravel()
    fields = [view[name] for name in ("food", "cost", "energy", "signal_a", "signal_b")]
    inputs, weights = np.concatenate([[ground["noise"][y, x]], *fields])[:125], np.zeros((2, 125, 100))
    for layer, source, target, weight in brain(world, slot):
        weights[layer, source, target] = weight
    return np.tanh(inputs @ weights[0] / 2) @ weights[1, :100, :13]


@given(worlds)
def test_the_fast_brain_equals_a_plain_twin(settings):
    (world := World(settings)).step(8)
    world._simulation.decide(open_tick(world._simulation.arrays), "intact")
    for slot in np.flatnonzero(world._simulation.arrays.is_alive)[:25]:
        creature, outputs = world._simulation.arrays.creatures[slot], plain_outputs(world, slot)
        assert outputs[creature["action"]] == pytest.approx(outputs[:9].max(), abs=5e-3)
        assert creature[["signal_a", "signal_b", "spare_a", "spare_b"]].tolist() == pytest.approx(
            np.tanh(outputs[9:] / 2), abs=5e-3
        )
