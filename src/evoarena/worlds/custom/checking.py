"""Finding the faults in a world that would make evolution crash, or silently learn nothing."""

from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from evoarena import seeds
from evoarena.errors import InputError
from evoarena.kernels.records import dtype_of
from evoarena.worlds.custom.world import World, compiled_rules

_EPISODES, _LONGEST = 20, 2000
_LARGEST_SENSE = 100


def check(world: World) -> None:
    """Play some episodes with bounds checks on. Raises InputError, naming the fault, if the world has one."""
    rules = dict(zip(("reset", "sense", "act"), compiled_rules(world, boundscheck=True), strict=True))

    def play(episode: int, policy: int, leftover: int) -> tuple[list[Any], list[float]]:
        state = np.zeros(1, dtype_of(world.state))
        state[0] = (leftover,) * len(state.dtype.names or ())
        return _episode(world, rules, state[0], episode, seeds.stream(policy, "check", episode))

    plays = [play(episode, 0, 0) for episode in range(_EPISODES)]
    if plays != [play(episode, 0, 0) for episode in range(_EPISODES)]:
        raise InputError("the same dice and actions gave another episode; draw all chance from uniform(dice)")
    if plays != [play(episode, 0, 7) for episode in range(_EPISODES)]:
        raise InputError("an episode depends on the state before it; reset must set every field")
    if all(plays[episode] == play(episode, policy, 0) for policy in (1, 2, 3) for episode in range(_EPISODES)):
        raise InputError("other actions changed neither the senses nor the rewards, so there is nothing to learn")
    if len({tuple(senses) for sensed, _ in plays for senses in sensed}) == 1:
        raise InputError("the senses never change")


def _episode(
    world: World, rules: dict[str, Any], state: Any, seed: int, rng: np.random.Generator
) -> tuple[list[Any], list[float]]:
    def call(name: str, *arguments: Any) -> Any:
        try:
            return rules[name](state, *arguments)
        except (NumbaError, KeyError) as error:  # Numba's word for a field that the state lacks
            raise InputError(
                f"{name} cannot be compiled: {'the state has no ' * isinstance(error, KeyError)}{error}"
            ) from None
        except (IndexError, TypeError) as error:
            raise InputError(
                f"{name} fails, with {len(world.senses)} senses and {len(world.actions)} actions: {error}"
            ) from None

    dice, sensed, rewards = np.array([seed], np.uint64), [], []
    call("reset", dice)
    for _ in range(min(world.max_steps, _LONGEST)):
        call("sense", senses := np.full(len(world.senses), np.nan, np.float32))
        for name, value in zip(world.senses, senses, strict=True):
            if not abs(value) <= _LARGEST_SENSE:
                raise InputError(
                    f"the sense '{name}' was left unwritten or is {value}; write each on every step, at about ±1"
                )
        outcome = call("act", rng.uniform(-1, 1, len(world.actions)).astype(np.float32), dice)
        if not (isinstance(outcome, tuple) and len(outcome) == 2 and np.isfinite(outcome[0])):
            raise InputError(f"act must return a finite reward and whether it is over, and returned {outcome!r}")
        sensed.append(senses.tolist())
        rewards.append(outcome[0])
        if outcome[1]:
            break
    return sensed, rewards
