"""`export`."""

from evoarena import registry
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
    seconds: float = 32.0,
    seed: int = 0,
    game: GameSource | None = None,
    force: bool = False,
    notify: Notify = log,
) -> None:
    """Write any agent as "js", "csharp", "gdscript", "c" or "onnx", or `seconds` of a kart's beats as "midi" or "wav".

    The first three import the agent's game, or `game`, to record the steps of their self-test.
    Only with `force` is a file replaced that is not as evoarena wrote it. Raises InputError for bad input.
    """
    if to.lower() not in registry.EXPORTERS:
        raise InputError(f"cannot export to '{to}'; choose {', '.join(registry.EXPORTERS)}")
    if seed < 0:
        raise InputError(f"a seed is 0 or more, not {seed}")
    exporter: Exporter = registry.load(registry.EXPORTERS[to.lower()])
    output = Output(out, exporter.suffixes, [agent, game], mark=exporter.mark, force=force)
    options = ExportOptions(output.path.stem, seconds, seed, game, notify)
    output.write(exporter.content(load_any_agent(agent), options), notify)
