"""Who descends from whom, in a table of fixed size. A parent's row always comes before its child's."""

import csv
import io
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point
from evoarena.worlds.life.world_arrays import NOBODY, Records

ROWS_PER_CREATURE = 6
"""Two rows a creature hold the living and their branching points, and one tick can add two: seeds and children."""


@entry_point
def prune(rows: Records, room: int, counts: NDArray[np.int32]) -> int:
    """Drop the lines that died out. If over `room` rows remain, also drop the oldest ancestors where no line branches.

    Gives the number of rows left. `counts` must be all 0, and receives each old row's new place.
    """
    spare = -room
    for row in range(len(rows) - 1, -1, -1):
        counts[row] += 2 * (rows[row].died == NOBODY)
        spare += counts[row] > 0
        if counts[row] and rows[row].parent_row != NOBODY:
            counts[rows[row].parent_row] += 1
    kept = 0
    for row in range(len(rows)):
        parent = NOBODY if rows[row].parent_row == NOBODY else counts[rows[row].parent_row]
        if counts[row] == 0 or (counts[row] == 1 and spare > 0 and parent != NOBODY):
            spare -= counts[row]
            counts[row] = parent
        else:
            rows[kept] = rows[row]
            rows[kept].parent_row = parent
            counts[row] = kept
            kept += 1
    return kept


def pruned(rows: Records, room: int) -> tuple[Records, NDArray[np.int32]]:
    rows = rows.copy()
    places = np.zeros(len(rows), np.int32)
    return rows[: prune(rows, room, places)], places


def ancestors(rows: Records, row: int) -> Iterator[dict[str, int]]:
    """The recorded ancestors of the creature in `row`, from its parent back to the creature that was seeded."""
    while (row := int(rows[row]["parent_row"])) != NOBODY:
        yield {name: int(rows[row][name]) for name in ("id", "generation", "born", "died", "species", "mate")}


def as_csv(rows: Records) -> str:
    """The living and their ancestors, in the phylogeny format of the ALife Data Standards."""
    rows = pruned(rows, len(rows))[0]
    text = io.StringIO()
    ids = rows["id"].tolist()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["id", "ancestor_list", "origin_time", "destruction_time", "generation", "species", "mate_id"])
    for own, parent, born, died, *rest, mate in rows[
        ["id", "parent_row", "born", "died", "generation", "species", "mate"]
    ].tolist():
        writer.writerow(
            [
                own,
                f"[{'none' if parent == NOBODY else ids[parent]}]",
                born,
                "inf" if died == NOBODY else died,
                *rest,
                mate or "",
            ]
        )
    return text.getvalue()
