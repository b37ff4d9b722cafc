import contextlib
import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import distributed
import pytest
from support import EVOARENA, EXAMPLES, SMALL_GAME, TINY, rows_without_timings, train

import evoarena
from evoarena import InputError, life, pods
from evoarena.evaluators import cluster
from evoarena.optimizers import MirroredES

pytestmark = pytest.mark.slow

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@contextlib.contextmanager
def dask(role, *arguments, **environment):
    command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | environment) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def scheduler(tmp_path):
    with dask("scheduler", "--port", 0, "--scheduler-file", file := tmp_path / "scheduler.json"):
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield json.loads(file.read_text())["address"]


def worker(address, **environment):
    return dask("worker", address, "--no-nanny", "--nthreads", 1, **environment)


def test_a_cluster_gives_what_threads_give_even_when_a_worker_is_killed_mid_epoch(scheduler):
    bots, arms = ["genetic", "heuristic"], [{"width": 20, "height": 20, "census_ticks": 10, "max_population": 99}] * 2
    match = {"games": 2, "laps": 1, "effort": pods.Effort(simulations=20)}
    long_epochs = {"epoch_seconds": 300, "validate_every": 100}
    with worker(scheduler) as victim, worker(scheduler), distributed.Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)

        def kill_when_busy():
            while not all(client.processing().values()):
                time.sleep(0.005)
            victim.kill()

        killer = threading.Thread(target=kill_when_busy, daemon=True)
        remote = train(
            "remote", 6, long_epochs, cluster=scheduler, on_epoch=lambda p: p.row["epoch"] == 1 and killer.start()
        )
        assert victim.poll() is not None
        sumo, pool = EXAMPLES / "sumo.py:EXAM", {"settings": SMALL_GAME | {"pool_every": 1, "checkpoint_seconds": 0}}
        flags = [f"--set={key}={value}" for key, value in pool["settings"].items()]
        with subprocess.Popen([*EVOARENA, "train", sumo, "--run=duel", f"--cluster={scheduler}", *flags]) as doomed:
            while not Path("duel/epoch_0003.chk").exists():
                assert doomed.poll() is None
                time.sleep(0.02)
            doomed.kill()
        total = len(rows_without_timings("duel")) + 3
        resumed = evoarena.train(sumo, run="duel", epochs=total, cluster=scheduler)
        assert (resumed.resumed_from > 0, resumed.digest) == (True, evoarena.train(sumo, epochs=total, **pool).digest)
        pods.match(bots, replays="there", cluster=scheduler, **match)
        assert life.experiment(*arms, worlds=2, ticks=40, cluster=scheduler) == life.experiment(
            *arms, worlds=2, ticks=40
        )
    assert remote.digest == train("here", 6, long_epochs).digest
    assert rows_without_timings("remote") == rows_without_timings("here")
    pods.match(bots, replays="here", **match)
    assert Path("there/game-0002.jsonl.gz").read_bytes() == Path("here/game-0002.jsonl.gz").read_bytes()


def test_a_local_cluster_serves_a_script_without_a_main_guard():
    options = {"cluster": "local", "workers": 2, "epochs": 3, "settings": TINY | {"optimizer": "ga"}}
    Path("script.py").write_text(f"from evoarena import kart\nprint(kart.train(**{options}).digest)")
    result = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=200)
    assert result.stdout.split() == [train(settings={"optimizer": "ga"}).digest], result.stderr


def test_a_worker_of_another_version_is_named(scheduler):
    other = shutil.copytree(
        Path(evoarena.__file__).parent, Path("other/evoarena").resolve(), ignore=shutil.ignore_patterns("static")
    )
    (other / "seeds.py").write_text("CHANGED = True")
    with worker(scheduler, PYTHONPATH=str(other.parent)), pytest.raises(InputError, match="has another version"):
        train(cluster=scheduler)


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    with socket.socket() as reserved, pytest.raises(InputError, match=r"no Dask scheduler answers at 127\.0\.0\.1"):
        reserved.bind(("127.0.0.1", 0))
        train(cluster=f"127.0.0.1:{reserved.getsockname()[1]}")
    assert not Path("run").exists()


def test_a_worker_is_sent_the_centre_and_not_the_population():
    optimizer = MirroredES(lambda rng: rng.random(1000), population_size=200)
    (batch,) = optimizer._batches([slice(50, 150)])
    assert len(sent := pickle.dumps(batch)) < 2 * optimizer.best.nbytes
    assert (pickle.loads(sent)() == optimizer.ask()[50:150]).all()
