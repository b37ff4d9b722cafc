"""The options of every training command, declared once."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify
from evoarena.cli.progress import status_line

if TYPE_CHECKING:
    from evoarena import Progress


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """Each field is an option. All but `assignments` are arguments of a `train` function by the same name."""

    epochs: options.Epochs = None
    seed: options.Seed = None
    run: options.Run = None
    fresh: options.Fresh = False
    duration: options.For = None
    config: options.Config = None
    assignments: options.Set = None
    workers: options.Workers = None
    cluster: options.Cluster = None

    @contextlib.contextmanager
    def arguments(self, status: Callable[["Progress"], str]) -> Iterator[dict[str, Any]]:
        """The arguments of a `train` function, with a status line for its progress."""
        from evoarena.settings import parse_assignments

        chosen = dict(vars(self))
        chosen["settings"] = parse_assignments(chosen.pop("assignments") or ())
        with compiling_notice(), status_line() as show:
            yield chosen | {"on_epoch": lambda progress: show(status(progress)), "notify": notify}


def training_command(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the training options, which reach it together as its first argument."""
    shared = inspect.signature(TrainingOptions).parameters
    _, *own = inspect.signature(command).parameters.values()
    parameters = [*own, *shared.values()]

    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        training = TrainingOptions(**{name: given.pop(name) for name in shared})
        command(training, **given)

    # Typer reads both of these.
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
