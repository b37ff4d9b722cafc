"""A report finds each kind of fault in a game that has it, and none in the same game without."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from browsing import Tab
from support import cli

import evoarena
from evoarena import InputError, custom
from evoarena.games.loading import load_game

HANDS = """
from evoarena import custom

HEAD_START, ROCK_BONUS, ROUNDS = {head_start}, {rock_bonus}, {rounds}

class State:
    throws: int = 0
    lead: float = 0.0

def sense(state, player, senses):
    senses[0] = state.throws / 5

def act(state, actions, rewards, dice):
    first, second = int(actions[0, 0]), int(actions[1, 0])
    state.lead += (first - second + 4) % 3 - 1 + ROCK_BONUS * (int(first == 0) - int(second == 0))
    state.lead += HEAD_START + 0.1 * (custom.uniform(dice) - 0.5)
    state.throws += 1
    is_over = state.throws == ROUNDS or (ROUNDS > 5 and first == 2)
    rewards[int(state.lead < 0)] = is_over
    return is_over

def paper(state, player, actions, dice):
    actions[0] = 1

def draw(state, canvas):
    canvas.rect(0, 0, 6, 1, "navy")
    canvas.circle(0.5 + state.throws, 0.5, 0.4, "gold")

WORLD = custom.World(
    name="<b>hands</b> $x", state=State, players=2, max_steps=5, senses=["round"], reset=lambda state, dice: None,
    actions=[custom.Choice("throw", ["rock", "paper", "$<i>scissors$"])], sense=sense, act=act, draw=draw,
    scripted=dict(paper=paper),
)
"""
EVEN, ROCK, NO_SCISSORS = [0, 0, 0], [20, 0, 0], [0, 0, -20]


def hands(biases, head_start=0, rock_bonus=0, rounds=5):
    """An agent that draws its throws by the softmax of those biases."""
    Path("hands.py").write_text(HANDS.format(head_start=head_start, rock_bonus=rock_bonus, rounds=rounds))
    agent = load_game("hands.py", print).new_agent([], np.random.default_rng(0))
    return dataclasses.replace(agent, genome=np.float32([0, 0, 0, *biases]), samples=True)


def kinds(agent, **options):
    report = evoarena.report(agent, episodes=2000, **{"duration": 0} | options)
    return {(finding.kind, finding.subject) for finding in report.findings}


def test_a_fair_game_has_no_finding_and_its_figures_are_right():
    report = evoarena.report(hands(EVEN), episodes=4000, duration=0)
    assert report.findings == [] and report.episode_steps.value == 5 and report.timeouts.value == 0
    assert [seat.win_share for seat in report.seats] == pytest.approx([0.5, 0.5], abs=0.03)
    assert [one.player for one in report.opponents] == ["paper", "doing nothing", "random"]
    assert all(one.agent_score.low < 0.52 > 0.48 < one.agent_score.high for one in report.opponents)
    assert [one.share.value for one in report.actions] == pytest.approx([1 / 3] * 3, abs=0.02)


def test_a_head_start_is_a_seat_advantage():
    assert kinds(hands(EVEN, head_start=-0.2)) == {("seat_advantage", "seat 1")}


def test_an_option_that_is_always_best_dominates():
    assert kinds(hands(ROCK, rock_bonus=2)) == {("dominant_action", "throw=rock")}


def test_an_option_that_is_never_taken_is_unused_and_the_script_that_profits_is_named():
    assert kinds(hands(NO_SCISSORS, rock_bonus=0.5)) == {
        ("unused_action", "throw=$<i>scissors$"),
        ("loses_to_script", "paper"),
    }


def test_draws_by_the_clock_are_timeouts_in_a_game_that_can_end_sooner():
    assert ("timeouts", "timeouts") in kinds(hands(NO_SCISSORS, rounds=99))


class Walk:
    place: float = 0.0


def walk(state, actions, dice):
    state.place += actions[0] * (1 + custom.uniform(dice))
    return 1.0 * (state.place > 6), state.place > 6


def sense_walk(state, senses):
    senses[0] = state.place / 20


def stride(state, player, actions, dice):
    actions[0] = 1


WALK = custom.World(
    name="walk", state=Walk, senses=["place"], actions=["forward", "whistle"], max_steps=10, sense=sense_walk, act=walk,
    reset=lambda state, dice: None, scripted={"strider": stride},
)  # fmt: skip


@pytest.mark.parametrize(
    ("pace", "more"), [(3, set()), (0.41, {("timeouts", "timeouts"), ("loses_to_script", "strider")})]
)
def test_a_single_player_is_compared_with_scripts_and_a_value_without_effect_is_unused(pace, more):
    agent = load_game(WALK, print).new_agent([], np.random.default_rng(0))
    agent = dataclasses.replace(agent, genome=np.float32([0, 0, pace, 1]))
    assert kinds(agent, game=WALK) == {("unused_action", "whistle")} | more


@pytest.mark.slow
def test_a_counter_player_exploits_a_leaning_agent_and_not_an_even_one():
    assert ("exploitable", "a counter-player") in kinds(hands([0, 2, 0]), duration=2)
    assert kinds(hands(EVEN), duration=2) == set()


def test_a_file_that_is_not_ours_is_refused_before_any_play():
    Path("notes.html").write_text("mine")
    with pytest.raises(InputError, match="was not written by evoarena"):
        evoarena.report("no-such-agent.json", out="notes.html")


@pytest.mark.slow
def test_the_command_prints_json_and_writes_a_page_whose_replays_play_and_whose_names_stay_text(browser):
    hands(NO_SCISSORS, head_start=0.3).save("agent.json")
    printed = json.loads(cli("report", "agent.json", "--for=0", "--episodes=1000", "--json").stdout)
    assert printed["seats"][0]["win_share"] > 0.7 and "seat_advantage" in [one["kind"] for one in printed["findings"]]
    page = (tab := Tab(browser)).page
    page.goto(Path("report.html").resolve().as_uri())
    assert page.locator("h1").inner_text() == "Playtest of <b>hands</b> $x" and not page.locator("i").count()
    replay = page.locator(".finding figure").first
    first = replay.locator("img").get_attribute("src")
    replay.get_by_role("button", name="Play").click()
    replay.get_by_text("step 5").wait_for()
    assert replay.locator("img").get_attribute("src") != first and not tab.problems
