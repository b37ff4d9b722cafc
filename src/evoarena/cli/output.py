"""Results go to stdout; everything else goes to stderr."""

import contextlib
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from evoarena import TrainResult

# Markup is off, so that users' names stay text.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(stderr=True, markup=False, highlight=False, emoji=False)


def notify(message: str) -> None:
    err.print(message, soft_wrap=True)


def say(message: str) -> None:
    out.print(message, soft_wrap=True)


def write_now(text: str) -> None:
    """For another program that is waiting to read it."""
    print(text, end="", flush=True)


def print_json(report: Mapping[str, Any]) -> None:
    print(json.dumps(report, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(header):
        table.add_column(title, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    out.print(table)


def report_training(result: "TrainResult", as_json: bool, **more: Any) -> None:
    """How a sitting ended, in any world that trains a network."""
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
