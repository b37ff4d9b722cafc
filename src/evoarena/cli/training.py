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
    """Each field is a command-line option. All but `assignments` are passed to `train` under the same name."""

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
        """Yield the keyword arguments for a `train` function, and show a status line while it runs."""
        from evoarena.settings import parse_assignments

        chosen = dict(vars(self))
        chosen["settings"] = parse_assignments(chosen.pop("assignments") or ())
        with compiling_notice(), status_line() as show:
            yield chosen | {"on_epoch": lambda progress: show(status(progress)), "notify": notify}


def training_command(command: Callable[..., None]) -> Callable[..., None]:
    """Add the training options to a command. It receives them as one `TrainingOptions`, its first argument."""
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
