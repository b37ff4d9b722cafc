"""What an exporter is. registry.py lists them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evoarena.brains.agent import Agent
from evoarena.errors import Notify
from evoarena.games.loading import GameSource

CODE_MARK = b"An agent evolved with evoarena"


class ExportOptions(NamedTuple):
    name: str  # the file's, without its suffix
    seconds: float  # of a recording
    seed: int
    game: GameSource | None
    notify: Notify


class Exporter(NamedTuple):
    suffixes: Sequence[str]  # the usual one first
    content: Callable[[Agent, ExportOptions], bytes]
    mark: bytes = b""  # near the start of every such file
