import gzip
import json

from playwright.sync_api import expect
from support import FIXTURES


def turns(tab):
    return [turn for frame in tab.got("frame") for turn in frame["turns"]]


def test_a_live_game_shows_plans_and_a_person_flies_in_it(tab, server):
    tab.open(f"{server.url}?world=pods").until(lambda: len(turns(tab)) > 3)
    assert all(turns(tab)[-1]["plans"])
    tab.press("Enter")
    expect(tab.page.locator(".team").first).to_contain_text("you and champion")
    tab.messages.clear()
    for key in ("ArrowUp", "ArrowRight"):
        tab.page.keyboard.down(key)
    tab.until(lambda: len(turns(tab)) > 4)
    tab.press("b")
    tab.until(lambda: any(turn["powers"][:1] == ["BOOST"] for turn in turns(tab)))
    before, after = (turn["pods"][0][4] for turn in turns(tab)[-2:])
    assert round(after - before) % 360 == 18


def test_a_replay_is_scrubbed_to_its_end(tab, server):
    path = FIXTURES / "pods-replay-v1.jsonl.gz"
    game = json.loads(gzip.decompress(path.read_bytes())) | {"bots": ["<b>mine</b>"] * 2}
    tab.open(f"{server.url}?world=pods").press("g")
    file = {"name": "game.jsonl", "mimeType": "text/plain", "buffer": json.dumps(game).encode()}
    tab.page.get_by_label("Open a replay").set_input_files(file)
    expect(tab.page.locator(".team b").first).to_have_text("<b>mine</b>")
    tab.page.get_by_label("Turn", exact=True).fill(str(last := len(game["turns"])))
    expect(tab.page.locator(".banner")).to_contain_text("Winner: <b>mine</b>")
    tab.press(",")
    expect(tab.page.locator(".scrubber")).to_contain_text(f"Turn {last - 1} of {last}")
    assert turns(tab)[-1]["pods"] == game["turns"][-1]["pods"]
