"""A user's world, compiled together with the network."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from evoarena.brains.forward import Plan, forward, plan_of
from evoarena.brains.network import Network
from evoarena.errors import InputError
from evoarena.kernels import dice as kernel_dice
from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros, dtype_of


@numba.njit(nogil=True)  # type: ignore[untyped-decorator]
def uniform(dice: Dice) -> float:
    """A random number from 0 up to 1: a world's only source of chance."""
    return kernel_dice.uniform(dice)


@dataclass(frozen=True, kw_only=True)
class World:
    """A game for one agent. Its three functions are plain Python that Numba can compile, and work on one `state`,
    a class whose fields are annotated `int` or `float`.

    `reset(state, dice)` begins an episode. `sense(state, senses)` writes every sense. `act(state, actions, dice)` takes
    actions from −1 to 1, and returns the reward and whether the episode is over. It is cut off after `max_steps`.
    """

    name: str
    state: type
    senses: Sequence[str]
    actions: Sequence[str]
    max_steps: int
    reset: Callable[..., None]
    sense: Callable[..., None]
    act: Callable[..., tuple[float, bool]]

    def __post_init__(self) -> None:
        if isinstance(self.senses, str) or isinstance(self.actions, str) or not isinstance(self.max_steps, int):
            raise InputError("a world's senses and actions are lists of names, and its max_steps is a whole number")
        object.__setattr__(self, "senses", tuple(self.senses))
        object.__setattr__(self, "actions", tuple(self.actions))
        hints = getattr(self.state, "__annotations__", {}).values()
        if not hints or any(hint not in (int, float, "int", "float") for hint in hints):
            raise InputError("a world's state is a class with at least one field, each annotated int or float")
        if not (self.senses and self.actions and self.max_steps >= 1):
            raise InputError("a world has at least one sense, one action and one step")


def compiled_rules(world: World, *, boundscheck: bool) -> list[Any]:
    compile_one = numba.njit(nogil=True, boundscheck=boundscheck, error_model="numpy")
    return [compile_one(getattr(rule, "py_func", rule)) for rule in (world.reset, world.sense, world.act)]


@functools.cache
def _player(world: World) -> Any:
    reset, sense, act = compiled_rules(world, boundscheck=False)
    senses, actions, max_steps = len(world.senses), len(world.actions), world.max_steps

    def play(plan: Plan, genome: Floats, values: Floats, states: Any, dice: Dice, is_on: Any, returns: Any) -> int:
        """Up to eight episodes side by side, so that one pass of the network serves them all."""
        steps = 0
        for lane in range(len(returns)):
            reset(states[lane], dice[lane])
        for _ in range(max_steps):
            for lane in range(len(returns)):
                if is_on[lane]:
                    sense(states[lane], values[:senses, lane])
            first, before = forward(plan, genome, values), steps
            for lane in range(len(returns)):
                if is_on[lane]:
                    reward, is_over = act(states[lane], values[first : first + actions, lane], dice[lane])
                    returns[lane], is_on[lane], steps = returns[lane] + reward, not is_over, steps + 1
            if steps == before:
                break
        return steps

    def play_all(plan: Plan, genomes: Floats, values: Floats, states: Any, seeds: Any, returns: Any) -> Any:
        steps, dice = np.zeros(len(genomes)), np.zeros((WIDTH, 1), np.uint64)
        for member in range(len(genomes)):
            for first in range(0, len(seeds), WIDTH):
                own = returns[member, first : first + WIDTH]
                values[:] = 0
                for lane in range(len(own)):
                    dice[lane, 0] = seeds[first + lane]
                steps[member] += play_eight(plan, genomes[member], values, states, dice, np.ones(WIDTH, np.bool_), own)
        return steps

    play_eight = numba.njit(nogil=True)(play)
    return numba.njit(nogil=True)(play_all)


def play_episodes(
    world: World, network: Network, genomes: Floats, seeds: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each genome's return in each episode, and its steps in all."""
    plan, returns = plan_of(network), np.zeros((len(genomes), len(seeds)))
    states = aligned_zeros((WIDTH,), dtype_of(world.state))
    return returns, _player(world)(plan, np.ascontiguousarray(genomes), plan.new_values(), states, seeds, returns)
