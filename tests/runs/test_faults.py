"""Every kind of run under every kind of fault. Each must end as if nothing had happened."""

import contextlib
import ctypes
import multiprocessing
import os
import random
import shutil
import sys
import time
from pathlib import Path

import pytest
from support import CORRIDOR, EXAMPLES, SMALL_WORLD, TINY, rounds, rows_without_timings

import evoarena
from evoarena import Agent, InputError, custom, gym, kart, life, pods
from evoarena.runs.storage.checkpoints import Checkpoints
from evoarena.runs.storage.locking import locked

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="the faults are made with Linux's means"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]

OFTEN = {"checkpoint_seconds": 0, "keep_checkpoints": 4}
SMALL_POLICY = OFTEN | {"population_size": 4, "validation_episodes": 4}
SMALL_POOL = {"episodes": 4, "opponents": 2, "pool_every": 1, "pool_size": 3, "dense_layers": [2]}
SMALL_TEAM = {"parallel_episodes": 2, "validation_episodes": 2, "pool_every": 1, "pool_size": 3, "dense_layers": [2]}
KINDS = {
    "kart": lambda run, n, report: kart.train(run=run, epochs=n, settings=OFTEN | TINY, on_epoch=report),
    "racer": lambda run, n, report: kart.train(
        preset="racer", run=run, epochs=n, settings=OFTEN | TINY | {"dense_layers": [3]}, on_epoch=report
    ),
    "life": lambda run, n, report: life.run(run=run, ticks=n, settings=OFTEN | SMALL_WORLD, on_census=report),
    "gym": lambda run, n, report: gym.train(
        "CartPole-v1", run=run, epochs=n, settings=SMALL_POLICY | {"max_steps": 12}, workers=1, on_epoch=report
    ),
    "custom": lambda run, n, report: custom.train(CORRIDOR, run=run, epochs=n, settings=SMALL_POLICY, on_epoch=report),
    "self-play": lambda run, n, report: evoarena.train(
        EXAMPLES / "sumo.py:EXAM", run=run, epochs=n, settings=SMALL_POLICY | SMALL_POOL, on_epoch=report
    ),
    "pods": lambda run, n, report: pods.train(run=run, epochs=n, settings=OFTEN | SMALL_TEAM, on_epoch=report),
}
TOTAL = 6


class Kind:
    def __init__(self, name, folder):
        self.sit = lambda total, report=None, run="run": KINDS[name](run, total, report)
        self.sit(3, run=(begun := folder / "begun"))
        self._begun, self._unbroken, started = begun, folder / "unbroken", time.perf_counter()
        self._digest = self.sit(TOTAL, run=self._unbroken).digest
        self.start_up = time.perf_counter() - started

    def begin(self):
        shutil.copytree(self._begun, "run")

    def ends_as_if_unbroken(self, *, resumed_from):
        result = self.sit(TOTAL)
        assert (result.resumed_from, result.digest) == (resumed_from, self._digest)
        assert rows_without_timings("run") == rows_without_timings(self._unbroken)


@pytest.fixture(scope="module", params=KINDS)
def kind(request, tmp_path_factory):
    return Kind(request.param, tmp_path_factory.mktemp(request.param))


@contextlib.contextmanager
def in_another_process(work):
    """`work` is given a function that sends to the pipe. An InputError's message is sent too."""
    context = multiprocessing.get_context("fork")  # which spares each its start-up
    ours, theirs = context.Pipe(duplex=False)

    def guarded():
        try:
            work(theirs.send)
        except InputError as error:
            theirs.send(str(error))

    (process := context.Process(target=guarded)).start()
    theirs.close()
    try:
        yield ours
    finally:
        process.kill()
        process.join()


def saved():
    return {path: path.read_bytes() for path in Path("run").iterdir() if path.suffix in (".chk", ".json")}


def test_sigkill_at_random_moments_loses_nothing_saved(kind):
    rng, newest, checkpoints = random.Random(0), 0, Checkpoints(Path("run"))
    for kill in range(rounds(5)):
        with in_another_process(lambda send: kind.sit(10**9, lambda _: send("epoch"))) as pipe:
            if in_the_loop := kill % 4 != 1:
                assert pipe.recv() == "epoch"
            time.sleep(rng.uniform(0, 0.04 if in_the_loop else kind.start_up))
        epochs = [checkpoints.read(path)["epoch"] for path in checkpoints.paths().values()]
        assert epochs[-1] >= newest + in_the_loop
        newest = epochs[-1]
        assert all(Agent.load(path) for path in Path("run").glob("champion.json"))
    result = kind.sit(newest + 2)
    assert (result.resumed_from, result.digest) == (newest, kind.sit(newest + 2, run="unbroken").digest)
    assert rows_without_timings("run") == rows_without_timings("unbroken")
    assert not list(Path("run").glob(".*.partial"))


@pytest.mark.parametrize("room", [100, 2500])
def test_a_full_disk_is_named_and_loses_nothing(kind, room):
    def cramped(_):
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        kind.sit(TOTAL)

    kind.begin()
    before = {path: content for path, content in saved().items() if path.suffix == ".chk"}
    with in_another_process(cramped) as pipe:
        assert (message := pipe.recv()).startswith("run/") and "cannot be written: File too large" in message
    assert saved().items() >= before.items()
    kind.ends_as_if_unbroken(resumed_from=3)


def test_a_read_only_folder_is_named_and_left_as_it_is(kind):
    def unprivileged(_):
        if os.geteuid() == 0:  # root writes anywhere, until it gives up its capabilities
            ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())
        kind.sit(TOTAL)

    kind.begin()
    before = saved()
    Path("run").chmod(0o555)
    with in_another_process(unprivileged) as pipe:
        assert (message := pipe.recv()).startswith("run") and "cannot be written: Permission denied" in message
    assert saved() == before


def test_a_flipped_byte_is_noticed_wherever_it_changes_the_content(kind, caplog):
    kind.begin()
    checkpoints, path, rng = Checkpoints(Path("run")), Path("run/epoch_0003.chk"), random.Random(0)
    whole, content = repr(checkpoints.read(path)), path.read_bytes()
    for place in [*(rng.randrange(len(content)) for _ in range(rounds(40))), 0]:
        path.write_bytes(content[:place] + bytes([content[place] ^ 1 << rng.randrange(8)]) + content[place + 1 :])
        with contextlib.suppress(InputError):
            assert repr(checkpoints.read(path)) == whole  # an archive has dates and padding that mean nothing
    damaged = path.read_bytes()
    with caplog.at_level("INFO"):
        kind.ends_as_if_unbroken(resumed_from=2)
    assert f"Damaged checkpoint {path}" in caplog.text
    assert Path(f"{path}.damaged").read_bytes() == damaged


def test_a_second_writer_is_refused_and_the_first_goes_on(kind):
    def first(send):
        def wait_for_the_second(_):
            send("epoch")
            while not Path("tried").exists():
                time.sleep(0.01)

        kind.sit(4, wait_for_the_second)
        send("done")

    kind.begin()
    with in_another_process(first) as pipe:
        assert pipe.recv() == "epoch"
        with pytest.raises(InputError, match="run: another process is writing"):
            kind.sit(TOTAL)
        Path("tried").touch()
        assert pipe.recv() == "done"
    kind.ends_as_if_unbroken(resumed_from=4)


def test_a_match_neither_shares_its_folder_nor_overwrites_games():
    def play():
        return pods.match(["heuristic"] * 2, games=1, replays="games")

    with locked(Path("games")), pytest.raises(InputError, match="another process is writing"):
        play()
    assert play().games == 1
    with pytest.raises(InputError, match="already holds"):
        play()
