import dataclasses
import json
import os
import shutil
import subprocess
import sys
import time
import tracemalloc
import types
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support import FIXTURES, begun, play_out, rows_without_timings

import evoarena
from evoarena import Agent, Dense, InputError, Lstm, gym, seeds
from evoarena.evaluators.threads import Threads
from evoarena.games.gym import environments, survey
from evoarena.games.gym.gym_game import GymGame
from evoarena.games.gym.gym_settings import PRESET
from evoarena.games.normalisation import Moments
from evoarena.games.rounds import Round
from evoarena.learners.judges import ReturnJudge
from evoarena.matches.playing import play

pytestmark = pytest.mark.slow

QUICK = {"validation_episodes": 8, "learner": "evolution"}


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.setattr(GymGame, "needs_processes", False)
    monkeypatch.setattr(environments.watchdog, "set", lambda seconds: None)  # which would end the tests' own process
    yield
    environments.close_all()


@pytest.fixture
def in_workers(monkeypatch):
    monkeypatch.setattr(GymGame, "needs_processes", True)


def train(name, run="run", *, epochs, workers=1, notify=lambda _: None, on_epoch=None, **settings):
    options = {"epochs": epochs, "workers": workers, "notify": notify, "on_epoch": on_epoch}
    return gym.train(f"gym_games:{name}-v0", run=run, settings=QUICK | settings, **options)


def prepared(name, notify=lambda _: None, **settings):
    game = GymGame(name if "-v" in name else f"gym_games:{name}-v0")
    game.configure({**PRESET, **settings}, None)
    game.load(Threads(1), notify)
    return game, game.new_agent([Dense(16), Lstm(16)], seeds.stream(0, "start", 0))


def test_cartpole_is_learned():
    assert gym.train("CartPole-v1", run="run", epochs=15, workers=1, settings=QUICK).eval_return > 400


@pytest.mark.parametrize("name", ["Pad", "Buttons", "Cockpit", "Masked", "MaskedByMethod"])
def test_every_kind_of_action_and_mask_is_learned(name):
    assert train(name, epochs=12).eval_return == 5
    assert {row["non_finite"] for row in rows_without_timings("run")} == {"0"}


def test_a_reward_may_be_an_array_of_one_number():
    assert train("Paid", epochs=12, env_kwargs={"shape": [1]}).eval_return == 5


@pytest.mark.parametrize(("shape", "cause"), [(2, "its reward has 2 numbers"), ("dict", "its reward is {'cue'")])
def test_a_reward_that_is_not_one_number_is_named(shape, cause):
    with pytest.raises(InputError, match=cause):
        train("Paid", epochs=1, env_kwargs={"shape": shape})


def test_a_slow_environment_says_how_long_it_needs_before_the_first_epoch(monkeypatch):
    from gym_games import Slow

    monkeypatch.setattr(survey, "time", types.SimpleNamespace(perf_counter=lambda: Slow.clock[0]))
    said = []
    train("Slow", epochs=1, notify=said.append, on_epoch=lambda _: said.append("EPOCH"), max_steps=5)
    before = " ".join(said).partition("EPOCH")[0]
    assert "takes up to 50 s" in before
    assert f"so even the shortest run needs {5 * (32 + 2 * 8)} s" in before


def test_an_agent_names_the_parts_of_its_actions():
    _, agent = prepared("Cockpit")
    assert agent.actions == ("arm[0][0]", "arm[0][1]", "arm[1]=0", "arm[1]=1", "fire=7", "fire=8")
    assert agent.decode([3, 2, 1, 0, 0, 1], [False, True, True, True]).tolist() == [3, 2, 1, 1]


def test_senses_are_named_by_key_and_those_that_are_no_numbers_are_left_out_aloud():
    notices = []
    result = train("Hinted", epochs=12, notify=notices.append)
    assert result.eval_return == 5 and any("not numbers: hint, say" in notice for notice in notices)
    assert result.champion.senses == ("door=1", "door=2", "target[0]", "target[1]")
    assert [result.champion.brain().step([0, 1, 0, cue]).argmax() for cue in (-1, 1)] == [0, 1]
    numbered = dataclasses.replace(result.champion, senses=tuple(f"observation_{n}" for n in range(4)))
    assert gym.evaluate(numbered, episodes=2, workers=1) == [5, 5]


@pytest.mark.parametrize("name", ["Walk", "Cockpit", "Hinted", "BadLevel", "Pendulum-v1"])
def test_a_batch_gives_what_single_episodes_give(name):
    game, agent = prepared(name)
    genomes, starts = np.array([agent.network.random_genome(seeds.stream(n, "test")) for n in range(4)]), np.arange(3)
    played = play(game, agent, genomes, Round.of(starts))
    for (member, seed), own in np.ndenumerate(played.own):
        (alone,), steps = play_out(begun(game, seed), [dataclasses.replace(agent, genome=genomes[member])])
        assert (own, played.steps[member, seed]) == (alone, steps)


def test_an_episode_draws_itself():
    batch = prepared("Cue")[0].batch(1, is_drawn=True)
    batch.reset(np.arange(1), np.arange(1))
    batch.actions[:] = 1
    batch.step()
    assert batch.draw(0).tolist() == [[[1] * 3] * 3] * 2


def test_memory_does_not_grow_with_an_episode_s_length():
    def peak(steps):
        game, agent = prepared("Faulty", max_steps=steps)
        tracemalloc.start()
        assert play(game, agent, agent.genome[None], Round.of(np.arange(1))).steps.sum() == steps
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(10) + 20_000 > peak(4000)


def test_normalisation_follows_training_and_resumes_exactly_with_any_workers():
    whole = train("Walk", "whole", epochs=12)
    early = train("Walk", epochs=3, environments=3).champion
    resumed = train("Walk", epochs=12, workers=3)
    assert resumed.digest == whole.digest and rows_without_timings("run") == rows_without_timings("whole")
    assert resumed.champion.inputs == whole.champion.inputs
    assert whole.champion.inputs.spread != early.inputs.spread


def test_the_champion_keeps_the_normalisation_that_it_was_validated_with():
    champion = train("Walk", epochs=8, validate_every=5).champion
    assert train("Walk", epochs=9).champion.inputs == champion.inputs
    judge = ReturnJudge(game := prepared("Walk")[0], champion, QUICK["validation_episodes"], is_for_wins=False)
    scores = [play(game, champion, champion.genome[None], part).own.mean() for part in judge.validations()]
    assert np.mean(scores) == pytest.approx(champion.about["validation"]["score"], abs=1e-12)


def test_running_moments_are_those_of_all_the_observations():
    rows = seeds.stream(0, "test").normal([5, -300], [1, 20], (50, 2)) + np.arange(50)[:, None]
    moments = Moments.of(rows[:20], np.full(2, np.inf))
    distances = rows[20:] - moments.scaling.centre
    scaling = moments.updated(30, distances.sum(axis=0), (distances**2).sum(axis=0)).scaling
    assert np.allclose(scaling, [rows.mean(axis=0), rows.std(axis=0)])


@pytest.mark.parametrize(("unit", "half_range"), [(1 / 64, 0.5), (1, np.inf)])
def test_a_sense_that_random_play_hardly_varies_is_not_blown_up(unit, half_range):
    (centre,), (spread,) = Moments.of(unit * np.array([[3.0]] * 99 + [[4.0]]), np.array([half_range])).scaling
    assert (15 * unit - centre) / spread < 3.1


def test_a_run_of_the_first_release_goes_on_with_its_fixed_normalisation():
    shutil.copytree(FIXTURES / "gym-run-v1", "run")
    before = Agent.load("run")
    after = gym.train("Pendulum-v1", run="run", epochs=5, workers=1).champion
    assert (after.inputs, after.senses) == (before.inputs, before.senses)
    assert [after.about["settings"][key] for key in ("max_steps", "environments", "action_mask")] == [5000, 1, False]


@pytest.mark.parametrize("given", ["size=5, name=4x4", '{"size": 5, "name": "4x4"}', {"size": 5, "name": "4x4"}])
def test_constructor_arguments_are_stored_with_the_run_and_its_agent(given):
    with pytest.raises(InputError, match="env_kwargs"):
        train("Sized", epochs=1)
    train("Sized", epochs=1, env_kwargs=given)
    assert train("Sized", epochs=2).resumed_from == 1
    assert np.isfinite(gym.evaluate("run", episodes=2, workers=1)).all()


def test_a_resume_keeps_to_the_stored_limits_from_its_first_step(monkeypatch):
    train("Faulty", epochs=1, max_steps=3, episode_seconds=700, environments=2)
    environments.close_all()
    monkeypatch.setattr(environments.watchdog, "set", (allowed := []).append)
    assert train("Faulty", epochs=2, population_size=32, episodes=1).agent_steps % 3 == 0
    assert min(filter(None, allowed)) >= 700 and len(list(Path().glob("*.open"))) == 2


@pytest.mark.parametrize(
    ("name", "settings", "steps", "is_reported"),
    [("LatePrize", {}, 5400, False), ("Limited", {}, 5200, False), ("LatePrize", {"max_steps": 50}, 50, True)],
)
def test_the_environment_s_own_limit_holds_and_a_cut_by_ours_is_reported(name, settings, steps, is_reported):
    game, agent = prepared(name, **settings)
    played = play(game, agent, agent.genome[None], Round.of(np.arange(1)))
    assert (played.steps.sum(), "cut" in played.remarks) == (steps, is_reported)


@pytest.mark.parametrize("name", ["BadLevel", "BadStep"])
def test_an_episode_with_a_bad_seed_is_drawn_again(name):
    notices = []
    result = train(name, epochs=15, notify=notices.append, validation_episodes=24)
    assert result.champion.about["validation"]["score"] == 5
    assert sum("drawn again" in notice and "no room" in notice for notice in notices) == 1


def test_copies_that_share_their_state_are_not_stepped_in_turn():
    notices = []
    assert train("Shared", epochs=12, notify=notices.append).eval_return == 5
    assert any("one episode at a time" in notice for notice in notices)


@pytest.mark.parametrize(("fault", "cause"), [("raises", "raised KeyError: 'boom'"), ("nan", "not finite")])
def test_members_whose_episodes_fail_rank_last(fault, cause):
    notices = []
    result = train("Faulty", epochs=30, notify=notices.append, max_steps=3, episodes=4, env_kwargs={"fault": fault})
    assert any(cause in notice for notice in notices) and any("max_steps cut" in notice for notice in notices)
    assert result.eval_return > -15  # what the best constant answer gets


@pytest.mark.parametrize(
    ("name", "kwargs", "cause"),
    [("Faulty", "fault=always", "boom"), ("Missing", "", "cannot be made"), ("Old", "", "old `gym` API.*shimmy")],
)
def test_an_unusable_environment_is_named_and_makes_no_folder(name, kwargs, cause):
    with pytest.raises(InputError, match=cause):
        train(name, epochs=1, env_kwargs=kwargs)
    assert not Path("run").exists()


def test_an_environment_of_the_old_gym_package_is_named_as_one(monkeypatch):
    Path("needs_gym.py").write_text("raise ModuleNotFoundError(\"No module named 'gym'\")")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "gym", types.SimpleNamespace(spec={"Ancient-v0": object()}.get))
    for name in ("needs_gym:Game-v0", "Ancient-v0"):
        with pytest.raises(InputError, match=r"old `gym` API.*shimmy"):
            evoarena.check(name)
    assert "Ancient-v0" not in gymnasium.registry


@pytest.mark.parametrize("fault", ["hangs", "crashes"])
def test_a_hang_or_a_crash_stops_training_and_leaves_the_run_whole(fault, in_workers):
    settings = {"episode_seconds": 2, "max_steps": 3, "env_kwargs": {"fault": fault}}
    with pytest.raises(InputError, match="crashed, or hung"):
        train("Faulty", epochs=9, on_epoch=lambda _: Path("now").touch(), **settings)
    assert Agent.load("run").about["epoch"] <= len(rows_without_timings("run")) == 1
    assert fault == "crashes" or not list(Path().glob("*.open"))


def test_environments_are_closed_when_training_ends(in_workers):
    counts = []
    train("Faulty", epochs=1, max_steps=3, on_epoch=lambda _: counts.append(len(list(Path().glob("*.open")))))
    assert counts == [8] and not list(Path().glob("*.open"))


def test_environments_are_closed_when_the_command_is_killed():
    command = (
        "-m evoarena gym train gym_games:Faulty-v0 --run=run --workers=1 --set=max_steps=3 --set=env_kwargs=fault=x"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, *command.split()], env=environment, stderr=subprocess.DEVNULL) as process:
        while not Path("run/champion.json").exists():
            assert process.poll() is None
            time.sleep(0.05)
        assert list(Path().glob("*.open"))
        process.kill()
    assert json.loads(Agent.load("run").about["settings"]["env_kwargs"]) == {"fault": "x"}
    deadline = time.monotonic() + 30
    while list(Path().glob("*.open")):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_setting_of_the_es_chooses_the_es():
    assert train("Cue", "default", epochs=1).champion.about["settings"]["optimizer"] == "cma"
    stored = train("Cue", epochs=1, learning_rate=0.1).champion.about["settings"]
    assert (stored["optimizer"], stored["sigma"], stored["normalisation"]) == ("es", 0.2, "running")
    assert train("Cue", epochs=2).champion.about["settings"] == stored
