"""A world as kernels see it. Cells are numbered row by row; a creature lives in a slot, which its death frees."""

import enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import Floats
from evoarena.kernels.records import Byte, Double, Int32

Records = NDArray[Any]

BORDER = 3  # impassable, and as deep as the view reaches, so that no sense ever leaves the map
WALL = -1.0
NOBODY = -1
UNMUTATED = -1  # the `live_middles` of a newborn, whose links are still as it inherited them
MOST_NEW_LINKS = 2  # that one mutation adds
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
    energy: float  # the occupant's, as it is seen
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
    sensing_links: Int32  # its links begin with those from inputs that matter,
    live_links: Int32  # go on with those to outputs that matter, up to here,
    links: Int32  # and end with those that lead nowhere
    live_middles: Int32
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
    """Totals. The energy of all the living is seeded + grown − spent − lost."""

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
    """Room for making a brain."""

    draft: Records
    places: NDArray[np.int16]  # by (layer, source, target): 1 + the link's place in a brain; all 0 between uses
    middles: NDArray[np.uint8]
    dice: Dice


class WorldArrays(NamedTuple):
    params: Records  # one
    tally: Records  # one
    ground: Records
    creatures: Records
    is_alive: NDArray[np.bool_]
    links: Records  # a row for each slot, which is widened when a brain outgrows it
    lineage: Records
    schedule: NDArray[np.int32]  # the slots of those who act in this tick
    around: NDArray[np.int64]  # from a cell to its eight neighbours: north, east, south, west, and then the corners
    action_counts: NDArray[np.int64]
    free_slot: NDArray[np.int64]  # one: none below it was free when last looked at
    overflow_slot: NDArray[np.int64]  # one: the slot whose brain is too long for its row and still a draft, or NOBODY
    dice: Dice
    scratch: GenomeScratch


class Sensors(NamedTuple):
    """The tables by which a creature's inputs are read from the ground."""

    values: Floats  # the ground as one row of floats
    offsets: NDArray[np.uint32]  # by facing and input: where it is in `values`, from the corner of what can be seen
    corner: int  # how many floats before its own cell that is
    hidden_food: bool
    donors: NDArray[np.int32]  # the marked cells, by situation
    situations: NDArray[np.int32]  # where each situation's donors begin
