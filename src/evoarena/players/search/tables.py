"""All that a search keeps. Exports have the same tables, so each is a flat array of a type that portable code has."""

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.lanes import Floats
from evoarena.kernels.records import Double, with_pointers

Ints = NDArray[np.int32]
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]

MOST_DEPTH = 48
"""The most decisions that a search looks ahead."""

SLOTS = MOST_DEPTH + 2
"""A slot holds a state. Slot 0 has the given one, slot 1 the tree's root, and slot n + 1 a position at depth n."""

NOBODY, OVER, CHANCE = -1, -2, -3
"""In place of a seat or a team: a step without a decision, the end of the game, and a move that dice decide."""


class Search:
    """The state of a search. A *value* is a row of `width` numbers: what the teams will gain, counted from the root.

    A value's *worth* to a team is `value[team % width] × signs[team]`. So a width of 1 serves a single team, and also
    two teams of which one gains what the other loses.
    """

    # A game of machine code, and the weights. Only machine.py reads these, and exports have their own.
    header: NDArray[np.int64]
    entries: NDArray[np.int64]
    marker: NDArray[np.int64]
    dice: NDArray[np.uint64]  # the dice, and what they were set to
    states: Floats  # by slot; they are bytes, which are copied as vectors
    first_slot: NDArray[np.uint8]
    slot_size: int
    table: Floats
    head: Floats
    sums: Floats  # by seat

    # The search's progress.
    limit: int  # the positions that it may look at
    seed: int
    positions: int
    nodes: int
    trees: int  # the number of finished trees
    tree_began: int  # `positions` when the current tree was begun
    horizon: int  # the depth at which positions are not expanded
    key: int  # the search's dice are derived from this
    choices: int  # the number of allowed options at the root
    best: int  # the best option so far
    line_length: int
    is_done: bool
    has_chance: bool  # whether any dice were drawn
    drew_dice: bool  # whether the latest move drew any

    # The game, and the aim.
    players: int
    team_count: int
    sense_count: int
    option_count: int
    max_steps: int
    has_redeal: bool
    has_winner: bool
    is_for_wins: bool
    discount: Double
    exploration: Double  # the bonus for few visits
    breadth: int  # a move that dice decide has about √(breadth × visits) samples
    width: int
    seat_teams: Ints
    team_sizes: Ints
    signs: Doubles
    stakes: Doubles  # [entry of a value, seat]: what a reward of 1 for that seat adds

    # What the game's functions write.
    senses: Floats
    allowed: Flags
    rewards: Doubles

    # The value function. The uses of sense n are those from uses_from[n] up to uses_from[n + 1].
    units: int
    tuple_count: int
    table_rows: int  # of one network, with the biases
    seat_networks: Ints
    per_units: Ints
    leasts: Ints
    kinds: Ints
    uses_from: Ints
    use_tuples: Ints
    use_strides: Ints
    first_rows: Ints
    biases: Doubles  # [network, output]
    outputs: Doubles

    # By seat: its latest evaluation, from which the next one starts.
    seen: Floats
    digits: Ints
    rows: Ints
    wanted_rows: Ints
    altered: Ints  # the senses that differ from `seen`
    changed: Ints  # the places where `rows` differs from `wanted_rows`

    # By slot.
    seats: Ints  # the seat that acts
    steps: Ints
    held: Ints  # the node whose state is in the slot, or −1
    factors: Doubles  # the discount since the root
    gains: Doubles  # a value: the rewards since the root, and any outcome

    # By node. Node 0 is the root, so 0 also stands for no child and no sibling.
    teams: Ints  # the team that decides at the node
    options: Ints  # the option that leads to the node
    starts: Ints  # where the dice started in the move that leads to the node
    children: Ints  # the first child
    siblings: Ints  # the next sibling
    visits: Ints
    samples: Ints  # for a chance node, its number of samples; for an outcome, the samples that gave it
    is_closed: Flags  # whether nothing below it is left to search
    values: Doubles
    marks: Doubles  # a hash of the node's value before it was expanded, by which equal outcomes are recognised
    path: Ints

    # The results.
    is_option: Flags  # whether the option is allowed at the root
    worths: Doubles  # by option: the sum of its worths in the trees that have measured it
    measures: Ints  # by option: the number of those trees
    line: Ints
    estimate: Doubles  # a value: the root's, by the value function alone
    verdict: Doubles  # a value: the root's, by the search, in a game that hides nothing
    totals: Doubles  # by team


as_search = with_pointers(Search)
