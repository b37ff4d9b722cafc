import functools
import http.server
import shutil
import subprocess
import threading

import numpy as np
import pytest
from playwright.sync_api import expect
from support import EXAMPLES

import evoarena
from evoarena import Agent, kart

pytestmark = pytest.mark.slow


@pytest.fixture
def site():
    shutil.copytree(EXAMPLES / "web", "web")
    evoarena.export("racer", to="js", out="web/racer.js")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory="web")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_person_plays_four_in_a_row_against_the_level_that_they_choose(tab, site, game_runs):
    trained, rng = Agent.load(game_runs / "four"), np.random.default_rng(0)
    levels = [Agent(**vars(trained) | {"genome": trained.network.random_genome(rng) * 3}) for _ in range(3)]
    for number, agent in enumerate(levels, 1):
        evoarena.export(agent, to="js", out=f"web/level-{number}.js")
    tab.page.goto(f"{site}/four.html")
    for name, agent in zip(["Easy", "Medium", "Hard"], levels, strict=True):
        tab.page.get_by_label("Level").select_option(name)
        tab.page.get_by_label("Column 4").click()
        reply = next(n for n in range(7) if tab.page.get_by_label(f"Column {n + 1}").locator(".agent").count())
        senses = np.r_[np.zeros(7), np.zeros(7), np.eye(7)[3] / 6]
        senses[[9, 10, 11]] = 0.25  # a disc beside or on the person's would make two
        assert reply == agent.decode(agent.brain().step(senses))[0]
    while tab.page.get_by_role("status").inner_text() == "Your move.":
        tab.page.locator("#board button:enabled").first.click()
    expect(tab.page.locator("#board button:enabled")).to_have_count(0)
    tab.click("New game")
    expect(tab.page.locator("#board .you")).to_have_count(0)


def test_the_racers_drive_in_the_examples_own_loop(tab, site):
    tab.page.clock.install()
    tab.page.goto(f"{site}/race.html")
    tab.page.clock.run_for(70_000)
    laps = [int(word) for word in tab.page.get_by_role("status").inner_text().partition(":")[2].split()]
    assert len(laps) == 5
    assert min(laps) >= 1


@pytest.mark.parametrize("circuit", ["harbour", "Montreal"])
def test_the_javascript_racer_laps_within_a_percent_of_our_time(site, circuit, request):
    if circuit == "harbour":
        (track,), file = kart.load_tracks(circuit), "harbour.csv"
        np.savetxt(file, np.c_[track.centre, track.right, track.left][::2], "%.3f", ",", header="x,y,right,left")
    else:
        file = request.getfixturevalue("shared") / f"kart/circuits/{circuit}.csv"
    theirs = float(subprocess.check_output(["node", "web/lap.js", file]).split()[0])
    assert theirs == pytest.approx(kart.evaluate("racer", track=file).best_lap_s, rel=0.01)
