"""Scoring on Dask distributed. A job that a dying worker held is simply done again, and gives the same result."""

import contextlib
import functools
import logging
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, Self

import cloudpickle
import distributed

from evoarena.children import Child, python_environment
from evoarena.errors import InputError
from evoarena.evaluators.evaluator import BROADCASTS, Job, Result, Value, received, split_evenly
from evoarena.evaluators.threads import checked_workers

LOCAL = "local"
_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 8
_WORKER_SECONDS = 60
_POLL_SECONDS = 2


def _make_fingerprint() -> Callable[[], str]:
    """Return a function that hashes the installed evoarena's source.

    A nested function is pickled by value, so it also runs on a worker whose evoarena is different or missing.
    """

    def fingerprint() -> str:
        import hashlib
        import importlib.util
        import pathlib

        spec = importlib.util.find_spec("evoarena")
        if not spec or not spec.origin:
            return "no evoarena"
        sources = sorted(pathlib.Path(spec.origin).parent.rglob("*.py"), key=lambda path: path.parts)
        return (
            "evoarena "
            + hashlib.sha256(b"".join(b"".join(path.read_bytes().split()) for path in sources)).hexdigest()[:12]
        )

    return fingerprint


_fingerprint = functools.cache(_make_fingerprint())


def _other_version(who: str, theirs: str, ours: str) -> InputError:
    return InputError(f"{who} has another version ({theirs}, where this is {ours}); install the same one everywhere")


def _checked(fingerprint: str, work: Callable[[Job], Result], job: Job) -> Result:
    """Check the worker's version and do the job. A worker that joined late has missed the check at the start."""
    if fingerprint != _fingerprint():
        raise _other_version("a worker", _fingerprint(), fingerprint)
    return work(job)


class _Broadcast(distributed.WorkerPlugin):  # type: ignore[misc]
    """Sends a value to every worker. It is a plugin, since Dask also sets plugins up on workers that join later."""

    def __init__(self, value: object) -> None:
        self.name = f"evoarena-{secrets.token_hex()}"
        self._packed = cloudpickle.dumps(value)

    def setup(self, worker: object) -> None:
        BROADCASTS[self.name] = self._packed

    def teardown(self, worker: object) -> None:
        BROADCASTS.pop(self.name, None)


class Cluster:
    """Runs jobs on the workers of the scheduler at `address`. For "local", it starts `workers` processes here."""

    def __init__(self, address: str, workers: int | None) -> None:
        self._address = address
        self._is_cancelled = False
        with contextlib.ExitStack() as cleanup:
            target = cleanup.enter_context(_local_cluster(checked_workers(workers))) if address == LOCAL else address
            try:
                client = distributed.Client(target, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, RuntimeError) as error:
                raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
            self._client = cleanup.enter_context(client)
            with self._explaining():
                self._count_workers()
                for worker, theirs in client.run(_make_fingerprint()).items():
                    if theirs != _fingerprint():
                        raise _other_version(f"the worker at {worker}", theirs, _fingerprint())
            self._cleanup = cleanup.pop_all()

    def map(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], on_result: Callable[[Job, Result], None] | None = None
    ) -> list[Result]:
        with self._explaining(), self._client.as_current():
            futures = self._client.map(_call, [_packed(work, job) for job in jobs], pure=False)
            pending = dict(zip(futures, jobs, strict=True))
            while pending:
                try:
                    until = "FIRST_COMPLETED" if on_result else "ALL_COMPLETED"
                    done = distributed.wait(list(pending), _POLL_SECONDS, until).done
                except TimeoutError:
                    if self._is_cancelled:
                        break
                    self._count_workers()
                    continue
                for future in done:
                    job = pending.pop(future)
                    if on_result:
                        on_result(job, future.result())
            if not pending:
                return list(self._client.gather(futures))
        raise CancelledError

    def cancel(self) -> None:
        self._is_cancelled = True

    def shares(self, count: int) -> list[slice]:
        """Make one job for each worker thread, since every job costs the scheduler milliseconds."""
        return split_evenly(count, self._threads)

    def even_shares(self, count: int) -> list[slice]:
        with self._explaining():
            self._pinned = sorted(self._client.nthreads())
        return split_evenly(count, len(self._pinned))

    def map_pinned(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        if self._is_cancelled:
            raise CancelledError
        with self._explaining():
            futures = [
                self._client.submit(_call, _packed(work, job), workers=[worker], allow_other_workers=False, pure=False)
                for job, worker in zip(jobs, self._pinned, strict=False)
            ]
            while True:
                with contextlib.suppress(TimeoutError), self._client.as_current():
                    distributed.wait(futures, _POLL_SECONDS)
                    return list(self._client.gather(futures))
                if not set(self._pinned[: len(jobs)]) <= self._client.nthreads().keys():
                    raise InputError(
                        "a worker has left the cluster with its episodes. A run goes on from its last checkpoint"
                    )

    def broadcast(self, value: Value) -> Callable[[], Value]:
        with self._explaining():
            self._client.register_plugin(plugin := _Broadcast(value))
        self._cleanup.callback(self._withdraw, plugin.name)
        return functools.partial(received, plugin.name)

    def _withdraw(self, name: str) -> None:
        with contextlib.suppress(InputError, ValueError), self._explaining():
            self._client.unregister_worker_plugin(name)

    def _count_workers(self) -> None:
        deadline = time.monotonic() + _WORKER_SECONDS
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                raise InputError(f"the cluster at {self._address} has had no worker for {_WORKER_SECONDS} s")
            time.sleep(0.2)
        self._threads: int = threads

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise InputError(
                "the same job ended several workers: an environment crashes or hangs, or memory is short"
            ) from None
        except (OSError, distributed.CancelledError, distributed.client.ClosedClientError) as error:
            raise InputError(f"the connection to the Dask scheduler at {self._address} was lost: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()


def _packed(work: Callable[[Job], Result], job: Job) -> bytes:
    """Pickle a job ourselves. Otherwise the scheduler would unpickle it, and might fail to import its game."""
    packed: bytes = cloudpickle.dumps(functools.partial(_checked, _fingerprint(), work, job))
    return packed


def _call(call: bytes) -> Any:
    return cloudpickle.loads(call)()


@contextlib.contextmanager
def _local_cluster(workers: int) -> Iterator[Any]:
    """Start a scheduler in this process, and workers by Dask's command line.

    Workers that Dask spawns itself would run the user's script again. The host is explicit, and `processes` is true,
    since Dask otherwise looks up a route to the outside.
    """
    with distributed.LocalCluster(
        n_workers=0,
        processes=True,
        host=_LOOPBACK,
        dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    ) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        options = [f"--nworkers={workers}", "--nthreads=1", f"--host={_LOOPBACK}", "--no-dashboard"]
        options.append(f"--dashboard-address={_LOOPBACK}:0")
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with Child(command + options, grace=0, env=python_environment(), **quiet):
            try:
                cluster.wait_for_workers(workers, timeout=_WORKER_SECONDS)
            except TimeoutError:
                raise InputError(f"the local cluster's workers did not start within {_WORKER_SECONDS} s") from None
            yield cluster
