import base64
import json
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from support import FIXTURES

from evoarena import life
from evoarena.viewer.life.colouring import COLOURS, OTHERS, Colouring
from evoarena.viewer.life.gathering import Gathering
from evoarena.viewer.life.scenes import creature_scene
from evoarena.worlds.life.rules.seeding import open_tick
from evoarena.worlds.life.world_arrays import MARK_NAMES, LifeAction

pytestmark = pytest.mark.slow

SMALL = {"width": 16, "height": 16, "census_ticks": 10}
DOOMED = SMALL | {"established_count": 0, "age_limit": 0, "max_food": 0, "upkeep": 0.6, "census_ticks": 7}


def click_cell(tab, cell, side):
    box = tab.page.locator(".map").bounding_box()
    scale, (row, column) = min(box["width"], box["height"]) / side, divmod(int(cell), side)
    x, y = ((at + 0.5 - side / 2) * scale + box[size] / 2 for at, size in ((column, "width"), (row, "height")))
    tab.page.mouse.click(box["x"] + x, box["y"] + y)


def test_one_switch_scrambles_the_signals_and_a_followed_species_is_saved(tab, server, runs):
    world = life.World({"preset": "foragers", "seeding_count": 0, "age_limit": 0, "poison_patches": 0})
    tastes = [(0, source, 0, 0.5) for source in (1, 2, 3)]
    for x in range(5, 40, 2):
        world.add(x, 20, [(0, 58, 0, 5.0), *tastes, (1, 0, LifeAction.GROW, 1.0)], energy=9)
    world.save(runs / "life/calm")
    tab.page.set_viewport_size({"width": 640, "height": 720})
    page = tab.visit(server, "life/calm").page
    key = page.locator(".chart-key").last.locator("li")
    expect(key.first).to_have_text(re.compile(r"signals intact \d"))
    tab.click("Scramble")
    expect(key).to_have_text([re.compile(r"signals intact \d"), re.compile(r"scrambled \d")])
    expect(page.locator(".cost")).to_contain_text("Scrambling costs 0% of the energy")  # they read no signal
    click_cell(tab, 20 * 46 + 9, 46)
    expect(page.locator(".inspector")).to_contain_text("reads others' marks swapped")
    expect(page.locator(".ancestors")).to_have_text("None: it was seeded or released.")
    senses = tab.got("world")[-1]["senses"]
    links = {senses[int(source)]: weight for source, _, weight in tab.frame["followed"]["sensing"]}
    assert links == {"taste": 1.5, "energy, here": 5.0}
    tab.click("signals")
    expect(page.locator(".legend li")).to_contain_text(["A and B", "faint", "silent"])
    assert min(page.locator(".map").bounding_box()[side] for side in ("width", "height")) >= 330
    assert tab.cut_off() == []
    with page.expect_download() as started:
        tab.click("Save its species")
    assert life.World().release(started.value.path(), count=3) == 1
    assert '"marks": "intact"' in started.value.path().read_text()
    tab.reload()
    expect(key.first).to_have_text(re.compile(r"signals intact \d"))
    expect(page.get_by_role("button", name="Scramble")).to_have_attribute("aria-pressed", "false")


def test_the_cost_of_scrambling_compares_all_ticks_since_the_switch_with_an_intact_copy():
    (intact := life.World({"preset": "foragers"})._simulation).step(205)
    scrambled, before = intact.fork(marks="swapped"), intact.tally["grown"]
    (gathering := Gathering()).restart(scrambled, intact.fork())
    for _ in range(795):
        scrambled.step()
        gathering.follow(scrambled)
    intact.step(795)
    means = {"intact": (intact.tally["grown"] - before) / 795, "scrambled": (scrambled.tally["grown"] - before) / 795}
    assert means["intact"] != means["scrambled"]
    assert gathering.scene()["scrambling"] == {"since": 205, "tick": 1000, **means}
    assert gathering.scene()["gathering"]["intact"][-1] == pytest.approx(means["intact"], abs=0.05)


def test_a_creature_that_has_died_can_still_be_saved(tab, server, runs):
    world = life.World(SMALL | {"seeding_count": 0, "age_limit": 600})
    world.add(8, 8, brain := [(0, 58, 0, 5.0), (1, 0, LifeAction.GROW, 1.0)], energy=9)
    world.save(runs / "life/mortal")
    page = tab.visit(server, "life/mortal").page
    tab.until(lambda: tab.frame)
    tab.drawn()
    click_cell(tab, 8 * 16 + 8, 16)
    expect(page.locator(".inspector .facts")).to_be_visible()
    tab.press(*"++++")
    expect(page.locator(".inspector h2")).to_have_text("Creature 1 has died")
    with page.expect_download() as started:
        tab.click("Save it")
    assert json.loads(started.value.path().read_text())["brains"] == [[list(link) for link in brain]]


def test_a_run_s_world_goes_on_as_charted_and_a_click_follows_a_creature(tab, server, runs):
    world = life.World.load(shutil.copytree(FIXTURES / "life-run-v1", runs / "life/old"))
    doomed = life.run(run=runs / "life/doomed", ticks=1000, settings=DOOMED, workers=1)
    assert doomed.status == "extinct" and doomed.tick % DOOMED["census_ticks"]
    page = tab.visit(server, "life/old").page
    tab.until(lambda: tab.frame and tab.frame["tick"] > 100)
    tab.press("p", "5")
    tab.until(lambda: tab.frame["layer"] == "actions")
    world.step(tab.frame["tick"] - world.tick)
    simulation = world._simulation
    living, census = simulation.living, simulation.census
    cells = np.frombuffer(base64.b64decode(tab.frame["cells"]), "<u4")
    assert cells.tolist() == living["cell"].tolist()
    expect(page.locator(".legend")).to_contain_text("attack")
    kinds = ("move", "turn", "attack", "birth", "grow")
    shares = [f"{kind} {sum(census[name] for name in list(census)[-9:] if kind in name):.1%}" for kind in kinds]
    expect(page.locator(".chart-key").nth(1).locator("li")).to_have_text(shares)

    click_cell(tab, cells[-1], world.settings["width"])
    expect(page.locator(".inspector h2")).to_have_text(f"Creature {living['id'][-1]}")
    assert tab.frame["followed"]["view"]["energy"][7] == round(float(np.float32(living["energy"][-1])), 2)
    assert tab.cut_off() == []

    # The screen is held up, as on a slow machine, until another creature has been picked and has died.
    page.evaluate("() => { window.resume = requestAnimationFrame; requestAnimationFrame = draw => window.held = draw }")
    tab.until(lambda: page.evaluate("'held' in window"))
    click_cell(tab, cells[0], world.settings["width"])
    tab.until(lambda: tab.frame["followedId"] == living["id"][0])
    tab.press("p", "+", "+", "+", "+")
    tab.until(lambda: tab.frame["followed"] == "died")
    page.evaluate("() => { requestAnimationFrame = resume; requestAnimationFrame(held) }")
    expect(page.locator(".inspector h2")).to_have_text(f"Creature {living['id'][0]} has died")
    expect(page.locator(".inspector .facts")).to_be_hidden()

    tab.click("evoarena")
    expect(page.locator("a.run", has_text="life/doomed")).to_contain_text(f"died out by tick {doomed.tick}")
    tab.go("life/doomed")
    expect(page.locator(".status")).to_have_text(f"Tick {doomed.tick} · 0 alive · extinct")
    expect(page.locator(".chart-key li").first).to_have_text("all 0")


def test_a_new_world_outlasts_a_bad_seed_reload_and_back(tab, server):
    page = tab.visit(server, "Life").page
    title, chosen = page.locator(".sidebar h2").first, "predators, seed 123456789012, generated terrain"
    expect(title).to_have_text("classic, seed 0")
    tab.click("New")
    page.get_by_label("Preset").select_option("predators")
    page.get_by_label("Terrain").select_option("generated")
    tab.type("Seed", "123456789012")
    tab.press("Enter")
    expect(title).to_have_text(chosen)
    world = tab.got("world")[-1]

    tab.click("New")
    tab.type("Seed", "1e30")
    tab.press("Enter")
    expect(page.locator("dialog[open] input:invalid")).to_be_visible()
    tab.press("Escape")
    for restart in (lambda: tab.click("Restart"), tab.reload, tab.lose_connection):
        tab.messages.clear()
        restart()
        assert tab.until(lambda: tab.got("world")) == [world]
        expect(title).to_have_text(chosen)
    expect(tab.notices).to_contain_text("is back. The world has started again from tick 0.")
    expect(page).to_have_url(re.compile("preset=predators&terrain=generated&seed=123456789012"))
    assert tab.cut_off() == []
    page.go_back()
    expect(title).to_have_text("classic, seed 0")
    for typed, refusal in {
        "preset=forager": "unknown preset 'forager'",
        "terrain=hills.png": "the terrain is uniform or generated, not 'hills.png'",
        "seed=-1": "a seed is a whole number from 0",
    }.items():
        tab.open(f"{server.url}?world=life&{typed}")
        expect(tab.notices).to_contain_text(refusal)


@pytest.mark.parametrize("marks", MARK_NAMES)
def test_the_brain_that_is_shown_decides_as_the_creature_does(marks):
    (world := life.World(SMALL | {"marks": marks})._simulation).step(15)
    digest, slots = world.digest(), np.flatnonzero(world.arrays.is_alive)
    scenes = [creature_scene(world, slot, Colouring()) for slot in slots]
    assert world.digest() == digest and len(slots) > 20
    world.decide(open_tick(world.arrays), marks)
    assert [scene["choice"] for scene in scenes] == world.arrays.creatures["action"][slots].tolist()
    assert any(any(scene["view"]["signal_a"]) for scene in scenes) == (marks != "blank")


def test_the_largest_species_keep_colours_of_their_own():
    colouring, first = Colouring(), [251 * number for number in range(COLOURS)]
    colouring.update(first)
    before = colouring.shades(first).tolist()
    colouring.update(later := [7, *first[1:]])
    assert sorted(colouring.shades(later)) == list(range(COLOURS))
    assert colouring.shades(first).tolist() == [OTHERS, *before[1:]]
