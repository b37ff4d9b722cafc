"""A pilot's state. An entry has the same tables, so each table is a flat array of a type that portable code has."""

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import inlined
from evoarena.kernels.records import Double, with_pointers
from evoarena.worlds.pods.bots.effort import MAX_HORIZON
from evoarena.worlds.pods.sim.maps import MAX_CHECKPOINTS
from evoarena.worlds.pods.sim.rule_numbers import PODS
from evoarena.worlds.pods.team.team_channels import OPTIONS, SENSES

Ints = NDArray[np.int32]
Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]

FUTURES = 8
"""The number of rollouts that are played side by side, so that one forward pass serves them all."""

NOW, PAST = FUTURES * PODS, (FUTURES + 1) * PODS
"""A *flyer* is one pod at one moment. Future n has four flyers from 4n on, and so do NOW and PAST, the last turn."""

COAST, FULL_THRUST, RAISE_SHIELD, USE_BOOST = range(4)
"""A *power* is what a move does besides turning."""

PLANNED_TURNS = 6
PLAN_SIZE = 2 * PLANNED_TURNS
PLANS = 2 + 2 * FUTURES
SENSE_COUNT, OUTPUT_COUNT = len(SENSES), len(OPTIONS)


class Pilot:
    """Pods 0 and 1 are the pilot's own. Distances are in the contest's units."""

    # The race.
    count: int  # of checkpoints
    finish: int  # the progress of a pod that has finished
    max_thrust: Double
    solidity: Double  # 1 if pods collide, else 0
    turns: int  # that have been played
    map_x: Doubles
    map_y: Doubles
    map_mileage: Doubles  # from checkpoint 0 to each checkpoint, and round to 0 again

    # By pod.
    order: Ints  # for each team, the pod that is further on and then the other
    races: Ints  # 1 for a pod that races, and 0 for one that blocks

    # By flyer.
    x: Doubles
    y: Doubles
    vx: Doubles
    vy: Doubles
    last_vx: Doubles  # a turn ago
    last_vy: Doubles
    heading_x: Doubles
    heading_y: Doubles
    progress: Ints  # the checkpoints passed + 1
    goal_x: Doubles  # three for each flyer: its next checkpoint and the two after it
    goal_y: Doubles
    mileage: Doubles  # the distance along the course to its next checkpoint
    shield: Ints  # the turns for which its engine stays off
    boosts: Ints  # 1 until the boost is spent
    clock: Ints
    mirror: Doubles  # −1 where its network sees left and right swapped, else 1
    turn: Doubles  # its next move: a share of 18°, a thrust and a power
    thrust: Doubles
    power: Ints

    # The networks, with a row of senses and of outputs for each future.
    has_values: bool  # true if the outputs are turn, thrust, shield and boost; false if there is one for each option
    written: int  # where the next sense goes
    senses: Floats
    outputs: Floats

    # The search.
    horizon: int  # the turns of a rollout
    predictions: int  # of the opponent's plan: 1, 2, 4 or 8
    dice: Double  # the state of the random generator
    best_score: Double
    plan_turns: Doubles  # [plan, pod of the team, turn]
    plan_powers: Ints
    future_plans: Ints  # [future, team]: the plan that the team follows there
    scores: Doubles  # by future
    leads: Doubles
    verdicts: Doubles  # 1 once the team has won in that future, and −1 once it has lost
    trail: Doubles  # [own pod, turn, axis] in future 0
    moves: Ints  # x, y and thrust for each own pod


SIZES = {
    **dict.fromkeys(["map_x", "map_y"], MAX_CHECKPOINTS),
    "map_mileage": MAX_CHECKPOINTS + 1,
    **dict.fromkeys(["order", "races"], PODS),
    **dict.fromkeys(["goal_x", "goal_y"], 3 * (PAST + PODS)),
    "senses": FUTURES * SENSE_COUNT,
    "outputs": FUTURES * OUTPUT_COUNT,
    **dict.fromkeys(["plan_turns", "plan_powers"], PLANS * PLAN_SIZE),
    "future_plans": 2 * FUTURES,
    **dict.fromkeys(["scores", "leads", "verdicts"], FUTURES),
    "trail": 2 * MAX_HORIZON * 2,
    "moves": 6,
}
"""The lengths of the tables that do not have one entry for each flyer."""

as_pilot = with_pointers(Pilot)


def size_of(table: str) -> int:
    return SIZES.get(table, PAST + PODS)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    """The compiled version of portable code's `clamp`."""
    return min(max(value, low), high)
