"""Every host gives the episodes of the compiled game with the same rules, and serves every learner."""

from pathlib import Path

import numpy as np
import pytest
from hosting import LANGUAGES, SMALL_PPO, compiled_starter, starter
from runtimes import need
from support import EXAMPLES

import evoarena
from evoarena import Env, InputError, Player
from evoarena.players.search.searcher import Searcher

SMALL_SEARCH = {"validation_episodes": 4, "think": 200, "value_units": 16, "policy_units": 16}


def course(env, script):
    players, seen = [Player("random"), Player(script)], []
    while not env.is_over().all():
        seen += [env.senses(), env.legal(), env.acting()]
        seen += env.step(np.stack([player.decide(env, seat) for seat, player in enumerate(players)], axis=1))
    return np.concatenate([np.ravel(table) for table in seen], dtype=float)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_host_plays_copies_draws_and_searches_as_the_compiled_game_does(language):
    game, compiled = starter(language, has_turns=True), compiled_starter(has_turns=True)
    env, reference = Env(game, 5, seed=3), Env(compiled, 5, seed=3)
    assert env._game.spec == reference._game.spec
    assert env.draw(2).shapes == reference.draw(2).shapes
    assert [env._batch.click(0, x, 1) for x in (-1, 0.5, 5.5)] == [-1, 0, 5]

    agent = evoarena.Agent(
        **vars(reference._game.new_agent(searching_network(reference), np.random.default_rng(0))) | {"think": 300}
    )
    ours, theirs = (Searcher(one._batch, agent).thoughts(one._batch, 1, 0) for one in (env, reference))
    assert (ours.values.tolist(), ours.line, ours.positions) == (theirs.values.tolist(), theirs.line, theirs.positions)

    twin, expected = env.copy(), course(reference, "greedy")
    assert np.array_equal(course(env, "greedy"), expected)
    assert np.array_equal(course(twin, "greedy"), expected)


def searching_network(env):
    from evoarena.learners.value.survey import survey
    from evoarena.learners.value.value_learner import network_for
    from evoarena.learners.value.value_settings import ValueSettings

    return network_for(env._game, ValueSettings.model_construct(objective="return"), survey(env._game))


@pytest.mark.parametrize("language", LANGUAGES)
def test_values_rewards_and_dice_cross_the_pipe(language):
    ours, theirs = (course(Env(game, 4, seed=1), "chaser") for game in (starter(language), compiled_starter()))
    assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.slow
def test_the_value_learner_learns_the_same_weights_from_a_hosted_game_on_any_workers(monkeypatch):
    monkeypatch.setattr("evoarena.learners.value.value_learner.ValueLearner._quota", 24)
    games = compiled_starter(has_turns=True), starter("js", has_turns=True)
    digests = {
        evoarena.train(game, run=f"run{workers}", epochs=2, workers=workers, settings=SMALL_SEARCH).digest
        for workers, game in enumerate(games, 1)
    }
    assert len(digests) == 1


OWN_CHANCE = {
    "js": [(r"2 \* random\(\) - 1", "2 * Math.random() - 1")],
    "gdscript": [(r"2 \* dice.uniform\(\) - 1", "2 * randf() - 1")],
    "python": [
        ("import math", "import math\nfrom random import uniform"),
        (r"2 \* custom.uniform\(dice\) - 1", "uniform(-1, 1) * np.random.rand()"),
    ],
    "csharp": [],
}


@pytest.mark.slow
@pytest.mark.parametrize("language", OWN_CHANCE)
def test_a_run_resumes_exactly_on_any_workers_although_the_game_uses_its_runtimes_generator(language):
    game, said = starter(language, *OWN_CHANCE[language]), []
    whole = evoarena.train(game, run="whole", epochs=2, workers=1, settings=SMALL_PPO, notify=said.append)
    evoarena.train(game, run="parts", epochs=1, workers=2, settings=SMALL_PPO)
    assert evoarena.train(game, run="parts", epochs=2, workers=2).digest == whole.digest
    assert any("'gradient'" in line for line in said) and not any("Warning" in line for line in said)


@pytest.mark.slow
def test_evolution_dask_and_every_command_work_with_a_hosted_game():
    game = starter("js")
    small = {"population_size": 8, "episodes": 4, "validation_episodes": 4, "dense_layers": [4]}
    runs = [
        evoarena.train(
            game, learner="evolution", run=f"run-{cluster}", epochs=2, cluster=cluster, workers=2, settings=small
        )
        for cluster in (None, "local")
    ]
    assert runs[0].digest == runs[1].digest
    evoarena.train(game, run="run", epochs=4, settings={"validation_episodes": 16})
    assert evoarena.evaluate("run", against="random").win_share.low > 0.8
    assert evoarena.audit("run").passed
    assert [level.strength for level in evoarena.roster("run", levels=2, out="levels").levels] == [0, 1]
    evoarena.record("levels/level-1.json", out="game.gif", seconds=1)
    assert Path("game.gif").read_bytes().startswith(b"GIF")


@pytest.mark.slow
def test_scenes_with_physics_repeat_whatever_is_played_beside_them():
    need("godot")
    game = str(EXAMPLES / "godot/puck/adapter.gd")
    before = sorted(EXAMPLES.glob("godot/**/*"))
    alone, crowd = Env(game, 1), Env(game, 6)
    for env in (alone, crowd):
        env._batch.reset(np.arange(env.count), 7 + np.arange(env.count))
        for _ in range(30):
            env.step(np.stack([Player("striker").decide(env, seat) for seat in range(2)], axis=1))
    assert np.array_equal(alone.senses()[0], crowd.senses()[0]) and alone.returns()[0, 0] == crowd.returns()[0, 0] != 0
    assert not np.array_equal(crowd.senses()[0], crowd.senses()[1])
    with pytest.raises(InputError, match="scene with physics"):
        alone.copy()
    assert sorted(EXAMPLES.glob("godot/**/*")) == before


def test_a_javascript_game_is_imported_as_its_bundler_would_and_its_imports_count_as_its_rules():
    game = starter("js", ("const PUSH = 0.02,", 'import { PUSH } from "./rules";\nconst'))
    Path("rules").mkdir()
    Path("rules/index.js").write_text('import values from "../values.json";\nexport const PUSH = values.push;')
    Path("values.json").write_text('{"push": 0.02}')
    first = Env(game)._game.fingerprint
    Path("unrelated.js").write_text("")
    assert Env(game)._game.fingerprint == first
    Path("values.json").write_text('{"push": 0.03}')
    assert Env(game)._game.fingerprint != first


def test_typescript_runs_or_says_what_it_needs():
    Path(starter("js", ("const PLAYERS =", "const PLAYERS: number ="))).rename("duel.ts")
    try:
        assert Env("duel.ts").players == 2
    except InputError as error:
        assert "TypeScript needs Node 22.13 or later, or the package typescript" in str(error)
        Path("node_modules/typescript").mkdir(parents=True)
        compiler = 'exports.transpileModule = (text) => ({ outputText: text.replace(": number", "") });'
        Path("node_modules/typescript/index.js").write_text(compiler)
        assert Env("duel.ts").players == 2
