"""What the training commands share."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from evoarena.cli.output import compiling_notice, notify
from evoarena.cli.progress import status_line

if TYPE_CHECKING:
    from evoarena import Progress

_PASSED_ON = "epochs", "duration", "run", "fresh", "seed", "config", "workers", "cluster"


@contextlib.contextmanager
def training_options(given: Mapping[str, Any], status: Callable[["Progress"], str]) -> Iterator[dict[str, Any]]:
    """From a command's `locals()` to the arguments of a `train` function, with a status line for its progress."""
    from evoarena.settings import parse_assignments

    with compiling_notice(), status_line() as show:
        yield {name: given[name] for name in _PASSED_ON} | {
            "settings": parse_assignments(given["assignments"] or ()),
            "on_epoch": lambda progress: show(status(progress)),
            "notify": notify,
        }
