"""The genetic planner: each turn, it evolves both pods' next moves against the heuristic bot."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import Dice, below, new_dice, signed, uniform
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters, follow_heuristic
from evoarena.worlds.pods.bots.planning import FAR, Path, facing_goals
from evoarena.worlds.pods.sim.physics import leader, play_turn, shortest_turn, to_goal
from evoarena.worlds.pods.sim.protocol import Move
from evoarena.worlds.pods.sim.records import Commands, Course, Pod, PodCommand, Pods, new_commands
from evoarena.worlds.pods.sim.rule_numbers import BOOST, MAX_TURN, PODS, SHIELD, THRUST

Doubles = NDArray[np.float64]

HORIZON = 6
TURN, ACCELERATION, GUARD = range(3)  # a gene's floats, each from 0 to 1
INHERITED, SEEDED, SAFETY, TRIAL = range(4)  # the rows of `genomes`: three members, and the candidate
MUTATIONS_PER_CROSSOVER = 10

_FULL_THRUST = 0.7
_BOOSTING = 0.98
_SHIELDING = 0.9


class GeneticState(NamedTuple):
    start: Pods
    pods: Pods
    commands: Commands
    course: Course
    parameters: HeuristicParameters
    genomes: Doubles  # (4, horizon, 2 pods, 3)
    scores: Doubles
    dice: Dice
    tries: NDArray[np.int64]  # one counter
    trail: Doubles  # (2 pods, horizon, 2) of the last simulation


@inlined
def _decode(gene: Doubles, pod: Pod, command: PodCommand, max_thrust: float) -> None:
    heading = pod.heading + (2 * gene[TURN] - 1) * MAX_TURN
    command.x, command.y = round(pod.x + FAR * math.cos(heading)), round(pod.y + FAR * math.sin(heading))
    command.thrust = round(max_thrust * min(gene[ACCELERATION] / _FULL_THRUST, 1.0))
    boosts = gene[ACCELERATION] > _BOOSTING and not pod.boost_spent
    command.kind = SHIELD if gene[GUARD] > _SHIELDING else BOOST if boosts else THRUST


@inlined
def _encode(command: PodCommand, pod: Pod, gene: Doubles, max_thrust: float) -> None:
    turn = shortest_turn(pod.heading, math.atan2(command.y - pod.y, command.x - pod.x))
    gene[TURN] = min(max(turn / MAX_TURN, -1.0), 1.0) / 2 + 0.5
    gene[ACCELERATION] = 1.0 if command.kind == BOOST else command.thrust / max_thrust * _FULL_THRUST
    gene[GUARD] = command.kind == SHIELD


@inlined
def score(pods: Pods, runner: int, their_runner: int, collisions: bool) -> float:
    mine = pods[runner]
    hunter = pods[runner ^ 1]
    theirs = pods[their_runner]
    chase = math.sqrt((hunter.x - theirs.x) ** 2 + (hunter.y - theirs.y) ** 2) if collisions else 0.0
    return float(100_000 * (mine.progress - theirs.progress) - 2 * to_goal(mine) - chase)


@kernel
def _simulate(state: GeneticState, member: int, copies_heuristic: bool) -> None:
    pods = state.pods
    commands = state.commands
    course = state.course
    genome = state.genomes[member]
    for index in range(PODS):
        pods[index] = state.start[index]
    runner, their_runner = leader(pods, 0), leader(pods, 1)
    for turn in range(len(genome)):
        for team in range(0 if copies_heuristic else 1, 2):
            follow_heuristic(pods, team, course, state.parameters, commands)
        for index in range(2):
            if copies_heuristic:
                _encode(commands[index], pods[index], genome[turn, index], course.max_thrust)
            _decode(genome[turn, index], pods[index], commands[index], course.max_thrust)
        play_turn(pods, commands, course, False)
        for index in range(2):
            state.trail[index, turn, 0], state.trail[index, turn, 1] = pods[index].x, pods[index].y
    state.scores[member] = score(pods, runner, their_runner, course.collisions)


@inlined
def _cross(state: GeneticState, child: int, mother: int, father: int) -> None:
    """Take each of the child's genes from either parent. If the parents are the same, the child is a copy."""
    genomes = state.genomes
    for turn in range(genomes.shape[1]):
        for index in range(2):
            parent = mother if mother == father or below(state.dice, 2) else father
            for part in range(3):
                genomes[child, turn, index, part] = genomes[parent, turn, index, part]


@inlined
def _mutate(genome: Doubles, dice: Dice) -> None:
    """Change one gene of one pod, and often that pod's next genes in the same way."""
    index = below(dice, 2)
    part = below(dice, 5) // 2
    first = below(dice, len(genome))
    change = signed(dice) * uniform(dice) * 1.5
    for turn in range(first, min(first + 1 + (0 if part == GUARD else below(dice, 3)), len(genome))):
        changed = uniform(dice) if part == GUARD else genome[turn, index, part] + change
        genome[turn, index, part] = min(max(changed, 0.0), 1.0)


@entry_point
def _seed(state: GeneticState) -> None:
    for member in (INHERITED, SEEDED, SAFETY):
        _simulate(state, member, member != INHERITED)


@entry_point
def evolve(state: GeneticState, simulations: int) -> None:
    """Try candidates. A mutant replaces its parent if it is no worse.

    The child of a crossover likewise replaces the weaker of INHERITED and SEEDED. SAFETY never changes.
    """
    scores, dice = state.scores, state.dice
    for _ in range(simulations):
        state.tries[0] += 1
        if state.tries[0] % (MUTATIONS_PER_CROSSOVER + 1):
            rival = below(dice, SAFETY)
            _cross(state, TRIAL, rival, rival)
            _mutate(state.genomes[TRIAL], dice)
        else:
            rival = int(scores[SEEDED] < scores[INHERITED])
            mother = below(dice, TRIAL)
            _cross(state, TRIAL, mother, (mother + 1 + below(dice, 2)) % TRIAL)
        _simulate(state, TRIAL, False)
        if scores[TRIAL] >= scores[rival]:
            _cross(state, rival, TRIAL, TRIAL)
            scores[rival] = scores[TRIAL]


@entry_point
def _commit(state: GeneticState, best: int) -> None:
    _simulate(state, best, False)
    for index in range(2):
        _decode(state.genomes[best, 0, index], state.start[index], state.commands[index], state.course.max_thrust)


class GeneticPlanner:
    def __init__(self, course: Course, pods: Pods, effort: Effort, rng: np.random.Generator) -> None:
        horizon = effort.horizon or HORIZON
        self._effort = effort
        self.state = GeneticState(
            start=pods.copy(),
            pods=pods.copy(),
            commands=new_commands(),
            course=course,
            parameters=HeuristicParameters(),
            genomes=rng.random((TRIAL + 1, horizon, 2, 3)),
            scores=np.zeros(TRIAL + 1),
            dice=new_dice(rng),
            tries=np.zeros(1, np.int64),
            trail=np.zeros((2, horizon, 2)),
        )

    def choose(self, pods: Pods, turn: int, asked_at: float) -> list[Move]:
        state = self.state
        state.start[:] = facing_goals(pods, turn)
        _seed(state)
        self._effort.spend(lambda simulations: evolve(state, simulations), asked_at)
        best = int(state.scores[:TRIAL].argmax())
        _commit(state, best)
        state.genomes[INHERITED] = np.concatenate([state.genomes[best, 1:], state.genomes[SAFETY, -1:]])
        return [Move(*command) for command in state.commands[:2].tolist()]

    def paths(self) -> list[Path]:
        return list(self.state.trail.astype(int).tolist())
