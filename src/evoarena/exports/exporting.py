"""The public function `export`."""

import dataclasses
import functools
import re
from pathlib import Path

from evoarena import registry
from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, log
from evoarena.exports.exporter import Exporter, ExportOptions
from evoarena.files import StrPath
from evoarena.games.loading import GameSource
from evoarena.runs.agents import AgentSource, load_any_agent
from evoarena.runs.outputs import Output


def export(
    agent: AgentSource,
    *,
    to: str,
    out: StrPath,
    role: str | None = None,
    think: int | None = None,
    strength: float | None = None,
    seconds: float = 32.0,
    seed: int = 0,
    game: GameSource | None = None,
    force: bool = False,
    notify: Notify = log,
) -> list[Path]:
    """Write any agent as "js", "csharp", "gdscript", "python", "c" or "onnx", or a kart's beats as "midi" or "wav".

    A code export holds all of the agent's roles. ONNX has a file for each role, as in duel-hero.onnx. `role` exports
    only that role.
    A code export also holds the agent's search, if it has one. `think` sets the positions searched for each move, and 0
    leaves the search out.
    `strength` is the export's initial strength, and `seconds` is the length of the beats.
    The agent's game, or `game`, is imported to check whether it has changed, and to record the code's self-test.
    An existing file is replaced only if it is as evoarena wrote it, or with `force`.
    Returns the files that it wrote. Raises InputError for bad input.
    """
    if to.lower() not in registry.EXPORTERS:
        raise InputError(f"cannot export to '{to}'; choose {', '.join(registry.EXPORTERS)}")
    if seed < 0:
        raise InputError(f"a seed is 0 or more, not {seed}")
    exporter: Exporter = registry.load(registry.EXPORTERS[to.lower()])
    loaded = load_any_agent(agent).thinking(think)
    loaded = loaded if strength is None else dataclasses.replace(loaded, strength=strength)
    roles = _chosen_roles(loaded, role)
    files = _file_per_role(Path(out), roles) if exporter.has_file_per_role and len(roles) > 1 else {Path(out): roles}
    outputs = [Output(path, exporter.suffixes, [agent, game], mark=exporter.mark, force=force) for path in files]
    notify_once = functools.cache(lambda message: notify(message))  # `notify` itself may not be hashable
    for output, (path, its_roles) in zip(outputs, files.items(), strict=True):
        options = ExportOptions(path.stem, seconds, seed, game, notify_once, its_roles)
        output.write(exporter.content(loaded, options), notify)
    return list(files)


def _chosen_roles(agent: Agent, role: str | None) -> tuple[str, ...]:
    if role is None:
        return agent.roles
    if not agent.roles:
        raise InputError(f"the agent has one network for every seat, and so no role '{role}' to pick")
    agent.role(role)  # raises unless it has that role
    return (role,)


def _file_per_role(out: Path, roles: tuple[str, ...]) -> dict[Path, tuple[str, ...]]:
    endings = [re.sub(r"\W+", "-", role.casefold()) for role in roles]
    if len(set(endings)) < len(roles):
        raise InputError(f"the roles {', '.join(roles)} are too alike to name files; export each with --role")
    paths = [out.parent / f"{out.stem}-{ending}{out.suffix}" for ending in endings]
    return {path: (role,) for path, role in zip(paths, roles, strict=True)}
