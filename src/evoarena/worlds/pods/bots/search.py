"""The champion's search: evolving small departures from its networks, against several guesses at the opponent.

A plan nudges the first few moves of a team's two pods. Through the rest of a long rollout, the networks fly all four,
which so react to each other, which lets a short plan be judged by its distant consequences.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import Dice, below, signed, uniform
from evoarena.kernels.lanes import WIDTH, Floats, Lanes, lane_numbers, load, maximum, minimum, spread, where
from evoarena.kernels.maths import clip, one_if
from evoarena.kernels.records import lanewise
from evoarena.worlds.pods.bots.sketch import Flyer, Flyers, find_goals, play_turn, progress
from evoarena.worlds.pods.sim.rule_numbers import BOOST_THRUST, MAX_THRUST, PODS
from evoarena.worlds.pods.team.role_networks import RoleBuffers, react

NUDGED_TURNS = 6
TURN, THRUST, SPECIAL = range(3)
NEITHER, AS_POLICY, USE_SHIELD, USE_BOOST = -1, 0, 1, 2
TEAM_ROWS = 2 * NUDGED_TURNS * 3

_WIN = 30_000.0
_FINISHED_SPEED = 1500.0


class SearchParameters(NamedTuple):
    """Scores are in units of distance along the course."""

    discount: float = 0.97
    racer_nudge_cost: float = 5.0  # these keep it from jittering, and the blocker from chasing luck
    blocker_nudge_cost: float = 30.0
    boost_worth: float = 1000.0
    guesses: int = 8  # at the opponent's plan; 1, 2, 4 or 8
    opponent_share: float = 0.2  # of the effort, for finding the first guess


class SearchState(NamedTuple):
    start: Flyers
    flyers: Flyers
    route: Floats
    finish: float  # the column after the last goal
    solid: bool
    races: NDArray[np.bool_]  # for each flyer: whether it races, rather than blocks
    weights: Floats  # the racer's and the blocker's
    buffers: RoleBuffers
    parameters: SearchParameters
    nudges: Floats  # (2 × TEAM_ROWS, 8), a plan of each team in each lane
    trail: Floats  # (2 pods, horizon, 2) of the first lane
    moves: Floats  # (2 pods, 3) of the first lane's first turn
    dice: Dice


@inlined
def _row(index: int, turn: int) -> int:
    return (index * NUDGED_TURNS + turn) * 3


@inlined
def _nudge(flyer: Flyer, nudges: Floats, row: int) -> Lanes:
    """Gives the size of the departure."""
    turn, thrust, special = load(nudges, row + TURN), load(nudges, row + THRUST), load(nudges, row + SPECIAL)
    boosts = ((special == AS_POLICY) & (flyer.thrust > MAX_THRUST)) | (special == USE_BOOST)
    flyer.turn = clip(flyer.turn + turn, -1.0, 1.0)
    usual = clip(minimum(flyer.thrust, MAX_THRUST) + thrust * MAX_THRUST, 0.0, MAX_THRUST)
    flyer.thrust = where(boosts & (flyer.boost > 0.0) & (flyer.shield == 0.0), BOOST_THRUST, usual)
    flyer.shields = where(special == AS_POLICY, flyer.shields, one_if(special == USE_SHIELD))
    return abs(turn) + abs(thrust) + minimum(abs(special), 1.0)


@inlined
def _standing(state: SearchState, team: int) -> tuple[Lanes, Lanes]:
    """A team's progress, and 1 if it has finished or −1 if its clock has run out."""
    first, second = lanewise(state.flyers[2 * team]), lanewise(state.flyers[2 * team + 1])
    ahead = progress(first)
    if state.races[2 * team + 1]:
        ahead = maximum(ahead, progress(second)) + 0.1 * minimum(ahead, progress(second))
    finished = maximum(first.column, second.column) >= state.finish
    return ahead, where(maximum(first.clock, second.clock) <= 0.0, -1.0, one_if(finished))


@inlined
def _note_moves(state: SearchState) -> None:
    """Of our two pods, in the first lane."""
    for index in range(2):
        flyer, move = lanewise(state.flyers[index]), state.moves[index]
        move[TURN], move[THRUST], move[SPECIAL] = flyer.turn[0], flyer.thrust[0], flyer.shields[0]


@inlined
def _note_places(state: SearchState, turn: int) -> None:
    for index in range(2):
        flyer, point = lanewise(state.flyers[index]), state.trail[index, turn]
        point[0], point[1] = flyer.x[0], flyer.y[0]


@kernel
def roll_out(state: SearchState, team: int) -> Lanes:
    """How well a team's plan does in each lane."""
    flyers, parameters, horizon = state.flyers, state.parameters, state.trail.shape[1]
    solid, moving = lane_numbers() < (WIDTH if state.solid else 0), PODS if state.solid else 2
    for index in range(PODS):
        flyers[index] = state.start[index]
        find_goals(lanewise(flyers[index]), state.route)
    total, costs, verdict, lead, weight, weights = spread(0.0), spread(0.0), spread(0.0), spread(0.0), 1.0, 0.0
    for turn in range(horizon):
        for index in range(moving):
            races = state.races[index]
            react(flyers, index, races, state.weights[0 if races else 1], state.buffers, solid)
            if turn < NUDGED_TURNS:
                cost = parameters.racer_nudge_cost if races else parameters.blocker_nudge_cost
                paid = _nudge(lanewise(flyers[index]), state.nudges, _row(index, turn)) * cost
                costs += paid if index // 2 == team else spread(0.0)
        if turn == 0:
            _note_moves(state)
        play_turn(flyers, state.route, solid)
        _note_places(state, turn)
        (ours, our_end), (theirs, their_end) = _standing(state, team), _standing(state, 1 - team)
        is_on = verdict == 0.0
        verdict = where(is_on, clip(our_end - their_end * one_if(solid), -1.0, 1.0), verdict)
        lead = where(is_on, ours - theirs + verdict * _WIN, lead + verdict * _FINISHED_SPEED)
        weight *= parameters.discount
        total, weights = total + lead * weight, weights + weight
    boosts: Lanes = lanewise(flyers[2 * team]).boost + lanewise(flyers[2 * team + 1]).boost
    return total * (1 / weights) - costs + boosts * parameters.boost_worth


@inlined
def _mutate(plan: Floats, dice: Dice) -> None:
    index, first = int(uniform(dice) < 0.45), int(NUDGED_TURNS * uniform(dice) ** 1.7)
    last, kind = min(first + 1 + below(dice, 3), NUDGED_TURNS), uniform(dice)
    turn, thrust, is_bold = signed(dice), signed(dice), below(dice, 2)
    for row in range(_row(index, first), _row(index, last), 3):
        if kind < 0.55:
            plan[row + TURN] = 2 * turn if is_bold else plan[row + TURN] + 0.4 * turn
        if 0.4 < kind < 0.75:
            plan[row + THRUST] = np.sign(thrust) if is_bold else plan[row + THRUST] + 0.4 * thrust
        if kind > 0.88:
            plan[row + TURN] = plan[row + THRUST] = plan[row + SPECIAL] = 0
    if 0.75 < kind <= 0.88:
        plan[_row(index, first) + SPECIAL] = NEITHER + below(dice, 4)


@entry_point
def improve(state: SearchState, team: int, plan: Floats, guesses: Floats, trials: Floats, rollouts: int) -> None:
    """Climb from `plan`, judging each trial by its mean over the `guesses` at the other team's plan."""
    own, other, count = team * TEAM_ROWS, (1 - team) * TEAM_ROWS, WIDTH // len(guesses)
    for lane in range(WIDTH):
        for row in range(TEAM_ROWS):
            state.nudges[other + row, lane] = guesses[lane % len(guesses), row]
    best = -np.inf
    for batch in range(max(rollouts // WIDTH, 1)):
        for trial in range(count):
            for row in range(TEAM_ROWS):
                trials[trial, row] = plan[row]
            # The first trial is the plan itself, to learn the score to beat.
            for _ in range(1 + (uniform(state.dice) < 0.3) if batch or trial else 0):
                _mutate(trials[trial], state.dice)
        for lane in range(WIDTH):
            for row in range(TEAM_ROWS):
                state.nudges[own + row, lane] = trials[lane // len(guesses), row]
        scores = roll_out(state, team)
        for trial in range(count):
            score = 0.0
            for guess in range(len(guesses)):
                score += scores[trial * len(guesses) + guess]
            if score > best:
                best = score
                for row in range(TEAM_ROWS):
                    plan[row] = trials[trial, row]
