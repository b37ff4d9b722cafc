"""Games in Python that are not compiled: a World with any classes and libraries, or a PettingZoo environment."""

import functools
import importlib.util
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, needing_extra
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.compiled.importing import DEFAULT_NAME
from evoarena.games.compiled.world import World
from evoarena.games.hosted.hosted_game import HostedGame
from evoarena.games.hosted.launching import python_launch, python_spelling
from evoarena.games.hosted.pipe import Launch
from evoarena.games.moves import move_at_random
from evoarena.games.normalisation import Moments
from evoarena.games.rounds import Numbers
from evoarena.games.senses import Grid
from evoarena.kernels.dice import keys_of

ZOO_NAMES = "parallel_env", "env", "raw_env"
"""The names that PettingZoo's modules give to the function that makes an environment."""

_ZOO = "pettingzoo"
_SURVEYED_EPISODES = 8
_SURVEYED_STEPS = 200


class _PickledWorld:
    """Launches a host for a World that cannot be imported from a file, such as one in a notebook."""

    def __init__(self, world: World) -> None:
        try:
            self._content = cloudpickle.dumps(world)
        except Exception as error:  # pickling can raise anything
            raise InputError(f"{world.name} cannot be sent to its host ({error}); put it in a file") from None

    def __getstate__(self) -> dict[str, Any]:
        return {"_content": self._content}

    @functools.cached_property
    def _folder(self) -> tempfile.TemporaryDirectory[str]:
        folder = tempfile.TemporaryDirectory(prefix="evoarena-", ignore_cleanup_errors=True)
        Path(folder.name, "world").write_bytes(self._content)
        return folder

    def __call__(self) -> Launch:
        return python_launch("pickle", str(Path(self._folder.name, "world")))


class PlainPythonGame(HostedGame):
    """A World that runs uncompiled.

    Its `world` is that of a compiled game, since one edit can turn one into the other.
    """

    world = "custom"

    def __init__(self, declared: World, source: str | None, *, is_imported: bool) -> None:
        launch = functools.partial(python_launch, "world", str(source)) if is_imported else _PickledWorld(declared)
        super().__init__(source, launch, python_spelling)

    @property
    def copy_obstacle(self) -> str:
        return "" if self.has("copy") else "`copy.deepcopy` fails on its state, whose class then needs a `__deepcopy__`"


def is_zoo_module(name: str) -> bool:
    """Whether `name` is a module, such as pettingzoo.classic.tictactoe_v3, with or without a suffix like `:raw_env`.

    A Gymnasium id does not match, since it has a hyphen or has no dot.
    """
    package = name.partition(".")[0]
    is_dotted = re.fullmatch(r"\w+(\.\w+)+(:\w*env)?", name, re.ASCII) is not None and package.isidentifier()
    return is_dotted and not Path(name).exists() and importlib.util.find_spec(package) is not None


def zoo_name_in(names: Mapping[str, Any], name: str) -> str | None:
    """Give the name of the function or class that makes a PettingZoo environment in a file, or None.

    `names` are the file's globals. `name` is the NAME of file.py:NAME, or WORLD if the user gave none.
    """
    wanted = [name] if name != DEFAULT_NAME else [] if name in names else list(ZOO_NAMES)
    is_zoo = any(
        str(getattr(value, "__module__", None) or getattr(value, "__name__", "")).startswith(_ZOO)
        for value in names.values()
    )
    return next((one for one in wanted if callable(names.get(one)) and (is_zoo or one in ZOO_NAMES)), None)


class ZooGame(HostedGame):
    """A PettingZoo environment. `source` is a module's name or file.py:NAME. Senses are normalised, as in Gymnasium."""

    world = "pettingzoo"
    is_checked = False

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> "ZooGame":
        if not (source := agent.game or agent.about.get("module")):
            raise InputError("the agent does not say which environment it is of; name that with --game")
        notify(f"Importing {source}.")
        return cls(str(source))

    def about(self) -> dict[str, Any]:
        return super().about() | ({} if self.source else {"module": self._named})

    def __init__(self, source: str) -> None:
        with needing_extra("gym"):
            import pettingzoo  # noqa: F401
        self._named = source
        is_file = source.rpartition(":")[0].endswith(".py")
        super().__init__(
            source if is_file else None, functools.partial(python_launch, "pettingzoo", source), python_spelling
        )

    def load(self, evaluator: Evaluator, notify: Notify) -> None:
        if hasattr(self, "spec"):
            return
        super().load(evaluator, notify)
        rows = self._random_senses()
        fixed = np.zeros(len(self.spec.senses))
        for structure in self.spec.structures:
            is_counted = getattr(structure.shape, "kinds", None) or not isinstance(structure.shape, Grid)
            fixed[structure.senses] = 1 if is_counted else max(np.abs(rows[:, structure.senses]).max(), 1)
        moments = Moments.of(rows, np.full(len(fixed), 0.5))._replace(fixed=fixed)
        self.inputs = moments.scaling
        self.moments = moments if self.spec.plain_senses else None

    def _random_senses(self) -> Numbers:
        episodes = np.arange(_SURVEYED_EPISODES)
        rows = []
        dice = keys_of(episodes[:, None], np.arange(self.spec.players))
        with self.batch(len(episodes)) as batch:
            batch.reset(episodes, episodes)
            for _ in range(_SURVEYED_STEPS):
                rows.append(batch.senses()[batch.acting])
                move_at_random(batch.controls, batch.legal(), batch.acting, np.zeros(0), dice, batch.actions)
                batch.step()
        return np.concatenate(rows, dtype=float)
