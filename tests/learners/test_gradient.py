"""What the gradient learner learns, how it resumes, and when it is chosen."""

import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest
from seat_games import RAID, TAG
from shaped_games import CROWD, HANDS, PRIZE
from support import rows_without_timings

import evoarena
from evoarena import Env, InputError, Player, custom
from evoarena.runs.hints import Hints

SMALL = {"parallel_episodes": 48, "rollout_steps": 16, "minibatch": 192, "validation_episodes": 64}


def train(game, epochs, run="run", workers=1, **settings):
    return evoarena.train(game, run=run, epochs=epochs, workers=workers, settings=SMALL | settings)


def test_a_choice_of_cells_and_a_value_are_learned_from_a_grid():
    result = train(PRIZE, 20)
    assert evoarena.evaluate(result.champion, game=PRIZE).mean_return > 0.85 and result.hints == []
    report = evoarena.audit(result.champion, game=PRIZE)
    assert report.passed and report.losses["board"]["return"].low > 0.6 and report.losses["wind"]["return"].low > 0.05


@pytest.mark.slow
def test_entities_are_pooled():
    assert evoarena.evaluate(train(CROWD, 30).champion, game=CROWD).mean_return > -0.08


def test_self_play_settles_at_the_mixed_equilibrium_and_the_agent_samples_it():
    agent = train(HANDS, 60, parallel_episodes=128, rollout_steps=32, minibatch=2048).champion
    chances = Player(agent).probabilities([[0], [1]])
    assert agent.samples and np.abs(chances - [0.25, 0.5, 0.25]).max() < 0.04
    env = Env(HANDS, count=4000)
    first, again, other = (Player(agent, seed=seed).decide(env, 0)[:, 0] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert np.bincount(first.astype(int)) / 4000 == pytest.approx(chances[0], abs=0.025)


@pytest.mark.parametrize("settings", [{}, {"stand_ins": "hero=lunge", "objective": "wins"}])
def test_turns_and_roles_resume_exactly_with_any_workers(settings):
    settings |= {"dense_layers": [96, 96], "minibatch": 4000, "rollout_steps": 64}  # so that threads share a minibatch
    whole = train(RAID, 5, "whole", **settings)
    train(RAID, 2, workers=2, **settings)
    assert evoarena.train(RAID, run="run", epochs=5, workers=3).digest == whole.digest
    assert rows_without_timings("run") == rows_without_timings("whole")


@pytest.mark.slow
def test_roles_with_values_are_learned():
    tag = evoarena.train(TAG, run="tag", epochs=60, learner="gradient").champion
    assert evoarena.evaluate(tag, game=TAG).roles["hunter"].mean_return > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"workers": 2}, {"workers": 2, "cluster": "local"}])
def test_an_environment_in_other_processes_resumes_exactly(options):
    settings = {"parallel_episodes": 6, "rollout_steps": 50, "validation_episodes": 4}
    whole = evoarena.train("Pendulum-v1", run="whole", epochs=3, workers=1, settings=settings)
    evoarena.train("Pendulum-v1", run="run", epochs=1, settings=settings, **options)
    assert evoarena.train("Pendulum-v1", run="run", epochs=3, **options).digest == whole.digest


@pytest.mark.parametrize(
    ("game", "options", "said"),
    [
        (PRIZE, {}, "'gradient': the game has a grid"),
        (HANDS, {}, "'gradient': the game may hide something"),
        (HANDS, {"optimizer": "ga"}, "'evolution': 'optimizer' is its setting"),
        (HANDS, {"settings": {"lstm_layers": 1}}, "'evolution': 'lstm_layers'"),
        (HANDS, {"settings": {"learning_rate": 0.1}}, "'evolution': 'learning_rate'"),
        (PRIZE, {"settings": {"passes": 1}}, "'gradient': 'passes'"),
    ],
)
def test_the_learner_is_chosen_with_a_reason_and_a_stored_run_keeps_it(game, options, said):
    first = evoarena.train(game, run="run", epochs=1, notify=(notices := []).append, **options)
    assert sum(f"The learner is {said}" in notice for notice in notices) == 1
    assert evoarena.train(game, run="run", epochs=2).resumed_from == 1
    other = "evolution" if first.champion.about["settings"].get("learner") == "gradient" else "gradient"
    with pytest.raises(InputError, match="keeps it; add --fresh"):
        evoarena.train(game, run="run", epochs=3, learner=other)


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"learner": "gradiant"}, "did you mean 'gradient'"),
        ({"learner": "gradient", "optimizer": "ga"}, "an optimizer is evolution's"),
        ({"learner": "gradient", "settings": {"lstm_layers": 1}}, "'lstm_layers' belongs to the learner 'evolution'"),
        ({"settings": {"passes": 1, "sigma": 1}}, "'passes' belongs to the learner 'gradient'"),
    ],
)
def test_settings_that_the_learner_lacks_are_refused(options, fault):
    with pytest.raises(InputError, match=fault):
        evoarena.train(HANDS, epochs=1, **options)


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda: custom.Grid("b", 3, 3, kinds=2, planes=2), "either kinds or planes"),
        (lambda: custom.Grid("b", 0, 3), "the rows of 'b' must be"),
        (lambda: custom.Entities("e", 3, "xy"), "a list of names"),
        (lambda: dataclasses.replace(PRIZE, senses=[custom.Grid("b", 4000, 4000)]), "at most 4096 senses"),
        (lambda: dataclasses.replace(PRIZE, groups={"corner": ["board[0,0]"]}), "a group by themselves"),
    ],
)
def test_a_bad_structure_is_refused(make, fault):
    with pytest.raises(InputError, match=fault):
        make()


@pytest.mark.slow
def test_a_cell_that_is_no_kind_is_named():
    with pytest.raises(InputError, match=r"'board\[\d,\d\]' is 2; a cell is a whole number from 0 to 1"):
        evoarena.check(dataclasses.replace(PRIZE, senses=["wind", custom.Grid("board", 4, 4, kinds=2)]))


@pytest.mark.parametrize(("late_score", "is_said"), [(11.5, True), (13.0, False)])
def test_a_long_plateau_gets_a_hint(late_score, is_said):
    learner = SimpleNamespace(remedies="resting", judge=SimpleNamespace(diagnose=lambda *_: []))
    hints = Hints(learner, None, (notices := []).append)
    for second in range(1, 61):
        hints.watch(None, 1.0 if second < 10 else 11.0 if second < 30 else late_score, second)
    assert len(notices) == len(hints.give(None)) == is_said
    assert all("hardly risen" in notice and "try resting" in notice for notice in notices)
