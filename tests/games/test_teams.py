"""Learning and measuring in games with teams and roles."""

import dataclasses
import json

import numpy as np
import pytest
from seat_games import BET, CARRY, DOUBLES, RAID, TAG, UNDECLARED_CARRY, UNDECLARED_DOUBLES, UNDECLARED_TAG
from support import FIXTURES, SMALL_GAME, random_agents, rows_without_timings

import evoarena
from evoarena import InputError, Player
from evoarena.games.compiled.compiled_game import CompiledGame
from evoarena.intervals import clustered_share

EVOLVED = {"population_size": 48, "episodes": 24, "validation_episodes": 64}


def train(game, epochs, run="run", **settings):
    return evoarena.train(game, run=run, epochs=epochs, workers=1, settings=EVOLVED | settings)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "advice"),
    [
        (UNDECLARED_CARRY, "declare teams=[0, 0]"),
        (UNDECLARED_DOUBLES, "declare teams=[0, 1, 0, 1]"),
        (UNDECLARED_TAG, "declare roles"),
        *((game, None) for game in (CARRY, DOUBLES, TAG, RAID)),
    ],
)
def test_a_check_says_what_a_game_should_declare(game, advice):
    evoarena.check(game, notify=(notices := []).append)
    assert [advice in notice for notice in notices] == [True] if advice else notices == []


def test_partners_win_together_and_pass_the_audit():
    result = evoarena.train(DOUBLES, run="run", epochs=4, workers=1)
    measured = evoarena.evaluate(result.champion, game=DOUBLES, episodes=400)
    assert measured.wins[0] >= 396 and result.hints == []
    assert [(seat.wins + seat.draws + seat.losses, seat.episodes) for seat in measured.seats] == [(200, 200)] * 4
    assert measured.seats[0].par == -measured.seats[1].par and 0.35 < measured.seats[0].par_wins < 0.55
    assert measured.starts == 200  # though the results are all alike, the games are not
    report = evoarena.audit(result.champion, game=DOUBLES)
    assert (report.passed, report.opponent) == (True, "itself")


@pytest.mark.slow
def test_a_cooperative_game_is_scored_by_the_team_s_return():
    result = train(CARRY, 100)
    measured = evoarena.evaluate(result.champion, game=CARRY, against="random")
    assert measured.mean_return > 19.5 and measured.against_return < 3 and measured.wins == (100, 0)
    assert evoarena.audit(result.champion, game=CARRY).passed


@pytest.mark.slow
def test_both_roles_learn_and_nobody_wins():
    result = train(TAG, 200)
    against_random = evoarena.evaluate(result.champion, game=TAG)
    hunter = against_random.roles["hunter"]
    assert against_random.wins is None and hunter.wins is None and hunter.mean_return > 0.95 > 0.1 > hunter.par
    fleeing = evoarena.evaluate(result.champion, game=TAG, against=result.champion).roles["prey"].mean_return
    assert fleeing > evoarena.evaluate("random", game=TAG, against=result.champion).roles["prey"].mean_return + 0.5
    report = evoarena.audit(result.champion, game=TAG)
    assert report.passed and {"hunter: return", "prey: return"} == set(report.results)
    assert set(evoarena.roster(result, game=TAG, levels=2, out="levels").levels[0].roles) == {"hunter", "prey"}


def test_a_role_can_be_left_to_a_script():
    agent = train(RAID, 10, stand_ins={"hero": "lunge"}).champion
    assert (agent.roles, agent.stand_ins) == (("guard",), {"hero": "lunge"})
    measured = evoarena.evaluate(agent, game=RAID)
    assert measured.against == "lunge" and [seat.is_tested for seat in measured.seats] == [False, True, True]
    assert measured.roles["guard"].mean_return > measured.roles["guard"].par
    assert measured.roles["hero"].wins == measured.roles["guard"].losses == measured.wins[1]
    for stand_ins, fault in [("heros=lunge", "did you mean 'hero'"), ("hero=x", "no scripted player")]:
        with pytest.raises(InputError, match=fault):
            train(RAID, 1, "other", stand_ins=stand_ins)
    with pytest.raises(InputError, match="'opponents' does not apply to a run without self-play"):
        train(RAID, 11, opponents=2)


def test_levels_against_a_stand_in_have_the_champion_s_result_as_par():
    result = train(RAID, 10, stand_ins={"hero": "lunge"})
    easy, hard = (level.roles["guard"] for level in evoarena.roster(result, game=RAID, levels=2, out="levels").levels)
    assert easy.mean_return < easy.par == hard.par == hard.mean_return


def test_roles_resume_exactly_with_any_workers():
    whole = evoarena.train(RAID, run="whole", epochs=12, workers=1, settings=SMALL_GAME)
    evoarena.train(RAID, run="run", epochs=5, workers=2, settings=SMALL_GAME)
    assert evoarena.train(RAID, run="run", epochs=12, workers=3).digest == whole.digest
    assert rows_without_timings("run") == rows_without_timings("whole")


@pytest.mark.parametrize(("settings", "answer"), [({}, "fold"), ({"objective": "wins"}, "call")])
def test_an_agent_maximises_its_return_unless_only_wins_matter(settings, answer):
    agent = train(BET, 40, episodes=400, validation_episodes=2000, **settings).champion
    chances = Player(agent).probabilities([[0, 1], [1, 1]])
    assert [BET.actions[0].options[row.argmax()] for row in chances] == [answer] * 2


def test_a_scripted_player_is_measured_like_an_agent():
    measured = evoarena.evaluate("lunge", game=RAID, against="lunge", episodes=200)
    assert measured.wins[0] + measured.wins[1] + measured.draws == 200
    assert [seat.mean_return for seat in measured.seats] == pytest.approx([seat.par for seat in measured.seats], abs=1)
    with pytest.raises(InputError, match="name its game with --game"):
        evoarena.evaluate("lunge")


@pytest.mark.parametrize("game", [DOUBLES, RAID])
def test_an_untrained_agent_for_several_players_fails_the_audit(game):
    for agent in random_agents(CompiledGame(game), 4):
        report = evoarena.audit(agent, game=game, workers=1)
        assert not report.passed and report.opponent in ("random", "itself")


def test_repeats_of_the_same_games_do_not_narrow_the_interval():
    game = dataclasses.replace(TAG, roles=None, reset=lambda state, dice: state.at[0].fill(0.5))
    first, second = random_agents(CompiledGame(game), 2)
    few, many = (
        evoarena.evaluate(first, against=second, game=game, episodes=count, notify=(notices := []).append)
        for count in (4, 400)
    )
    assert few.win_share == many.win_share and many.starts == 1 and "repeats are not counted" in notices[-1]


@pytest.mark.parametrize("alike", [0.0, 0.5, 1.0])
def test_the_interval_holds_when_the_games_of_a_start_are_correlated(alike):
    rng = np.random.default_rng(0)
    first, second, is_alike = rng.random((3, 2000, 50)) < np.array([0.6, 0.6, alike])[:, None, None]
    estimates = [clustered_share(wins, [2] * 50) for wins in (first * 1 + np.where(is_alike, first, second)).tolist()]
    assert 0.93 < np.mean([one.low < 0.6 < one.high for one in estimates]) < 0.975


def test_commands_say_when_the_game_has_changed_since_training():
    agent = train(DOUBLES, 1).champion
    scripted = dataclasses.replace(DOUBLES, scripted={"idle": lambda state, player, actions, dice: None})
    for game, is_changed in [(DOUBLES, False), (scripted, False), (dataclasses.replace(DOUBLES, max_steps=13), True)]:
        evoarena.evaluate(agent, game=game, notify=(notices := []).append)
        assert any("has changed since the agent was trained" in notice for notice in notices) == is_changed


@pytest.mark.slow
def test_a_run_from_before_its_game_had_roles_is_measured_and_told_to_start_afresh():
    agent = train(UNDECLARED_TAG, 1).champion
    measured = evoarena.evaluate(agent, game=TAG, notify=(notices := []).append)
    assert set(measured.roles) == {"hunter", "prey"} and "--fresh to give each role its own" in notices[0]
    with pytest.raises(InputError, match="add --fresh"):
        train(TAG, 2)


@pytest.mark.slow
def test_a_run_goes_on_when_a_role_is_renamed():
    train(TAG, 1)
    renamed = dataclasses.replace(TAG, roles=["chaser", "prey"])
    result = evoarena.train(renamed, run="run", epochs=2, workers=1, notify=(notices := []).append)
    assert (result.resumed_from, result.champion.roles) == (1, ("chaser", "prey"))
    assert any("has the roles ['hunter', 'prey'], not ['chaser', 'prey']" in notice for notice in notices)


def test_a_run_of_the_last_release_knows_its_rules_from_its_checkpoint():
    run, notices = FIXTURES / "self-play-run-v2", []
    assert "rules" not in json.loads((run / "champion.json").read_text())["about"]
    world = evoarena.Env(FIXTURES / "games/connect_four.py")._game._declared
    evoarena.evaluate(run, game=dataclasses.replace(world, max_steps=30), notify=notices.append)
    assert any("has changed since" in notice for notice in notices)
