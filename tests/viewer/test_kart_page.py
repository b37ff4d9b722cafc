import io
import re

import numpy as np
import pytest
from browsing import Server
from matplotlib.image import imread
from playwright.sync_api import expect

from evoarena import kart

ODD_RUN = "kart/&lt;b&gt; &amp; co"


@pytest.fixture
def race(tab, server):
    return tab.open(f"{server.url}?world=kart")


def picture(tab, selector):
    return imread(io.BytesIO(tab.page.screenshot(clip=tab.page.locator(selector).first.bounding_box())))


def changed_share(before, after):
    return (np.abs(before - after).max(axis=2) > 0.1).mean()


def restart_paused(tab):
    tab.press("p", "r")
    tab.until(lambda: len(tab.got("race")) > 1 and tab.frame["tick"] == 0)


def open_mind(tab):
    tab.press("m")
    return tab.until(lambda: tab.page.evaluate("neuronSpots()"))


def readout(tab, neuron):
    tab.drawn()
    spot, top = tab.page.evaluate("neuronSpots()")[neuron], tab.page.locator("main").bounding_box()["y"]
    tab.page.mouse.move(spot["x"], spot["y"] + top)
    name, values = tab.page.locator(".readout").inner_text().split(": ")
    return name, [float(number) for number in re.findall(r"-?\d+\.\d+", values)]


def test_without_runs_the_champion_races_at_once_and_the_karts_move(tab):
    with Server() as server:
        tab.open(server.url)
        expect(tab.page.locator(".standing", has_text="Champion")).to_have_count(6)
        expect(tab.page.locator("dialog[open]")).to_have_count(0)
        start, before = tab.got("frame")[0]["karts"], picture(tab, ".scene")
        tab.press("+", "+", "+")
        tab.until(
            lambda: all(b["distance"] > a["distance"] + 400 for a, b in zip(start, tab.frame["karts"], strict=True))
        )
        tab.drawn()
        assert changed_share(before, picture(tab, ".scene")) > 0.1
        assert int(tab.page.locator(".pace").inner_text()) > 20
        tab.page.goto("about:blank")


def test_a_person_steers_with_keys_and_answers(race):
    race.press("Enter")
    race.until(lambda: race.got("entrants")[-1]["entrants"][-1]["kind"] == "human" and race.frame["countdown"])
    expect(race.page.locator(".quiz.asking")).to_be_visible()
    assert race.frame["question"]["answer"] is None
    before = race.frame["karts"][-1]
    for key in ("ArrowUp", "ArrowLeft"):
        race.page.keyboard.down(key)
    race.until(
        lambda: race.frame["karts"][-1]["heading"] != before["heading"] and race.frame["karts"][-1]["steer"] > 0.5
    )
    race.until(lambda: np.sin(race.frame["karts"][-1]["heading"] - before["heading"]) > 0.2)
    race.press("4")
    race.until(lambda: any(frame["karts"][-1]["choice"] == 3 for frame in race.got("frame") if frame["watched"] == 7))


def test_a_gamepad_drives(tab, server):
    pad = "{axes: [0.6], buttons: Array.from({length: 8}, (_, n) => ({value: Number(n === 7)}))}"
    tab.page.add_init_script(f"navigator.getGamepads = () => [null, {pad}]")
    tab.open(f"{server.url}?world=kart").press("Enter")
    tab.until(lambda: tab.frame["karts"][-1]["steer"] == -0.6 and tab.frame["karts"][-1]["acceleration"] > 1)


def test_the_mind_shows_the_activations_that_the_python_api_gives(race):
    open_mind(race)
    restart_paused(race)
    brain = kart.load_agent("champion").brain()
    for step in range(6):
        if step:
            race.press(".")
        race.until(lambda tick=2 * step: race.frame["tick"] == tick)
        brain.step(senses := race.frame["mind"]["senses"])
    dense, lstm, actions = brain.activations()
    assert readout(race, 4) == ("ray ahead", pytest.approx([senses[4]], abs=1e-3))
    assert readout(race, 43) == ("Unit 1.4", pytest.approx([dense.output[3]], abs=1e-3))
    cell = [lstm.output[2], lstm.cell[2], lstm.forget[2]]
    assert readout(race, 62) == ("LSTM cell 2.3", pytest.approx(cell, abs=1e-3))
    expect(race.page.locator(".edge-count")).to_contain_text("248 of 4240")  # 4 × 40 in, 4 × 19 round, 12 out
    assert readout(race, 80) == ("steer", pytest.approx([actions.output[0]], abs=1e-3))

    race.page.get_by_role("button", name="exteroception").click()
    race.until(lambda: race.frame["mind"]["blind"] == ["exteroception"])
    assert race.frame["tick"] == 10
    assert readout(race, 4) == ("ray ahead", [0])
    assert race.frame["mind"]["layers"][-1]["output"] != pytest.approx(actions.output, abs=0.01)
    race.press("]")
    expect(race.page.locator(".mind-panel")).to_contain_text("has no network")


def test_another_network_shape_draws_differently(race, server):
    assert len(open_mind(race)) == 40 + 20 + 20 + 12
    race.open(f"{server.url}?world=kart&run=kart/deep")
    assert len(open_mind(race)) == 40 + 9 + 5 + 4 + 12
    expect(race.page.locator(".mind-panel")).to_contain_text("40 → 9 → 5 → LSTM 4 → 12")
    assert readout(race, 54)[0] == "LSTM cell 3.1"


def test_training_from_the_page_moves_the_chart_and_resumes(race):
    def epoch():
        return max([0, *(news["curves"]["epoch"][-1] for news in race.got("training") if news["curves"]["epoch"])])

    race.press("t")
    race.page.get_by_role("button", name="Start", exact=True).click()
    race.until(epoch)
    race.drawn()
    first, before = epoch(), picture(race, ".plot")
    race.until(lambda: epoch() > first + 8)
    expect(race.page.locator(".standing", has_text="Member")).to_have_count(8)
    race.page.get_by_role("button", name="Stop").click()
    expect(race.page.locator(".status")).to_contain_text("Stopped")
    assert changed_share(before, picture(race, ".plot")) > 0.005
    stopped_at = epoch()
    race.page.get_by_role("button", name="Resume").click()
    race.until(lambda: epoch() > stopped_at)
    race.page.get_by_role("button", name="Stop").click()
    expect(race.page.locator(".status")).to_contain_text("Stopped")
    assert len({news["run"] for news in race.got("training")}) == 1


def test_home_names_runs_as_text_and_the_garage_races_their_epochs_on_an_upload(tab, server):
    def upload(content):
        file = {"name": "<i>ring.csv", "mimeType": "text/csv", "buffer": content}
        tab.page.locator("input[type=file]").set_input_files(file)
        tab.page.get_by_role("button", name="Race", exact=True).click()

    tab.open(server.url)
    expect(tab.page.locator(".run b", has_text=ODD_RUN)).to_be_visible()
    tab.press("g")
    upload(b"x,y\n0,0\n1,nan\n")
    expect(tab.page.get_by_role("alert")).to_contain_text("<i>ring.csv")
    tab.press("g")
    tab.page.get_by_label("Race the epochs").select_option(ODD_RUN)
    tab.page.get_by_role("button", name="Fill the grid").click()
    upload("x;y\r\n0;0\r\n200,5;0\r\n200;90\r\n0;120\r\n".encode("utf-16"))
    expect(tab.page.locator(".standing .name")).to_have_text(["Teacher", "Epoch 3", "Epoch 2", "Epoch 1"])
    expect(tab.page.locator(".minimap")).to_contain_text("<i>ring")


def test_notes_are_played_until_muted(tab, server):
    tab.page.add_init_script("""
        window.played = 0;
        const start = AudioScheduledSourceNode.prototype.start;
        AudioScheduledSourceNode.prototype.start = function (at) { played++; start.call(this, at); }""")
    tab.open(f"{server.url}?world=kart").press("v")
    tab.until(lambda: tab.page.evaluate("played") > 2)
    tab.press("u")
    played, frames = tab.page.evaluate("played"), len(tab.got("frame"))
    tab.until(lambda: sum(len(frame["notes"]) for frame in tab.got("frame")[frames:]) > 20)
    assert tab.page.evaluate("played") == played


def test_question_mark_lists_each_key_once(race):
    race.press("?")
    keys = race.page.locator("dialog[open] kbd").all_inner_texts()
    assert {"M", "[", "]", "1", "5", "?", "Space"} < set(keys)
    assert len(keys) == len(set(keys))


def test_the_page_reconnects_by_itself(tab):
    with Server() as first:
        tab.open(first.url)
    expect(tab.page.locator(".offline")).to_be_visible()
    tab.messages.clear()
    with Server(port=first.port):
        tab.until(lambda: tab.frame and tab.frame["tick"] > 0)
        expect(tab.page.locator(".offline")).to_be_hidden()
        tab.page.goto("about:blank")
    tab.problems[:] = [problem for problem in tab.problems if "WebSocket connection" not in problem]


def test_missing_webgl_gets_a_message(tab, server):
    tab.page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    tab.page.goto(f"{server.url}?world=kart")
    expect(tab.page.locator(".failure")).to_contain_text("needs WebGL 2")
