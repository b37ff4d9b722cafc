import dataclasses
import functools
import http.server
import shutil
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from hosting import SMALL_PPO
from playwright.sync_api import expect
from support import EXAMPLES

import evoarena
from evoarena import Agent, kart
from evoarena.brains.dial import Calibration
from evoarena.players.recordings import read_recording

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


def test_a_person_loses_a_round_after_which_the_enemies_are_weaker_and_saves_their_moves(tab, site):
    game, page = "web/arena/adapter.mjs", tab.page
    agent = evoarena.train(game, run="run", epochs=3, settings=SMALL_PPO | {"parallel_episodes": 64}).champion
    evoarena.export(dataclasses.replace(agent, dial=Calibration()), to="js", out="web/arena/enemies.js")
    page.goto(f"{site}/arena/")
    page.reload()
    page.get_by_label("Strength").press("End")
    page.locator("canvas").click()
    page.keyboard.press("a", delay=300)
    expect(page.locator("#standing")).to_contain_text("lost 1", timeout=60_000)
    assert float(page.get_by_label("Strength").input_value()) < 0.9
    with page.expect_download() as download:
        tab.click("Save my moves")
    moves = read_recording(Path(download.value.path()), evoarena.Env(game)._game.spec)
    assert moves.actions[:, :2].any() and not moves.seats.any() and not tab.problems
