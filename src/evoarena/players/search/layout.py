"""Which games can be searched, and the constants and sizes of a search's tables for a game and a value function."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evoarena.brains.value_function import ValueFunction, ValueWeights
from evoarena.games.spec import Spec
from evoarena.players.search.tables import SLOTS
from evoarena.players.search.tree import MOST_SAMPLES

BREADTH = 9
MOST_BREADTH = 100
EXPLORATION = 0.3
"""The weight of the search's bonus for moves with few visits, in units of `ValueWeights.error`."""

NODE_TABLES = "teams", "options", "starts", "children", "siblings", "visits", "samples", "is_closed", "marks"
"""The tables with one entry for each node. `values` is not listed, since it has `width` entries for each."""


def obstacle(spec: Spec) -> str:
    """Say why the game cannot be searched, or give "" if it can."""
    if not (spec.perfect_information or spec.has_redeal):
        return "it declares neither perfect_information nor redeal, so a search might see what a player cannot"
    if len(spec.actions) > 1 or not spec.options:
        return "its actions are not one single Choice"
    if spec.players > 1 and not spec.has_acting:
        return "it does not declare `acting`, which says whose turn it is"
    return ""


def value_width(spec: Spec) -> int:
    return 1 if spec.is_contest and spec.team_count == 2 else spec.team_count


def stakes_of(spec: Spec) -> np.typing.NDArray[np.float64]:
    """Give what a seat's reward of 1 is worth to a team, by [team, seat].

    A team gains the mean of its seats' rewards. In a contest, it also loses the mean of the other teams' gains.
    """
    shares = np.equal.outer(range(spec.team_count), spec.teams) / np.bincount(spec.teams)[:, None]
    others = (shares.sum(axis=0) - shares) / (spec.team_count - 1) if spec.is_contest else 0
    return np.asarray(shares - others)[: value_width(spec)]


def constants_of(spec: Spec, value: ValueFunction, weights: ValueWeights, roles: Sequence[str]) -> dict[str, Any]:
    """Give the fields of `Search` that never change."""
    lookup = value.encoder.lookup
    uses = sorted(
        (sense, number, stride)
        for number, (senses, strides) in enumerate(zip(lookup.tuples, lookup.strides, strict=True))
        for sense, stride in zip(senses, strides, strict=True)
    )
    used_senses, use_tuples, use_strides = zip(*uses, strict=True)
    per_units, leasts, kinds = zip(*value.encoder.digits, strict=True)
    whole = {
        "seat_teams": spec.teams,
        "team_sizes": np.bincount(spec.teams),
        "seat_networks": [roles.index(role) for role in spec.roles] if roles else [0] * spec.players,
        "per_units": per_units,
        "leasts": leasts,
        "kinds": kinds,
        "uses_from": np.searchsorted(used_senses, np.arange(len(spec.senses) + 1)),
        "use_tuples": use_tuples,
        "use_strides": use_strides,
        "first_rows": lookup.first_rows,
    }
    return {
        "players": spec.players,
        "team_count": spec.team_count,
        "sense_count": len(spec.senses),
        "option_count": spec.options,
        "max_steps": min(spec.max_steps, 2**31 - 1),
        "has_redeal": spec.has_redeal,
        "has_winner": spec.has_winner,
        "is_for_wins": value.is_for_wins,
        "discount": value.discount,
        "exploration": EXPLORATION * weights.error,
        "breadth": BREADTH,
        "width": value.outputs,
        "signs": np.array([1.0, -1.0] if value.outputs < spec.team_count else [1.0] * spec.team_count),
        "stakes": stakes_of(spec).ravel(),
        "units": value.encoder.units,
        "tuple_count": len(lookup.tuples),
        "table_rows": lookup.inputs + 1,
        "biases": weights.biases.ravel(),
        **{name: np.array(numbers, np.int32) for name, numbers in whole.items()},
    }


def spare_nodes(spec: Spec) -> int:
    """Give the nodes that a search of n positions needs beyond 2 n, to finish the step that passes its limit."""
    return 12 * spec.options + MOST_SAMPLES * SLOTS


def sizes_of(spec: Spec, value: ValueFunction) -> dict[str, int]:
    """Give the lengths of the tables that a search writes, except for the tables of its nodes."""
    senses, tuples = len(spec.senses), len(value.encoder.tuples)
    return {
        **dict.fromkeys(["senses", "altered"], senses),
        "rewards": spec.players,
        "changed": tuples + 1,
        "totals": spec.team_count,
        "gains": SLOTS * value.outputs,
        "path": 2 * SLOTS,
        **dict.fromkeys(["outputs", "estimate", "verdict"], value.outputs),
        **dict.fromkeys(["seen", "digits"], spec.players * senses),
        **dict.fromkeys(["rows", "wanted_rows"], spec.players * tuples),
        **dict.fromkeys(["seats", "steps", "held", "factors", "line"], SLOTS),
        **dict.fromkeys(["allowed", "is_option", "worths", "measures"], spec.options),
    }
