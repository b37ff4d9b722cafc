"""A world as kernels see it. Cells are numbered row by row; a creature lives in a slot, which its death frees."""

import enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import Floats
from evoarena.kernels.records import Byte, Double, Int32

Records = NDArray[Any]

BORDER = 3  # cells of wall around the map: as many as the view reaches, so that no sense ever leaves the map
WALL = -1.0
NOBODY = -1
UNMUTATED = -1  # the `live_middles` of a newborn, whose links are still as it inherited them
MOST_NEW_LINKS = 2  # the most links that one mutation adds
INPUTS, OUTPUTS = 125, 13
SIGNAL_A, SIGNAL_B, SPARE_A, SPARE_B = range(9, OUTPUTS)
INTACT, OWN, SWAPPED, BLANK = range(4)
MARK_NAMES = ("intact", "own", "swapped", "blank")


class LifeAction(enum.IntEnum):
    MOVE_AHEAD = 0
    MOVE_LEFT = 1
    MOVE_RIGHT = 2
    TURN_LEFT = 3
    TURN_RIGHT = 4
    ATTACK = 5
    ASEXUAL_BIRTH = 6
    SEXUAL_BIRTH = 7
    GROW = 8


ACTIONS = tuple(action.name.lower() for action in LifeAction)


class Cell:
    food: float
    cost: float
    energy: float  # the occupant's energy, up to `max_seen_energy`
    signal_a: float
    signal_b: float
    noise: float  # the occupant's random input
    occupant: Int32
    writer: Int32  # the low bits of the id of whoever left the signals; 0 for nobody


class Creature:
    energy: Double
    id: int
    born: int
    cell: Int32
    facing: Int32  # quarter turns clockwise from north
    action: Int32
    signal_a: float
    signal_b: float
    spare_a: float
    spare_b: float
    # A middle node is live if it has links in both layers. Only the links of live nodes can change a decision.
    sensing_links: Int32  # links[:sensing_links] go from inputs to live nodes
    live_links: Int32  # links[sensing_links:live_links] go from live nodes to outputs
    links: Int32  # the number of all links; links[live_links:] have no effect
    live_middles: Int32  # the number of live nodes
    generation: Int32
    lineage_row: Int32
    cohort: Int32  # an inherited label for experiments
    species: int
    grown: float
    stolen: float


class Link:
    weight: float
    layer: Byte
    source: Byte
    target: Byte
    middle: Byte  # its middle node's place among the live ones


class Ancestor:
    id: int
    mate: int  # the other parent's id, or 0
    born: int
    died: int  # NOBODY while it lives
    species: int
    parent_row: Int32
    generation: Int32


class Tally:
    """A world's totals. The energy of all living creatures is seeded + grown − spent − lost."""

    tick: int
    population: int
    slots_used: int
    last_id: int
    lineage_rows: int
    is_seeding: int
    last_seeded_tick: int
    last_birth_tick: int
    decisions: int
    births: int
    kills: int
    seeded: Double
    grown: Double
    spent: Double
    lost: Double
    reseedings: int


class LifeParams:
    """The settings that kernels read, under the names that `LifeSettings` has for them."""

    width: int
    height: int
    seeding_ticks: int
    seeding_count: int
    seeding_corner: int
    seeding_energy: Double
    established_count: int
    established_generation: int
    seeding_age_limit: int
    late_seeding_tick: int
    probation_ticks: int
    collapse_population: Double
    frozen_ticks: int
    max_energy: Double
    max_seen_energy: Double
    age_limit: int
    upkeep: Double
    move_cost: Double
    turn_cost: Double
    attack_cost: Double
    birth_cost: Double
    blocked_cost: Double
    signal_cost: Double
    steal_share: Double
    steal_efficiency: Double
    child_share: Double
    blocking_neighbours: int
    mark_reach: int
    mark_fade: Double
    taste_chance: Double
    middle_nodes: int
    first_connections: int
    max_connections: int
    first_weight: Double
    max_weight: Double
    mutation_rate: Double
    weight_step: Double


class GenomeScratch(NamedTuple):
    """Working memory for making a brain. `draft` holds the links of the brain that is being made."""

    draft: Records
    places: NDArray[np.int16]  # by (layer, source, target): 1 + the link's place in a brain; all 0 between uses
    middles: NDArray[np.uint8]
    dice: Dice


class WorldArrays(NamedTuple):
    params: Records  # a single LifeParams
    tally: Records  # a single Tally
    ground: Records
    creatures: Records
    is_alive: NDArray[np.bool_]
    links: Records  # a row for each slot, which is widened when a brain outgrows it
    lineage: Records
    schedule: NDArray[np.int32]  # the slots of those who act in this tick
    around: NDArray[np.int64]  # offsets to a cell's eight neighbours: north, east, south, west, and then the corners
    action_counts: NDArray[np.int64]
    free_slot: NDArray[np.int64]  # a single number: no slot below it is free
    overflow_slot: NDArray[np.int64]  # a single slot whose brain waits in the draft for wider rows, or NOBODY
    dice: Dice
    scratch: GenomeScratch


class Sensors(NamedTuple):
    """The tables by which a creature's inputs are read from the ground."""

    values: Floats  # the ground as one row of floats
    offsets: NDArray[np.uint32]  # by facing and input: the input's place in `values`, from the view's corner
    corner: int  # how many floats the view's corner lies before the creature's own cell
    hidden_food: bool
    donors: NDArray[np.int32]  # the marked cells that swapped marks are drawn from, sorted by `decisions.situation`
    situations: NDArray[np.int32]  # where each situation's donors begin
