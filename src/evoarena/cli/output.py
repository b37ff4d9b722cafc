"""Results go to stdout; everything else goes to stderr."""

import contextlib
import io
import json
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from evoarena.runs.stopping import ask_to_stop

if TYPE_CHECKING:
    from evoarena import TrainResult


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Go quiet when the reader has gone, as `head` does. If that pipe is stderr, also stop as for Ctrl-C."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2 if self.stderr else 1)
        if self.stderr and not ask_to_stop():
            raise KeyboardInterrupt


# Markup is off, so that users' names stay text.
out = _Console(markup=False, highlight=False, emoji=False)
err = _Console(stderr=True, markup=False, highlight=False, emoji=False)


def escape_unprintable() -> None:
    """Escape the characters that the console cannot show. Many Windows consoles lack some that messages use."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def notify(message: str) -> None:
    err.print(message, soft_wrap=True)


def say(message: str) -> None:
    out.print(message, soft_wrap=True)


def write_now(text: str) -> None:
    """Print and flush, for another program that is waiting to read the text."""
    print(text, end="", flush=True)


def print_json(report: Mapping[str, Any]) -> None:
    out.out(json.dumps(report, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(header):
        table.add_column(title, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    out.print(table)


def report_training(result: "TrainResult", as_json: bool, **more: Any) -> None:
    """Print how training ended. `more` adds keys to the JSON."""
    if as_json:
        print_json({key: value for key, value in vars(result).items() if key != "champion"} | more)
    else:
        say(f"{'Stopped' if result.interrupted else 'Done'} at epoch {result.epoch}. Saved in {result.run}")


def report_written(out: object, as_json: bool, **more: Any) -> None:
    if as_json:
        print_json(more | {"out": out})
    else:
        say(f"Wrote {out}")


def clock(seconds: float) -> str:
    if not math.isfinite(seconds):
        return "no end"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{rest:02d}" if minutes >= 60 else f"{minutes}:{rest:02d}"


def compiling_notice() -> contextlib.AbstractContextManager[None]:
    from evoarena.kernels.compiler import COMPILING, announcing_compilation

    return announcing_compilation(lambda: notify(COMPILING))
