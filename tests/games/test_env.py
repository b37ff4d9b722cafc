"""`Env` and `Player`, and the plain loop against the fused kernel."""

import dataclasses
import itertools

import numpy as np
import pytest
from seat_games import DOUBLES, RAID
from support import begun, play_out, random_agents

from evoarena import Agent, Env, InputError, Player, custom
from evoarena.games.compiled.compiled_game import CompiledGame
from evoarena.games.rounds import Round
from evoarena.matches.playing import play_plainly


def random_steps(env, steps):
    player, seen = Player("random"), []
    for _ in range(steps):
        rewards, _ = env.step(np.stack([player.decide(env, seat) for seat in range(env.players)], axis=1))
        seen.append((rewards.tolist(), env.senses().tolist(), env.acting().tolist()))
    return seen


def test_only_acting_seats_are_sensed_and_an_episode_that_is_over_stays_so():
    env = Env(RAID, count=50)
    assert (env.senses().shape, env.legal().shape) == ((50, 3, 3), (50, 3, 3))
    assert env.acting().tolist() == [[True, True, False]] * 50
    assert not env.senses()[:, 2].any() and env.legal().sum(axis=2).tolist() == [[2, 2, 3]] * 50
    random_steps(env, 8)
    returns, winners = env.returns(), env.winner()
    rewards, is_over = env.step(np.ones((50, 3, 2)))
    assert is_over.all() and not rewards.any() and not env.acting().any()
    assert np.array_equal(env.returns(), returns) and np.array_equal(env.winner(), winners)
    assert set(winners) == {-1, 0, 1} and (env.is_cut() | (winners == 0)).all()


def test_a_copy_goes_on_as_the_original_would_and_leaves_it_alone():
    env = Env(RAID, count=9, seed=4)
    random_steps(env, 2)
    twin = env.copy()
    sequel = random_steps(twin, 6)
    assert twin.is_over().all() and not env.is_over().all()
    assert random_steps(env, 6) == sequel


def test_a_seed_decides_the_episodes_and_some_can_begin_anew():
    env = Env(RAID, count=30, seed=1)
    first = env.senses()
    env.reset()
    assert np.array_equal(env.senses(), first) and not np.array_equal(Env(RAID, count=30, seed=2).senses(), first)
    random_steps(env, 8)
    env.reset([3, 5])
    assert np.flatnonzero(~env.is_over()).tolist() == [3, 5]
    env.reset(env.is_over())
    assert not env.is_over().any() and not env.returns().any() and not np.array_equal(env.senses(), first)


def test_an_action_against_the_rules_is_changed_and_said_once_and_bad_input_is_refused():
    env = Env(RAID, notify=(notices := []).append)
    for _ in range(2):
        first_allowed = env.legal()[0, 0].argmax()
        assert env.step(np.full((1, 3, 2), 7))[0][0, 0] == first_allowed
    assert len(notices) == 1 and "first allowed option" in notices[0]
    for actions, fault in [(np.zeros((3, 2)), r"shape \(1, 3, 2\)"), (np.full((1, 3, 2), np.nan), "not finite")]:
        with pytest.raises(InputError, match=fault):
            env.step(actions)
    with pytest.raises(InputError, match="count must be"):
        Env(RAID, count=0)
    with pytest.raises(InputError, match="numbers of episodes below 1"):
        env.reset([1])


def test_without_winner_the_team_with_the_highest_mean_return_wins():
    env = Env(DOUBLES, count=40)
    assert (env.winner() == -1).all()
    random_steps(env, 12)
    assert env.winner().tolist() == [{1: 0, 0: -1, -1: 1}[own] for own in env.returns()[:, 0]]


def test_redeal_draws_with_the_dice_that_it_is_given_and_click_names_an_option():
    batch = Env(RAID, count=60)._batch
    before, dice, seats = batch.senses().copy(), batch.dice.copy(), np.zeros((60, 3), bool)
    seats[:30, 0] = True
    batch.redeal(seats, np.arange(180, dtype=np.uint64).reshape(60, 3))
    changed = (batch.senses() != before).any(axis=(1, 2))
    assert changed[:30].sum() > 10 and not changed[30:].any() and np.array_equal(batch.dice, dice)
    assert [batch.click(0, x, 0.5) for x in (-1, 0.5, 2.5)] == [-1, 0, 2]


@pytest.mark.parametrize("stand_ins", [{}, {"hero": "lunge"}])
@pytest.mark.parametrize("opponent", ["agent", "lunge", "random"])
def test_the_fused_kernel_plays_as_the_plain_loop_does(opponent, stand_ins):
    game = CompiledGame(RAID)
    *members, rival = random_agents(game, 12, memory=3, stand_ins=stand_ins)
    episodes = Round.of(np.arange(45), [rival if opponent == "agent" else opponent], 0.3, [1] if stand_ins else None)
    for who, genomes in [(rival, np.array([member.genome for member in members])), ("lunge", None)]:
        fused, plain = game.play_fused(who, genomes, episodes), play_plainly(game, who, genomes, episodes)
        for table in ("returns", "steps", "winners"):
            assert np.array_equal(getattr(fused, table), getattr(plain, table)), table
        assert len(np.unique(fused.winners)) > 1


def test_each_role_has_its_own_network_whose_memory_stands_still_while_its_seat_waits():
    game = CompiledGame(RAID)
    (agent,) = random_agents(game, 1, memory=3)
    for seed in range(10):
        env, brains = begun(game, seed), [agent.role(role).brain() for role in RAID.roles]
        while not env.is_over()[0]:
            actions = np.zeros((1, 3, 2))
            for seat in np.flatnonzero(env.acting()[0]):
                actions[0, seat] = agent.decode(brains[seat].step(env.senses()[0, seat]), env.legal()[0, seat])
            env.step(actions)
        played = game.play_fused(agent, None, Round.of(np.array([seed]), [agent]))
        assert env.returns()[0].tolist() == played.returns[0, 0].tolist()
        assert play_out(begun(game, seed), [agent] * 3)[0].tolist() == played.returns[0, 0].tolist()


def test_a_player_forgets_an_episode_that_is_reset():
    (agent,) = random_agents(CompiledGame(RAID), 1, memory=3)
    env, player = Env(RAID, count=4), Player(agent)
    first = player.decide(env, 0)
    assert not np.array_equal(player.decide(env, 0), first) and not player.decide(env, 2).any()
    env.reset(seed=0)
    assert np.array_equal(player.decide(env, 0), first)


def test_a_player_can_go_on_to_another_game():
    player = Player("random")
    player.decide(Env(RAID, count=4))
    assert np.array_equal(player.decide(Env(DOUBLES, count=4)), Player("random").decide(Env(DOUBLES, count=4)))


def test_a_bad_seed_or_seat_is_refused_and_the_env_goes_on():
    env = Env(RAID)
    for mistake, fault in [
        (lambda: Env(RAID, seed=None), "seed must be a whole number, not None"),
        (lambda: env.reset(seed=1.5), "seed must be a whole number, not 1.5"),
        (lambda: Player("random").decide(env, "hero"), "seat must be 0 to 2, not 'hero'"),
        (lambda: Player("random").decide(env.senses()), "decides for an Env"),
    ]:
        with pytest.raises(InputError, match=fault):
            mistake()
    env.reset()
    assert np.array_equal(env.senses(), Env(RAID).senses())


def test_probabilities_are_those_of_the_player_s_choice():
    (agent,) = random_agents(CompiledGame(RAID), 1)
    env = Env(RAID, count=20)
    chances = Player(agent).probabilities(env.senses()[:, 1], env.legal()[:, 1], role="guard")
    assert np.array_equal(chances, np.eye(3)[Player(agent).decide(env, 1)[:, 0].astype(int)])
    with pytest.raises(InputError, match="a network for each of hero, guard"):
        Player(agent).probabilities(env.senses()[0, 0])
    with pytest.raises(InputError, match="no player called 'lunger'; it has random, lunge"):
        Player("lunger").decide(env)


def test_an_agent_keeps_its_roles_and_stand_ins_in_its_file():
    for stand_ins, roles in [({}, ("hero", "guard")), ({"hero": "lunge"}, ("guard",))]:
        (agent,) = random_agents(CompiledGame(RAID), 1, stand_ins=stand_ins)
        agent.save("agent.json")
        loaded = Agent.load("agent.json")
        assert (loaded.roles, loaded.stand_ins) == (roles, stand_ins) and np.array_equal(loaded.genome, agent.genome)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"teams": [0, 1]}, "one entry for each of the 3 players, not 2"),
        ({"teams": [1, 2, 2]}, "numbered from 0 without gaps"),
        ({"teams": "abb"}, "teams is a list"),
        ({"roles": ["hero", "guard", 3]}, "each of roles is a name"),
        ({"players": 17}, "1 to 16 players"),
        ({"perfect_information": True}, "has no redeal"),
        ({"acting": True}, "are functions"),
    ],
)
def test_a_bad_declaration_of_seats_is_refused(change, fault):
    with pytest.raises(InputError, match=fault):
        dataclasses.replace(RAID, **change)


def test_a_choice_may_have_a_count_of_options_up_to_the_limit():
    assert custom.Choice("cell", 3).options == ("0", "1", "2")
    for count, fault in itertools.zip_longest([0, 8193, 10**12], ["needs a list"], fillvalue="over 8,192"):
        with pytest.raises(InputError, match=fault):
            custom.Choice("cell", count)
