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


def test_a_person_plays_four_in_a_row_against_the_level_that_they_choose(tab, site):
    game, agent = EXAMPLES / "connect_four.py", Agent.load(EXAMPLES / "agents/connect_four.json")
    evoarena.export(agent, to="js", out="web/four-agent.js", game=game)
    tab.page.goto(f"{site}/four.html")
    status = tab.page.get_by_role("status")
    expect(status).to_have_text("Your move.")  # and not what the self-test has found
    for name, think in {"Easy": 0, "Medium": 100, "Hard": 50_000}.items():
        tab.page.get_by_label("Level").select_option(name)
        env, player = evoarena.Env(game), evoarena.Player(agent, think=think)
        env._batch.states[:] = 0
        for _ in range(3):
            tab.page.get_by_label("Column 2").click()
            env.step([[[1], [0]]])
            env.step([[[0], reply := player.decide(env, 1)[0]]])
            discs = (env.senses()[0, 0].reshape(6, 7)[:, int(reply[0])] == 2).sum()
            expect(tab.page.get_by_label(f"Column {int(reply[0]) + 1}").locator(".agent")).to_have_count(int(discs))
    while status.inner_text() == "Your move.":
        tab.page.locator("#board button:enabled").first.click()
        expect(status).not_to_have_text("The agent thinks…")
    expect(status).to_have_text("The agent wins.")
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
