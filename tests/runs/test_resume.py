import itertools
import json
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from numba.core import event
from support import circle, rows_without_timings, train

from evoarena import InputError, kart
from evoarena.runs.storage.checkpoints import Checkpoints
from evoarena.runs.storage.metrics import Metrics
from evoarena.runs.storage.sealed import read_sealed, write_sealed
from evoarena.worlds.kart.training.apart import ApartTask
from evoarena.worlds.kart.training.kart_task import KartTask

EVERY_EPOCH = {"checkpoint_seconds": 0}


@pytest.mark.parametrize("settings", [{}, {"optimizer": "cma"}, {"preset": "classic", "epoch_seconds": 9}])
def test_resumed_run_matches_uninterrupted_run_with_any_workers(settings):
    unbroken = train("unbroken", 6, settings, workers=1)
    for epochs, workers in [(1, 2), (4, 3), (6, 5)]:
        resumed = train("broken", epochs, settings | EVERY_EPOCH, workers=workers)
    assert (resumed.resumed_from, resumed.digest, resumed.agent_steps) == (4, unbroken.digest, unbroken.agent_steps)
    assert rows_without_timings("broken") == rows_without_timings("unbroken")
    assert np.array_equal(resumed.champion.genome, unbroken.champion.genome)


def test_a_finished_run_stays_as_it_is():
    assert train(epochs=3).digest == train(epochs=3).digest == train(epochs=2).digest
    assert len(rows_without_timings("run")) == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[: len(content) // 2],
        lambda content: b"",
        lambda content: content.replace(b'"version": 1', b'"version": 3'),
        lambda content: content[:5000] + bytes([content[5000] ^ 1]) + content[5001:],
    ],
)
def test_damaged_checkpoint_is_named_kept_and_passed_over(damage):
    unbroken, notices, newest = train("unbroken", 5), [], Path("run/epoch_0003.chk")
    train(settings=EVERY_EPOCH)
    newest.write_bytes(damaged := damage(newest.read_bytes()))
    resumed = train(epochs=5, notify=notices.append)
    assert (resumed.resumed_from, resumed.digest) == (2, unbroken.digest)
    assert rows_without_timings("run") == rows_without_timings("unbroken")
    assert "epoch_0003.chk" in notices[0]
    assert Path("run/epoch_0003.chk.damaged").read_bytes() == damaged


def test_the_best_agent_outlives_the_checkpoints():
    best = train(epochs=25).champion
    assert best.about["epoch"] > 1
    for checkpoint in Path("run").glob("*.chk"):
        checkpoint.write_text("{")
    assert np.array_equal(train(epochs=1).champion.genome, best.genome)


def test_the_champion_is_the_best_ever_validated():
    champion = train(epochs=25).champion
    scores = [float(row["validation_score"]) for row in rows_without_timings("run")]
    assert champion.about["validation"]["score"] >= max(scores) - 1e-5 > min(scores)


def test_checkpoint_of_another_shape_is_refused():
    train("wide", settings={"lstm_hidden": 24})
    train("run")
    Path("wide/epoch_0003.chk").replace("run/epoch_0003.chk")
    with pytest.raises(InputError, match=r"lstm_hidden \(is 24, asked 20\)"):
        train(epochs=4)
    content = read_sealed(Path("run/epoch_0003.chk"), kind="checkpoint", version=1)
    content["settings"]["lstm_hidden"] = 20
    write_sealed(Path("run/epoch_0003.chk"), content, kind="checkpoint", version=1)
    with pytest.raises(InputError, match="has the network 40 → 20 → LSTM 24 → 12"):
        train(epochs=4)


def test_fixed_settings_are_named_and_changeable_ones_recorded():
    train()
    with pytest.raises(InputError, match=r"cannot change seed \(is 0, asked 4\), sigma"):
        train(epochs=4, seed=4, settings={"sigma": 0.3})
    changed = train(epochs=4, settings={"learning_rate": 0.5})
    assert changed.digest != train("plain", 4).digest
    (record,) = map(json.loads, Path("run/changes.jsonl").read_text().splitlines())
    assert (record["epoch"], record["setting"], record["to"]) == (3, "learning_rate", 0.5)
    kart.train(run="run", epochs=5)
    assert "learning_rate = 0.5\n" in Path("run/settings.toml").read_text()


def test_the_newest_run_with_the_same_preset_is_resumed():
    older, newer = train(None, 1), train(None, 2, fresh=True)
    classic = train(None, 1, preset="classic")
    assert len({older.run, newer.run, classic.run}) == 3
    notices = []
    assert train(None, 3, notify=notices.append).run == newer.run
    assert notices == [f"Resuming {newer.run} from epoch_0002.chk."]
    assert newer.run.parent == Path("runs/kart")


def test_fresh_moves_an_old_run_aside_and_only_that():
    old = train(tracks=circle(80))
    Path("run/notes.txt").write_text("mine")
    assert train(epochs=1, fresh=True).digest == train("other", 1).digest
    (archive,) = Path("run").glob("replaced-*")
    assert train(archive).digest == old.digest
    assert Path("run/notes.txt").exists()


def test_stopping_saves_the_last_epoch():
    stop = threading.Event()
    result = train(epochs=99, stop=stop, on_epoch=lambda progress: progress.row["epoch"] == 4 and stop.set())
    assert (result.epoch, result.interrupted) == (4, True)
    assert train(epochs=5).resumed_from == 4


def test_old_checkpoints_are_thinned():
    train(epochs=40, settings=EVERY_EPOCH | {"keep_checkpoints": 6})
    kept = sorted(int(path.stem[6:]) for path in Path("run").glob("*.chk"))
    assert (len(kept), kept[0], kept[-2:]) == (6, 1, [39, 40])
    assert max(np.diff(kept)) < 22


def test_non_finite_fitness_is_reported(monkeypatch):
    score = KartTask.score

    def spoilt(*arguments):
        scores = score(*arguments)
        scores.parts[0, :2] = np.nan, np.inf
        return scores

    monkeypatch.setattr(KartTask, "score", spoilt)
    notices = []
    train(epochs=1, notify=notices.append)
    assert "2 members had no finite fitness" in notices[-1]
    assert rows_without_timings("run")[0]["non_finite"] == "2"


def test_realtime_waits_for_the_simulated_clock():
    assert train(epochs=2, realtime=True, settings={"epoch_seconds": 0.4}).seconds >= 0.8


def test_a_runs_settings_file_repeats_it():
    original = train(seed=7)
    assert kart.train(run="again", epochs=3, config="run/settings.toml").digest == original.digest


def test_the_last_epoch_can_win_when_time_is_up_and_the_run_still_goes_on_as_unbroken(monkeypatch):
    settings, scores = {"validate_every": 100}, itertools.count()
    unbroken = train("unbroken", 4, settings)
    train("run", 2, settings)
    with monkeypatch.context() as patch:
        patch.setattr(ApartTask, "summarise", lambda _, parts: parts[0] | {"score": float(next(scores))})
        patch.setattr(ApartTask, "crossed", lambda *_: None)
        timed = train("run", None, settings, duration=0.5, on_epoch=lambda _: time.sleep(0.5))
    assert timed.epoch == timed.champion.about["epoch"] == 3
    assert Checkpoints(Path("run")).read(Path("run/epoch_0003.chk"))["champion"]["epoch"] < 3
    rows = Metrics(Path("run")).read()
    assert (rows["epoch"].tolist(), rows["champion_epoch"][-1]) == ([1, 2, 3], 3)
    assert rows["champion_score"][-1] == rows["validation_score"][-1] == timed.champion.about["validation"]["score"]
    assert train("run", 4, settings).digest == unbroken.digest


def test_time_spent_compiling_is_not_taken_from_training(monkeypatch):
    measure, waits = ApartTask.measure, [600.0]

    def compiling_first(*arguments):
        with event.trigger_event("numba:compiler_lock"):
            clock[0] += waits.pop() if waits else 0
        return measure(*arguments)

    clock, real = [0.0], time.perf_counter
    monkeypatch.setattr(time, "perf_counter", lambda: real() + clock[0])
    monkeypatch.setattr(event, "timer", time.perf_counter)
    monkeypatch.setattr(ApartTask, "measure", compiling_first)
    assert train(epochs=3, duration="5m", workers=1).epoch == 3
    assert not waits
