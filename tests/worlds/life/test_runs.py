import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import cli, rows_without_timings

import evoarena
from evoarena import InputError, life
from evoarena.worlds.life import simulation

SMALL = {
    "width": 30,
    "height": 30,
    "max_population": 300,
    "census_ticks": 20,
    "established_count": 100,
    "seeding_ticks": 10,
}
GROWER = [(0, 58, 0, 1.0), (1, 0, 8, 1.0)]


@pytest.mark.parametrize("marks", ["intact", "swapped"])
def test_a_seed_gives_one_digest_with_any_workers_and_across_a_resume(marks, monkeypatch):
    monkeypatch.setattr(simulation, "_LEAST_FOR_A_THREAD", 10)
    settings = SMALL | {"marks": marks}
    whole = life.run(run="whole", ticks=500, settings=settings, workers=1)
    life.run(run="parts", ticks=233, settings=settings, workers=3)
    assert life.run(run="parts", ticks=500, workers=2).digest == whole.digest
    assert rows_without_timings("parts") == rows_without_timings("whole")
    assert life.run(run="other", ticks=500, settings=settings, seed=1).digest != whole.digest


def test_a_checkpoint_with_a_flipped_byte_is_passed_over():
    life.run(run="run", ticks=40, settings=SMALL)
    digest, notices = life.run(run="run", ticks=60).digest, []
    content = bytearray((newest := Path("run/epoch_0060.chk")).read_bytes())
    content[len(content) // 2] ^= 1
    newest.write_bytes(content)
    result = life.run(run="run", ticks=60, notify=notices.append)
    assert (result.resumed_from, result.digest, "Damaged" in notices[0]) == (40, digest, True)


@pytest.mark.slow
def test_random_brains_establish_themselves_and_go_on_breeding():
    report = json.loads(cli("life", "run", "--ticks=9000", "--seed=115", "--run=run", "--json").stdout)
    assert report["status"] == "breeding"
    assert report["last_seeded_tick"] < report["last_birth_tick"] == report["tick"] == 9000
    assert sum(report["action_shares"].values()) == pytest.approx(1)
    evoarena.plot("run", "curves.svg")
    assert "Population" in Path("curves.svg").read_text()


def test_extinct_and_frozen_worlds_are_reported():
    starved = life.run(run="run", ticks=5000, settings=SMALL | {"max_food": 0, "upkeep": 1, "established_count": 0})
    assert (starved.status, starved.population, starved.tick < 100) == ("extinct", 0, True)
    (world := life.World(SMALL | {"seeding_count": 0})).add(9, 9, GROWER, energy=1)
    world.step(1000)
    assert (world.status, world.population) == ("frozen", 1)


def test_the_phylogeny_is_a_forest_that_holds_all_the_living_in_bounded_memory():
    (world := life.World(SMALL | {"max_population": 60})).step(3000)
    assert world._simulation.tally["last_id"] > 3 * len(world._simulation.arrays.lineage)
    world.export_phylogeny("tree.csv")
    with Path("tree.csv").open() as file:
        rows = {int(row["id"]): row for row in csv.DictReader(file)}
    assert {own for own, row in rows.items() if row["destruction_time"] == "inf"} == set(world._simulation.living["id"])
    children = [row for row in rows.values() if row["ancestor_list"] != "[none]"]
    assert len(children) == sum(row["generation"] != "0" for row in rows.values()) > 0
    for row in children:
        parent = rows[int(row["ancestor_list"].strip("[]"))]
        assert int(parent["generation"]) < int(row["generation"]) and int(parent["origin_time"]) <= int(
            row["origin_time"]
        )


def test_species_split_by_genetic_distance_and_change_nothing():
    world = life.World(SMALL | {"seeding_count": 0, "species_size": 1})
    for n in range(8):
        own = [(0, source, 5 + (n < 5), 1.0) for source in range(10)]
        world.add(4 + 2 * n, 9, [*GROWER, *own, (0, 70, 20 + n, 1.0)], energy=5)
    world._simulation.arrays.creatures["species"] = 1
    world.step(20)
    assert [(one.members, one.diet) for one in world.species()] == [(5, "grower"), (3, "grower")]
    coarse, fine = (life.World(SMALL | {"species_distance": distance}) for distance in (1, 0))
    for one in (coarse, fine):
        one.step(200)
    assert (
        coarse._simulation.living[["id", "cell", "energy"]].tolist()
        == fine._simulation.living[["id", "cell", "energy"]].tolist()
    )


def test_terrain_is_generated_or_read_from_a_picture():
    ground = life.World({"terrain": "generated"})._simulation.arrays.ground.reshape(100, 100)[3:-3, 3:-3]
    blocks = ground["food"][:90, :90].reshape(9, 10, 9, 10).mean(axis=(1, 3))
    assert 0.04 < (ground["cost"] < 0).mean() < 0.12 and blocks.min() < 0.1 < 0.4 < blocks.max()
    Image.fromarray(np.array([[(0, 255, 0), (255, 51, 0)], [(0, 0, 0), (0, 0, 255)]], np.uint8)).save("map.png")
    ground = life.World(SMALL | {"terrain": "map.png"})._simulation.arrays.ground.reshape(30, 30)[5::15, 5::15].ravel()
    assert (ground["food"], ground["cost"]) == (pytest.approx([1, 0.2, 0, 0]), pytest.approx([0, 0.1, -1, 0]))
    Path("map.png").write_text("no picture")
    with pytest.raises(InputError, match=r"map\.png: cannot be used"):
        life.World({"terrain": "map.png"})
