import gzip
import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import FIXTURES, cli

pytestmark = pytest.mark.slow

REPLAY = FIXTURES / "pods-replay-v1.jsonl.gz"


def turns(tab):
    return [turn for frame in tab.got("frame") for turn in frame["turns"]]


def next_game(tab, cause):
    tab.messages.clear()
    cause()
    return tab.until(lambda: tab.got("game"))[-1]


def test_a_live_game_is_set_up_kept_through_a_refusal_and_flown(tab, server, tmp_path):
    page = tab.visit(server, "Pods").page
    hangar, file = page.locator("dialog.hangar"), tmp_path / "mine.txt"
    tab.until(lambda: len(turns(tab)) > 3)
    assert all(turns(tab)[-1]["plans"])
    first = tab.got("game")[-1]

    tab.click("Hangar")
    page.get_by_label("Blue").select_option("champion")
    file.write_text("no map")
    tab.choose_file("Or upload one", file)
    expect(page.get_by_label("Map", exact=True).locator(":checked")).to_have_text("mine.txt")
    tab.click("Play")
    expect(hangar.locator(".refusal")).to_contain_text("mine.txt: ")
    expect(page.get_by_label("Blue")).to_have_value("champion")
    tab.press("Escape")
    assert next_game(tab, lambda: tab.click("Restart")) == first

    tab.click("Hangar")
    expect(page.get_by_label("Blue")).to_have_value("genetic")
    file.write_text("2000 2000\n14000 7000\n")
    tab.choose_file("Or upload one", file)
    expect(page.get_by_label("Map", exact=True).locator(":checked")).to_have_text("mine.txt")
    page.get_by_label("Blue").select_option("champion")
    page.get_by_label("Blue").press("Enter")
    expect(page.locator(".team b")).to_have_text(["champion (red)", "champion (blue)"])
    assert next_game(tab, tab.reload)["checkpoints"] == [[2000, 2000], [14000, 7000]]
    expect(page.locator(".scrubber")).to_contain_text("mine.txt")

    tab.press("+", "+")
    expect(page.locator(".speed")).to_have_text("4×")
    assert next_game(tab, lambda: tab.press("Enter"))["names"] == ["you and champion", "champion"]
    expect(page.locator(".speed")).to_have_text("1×")
    tab.messages.clear()
    for key in ("ArrowUp", "ArrowRight"):
        page.keyboard.down(key)
    tab.until(lambda: len(turns(tab)) > 4)
    tab.press("b")
    tab.until(lambda: any(turn["powers"][:1] == ["BOOST"] for turn in turns(tab)))
    before, after = (turn["pods"][0][4] for turn in turns(tab)[-2:])
    assert round(after - before) % 360 == 18


def test_a_trained_team_is_a_bot_in_the_hangar_and_shows_its_mind(tab, server, runs):
    shutil.copytree(FIXTURES / "pod-team-run-v1", runs / "team")
    page = tab.visit(server, "Pods").page
    tab.click("Hangar")
    page.get_by_label("Blue").select_option("team")
    tab.click("Play")
    expect(page.locator(".team b")).to_have_text(["champion", "team"])
    assert next_game(tab, tab.reload)["names"] == ["champion", "team"]

    tab.go("team").until(lambda: tab.frame)
    tab.click("Mind")
    assert "blocker_foe_ahead" in tab.until(lambda: tab.got("network"))[-1]["senses"]


def test_a_replay_is_scrubbed_and_keeps_its_turn_over_reload_and_back(tab, server, runs, tmp_path):
    page = tab.visit(server, "Pods").page
    name = "<b>python3</b> /home/someone/contests/pod-racing/bots/mine.py"
    game = json.loads(gzip.decompress(REPLAY.read_bytes())) | {"bots": [name] * 2}
    bar, last, file = page.locator(".scrubber"), len(game["turns"]), tmp_path / "game.jsonl"
    file.write_text(json.dumps(game | {"turns": game["turns"][:2]}))
    tab.press("g")
    tab.choose_file("Open a replay", file)
    expect(page.locator(".banner")).to_contain_text("The file ends before the race does")
    file.write_text(json.dumps(game))
    tab.press("g")
    tab.choose_file("Open a replay", file)
    expect(bar).to_contain_text(f"of {last}")
    page.get_by_label("Turn", exact=True).press("End")
    expect(page.locator(".banner")).to_contain_text(f"Winner: {name} ({('red', 'blue')[game['winner']]})")
    assert turns(tab)[-1]["pods"] == game["turns"][-1]["pods"]
    assert tab.cut_off() == []
    tab.press(",")
    expect(bar).to_contain_text(place := f"Turn {last - 1} of {last}")
    for leave in (tab.reload, tab.lose_connection):
        leave()
        expect(bar).to_contain_text(place)

    (match := runs / "pods/match-1").mkdir(parents=True)
    shutil.copy(REPLAY, match / "game-1.jsonl.gz")
    tab.click("Hangar")
    tab.click("Watch")
    expect(bar).to_contain_text("pods/match-1/game-1.jsonl.gz")
    page.go_back()
    expect(bar).to_contain_text(place)
    expect(bar).to_contain_text("game.jsonl")
    shutil.rmtree(match)


def test_a_crash_is_shown_with_its_own_turn_beside_the_turn_before(tab, server, tmp_path):
    (bot := tmp_path / "bot.py").write_text("for turn in (1, 2, 0):\n    input(), input(), print(0, 0, 60 // turn)")
    cli("pods", "match", bot, "starter", "--league=bronze", "--games=1", "--limit-ms=9000", "--first-limit-ms=9000")
    page = tab.visit(server, "Pods").page
    tab.click("Hangar")
    tab.choose_file("Open a replay", next(Path("runs").rglob("*.jsonl.gz")))
    expect(page.locator(".scrubber")).to_contain_text("game-0001")
    page.get_by_label("Turn", exact=True).press("End")
    expect(page.locator(".logs section")).to_contain_text(
        [re.compile("turn 3.*ZeroDiv", re.S), re.compile("turn 2.*0 0 30", re.S)]
    )


def test_a_one_pod_league_is_played_and_a_bots_turns_are_shown_under_the_scrubber(tab, server):
    page = tab.visit(server, "Pods").page
    tab.click("Hangar")
    page.get_by_label("League").select_option("bronze")
    page.get_by_label("Blue").select_option("starter")
    next_game(tab, lambda: tab.click("Play"))
    expect(page.locator(".team b")).to_have_text(["heuristic", "starter"])
    assert next_game(tab, tab.reload)["names"] == ["heuristic", "starter"]
    assert len(tab.until(lambda: turns(tab))[-1]["pods"]) == 2

    tab.click("Hangar")
    tab.choose_file("Open a replay", FIXTURES / "pods-replay-v2.jsonl.gz")
    expect(page.locator(".scrubber")).to_contain_text("pods-replay-v2")
    page.get_by_label("Turn", exact=True).fill("3")
    expect(page.locator(".logs pre").last).to_have_text("<b>turn 3</b>")
    expect(page.locator(".logs pre").nth(1)).to_contain_text("hello")
    assert tab.cut_off() == []
