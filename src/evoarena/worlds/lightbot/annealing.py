"""The default search: many short runs of simulated annealing over programs of any length.

No one balance of lamps, distance and length suits every board, so each restart draws its own costs and temperature.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import Dice, below, new_dice, uniform
from evoarena.kernels.lanes import count_bits
from evoarena.kernels.records import aligned_zeros, dtype_of
from evoarena.worlds.lightbot.machine import Machine, Tape, copy_code, nearest, new_tape, random_command, run_code
from evoarena.worlds.lightbot.program import CALL_1, F1, F2, MAIN, SIZE, Code, alphabets, blank_code, length_of
from evoarena.worlds.lightbot.settings import LightbotSettings

CURRENT, TRIAL, BEST = range(3)
_STEPS_PER_GENERATION = 25_000
_UNSOLVED = 1000  # a program's rank is its length + _UNSOLVED × its dark lamps

# Each restart draws a value from each of these ranges. The unit of cost is one command of length.
_STEPS = 5e3, 1e5
_TEMPERATURE = 1.5, 4.5
_LAMP_COST = 20.0, 90.0  # on a board of one lamp
_DISTANCE_COST = 0.03, 0.2  # for each action to the nearest dark lamp, as a share of a lamp's cost

_COOLING = 0.4  # a run ends at this share of its first temperature
_FARTHEST = 12  # actions; a longer way to a lamp costs no more
_DOUBLE_MUTATION = 0.3  # the chance that a step makes two mutations
_FROM_BEST = 0.2  # the chance that a restart begins from the best winner
_SLACK = 7  # a run's limit on length is the best winner's length + a random number below this


class AnnealingState:
    steps_left: int
    temperature: float
    cooling: float
    lamp_cost: float
    distance_cost: float
    longest: int
    cost: float
    best_rank: int


class Walker(NamedTuple):
    codes: Code
    state: NDArray[Any]
    slots: tuple[int, int, int]
    alphabets: tuple[int, int, int]
    tape: Tape
    dice: Dice


@inlined
def _length(code: Code) -> int:
    return int(np.int64(code[MAIN, SIZE]) + np.int64(code[F1, SIZE]) + np.int64(code[F2, SIZE]))


@inlined
def _pick(code: Code, dice: Dice) -> tuple[int, int]:
    """The routine and the slot of a random command. Main always has at least one command."""
    routine = 0
    slot = below(dice, _length(code))
    while slot >= code[routine, SIZE]:
        routine, slot = routine + 1, slot - int(np.int64(code[routine, SIZE]))
    return routine, slot


@inlined
def _insert(code: Code, routine: int, slot: int, command: int, slots: tuple[int, int, int]) -> None:
    if code[routine, SIZE] < slots[routine]:
        for later in range(np.int64(code[routine, SIZE]), slot, -1):
            code[routine, later] = code[routine, later - 1]
        code[routine, slot] = command
        code[routine, SIZE] += 1


@inlined
def _delete(code: Code, routine: int, slot: int) -> None:
    if routine != MAIN or code[MAIN, SIZE] > 1:
        code[routine, SIZE] -= 1
        for later in range(slot, np.int64(code[routine, SIZE])):
            code[routine, later] = code[routine, later + 1]


@inlined
def _mutate(code: Code, walker: Walker) -> None:
    dice = walker.dice
    kind = uniform(walker.dice)
    routine, slot = _pick(code, dice)
    command = int(np.int64(code[routine, slot]))
    if kind < 0.25:
        code[routine, slot] = random_command(walker.alphabets[routine], dice)
        return
    if kind < 0.72:
        _delete(code, routine, slot)
    if kind > 0.42:
        is_moved = 0.57 < kind < 0.72
        target = routine if is_moved and (command >= CALL_1 or below(dice, 2)) else below(dice, 3)
        command = command if is_moved else random_command(walker.alphabets[target], dice)
        _insert(code, target, below(dice, int(np.int64(code[target, SIZE])) + 1), command, walker.slots)


@inlined
def _between(dice: Dice, bounds: tuple[float, float]) -> float:
    low, high = bounds
    return low * math.exp(uniform(dice) * math.log(high / low))


@inlined
def _restart(machine: Machine, walker: Walker) -> None:
    state = walker.state[0]
    dice = walker.dice
    code = walker.codes[CURRENT]
    has_won = state.best_rank < _UNSOLVED
    state.steps_left = int(_between(dice, _STEPS))
    state.temperature = _between(dice, _TEMPERATURE)
    state.cooling = math.exp(math.log(_COOLING) / state.steps_left)
    state.lamp_cost = _between(dice, _LAMP_COST) / math.sqrt(count_bits(machine.all_lamps))
    state.distance_cost = state.lamp_cost * _between(dice, _DISTANCE_COST)
    state.longest = state.best_rank + below(dice, _SLACK) if has_won else _UNSOLVED
    state.cost = math.inf
    if has_won and uniform(dice) < _FROM_BEST:
        copy_code(walker.codes[BEST], code)
        return
    code[MAIN, SIZE], code[F1, SIZE], code[F2, SIZE] = 1, 0, 0
    code[MAIN, 0] = CALL_1
    for _ in range(min(state.longest - 1, 12)):
        routine = below(dice, 3)
        _insert(code, routine, 0, random_command(walker.alphabets[routine], dice), walker.slots)


@entry_point
def anneal(machine: Machine, walker: Walker, steps: int) -> None:
    state = walker.state[0]
    current = walker.codes[CURRENT]
    trial = walker.codes[TRIAL]
    for _ in range(steps):
        if state.steps_left == 0:
            _restart(machine, walker)
        state.steps_left -= 1
        state.temperature *= state.cooling
        copy_code(current, trial)
        for _ in range(1 + (uniform(walker.dice) < _DOUBLE_MUTATION)):
            _mutate(trial, walker)
        length = _length(trial)
        if length > max(state.longest, _length(current)):
            continue
        run = run_code(machine, trial, walker.tape)
        dark = count_bits(run.best_dark)
        if dark * _UNSOLVED + length < state.best_rank:
            state.best_rank = dark * _UNSOLVED + length
            copy_code(trial, walker.codes[BEST])
        cost = length + state.lamp_cost * dark
        if dark:
            cost += state.distance_cost * min(nearest(machine.distances, run.state, run.best_dark), _FARTHEST)
        if cost <= state.cost or (
            cost - state.cost < 12 * state.temperature
            and uniform(walker.dice) < math.exp((state.cost - cost) / state.temperature)
        ):
            state.cost = cost
            copy_code(trial, current)


class AnnealingIsland:
    def __init__(self, board: object, machine: Machine, settings: LightbotSettings, rng: np.random.Generator) -> None:
        self._machine = machine
        state = aligned_zeros((1,), dtype_of(AnnealingState))
        state["best_rank"] = 1000 * _UNSOLVED
        self._walker = Walker(
            blank_code(3), state, settings.slots, alphabets(settings.recursion), new_tape(), new_dice(rng)
        )

    def advance(self, generations: int) -> int:
        anneal(self._machine, self._walker, generations * _STEPS_PER_GENERATION)
        return generations * _STEPS_PER_GENERATION

    @property
    def best(self) -> Code:
        return np.array(self._walker.codes[BEST])

    @property
    def rank(self) -> int:
        return int(self._walker.state["best_rank"][0])

    def adopt(self, code: Code, wins: bool) -> None:
        if wins and length_of(code) < self.rank:
            self._walker.codes[BEST] = code
            self._walker.state["best_rank"] = length_of(code)
