"""Turns, teams, roles, clicks and several people in the game view."""

import contextlib
import dataclasses
import json
import runpy

import cloudpickle
import numpy as np
import pytest
from browsing import EXAMPLES
from seat_games import CARRY, RAID, TAG

import evoarena
from evoarena import InputError
from evoarena.brains.controls import Choice
from evoarena.games.compiled.compiled_game import CompiledGame
from evoarena.games.rounds import Round, episode_seeds
from evoarena.games.spec import Spec
from evoarena.matches.playing import play_plainly
from evoarena.viewer.game import scenes
from evoarena.viewer.game.keys import default_keys, separate_keys
from evoarena.viewer.game.match import Match
from evoarena.viewer.game.person import Person
from evoarena.viewer.game.recorder import record_episode
from evoarena.viewer.game.seating import default_seats

FOUR = runpy.run_path(str(EXAMPLES / "connect_four.py"))["WORLD"]
BOARD = (-0.5, -0.5, 8, 7.5)


@pytest.fixture
def match_of():
    """A match with the usual seats or the given ones. Its champion is untrained, and has a memory."""
    with contextlib.ExitStack() as held:

        def opened(world, seats=None, stand_ins=()):
            game = CompiledGame(world)
            agent = game.new_agent([evoarena.Lstm(4)], np.random.default_rng(3), dict(stand_ins))
            agent = dataclasses.replace(agent, genome=3 * agent.genome)
            match = held.enter_context(contextlib.closing(Match(game, agent, 0, print)))
            match.seat(seats or default_seats(match.spec, agent))
            return match

        yield opened


def finish(match):
    while not match.moment.is_over:
        assert match.step() is not None, match.failure
    return scenes.match_scene(match, 0)


@pytest.mark.slow
def test_roles_turns_and_the_winner_are_those_of_training_and_each_mind_shows_its_seats_move(match_of):
    match, winners = match_of(RAID), []
    seeds = episode_seeds(0, "play", 4096)[:12]
    played = play_plainly(CompiledGame(RAID), match.agent, None, Round.of(seeds, [match.agent], teams=[0]))
    for returns in played.returns[0]:
        while not match.moment.is_over:
            acting = np.flatnonzero(match.moment.acting)
            forces = [match.minds[seat].activity([])["layers"][-1]["output"][-1] for seat in acting]
            match.step()
            assert match.moment.actions[acting, 1] == pytest.approx(forces, abs=1e-4)
        assert match.moment.returns == pytest.approx(returns)
        winners.append(-1 if match.moment.winner is None else match.moment.winner)
        match.go()
    assert winners == played.winners[0].tolist()
    assert scenes.match_scene(match, 0)["wins"] == [winners.count(0), winners.count(1)]
    assert match.minds[0].network() != match.minds[1].network() == match.minds[2].network()


@pytest.mark.slow
def test_a_knock_out_changes_the_move_as_the_mind_shows(match_of):
    match = match_of(RAID)
    match.knock_out(["tick"])
    match.step()
    match.step()
    seeing, blind = (match.minds[0].activity(groups)["layers"][-1]["output"][-1] for groups in ([], ["tick"]))
    match.step()
    assert match.moment.actions[0, 1] == pytest.approx(blind, abs=1e-4) and abs(blind - seeing) > 0.001


@pytest.mark.slow
def test_a_role_that_was_left_to_a_script_gets_it_and_a_recording_has_the_watched_mind(match_of):
    match = match_of(RAID, stand_ins={"hero": "lunge"})
    assert match.seats == ["script:lunge", "champion", "champion"]
    with pytest.raises(InputError, match="no network for the role 'hero'"):
        match.seat(["champion"] * 3)
    ending = finish(match)
    assert {moment.actions[0, 1] for moment in list(match.moments)[1:]} == {1}
    recording = record_episode(match, 60, print, watched=2)
    last = recording.frames()[-1]
    assert (last["returns"], last["winner"], last["mind"]["seat"]) == (ending["returns"], ending["winner"], 2)
    assert json.loads(json.dumps(recording.opening["sides"]))["roles"] == ["hero", "guard", "guard"]


@pytest.mark.slow
def test_nobody_wins_a_cooperative_game_or_one_of_roles_without_a_winner(match_of):
    together, apart = finish(match_of(CARRY)), finish(match_of(TAG))
    assert (together["winner"], together["teamReturns"]) == (None, together["returns"][:1])
    assert (apart["winner"], apart["wins"]) == (None, [0, 0]) and apart["returns"][0] != apart["returns"][1]


@pytest.mark.slow
def test_people_who_move_at_once_take_turns_while_the_game_waits_and_else_have_their_own_keys(match_of):
    match = match_of(TAG, ["you", "you"])
    match.people.press(None, 0, 1, match.moment)
    assert match.step() is None and match.people.current == 1
    match.people.press(None, 1, -1, match.moment)
    match.step()
    assert match.moment.actions.tolist() == [[1, 0], [0, -1]] and match.is_waiting

    match.set_waiting(False)
    match.people.press(1, 0, -1, match.moment)
    match.step()
    scene = scenes.match_scene(match, 0)
    assert match.moment.actions.tolist() == [[0, 0], [-1, 0]]
    assert [person["keys"][0] for person in (scene["you"], *scene["others"])] == [
        [["a"], ["d"]],
        [["arrowleft"], ["arrowright"]],
    ]


@pytest.mark.slow
def test_a_click_moves_for_whoever_has_the_turn_and_one_that_cannot_says_why(match_of):
    match = match_of(FOUR, ["you", "you"])
    assert match.click_area((3.2, 1), BOARD) == {"box": pytest.approx([3, -0.5, 1, 7.5], abs=0.01), "isAllowed": True}
    while match.moment.allowed[match.people.current, 3]:
        mover = match.people.current
        match.click(3.2, 1)
        match.step()
        assert match.moment.actions[mover] == 3 and match.people.current == 1 - mover
    assert not match.click_area((3.2, 1), BOARD)["isAllowed"] and match.click_area((-0.2, 1), BOARD) is None
    for x, cause in ((3.2, "column 4 is not allowed"), (-0.2, "no move at that point")):
        with pytest.raises(InputError, match=cause):
            match.click(x, 1)
    for seats, cause in ((["champion", "you"], "not your turn"), (["random"] * 2, "no seat")):
        match.seat(seats)
        with pytest.raises(InputError, match=cause):
            match.click(1, 1)


def test_a_move_of_several_choices_is_made_by_its_last_click():
    actions = Choice("card", 3), Choice("pile", 2), Choice("side", 2)
    person = Person(Spec(name="game", senses=("x",), actions=actions, max_steps=9), None)
    allowed = np.array([1, 1, 1, 1, 1, 0, 1], bool)
    for option in (0, 2):
        person.click(option, allowed, waits=True)
        assert not person.has_moved(waits=True) and person.unchosen(allowed) == [1]
    person.click(4, allowed, waits=True)
    assert person.has_moved(waits=True) and person.decide(allowed).tolist() == [2, 1, 1]


@pytest.mark.parametrize("actions", [["steer", "throttle", Choice("fire", ["no", "yes"])], [Choice("card", 5)]])
@pytest.mark.parametrize("people", [2, 4, 16])
def test_no_key_is_given_twice_or_has_a_job_in_the_page_and_four_people_lack_none(actions, people):
    layouts = separate_keys(default_keys(actions), people)
    keys = [key for person in layouts for action in person for option in action for key in option]
    assert len(set(keys)) == len(keys) >= 5 * min(people, 4)
    assert not set(keys) & set("hmoprt.-+=?[] ")


def test_an_error_in_draw_or_click_keeps_its_line_in_another_process(tmp_path):
    text = (EXAMPLES / "connect_four.py").read_text("utf-8")
    text += "def broken():\n    return 1 / 0\ndef click(state, x, y):\n    return broken()\n"
    file = tmp_path / "four.py"
    file.write_text(text + "WORLD = custom.World(**vars(WORLD) | {'click': click})", "utf-8")
    sent = cloudpickle.loads(cloudpickle.dumps(CompiledGame.from_file(str(file), print)))
    with pytest.raises(InputError, match=f"four.py, line {text.count(chr(10)) - 2}: ZeroDivisionError"):
        sent.rules.click(sent.first_state.copy(), 0, 0)
