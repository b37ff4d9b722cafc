"""Runs that start from another agent's weights, or by imitation."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from hosting import compiled_starter
from search_games import PILE, trained

import evoarena
from evoarena import Dense, Env, InputError, Lstm, Player, Scaling, custom
from evoarena.games.game import Game
from evoarena.games.senses import flattened
from evoarena.games.spec import Spec
from evoarena.learners.starting.carrying import carried, changes
from evoarena.players.recordings import read_recording, recording_text

QUICK = {"validation_episodes": 16, "dense_layers": [32]}
BOARD, CROWD = custom.Grid("board", 3, 3, kinds=3), custom.Entities("crowd", 2, ["x", "y"])


def agent_for(senses, actions, layers, seed, inputs=None):
    names, structures = flattened(senses)
    game = type("Described", (Game,), {"world": "custom", "of_agent": None, "batch": None, "inputs": inputs})()
    game.spec = Spec(name="any", senses=names, structures=structures, actions=tuple(actions), max_steps=1)
    agent = game.new_agent(layers, rng := np.random.default_rng(seed))
    return dataclasses.replace(agent, genome=0.4 * rng.standard_normal(len(agent.genome)))


def outputs(agent, steps):
    brain = agent.brain()
    return [
        dict(zip(agent.actions, brain.step([step.get(name, 0.7) for name in agent.senses]), strict=True))
        for step in steps
    ]


TURN, MORE_TURNS = custom.Choice("turn", ["left", "right"]), custom.Choice("turn", ["back", "right", "left"])
CELL = custom.Choice("cell", 9)


@pytest.mark.parametrize(
    ("before", "after", "layers"),
    [
        ((["a", "b"], ["push", TURN]), (["new", "b", "a"], [MORE_TURNS, "shout", "push"]), [Dense(5), Lstm(3)]),
        ((["a", "b"], ["push"]), (["b", CROWD, "a"], ["push"]), [Dense(5)]),
        (
            ([CROWD, "a", BOARD], [TURN]),
            ([BOARD, "new", custom.Entities("crowd", 2, ["y", "size", "x"]), "a"], [TURN]),
            [Dense(5)],
        ),
        (([BOARD], [CELL, "push"]), (["new", BOARD], ["shout", CELL, "push"]), [Dense(5, "relu")]),
        (([BOARD], [CELL]), ([BOARD, "new"], [CELL, "push"]), [Dense(5, "relu")]),
    ],
)
def test_with_senses_and_actions_added_or_moved_every_old_output_is_as_before(before, after, layers):
    old, rng = agent_for(*before, layers, 0), np.random.default_rng(2)
    new = carried(old, agent_for(*after, layers, 1))
    steps = [{name: rng.integers(2) if "[" in name else rng.normal() for name in old.senses} for _ in range(5)]
    for was, now in zip(outputs(old, steps), outputs(new, steps), strict=True):
        assert {name: now[name] for name in was} == pytest.approx(was, abs=1e-5)
        assert "turn=back" not in now or now["turn=back"] < max(now["turn=left"], now["turn=right"])


def test_a_normalisation_is_carried_too_and_changes_are_named():
    old = agent_for(["a", "gone"], ["push"], [Dense(4)], 0, Scaling([5, 0], [2, 3]))
    for scaling in (None, Scaling([1, 1], [9, 9])):
        new = carried(old, agent_for(["new", "a"], ["push", "shout"], [Dense(4)], 1, scaling))
        assert outputs(new, [{"a": 4}])[0]["push"] == pytest.approx(
            outputs(old, [{"a": 4, "gone": 0}])[0]["push"], abs=1e-5
        )
    assert changes(old, new) == "New senses: new. Dropped senses: gone. New actions: shout."
    with pytest.raises(InputError, match="same layers"):
        carried(old, agent_for(["a"], ["push"], [Dense(5)], 1))
    with pytest.raises(InputError, match="shares no sense"):
        carried(old, agent_for(["other"], ["push"], [Dense(4)], 1))


@pytest.mark.parametrize("learner", ["evolution", "gradient"])
def test_a_run_whose_game_has_a_new_sense_names_from_and_then_plays_as_before(learner):
    game, said = compiled_starter(), []
    evoarena.train(game, run="run", epochs=2, learner=learner, settings=QUICK)
    before = evoarena.evaluate("run", against="chaser").returns
    text = (
        Path(game)
        .read_text()
        .replace('"lead"]', '"lead", "coin"]')
        .replace("senses[6] = 1", "senses[6], senses[7] = 1, state.coin[0]")
    )
    Path(game).write_text(text)
    with pytest.raises(InputError, match="--fresh --from run"):
        evoarena.train(game, run="run", epochs=3)
    result = evoarena.train(game, run="run", fresh=True, from_agent="run", epochs=0, notify=said.append)
    assert any(line.endswith("New senses: coin.") for line in said) and result.epoch == 0
    assert evoarena.evaluate("run", against="chaser").returns == before
    assert (
        evoarena.train(game, run="run", from_agent="run", epochs=1)
        .champion.about["settings"]
        .get("learner", "evolution")
        == learner
    )


def test_a_run_is_resumed_with_a_sense_renamed_but_not_with_senses_swapped():
    text = (game := Path(compiled_starter())).read_text()
    first, second = evoarena.train(game, run="run", epochs=1, settings=QUICK).champion.senses[:2]
    game.write_text(text.replace(f'"{first}", "{second}"', f'"{second}", "{first}"'))
    with pytest.raises(InputError, match=f"'{first}' in another place.*--fresh --from run"):
        evoarena.train(game, run="run", epochs=2)
    game.write_text(text.replace(f'"{first}", "{second}"', f'"renamed", "{second}"'))
    assert evoarena.train(game, run="run", epochs=2).resumed_from == 1


def sense_more(state, player, senses):
    senses[0], senses[1] = state.turn, state.left / 20


@pytest.mark.slow
def test_a_searching_agent_keeps_its_policy_and_its_values_with_a_sense_added():
    (old := trained(PILE)).save("old.json")
    changed = dataclasses.replace(PILE, senses=["turn", "left"], sense=sense_more)
    new = evoarena.train(changed, run="run", from_agent="old.json", epochs=0).champion
    for think in (0, 1):
        moves = [Player(agent, think=think).decide(Env(game, 100), 0) for agent, game in ((old, PILE), (new, changed))]
        assert np.array_equal(*moves) and moves[0].any()
    assert evoarena.train(changed, run="run", epochs=1).epoch == 1


@pytest.mark.slow
def test_a_copy_of_a_script_agrees_with_it_and_then_learns_to_beat_it():
    game = compiled_starter(has_turns=True)
    copy = evoarena.train(game, imitate="greedy", epochs=0, settings=QUICK)
    assert copy.champion.about["imitation"]["share"] > 0.95
    later = evoarena.train(game, imitate="greedy", epochs=20)
    assert later.run == copy.run and evoarena.evaluate(later.run, against="greedy").win_share.low > 0.55


def recorded(game, episodes):
    env, player, decisions = Env(game, episodes), Player("greedy"), []
    while not env.is_over().all():
        actions = np.stack([player.decide(env, seat) for seat in range(2)], axis=1)
        tables = env.senses(), env.legal(), actions
        decisions += [(*at, *(table[*at] for table in tables)) for at in np.argwhere(env.acting())]
        env.step(actions)
    return recording_text(env._game.spec, decisions)


def test_recorded_play_is_imitated_also_from_joined_files_as_editors_save_them():
    game = compiled_starter(has_turns=True)
    text = recorded(game, 100)
    Path("moves.jsonl").write_bytes(
        text.replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n" + recorded(game, 2).encode("utf-8-sig")
    )
    assert len(np.unique(read_recording(Path("moves.jsonl"), Env(game)._game.spec).episodes)) == 102
    agreement = evoarena.train(game, imitate="moves.jsonl", epochs=0, settings=QUICK).champion.about["imitation"]
    assert agreement["share"] > 0.9 and agreement["decisions"] == 10 * 24


def edited(line, **changes):
    return json.dumps(json.loads(line) | changes)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: [*lines[:9], lines[9][:30]], "line 10: is damaged or cut off"),
        (lambda lines: lines[1:], "recording"),
        (lambda lines: lines[:1], "has no decisions"),
        (lambda lines: lines[:5], "has 4 decisions"),
        (
            lambda lines: [edited(lines[0], game="chess", senses=["king"]), *lines[1:]],
            "a recording of 'chess', whose senses",
        ),
        (lambda lines: [edited(lines[0], version=2), *lines[1:]], "version"),
        (lambda lines: [*lines, edited(lines[1], senses=[0])], "must have 12 senses"),
        (lambda lines: [*lines, edited(lines[1], senses=[None] * 12)], "each a finite number"),
        (lambda lines: [*lines, edited(lines[1], seat=2)], "a seat from 0 to 1"),
        (lambda lines: [*lines, edited(lines[1], actions=[6])], "takes option 6 of 'column'"),
        (lambda lines: [*lines, "[1]"], "must be an object"),
    ],
)
def test_a_damaged_or_foreign_recording_is_refused_with_the_cause(damage, cause):
    game = compiled_starter(has_turns=True)
    Path("moves.jsonl").write_text("\n".join(damage(recorded(game, 1).splitlines())))
    with pytest.raises(InputError, match=cause):
        evoarena.train(game, run="run", imitate="moves.jsonl", epochs=1, settings=QUICK)
    assert not Path("run/champion.json").exists()


def test_an_unknown_teacher_is_refused_with_a_guess():
    with pytest.raises(InputError, match="did you mean 'greedy'"):
        evoarena.train(compiled_starter(has_turns=True), imitate="gredy", epochs=1, settings=QUICK)
