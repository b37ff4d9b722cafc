"""Checks that a state from a file has every property that the kernels take for granted."""

import functools
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from evoarena.errors import InputError
from evoarena.kernels.records import columns, dtype_of
from evoarena.runs.storage.forms import Count, Form, Number, arrays_like, finite_array, table_of, validated
from evoarena.worlds.life.genetics.lineage import ROWS_PER_CREATURE
from evoarena.worlds.life.life_settings import LifeSettings
from evoarena.worlds.life.storage.packing import COHORTS, LATER_TOTALS
from evoarena.worlds.life.world_arrays import (
    ACTIONS,
    BORDER,
    INPUTS,
    NOBODY,
    OUTPUTS,
    Ancestor,
    Cell,
    Creature,
    Link,
    Tally,
)

Checks = Iterator[tuple[str, Any]]  # (a part's name, a condition on it); each check may rely on those before it


def check_state(state: Mapping[str, Any], settings: LifeSettings, name: str) -> None:
    """Raise InputError unless the state has the right form and every index in it is in range."""
    validated(_form(), _with_later_totals(state), name)
    for checks in (_sizes, _ground, _brains, _lineage):
        for part, holds in checks(state, settings):
            if not np.all(holds):
                raise InputError(f"{name}: {part} do not fit the rest of the world")


def _with_later_totals(state: Any) -> Any:
    if isinstance(state, Mapping) and isinstance(state.get("tally"), dict):
        return {**state, "tally": dict.fromkeys(LATER_TOTALS, 0) | state["tally"]}
    return state


@functools.cache
def _form() -> type[Form]:
    """The form of `Simulation.state`. The tables' columns follow from the records that kernels use."""
    tables = {"ground": Cell, "creatures": Creature, "links": Link, "lineage": Ancestor}
    tally = columns(np.zeros(0, dtype_of(Tally)))
    totals = 2 + len(ACTIONS)
    return table_of(
        {
            "tally": table_of({key: Number if column.dtype.kind == "f" else Count for key, column in tally.items()}),
            "action_counts": Annotated[Any, finite_array(np.int64)],
            "slots": Annotated[Any, finite_array(np.intp)],
            **{part: arrays_like(columns(np.zeros(0, dtype_of(record)))) for part, record in tables.items()},
            "counted": Annotated[list[Count], Field(min_length=totals, max_length=totals)],
            "census": dict[str, Number],
        }
    )


def _within(values: NDArray[Any], low: Any, end: Any) -> Any:
    return (low <= values) & (values < end)


def _sizes(state: Mapping[str, Any], settings: LifeSettings) -> Checks:
    tally = state["tally"]
    slots = state["slots"]
    yield "the totals", len(slots) == tally["population"] <= tally["slots_used"] <= settings.max_population
    yield "the totals", tally["lineage_rows"] <= ROWS_PER_CREATURE * settings.max_population
    yield "the totals", len(state["action_counts"]) == len(ACTIONS)
    yield "the slots", _within(slots, np.append(0, slots[:-1] + 1), tally["slots_used"])
    lengths = {
        "ground": settings.width * settings.height,
        "creatures": len(slots),
        "links": state["creatures"]["links"].sum(),
        "lineage": tally["lineage_rows"],
    }
    for part, length in lengths.items():
        yield f"the columns of {part}", [np.shape(column) == (length,) for column in state[part].values()]


def _ground(state: Mapping[str, Any], settings: LifeSettings) -> Checks:
    ground = state["ground"]
    creatures = state["creatures"]
    is_open = ground["cost"] >= 0
    inside = is_open.reshape(settings.height, settings.width)[BORDER:-BORDER, BORDER:-BORDER]
    yield "the outer walls", inside.sum() == is_open.sum()
    yield "the creatures' cells", _within(cells := creatures["cell"], 0, len(is_open))
    yield "the creatures' cells", is_open[cells] & (ground["occupant"][cells] == state["slots"])
    yield "the occupants", (ground["occupant"] != NOBODY).sum() == len(cells)
    yield "the creatures' energies", creatures["energy"] > 0
    for field, low, end in (("facing", 0, 4), ("action", NOBODY, len(ACTIONS)), ("cohort", 0, COHORTS)):
        yield f"the creatures' {field}s", _within(creatures[field], low, end)


def _brains(state: Mapping[str, Any], settings: LifeSettings) -> Checks:
    links = state["links"]
    counts = state["creatures"]["links"]
    yield "the brains", _within(counts, 2, 2 * settings.max_connections + 1)
    yield "the links' layers", (layer := links["layer"]) <= 1
    yield "the links' sources", links["source"] < np.array([INPUTS, settings.middle_nodes], np.uint8)[layer]
    yield "the links' targets", links["target"] < np.array([settings.middle_nodes, OUTPUTS], np.uint8)[layer]
    second = np.add.reduceat(layer, np.cumsum(counts) - counts, dtype=np.int16)
    yield "the brains", _within(np.array([second, counts - second]), 1, settings.max_connections + 1)


def _lineage(state: Mapping[str, Any], _: LifeSettings) -> Checks:
    parents = state["lineage"]["parent_row"]
    living = np.flatnonzero(state["lineage"]["died"] == NOBODY)
    yield "the ancestors", _within(parents, NOBODY, np.arange(len(parents)))
    yield "the ancestors", np.array_equal(np.sort(state["creatures"]["lineage_row"]), living)
