"""How an agent's grids and entities lie in its flat senses, in words for the header of an export."""

import re
from typing import NamedTuple

from evoarena.brains.agent import Agent
from evoarena.brains.encoders import Encoder, EntityEncoder
from evoarena.brains.tuple_encoder import TupleEncoder


class SenseRun(NamedTuple):
    """Consecutive senses: one grid, one set of entities, or plain senses if there is no `encoder`."""

    senses: range
    encoder: Encoder | None = None


def sense_runs(agent: Agent) -> list[SenseRun]:
    network = agent.network
    if network.value:
        return [SenseRun(range(network.inputs))]
    runs = [*map(SenseRun, network.plain_senses), *(SenseRun(one.senses, one) for one in network.encoders)]
    return sorted(runs, key=lambda run: run.senses.start)


def structure_name(agent: Agent, encoder: Encoder) -> str:
    """The name of a grid or of entities: `board`, if the first sense is `board[0,0]`."""
    return agent.senses[encoder.start].rsplit("[", 1)[0]


def sense_layout(agent: Agent) -> list[str]:
    """A line for each run of senses; none if all senses are plain."""
    if not agent.network.encoders:
        return []
    return [f"{run.senses[0]} to {run.senses[-1]}: {_described(agent, run)}" for run in sense_runs(agent)]


def _described(agent: Agent, run: SenseRun) -> str:
    if (encoder := run.encoder) is None or isinstance(encoder, TupleEncoder):
        return ", ".join(_plain(agent.senses[sense]) for sense in run.senses)
    name = structure_name(agent, encoder)
    start = encoder.start
    channels = encoder.channels
    if isinstance(encoder, EntityEncoder):
        fields = [field.removeprefix(f"{name}[0].") for field in agent.senses[start : start + channels]]
        return (
            f"{_plain(name)}, up to {encoder.most} entities in any order. senses[{start} + entity * {channels} + field]"
            f" has the fields {', '.join(map(_plain, fields))}. The first is 1, or 0 where there is no entity."
        )
    grid = f"{_plain(name)}, a grid of {encoder.rows} rows and {encoder.columns} columns."
    cell = f"row * {encoder.columns} + column"
    if encoder.has_kinds:
        return f"{grid} senses[{start} + {cell}] is a cell's kind, a whole number from 0 to {channels - 1}."
    if channels == 1:
        return f"{grid} senses[{start} + {cell}] is a cell's value."
    return f"{grid} senses[{start} + ({cell}) * {channels} + plane] is a cell's value in one of {channels} planes."


def _plain(name: str) -> str:
    """The name without any character that could end or continue a comment."""
    return re.sub(r"[^\w .\[\]-]", "_", name)
