"""Saving, releasing, fighting, and the pictures of descent."""

import json
from pathlib import Path

import pytest
from support import cli

from evoarena import InputError, life
from evoarena.worlds.life.storage.species_log import read_species_log
from evoarena.worlds.life.world_arrays import LifeAction

ENERGY = 58
EMPTY = {"width": 30, "height": 30, "seeding_count": 0, "blocking_neighbours": 0, "age_limit": 60}
SMALL = {"preset": "foragers", "width": 24, "height": 24, "species_size": 3, "census_ticks": 20}


def saved(name, *actions, middle=0, **settings):
    """Creatures that each always do one of these."""
    world = life.World(EMPTY | settings)
    for x, action in enumerate(actions):
        world.add(5 + x, 5, [(0, ENERGY, middle, 5.0), (1, middle, action, 1.0)], energy=9)
    world.save_creatures(name)
    return name


def test_a_saved_world_goes_on_as_a_run_exactly_and_replaces_none():
    (world := life.World(SMALL)).step(150)
    world.save("kept")
    assert life.World.load("kept").digest() == world.digest()
    world.step(50)
    assert life.run(run="kept", ticks=200).digest == world.digest()
    with pytest.raises(InputError, match="already holds a run"):
        world.save("kept")


def test_a_species_is_saved_and_released_as_one_into_a_copy_of_another_run():
    home, away = (life.run(run=name, ticks=300, settings=SMALL, seed=n) for n, name in enumerate(["home", "away"]))
    cli("life", "save", "home", "--species", str(home.species[0].id), "--out", "herd.json")
    assert len(json.loads(Path("herd.json").read_text())["brains"]) == min(home.species[0].members, 200)
    options = ["--into=away", "--count=7", "--out=colony", "--json"]
    species = json.loads(cli("life", "release", "herd.json", *options).stdout)["species"]
    colony = life.World.load("colony")
    assert (colony.population, {one.id: one.members for one in colony.species()}[species]) == (away.population + 7, 7)
    assert life.World.load("away").digest() == away.digest
    with pytest.raises(InputError, match=f"no creature 999999 is alive at tick 300; .* {home.species[0].id}"):
        life.World.load("home").save_creatures("one.json", creature=999_999)


def test_a_brain_longer_than_any_in_a_world_is_released_whole():
    links = [(0, source, 0, 0.25) for source in range(100)] + [(1, 0, LifeAction.GROW, 1.0)]
    (world := life.World(EMPTY)).add(5, 5, links, energy=9)
    world.save_creatures("long.json")
    (other := life.World(EMPTY | {"first_connections": 1})).release("long.json", count=2)
    other.save_creatures("again.json")
    assert json.loads(Path("again.json").read_text())["brains"] == [[list(link) for link in links]] * 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[0,58,50,", "[0,125,50,", "between nodes that exist"),
        ("[0,58,50,", "[0,58.5,50,", "between nodes that exist"),
        ("5.0]", "NaN]", "finite"),
        ("5.0]", '"5"]', "finite number"),
        ('"version": 1', '"version": 2', "upgrade evoarena"),
        ("]\n]}", "", "not a whole creatures file"),
        ("", "", "at least middle_nodes=51"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_and_changes_nothing(old, new, cause):
    file = Path(saved("herd.json", LifeAction.GROW, middle=50))
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        (world := life.World(SMALL)).release(file)
    assert world.population == 0


def test_the_better_side_wins_from_both_sides_and_equals_are_too_close_to_call():
    growers, walkers = saved("a.json", LifeAction.GROW), saved("b.json", LifeAction.MOVE_AHEAD, move_cost=1)
    result = life.fight(walkers, growers, count=20, worlds=3, notify=(said := []).append)
    assert (result.winner, result.share.high, said) == ("b", 0, [said[0]]) and "move_cost" in said[0]
    assert [(bout.a_side, bout.a, bout.b) for bout in result.bouts] == [("left", 0, 20), ("right", 0, 20)] * 3
    with pytest.raises(InputError, match="count must be from 1"):
        life.fight(growers, growers, count=0)
    assert "too close to call" in cli("life", "fight", growers, growers, "--count=20", "--ticks=30").stdout


def test_species_are_recorded_as_if_unbroken_and_both_pictures_show_them():
    settings = {"preset": "foragers", "species_distance": 0.2}
    life.run(run="whole", ticks=2000, settings=settings)
    life.run(run="broken", ticks=1000, settings=settings)
    with Path("broken/species.jsonl").open("a") as file:
        file.write('{"tick":1100,"population":1,"species":[]}\n{"tick":2')
    result = life.run(run="broken", ticks=2000)
    rows = read_species_log(Path("broken"))
    assert rows == read_species_log(Path("whole")) and any(parent for row in rows for _, parent, _ in row.species)
    assert [own for own, *_ in rows[-1].species] == [one.id for one in result.species][:30]
    for figure in (life.plot_species("broken"), life.World.load("broken").plot_phylogeny()):
        assert any(text.get_text().startswith("species ") for text in figure.legends[0].get_texts())
    cli("life", "species", "broken", "--out=muller.svg")
    cli("life", "phylogeny", "broken", "--out=tree.png")
    assert Path("tree.png").read_bytes().startswith(b"\x89PNG") and "<svg" in Path("muller.svg").read_text()


def test_a_release_makes_room_for_larger_brains_and_takes_as_many_as_fit():
    away = life.run(run="away", ticks=20, settings=SMALL | {"max_population": 150})
    result = cli("life", "release", saved("big.json", LifeAction.GROW, middle=50), "--into=away", "--out=colony")
    assert "middle_nodes=51" in result.stderr and f"Released {150 - away.population} " in result.stdout
    assert life.run(run="colony", ticks=60).tick == 60
    with pytest.raises(InputError, match="cannot lower middle_nodes"):
        life.World.load("colony").fork(middle_nodes=4)
