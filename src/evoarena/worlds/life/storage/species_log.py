"""A run's `species.jsonl`: the largest species and their parent species, at each census that run.csv has."""

import contextlib
import json
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from evoarena.errors import InputError, Notify
from evoarena.files import MEGABYTE, read_bytes, write_atomically, writing
from evoarena.runs.storage.checkpoints import set_aside
from evoarena.runs.storage.contents import SPECIES_FILE
from evoarena.runs.storage.forms import Count, Form
from evoarena.worlds.life.genetics.lineage import ancestors
from evoarena.worlds.life.simulation import Simulation

_LARGEST = 30
_SIZE_LIMIT = 256 * MEGABYTE


class SpeciesRow(Form):
    """Each entry of `species` is [id, the parent species' id or 0, number of members]."""

    tick: Count
    population: Count
    species: list[Annotated[list[Count], Field(min_length=3, max_length=3)]]


def _read(path: Path) -> tuple[list[SpeciesRow], int]:
    """The rows, and the number of other lines. A last line that a crash cut short counts as neither."""
    *lines, _ = (read_bytes(path, limit=_SIZE_LIMIT) if path.exists() else b"").split(b"\n")
    rows = []
    for line in lines:
        with contextlib.suppress(ValueError):
            rows.append(SpeciesRow.model_validate_json(line))
    return rows, len(lines) - len(rows)


def read_species_log(run: Path) -> list[SpeciesRow]:
    rows, others = _read(path := run / SPECIES_FILE)
    if others:
        raise InputError(f"{path}: {others} of its lines are not as evoarena writes them")
    if len(rows) < 2:
        raise InputError(f"{run}: has the species of fewer than two censuses, so there is no course of them to draw")
    return rows


def _line(row: SpeciesRow) -> str:
    return json.dumps(row.model_dump(), separators=(",", ":")) + "\n"


class SpeciesLog:
    """Writes `species.jsonl`. Drops the rows after `tick`, since a resumed run writes them again."""

    def __init__(self, run: Path, tick: int, notify: Notify) -> None:
        self._path = run / SPECIES_FILE
        rows, others = _read(self._path)
        if others:
            notify(f"{self._path} had more than rows. It is kept whole as {set_aside(self._path, 'old').name}.")
        rows = [row for row in rows if row.tick <= tick]
        write_atomically(self._path, "".join(map(_line, rows)))
        self._parents = {own: parent for row in rows for own, parent, _ in row.species}

    def append(self, world: Simulation) -> None:
        largest = world.species()[:_LARGEST]
        self._parents |= {one.id: self._parent(world, one.id) for one in largest if one.id not in self._parents}
        species = [[one.id, self._parents[one.id], one.members] for one in largest]
        with writing(self._path), self._path.open("a", encoding="utf-8", newline="") as file:
            file.write(_line(SpeciesRow(tick=world.tick, population=world.population, species=species)))

    def _parent(self, world: Simulation, species: int) -> int:
        """The parent species: the nearest among a member's ancestors that the log has listed before, or 0."""
        rows = world.arrays.creatures["lineage_row"][world.arrays.is_alive]
        row = int(rows[np.argmax(world.lineage["species"][rows] == species)])
        return next((one["species"] for one in ancestors(world.lineage, row) if one["species"] in self._parents), 0)
