"""The search: it evolves departures from the networks' moves, against several predictions of the opponent.

A *plan* overrides some of the next few moves of a team's two pods. For the rest of a long rollout the networks fly all
four pods, so the pods react to each other. A short plan is thus judged by its distant consequences. A *future* is one
of the rollouts that are played side by side.
"""

from math import floor

from evoarena.kernels.compiler import routine, stage
from evoarena.worlds.pods.bots.effort import MAX_HORIZON
from evoarena.worlds.pods.pilot.model import copy_moment, covered, play_turn, team_clock
from evoarena.worlds.pods.pilot.networks import Networks, think
from evoarena.worlds.pods.pilot.sensing import sense
from evoarena.worlds.pods.pilot.steering import follow_network, may_use, set_power, write_move
from evoarena.worlds.pods.pilot.tables import (
    FULL_THRUST,
    FUTURES,
    NOW,
    PAST,
    PLAN_SIZE,
    PLANNED_TURNS,
    RAISE_SHIELD,
    USE_BOOST,
    Pilot,
    clamp,
)
from evoarena.worlds.pods.sim.rule_numbers import PODS, SHIELD_TURNS

# Plans 0 and 1 are the best so far of each team. Then come one trial and one prediction for each future.
_TRIALS, _PREDICTIONS = 2, 2 + FUTURES
_NETWORKS_TURN, _NETWORKS_POWER = 2.0, -1  # in a plan, these mean "leave it to the network"
_STRAY_TURNS = 3  # for which a prediction overrides the opponent's networks

# Scores are in units of distance along the course.
_DISCOUNT = 0.97
_RACERS_COST, _BLOCKERS_COST = 100.0, 300.0  # of an override; the cost stops jitter and chasing luck
_BOOST_WORTH = 1000.0
_WIN = 30_000.0
_FINISHED_SPEED = 1500.0  # a lead grows by this in each turn after the finish, so that a sooner win is better
_UNSCORED = -1e30
_MODULUS = 2147483647.0


@routine
def _random(pilot: Pilot) -> float:
    """A random number from 0 up to 1, by the Park-Miller generator."""
    product = pilot.dice * 48271.0
    pilot.dice = product - floor(product / _MODULUS) * _MODULUS
    return pilot.dice / _MODULUS


@stage
def clear_plan(pilot: Pilot, plan: int) -> None:
    for step in range(plan * PLAN_SIZE, (plan + 1) * PLAN_SIZE):
        pilot.plan_turns[step] = _NETWORKS_TURN
        pilot.plan_powers[step] = _NETWORKS_POWER


@routine
def _copy_plan(pilot: Pilot, source: int, target: int) -> None:
    for step in range(PLAN_SIZE):
        pilot.plan_turns[target * PLAN_SIZE + step] = pilot.plan_turns[source * PLAN_SIZE + step]
        pilot.plan_powers[target * PLAN_SIZE + step] = pilot.plan_powers[source * PLAN_SIZE + step]


@routine
def _mutate(pilot: Pilot, plan: int) -> None:
    """Change one pod's turn, its power or both for up to three turns, or hand those turns back to its network."""
    steps: int = plan * PLAN_SIZE + (PLANNED_TURNS if _random(pilot) < 0.5 else 0)
    start: int = floor(PLANNED_TURNS * _random(pilot) * _random(pilot))
    stop: int = min(start + 1 + floor(3.0 * _random(pilot)), PLANNED_TURNS)
    kind = _random(pilot)
    turn = clamp(4.0 * _random(pilot) - 2.0, -1.0, 1.0)
    power: int = floor(2.0 * _random(pilot))
    for step in range(steps + start, steps + stop):
        if kind < 0.55:
            pilot.plan_turns[step] = turn
        if kind > 0.4 and kind < 0.75:
            pilot.plan_powers[step] = power
        if kind > 0.85:
            pilot.plan_turns[step] = _NETWORKS_TURN
            pilot.plan_powers[step] = _NETWORKS_POWER
    if kind >= 0.75 and kind <= 0.85:
        pilot.plan_powers[steps + start] = RAISE_SHIELD + power


@routine
def _follow_plan(pilot: Pilot, flyer: int, plan: int, turn: int) -> float:
    """Override the network's move where the plan says so. Gives the size of the departure."""
    step: int = plan * PLAN_SIZE + flyer % 2 * PLANNED_TURNS + turn
    departure = 0.0
    if pilot.plan_turns[step] != _NETWORKS_TURN:
        departure += 0.1 + 0.5 * abs(pilot.plan_turns[step] - pilot.turn[flyer])
        pilot.turn[flyer] = pilot.plan_turns[step]
    power: int = pilot.plan_powers[step]
    if power != _NETWORKS_POWER:
        departure += 0.1 if power == pilot.power[flyer] else 1.0
        if may_use(pilot, flyer, power):
            set_power(pilot, flyer, power)
    return departure


@routine
def _reached(pilot: Pilot, first: int, team: int) -> float:
    """How far a team has come. Its second pod counts only while that pod is racing."""
    ahead = covered(pilot, first + pilot.order[2 * team])
    second: int = pilot.order[2 * team + 1]
    if pilot.races[second] == 0:
        return ahead
    behind = covered(pilot, first + second)
    return max(ahead, behind) + 0.1 * min(ahead, behind)


@routine
def _ending(pilot: Pilot, first: int, team: int) -> float:
    """1 if a team has finished, -1 if its clock has run out, and else 0."""
    if team_clock(pilot, first, team) <= 0:
        return -1.0
    return 1.0 if max(pilot.progress[first + 2 * team], pilot.progress[first + 2 * team + 1]) >= pilot.finish else 0.0


@routine
def _update_lead(pilot: Pilot, future: int, team: int) -> None:
    first: int = future * PODS
    if pilot.verdicts[future] != 0.0:
        pilot.leads[future] += pilot.verdicts[future] * _FINISHED_SPEED
        return
    verdict = clamp(_ending(pilot, first, team) - pilot.solidity * _ending(pilot, first, 1 - team), -1.0, 1.0)
    pilot.verdicts[future] = verdict
    theirs = pilot.solidity * _reached(pilot, first, 1 - team)
    pilot.leads[future] = _reached(pilot, first, team) - theirs + verdict * _WIN


@stage
def _choose_moves(pilot: Pilot, networks: Networks, team: int, futures: int, turn: int) -> None:
    """Set every pod's move in the first `futures` futures, and charge the team for its departures."""
    for pod in range(PODS if pilot.solidity > 0.0 else 2):
        for future in range(futures):
            sense(pilot, future * PODS, pod, future)
        think(pilot, networks, 1 - pilot.races[pod], futures)
        cost = 0.0 if pod // 2 != team else _RACERS_COST if pilot.races[pod] > 0 else _BLOCKERS_COST
        for future in range(futures):
            follow_network(pilot, future * PODS + pod, future)
            if turn < PLANNED_TURNS:
                plan: int = pilot.future_plans[2 * future + pod // 2]
                pilot.scores[future] -= cost * _follow_plan(pilot, future * PODS + pod, plan, turn)


@stage
def roll_out(pilot: Pilot, networks: Networks, team: int, futures: int) -> None:
    """Fill `scores` for a team: in each future, its discounted mean lead, less the cost of its departures."""
    for future in range(futures):
        copy_moment(pilot, NOW, future * PODS)
        pilot.scores[future] = 0.0
        pilot.verdicts[future] = 0.0
    weights = 0.0
    for _turn in range(pilot.horizon):
        weights = 1.0 + _DISCOUNT * weights
    weight = 1.0 / weights
    for turn in range(pilot.horizon):
        _choose_moves(pilot, networks, team, futures, turn)
        for future in range(futures):
            play_turn(pilot, future * PODS)
            _update_lead(pilot, future, team)
            pilot.scores[future] += weight * pilot.leads[future]
        weight *= _DISCOUNT
        for pod in range(2):
            pilot.trail[2 * (pod * MAX_HORIZON + turn)] = pilot.x[pod]
            pilot.trail[2 * (pod * MAX_HORIZON + turn) + 1] = pilot.y[pod]
    for future in range(futures):
        own: int = future * PODS + 2 * team
        pilot.scores[future] += _BOOST_WORTH * (pilot.boosts[own] + pilot.boosts[own + 1])


@stage
def predict(pilot: Pilot, team: int) -> None:
    """Begin a team's search by making predictions of the other team.

    Prediction 0 is the other team's best plan, which overrides nothing unless it has been searched for. In prediction 1
    that team flies straight on at full thrust, in 2 it follows the networks, and in the rest it strays at random.
    """
    pilot.best_score = _UNSCORED
    _copy_plan(pilot, 1 - team, _PREDICTIONS)
    for number in range(1, FUTURES):
        clear_plan(pilot, _PREDICTIONS + number)
        for pod in range(0 if number == 2 else 2):
            turn = 0.0 if number == 1 else clamp(3.0 * _random(pilot) - 1.5, -1.0, 1.0)
            power: int = FULL_THRUST if number == 1 else floor(3.0 * _random(pilot)) - 1
            steps: int = (_PREDICTIONS + number) * PLAN_SIZE + pod * PLANNED_TURNS
            for step in range(steps, steps + _STRAY_TURNS):
                pilot.plan_turns[step] = turn
                pilot.plan_powers[step] = power


@stage
def improve(pilot: Pilot, networks: Networks, team: int) -> None:
    """Try mutations of a team's plan in one rollout of all futures. A trial's score is its sum over the predictions."""
    predictions: int = pilot.predictions if team == 0 and pilot.solidity > 0.0 else 1
    trials: int = FUTURES // predictions
    for trial in range(trials):
        _copy_plan(pilot, team, _TRIALS + trial)
        "The very first trial is the plan itself, to learn the score to beat."
        if trial > 0 or pilot.best_score > _UNSCORED:
            for _mutation in range(2 if _random(pilot) < 0.3 else 1):
                _mutate(pilot, _TRIALS + trial)
    for future in range(FUTURES):
        pilot.future_plans[2 * future + team] = _TRIALS + future // predictions
        pilot.future_plans[2 * future + 1 - team] = _PREDICTIONS + future % predictions
    roll_out(pilot, networks, team, FUTURES)
    for trial in range(trials):
        score = 0.0
        for future in range(trial * predictions, (trial + 1) * predictions):
            score += pilot.scores[future]
        if score > pilot.best_score:
            pilot.best_score = score
            _copy_plan(pilot, _TRIALS + trial, team)


@stage
def decide(pilot: Pilot, networks: Networks) -> None:
    """Fill `moves` by our best plan, and get ready for the next turn. Without a search, the networks decide."""
    for pod in range(2):
        sense(pilot, NOW, pod, 0)
        think(pilot, networks, 1 - pilot.races[pod], 1)
        follow_network(pilot, NOW + pod, 0)
        _follow_plan(pilot, NOW + pod, 0, 0)
        write_move(pilot, NOW + pod, pod)
    copy_moment(pilot, NOW, PAST)
    for flyer in range(NOW, NOW + 2):
        pilot.shield[flyer] = max((SHIELD_TURNS if pilot.power[flyer] == RAISE_SHIELD else pilot.shield[flyer]) - 1, 0)
        if pilot.power[flyer] == USE_BOOST:
            pilot.boosts[flyer] = 0
    for step in range(2 * PLAN_SIZE):
        is_last: bool = step % PLANNED_TURNS == PLANNED_TURNS - 1
        pilot.plan_turns[step] = _NETWORKS_TURN if is_last else pilot.plan_turns[step + 1]
        pilot.plan_powers[step] = _NETWORKS_POWER if is_last else pilot.plan_powers[step + 1]
    pilot.turns += 1
