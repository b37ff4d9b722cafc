"""The family tree, and species over time."""

import collections
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from evoarena.errors import InputError
from evoarena.runs.plots.pictures import Picture
from evoarena.worlds.life.genetics.lineage import pruned
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.storage.species_log import read_species_log
from evoarena.worlds.life.world_arrays import NOBODY

_LEAVES = 300
_NAMED = 8
_COLUMNS = 600
_GREY = (0.8, 0.8, 0.8)
_STRONG, _PALE = ([colormaps["tab20"](2 * hue + n)[:3] for hue in range(10) if hue != 7] for n in (0, 1))  # 7 is grey


def _euler_tour(children: Mapping[int, Sequence[int]], root: int) -> Iterator[int]:
    """Give each node twice, with all its descendants in between. This loops, as a tree may be too deep to recurse."""
    pending = [(root, True)]
    while pending:
        node, is_opening = pending.pop()
        yield node
        if is_opening:
            pending += [(node, False), *((child, True) for child in reversed(children.get(node, ())))]


def family_tree(world: Simulation) -> Picture:
    rows = world.lineage.copy()
    if not len(living := np.flatnonzero(rows["died"] == NOBODY)):
        raise InputError(f"nobody is alive at tick {world.tick}, so there is no tree to draw")
    rows["died"][living] = world.tick
    rows["died"][living[np.linspace(0, len(living) - 1, min(len(living), _LEAVES)).round().astype(int)]] = NOBODY
    rows = pruned(rows, 0)[0]
    children = collections.defaultdict(list)
    is_leaf = rows["died"] == NOBODY
    for row, parent in enumerate(rows["parent_row"].tolist()):
        children[parent].append(row)
    leaves = [row for row in dict.fromkeys(_euler_tour(children, NOBODY)) if row != NOBODY and is_leaf[row]]
    heights = np.zeros(len(rows))
    ages = world.tick - rows["born"]
    heights[leaves] = range(len(leaves))
    for row in np.flatnonzero(~is_leaf)[::-1]:
        heights[row] = heights[children[row]].mean()
    largest = {one.id: colour for one, colour in zip(world.species()[:_NAMED], _STRONG, strict=False)}
    lines = [(row, [(ages[row], heights[row]), (0, heights[row])]) for row in leaves] + [
        (row, [(ages[parent], heights[parent]), (ages[parent], heights[row]), (ages[row], heights[row])])
        for row, parent in enumerate(rows["parent_row"])
        if parent != NOBODY
    ]
    figure = Picture(figsize=(11, 7), layout="constrained")
    axes = figure.add_subplot()
    colours = [largest.get(rows["species"][row], (0.5, 0.5, 0.5)) for row, _ in lines]
    axes.add_collection(LineCollection([points for _, points in lines], colors=colours, linewidths=0.9))
    axes.plot(
        ages[children[NOBODY]], heights[children[NOBODY]], "k.", label=f"{len(children[NOBODY])} without a parent"
    )
    for species, colour in largest.items():
        axes.plot([], [], color=colour, lw=3, label=f"species {species}")
    axes.set_xscale("symlog", linthresh=100)
    axes.set(
        xlim=(1.2 * ages.max() + 1, 0),
        ylim=(-2, len(leaves) + 1),
        yticks=[],
        xlabel="ticks ago, logarithmic beyond 100",
    )
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_title(f"The lines of {len(leaves)} of the {len(living):,} alive at tick {world.tick:,}", loc="left")
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def muller_plot(run: Path) -> Picture:
    rows = read_species_log(run)
    parents = {own: parent for row in rows for own, parent, _ in row.species}
    rows = [rows[n] for n in np.linspace(0, len(rows) - 1, min(len(rows), _COLUMNS)).round().astype(int)]
    shares: dict[int, np.ndarray] = collections.defaultdict(lambda: np.zeros(len(rows)))
    for column, row in enumerate(rows):
        for own, _, members in row.species:
            shares[own][column] = members / max(row.population, 1)
    shares[0] = np.array([row.population > 0 for row in rows]) - sum(shares.values())
    children = collections.defaultdict(list)
    known = {0}
    for own, parent in parents.items():
        children[parent if parent in known else 0].append(own)
        known.add(own)
    bands = [species for species in _euler_tour(children, 0) if species in shares]
    by_area = sorted(shares.keys() - {0}, key=lambda species: -shares[species].sum())
    living = sorted((one for one in by_area if shares[one][-1]), key=lambda species: -shares[species][-1])
    ranked = list(dict.fromkeys([*living[: _NAMED // 2], *by_area]))  # the first colours match the family tree's
    colours = {0: _GREY} | {
        species: _STRONG[n] if n < _NAMED else _PALE[n % len(_PALE)] for n, species in enumerate(ranked)
    }
    figure = Picture(figsize=(11, 5), layout="constrained")
    axes = figure.add_subplot()
    ticks = [row.tick for row in rows]
    axes.stackplot(
        ticks, [shares[one] / 2 for one in bands], colors=[colours[one] for one in bands], lw=0, antialiased=False
    )
    for species in [*ranked[:_NAMED], 0]:
        axes.plot([], [], color=colours[species], lw=8, label=f"species {species}" if species else "in small species")
    axes.set(xlim=(ticks[0], ticks[-1]), ylim=(0, 1), xlabel="tick", ylabel="share of the living")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_title("Species over time: each arises inside the one that it descends from", loc="left")
    figure.legend(loc="outside right upper", frameon=False)
    return figure
