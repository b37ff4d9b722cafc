"""A run's progress: one live line in a terminal, and a line every few seconds in a log."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator

from rich.live import Live
from rich.text import Text

from evoarena.cli.output import err, notify

_LOG_SECONDS = 5.0


@contextlib.contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Give a function that shows the latest status."""
    if err.is_terminal:
        with Live(Text(), console=err, refresh_per_second=4) as live:
            yield lambda status: live.update(Text(status))
        return
    shown_at = -math.inf
    unshown = ""

    def log(status: str) -> None:
        nonlocal shown_at, unshown
        unshown = status
        if time.monotonic() - shown_at >= _LOG_SECONDS:
            notify(status)
            shown_at = time.monotonic()
            unshown = ""

    yield log
    if unshown:
        notify(unshown)
