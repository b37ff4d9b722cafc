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


def test_saved_games_are_on_home_and_the_hangar_says_how_each_ended(tab, server, runs):
    (match := runs / "pods/match-2").mkdir(parents=True)
    shutil.copy(FIXTURES / "pods-replay-v2.jsonl.gz", match / "game-1.jsonl.gz")
    game = json.loads(gzip.decompress(REPLAY.read_bytes())) | {"bots": ["<b>a", "b"], "winner": 0, "end": "forfeit"}
    (match / "game-2.jsonl").write_text(json.dumps(game | {"turns": game["turns"][:2]}))
    (match / "game-3.jsonl").write_text("{")
    first = "bot.py lost to heuristic, 49 turns"
    page = tab.visit(server, "pods/match-2").page
    expect(page.locator(".team b")).to_have_text(["bot.py", "heuristic"])
    tab.click("evoarena")
    expect(page.locator(".run", has_text="match-2")).to_contain_text(f"3 games · the first: {first}")
    tab.press("Escape")
    tab.click("Hangar")
    expect(page.locator("optgroup[label='pods/match-2'] option")).to_have_text(
        [f"game-1: {first}", "game-2: <b>a beat b by forfeit, 2 turns", "game-3: cannot be read"]
    )
    page.get_by_label("Saved game").select_option("pods/match-2/game-2.jsonl")
    tab.click("Watch")
    expect(page.locator(".team b")).to_have_text(["<b>a", "b"])
    shutil.rmtree(match)


@pytest.mark.parametrize("width", [640, 1024])
def test_stderr_is_tall_and_stays_where_it_was_scrolled_from_turn_to_turn(tab, server, tmp_path, width):
    game = json.loads(gzip.decompress((FIXTURES / "pods-replay-v2.jsonl.gz").read_bytes()))
    for number, turn in enumerate(game["turns"], 1):
        turn["logs"][0]["stderr"] = f"turn {number}\n" * (1 if number == 4 else 80)
    (file := tmp_path / "talkative.jsonl").write_text(json.dumps(game))
    tab.page.set_viewport_size({"width": width, "height": 768})
    page = tab.visit(server, "Pods").page
    tab.click("Hangar")
    assert tab.cut_off() == []
    tab.choose_file("Open a replay", file)
    expect(page.locator(".scrubber")).to_contain_text("talkative")
    page.get_by_label("Turn", exact=True).fill("2")
    stderr = page.locator(".logs pre").last
    expect(stderr).to_contain_text("turn 2")
    assert (stderr.bounding_box()["height"] > 15 * 15, tab.cut_off()) == (True, [])
    stderr.hover()
    page.mouse.wheel(0, 300)
    expect(stderr).to_have_js_property("scrollTop", 300)
    tab.drawn()
    for turn, top in {3: 300, 4: 0, 5: 300}.items():
        tab.click("Step")
        expect(stderr).to_contain_text(f"turn {turn}")
        assert stderr.evaluate("pane => pane.scrollTop") == top


def test_each_step_after_a_pause_is_one_turn_on(tab, server):
    clock = tab.visit(server, "Pods").page.locator(".scrubber output")
    tab.click("Hangar")
    tab.choose_file("Open a replay", REPLAY)
    expect(tab.page.locator(".scrubber")).to_contain_text(REPLAY.name)
    tab.press("-", "-")
    expect(clock).not_to_contain_text("Turn 0 ")
    tab.click("Pause")
    tab.drawn()
    turn = int(clock.inner_text().split()[1])
    for steps in (1, 2):
        tab.click("Step")
        tab.drawn()
        assert int(clock.inner_text().split()[1]) == turn + steps


def test_the_countdown_offers_a_shield_only_in_a_league_that_has_one(tab, server):
    page = tab.visit(server, "Pods").page
    for league, specials in {"bronze": "arrows. B boosts.", "silver": "arrows. Space shields, B boosts."}.items():
        tab.click("Hangar")
        page.get_by_label("League").select_option(league)
        tab.click("Fly a red pod yourself")
        expect(page.locator(".banner")).to_contain_text(specials)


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
