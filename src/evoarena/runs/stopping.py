"""When a run stops: at its total of epochs, when its time is up, or when it is asked to."""

import contextlib
import math
import re
import signal
import threading
import time
from collections.abc import Iterator

from evoarena.errors import InputError

DEFAULT_DURATION = "60s"

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
"""Ctrl-C, a request to end, a closed terminal, and Windows' form of a request to end."""

_ECHO_SECONDS = 0.05
_listening: list[threading.Event] = []

_UNITS = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_PART = re.compile(r"(\d+\.?\d*|\.\d+)\s*(ms|sec|s|min|m|h|d)\s*")


def parse_duration(duration: str | float) -> float:
    """Seconds, from a number or from text such as 90s, 5m or 1h30m."""
    text = str(duration).strip().lower()
    try:
        seconds = float(text)
    except ValueError:
        parts = _PART.findall(text) if not _PART.sub("", text) else []
        seconds = sum(float(number) * _UNITS[unit] for number, unit in parts)
    if not seconds > 0:
        raise InputError(f"expected a duration such as 90s, 5m or 8h, and got '{duration}'")
    return seconds


class Budget:
    """The limits of a run: a total of epochs, a duration from now, and a `stop` flag that any thread may set."""

    def __init__(
        self,
        *,
        epochs: int | None,
        duration: str | float | None,
        stop: threading.Event | None,
        unit: str = "epochs",
        least: int = 1,
    ) -> None:
        if epochs is not None and epochs < least:
            raise InputError(f"{unit} must be at least {least}, not {epochs}")
        self._epochs = math.inf if epochs is None else epochs
        self._seconds = math.inf if duration is None else parse_duration(duration)
        self.stop = stop or threading.Event()
        self.start(0)

    @classmethod
    def of_run(
        cls,
        total: int | None,
        duration: str | float | None,
        stop: threading.Event | None,
        unit: str = "epochs",
        least: int = 1,
    ) -> "Budget":
        """Make a budget that lasts a minute if neither limit is given."""
        return cls(
            epochs=total,
            duration=DEFAULT_DURATION if total is None and duration is None else duration,
            stop=stop,
            unit=unit,
            least=least,
        )

    def start(self, epoch: int) -> None:
        self._first_epoch = epoch
        self._started = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    def refund(self, seconds: float) -> None:
        self._started += seconds

    def ran_out_of_time(self, epoch: int) -> bool:
        return epoch < self._epochs and self.elapsed >= self._seconds

    def allows(self, epoch: int) -> bool:
        return epoch < self._epochs and self.elapsed < self._seconds and not self.stop.is_set()

    def seconds_left(self, epoch: int) -> float:
        """Estimate the time left from the pace so far. It is infinite for a run without a limit."""
        pace = self.elapsed / max(epoch - self._first_epoch, 1)
        return max(min(self._seconds - self.elapsed, (self._epochs - epoch) * pace), 0.0)

    def pace(self, epoch: int, epoch_seconds: float) -> None:
        """Wait until the wall clock has caught up with the simulated one."""
        due = min((epoch - self._first_epoch) * epoch_seconds, self._seconds)
        while self.elapsed < due and not self.stop.is_set():
            time.sleep(min(max(due - self.elapsed, 0), 0.05))


@contextlib.contextmanager
def stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """Let a signal set `stop`, so that the work can end in good order. A second one raises KeyboardInterrupt."""
    requests = Requests()

    def handle(number: int, _: object) -> None:
        if requests.insists(number):
            raise KeyboardInterrupt
        stop.set()

    numbers = heeded_signals() if threading.current_thread() is threading.main_thread() else []
    previous = {number: signal.signal(number, handle) for number in numbers}
    _listening.append(stop)
    try:
        yield
    finally:
        _listening.remove(stop)
        for number, handler in previous.items():
            signal.signal(number, handler)


def heeded_signals() -> list[int]:
    """Return the signals that stop a run. SIGHUP is left out if it is being ignored, as under `nohup`."""
    return [n for n in STOP_SIGNALS if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]


class Requests:
    """Tells a second request to stop from an echo of the first. `timeout` and a closing terminal signal twice."""

    def __init__(self) -> None:
        self._first = math.inf

    def insists(self, number: int) -> bool:
        self._first = min(self._first, now := time.monotonic())
        return now - self._first > _ECHO_SECONDS and signal.Signals(number).name != "SIGHUP"


def ask_to_stop() -> bool:
    """Ask all running work to stop, as a first signal would. Return False if no work is listening."""
    for stop in _listening:
        stop.set()
    return bool(_listening)
