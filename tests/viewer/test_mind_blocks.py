"""The mind of an agent with encoders, and of one that samples."""

import dataclasses

import numpy as np
import pytest
from shaped_agents import agent_of, random_senses
from shaped_games import HANDS

from evoarena import Player
from evoarena.games.compiled.compiled_game import CompiledGame
from evoarena.viewer.game.episode import Episode
from evoarena.viewer.game.seat_mind import SeatMind


def shapes(blocks):
    return [(one["name"], one["first"], one["rows"], one["columns"], one["planes"]) for one in blocks]


@pytest.mark.parametrize(
    ("name", "senses", "features", "actions"),
    [
        ("board", [("board", 1, 3, 4, 1)], [("board", 0, 3, 4, 1)], [("cell", 1, 3, 4, 2)]),
        (
            "crowd",
            [("people", 0, 4, 3, 1), ("view", 12, 5, 17, 2)],
            [("people", 0, 48, 1, 1), ("view", 48, 3, 15, 1)],
            [],
        ),
        ("large", [("view", 0, 15, 16, 1)], [("view", 0, 7, 8, 1)], []),
    ],
)
def test_senses_features_and_a_choice_of_cells_keep_their_shapes(name, senses, features, actions):
    spec, agent = agent_of(name, rng := np.random.default_rng(0))
    mind = SeatMind(agent, spec, 0)
    mind.sense(random_senses(spec, 1, rng)[0], np.ones(spec.options, bool))
    assert [*map(shapes, mind.network()["blocks"].values())] == [senses, features, actions]
    values = mind.activity([])["features"]
    assert len(values) == sum(rows * columns for _, _, rows, columns, _ in features) and max(values) > 0


def test_edges_join_plain_senses_positions_and_the_outputs_that_are_no_cells():
    spec, agent = agent_of("board", np.random.default_rng(0))
    first, second, others, summary = (one.matrix(agent.genome) for one in agent.network.program.affines)
    agent.genome[:] = 0
    first[1, 6] = 9  # from the clock, which is the second plain sense
    first[2 + 5 * 16 + 3, 0] = 8  # from a filter of the board's position 5
    second[2, 4] = 7
    others[0, 2] = 6  # to the force, after the aim and the option that is no cell
    summary[:] = 99
    edges = SeatMind(agent, spec, 0).network()["edges"]
    features, dense, last, outputs = np.cumsum([14, 12, 7, 5])
    assert list(zip(*edges.values(), strict=True))[:4] == [
        (13, dense + 6, 9),
        (features + 5, dense, 8),
        (dense + 2, last + 4, 7),
        (last, outputs + 26, 6),
    ]


@pytest.mark.parametrize("samples", [True, False])
def test_the_mind_has_the_chances_with_which_the_agent_plays(samples):
    spec, agent = agent_of("plain", np.random.default_rng(4))
    agent = dataclasses.replace(agent, samples=samples)
    mind, senses, allowed = SeatMind(agent, spec, 0), np.float32([0.9, -0.8, 0.7]), np.array([1, 0, 1, 1, 1], bool)
    mind.sense(senses, allowed)
    steer, *options = mind.activity([])["chances"]
    assert (steer, options) == (None, pytest.approx(Player(agent).probabilities(senses, allowed), abs=1e-4))
    assert mind.network()["samples"] is samples


@pytest.mark.slow
def test_the_viewers_agents_sample_by_the_episodes_seed_and_each_seat_by_itself():
    game = CompiledGame(HANDS)
    blank = game.new_agent([], np.random.default_rng(0))
    agent = dataclasses.replace(blank, genome=0 * blank.genome, samples=True)

    def hands(seed):
        (episode := Episode(game, seed)).seat({0: agent, 1: agent})
        return tuple(episode.step({}, []).actions[:, 0].tolist())

    thrown = [*map(hands, range(80))]
    assert len(set(thrown)) == 9
    assert [*map(hands, range(80))] == thrown
