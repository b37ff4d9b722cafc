"""Faults that only a hosted game can have: episodes that share state, a shallow `copy`, and lost senses."""

from collections.abc import Callable

import numpy as np

from evoarena.games.hosted.host import Messages
from evoarena.games.hosted.hosted_batch import HostedBatch
from evoarena.games.hosted.protocol import Command, Sizes
from evoarena.games.moves import move_at_random
from evoarena.kernels.dice import keys_of

_STEPS = 40
_NEIGHBOURS = 3
_SPARE_SENSES = 64
_SHARED = (
    "an episode goes differently when others are played beside it. Many are played at once, so keep all that changes "
    "in the state that reset gives, and nothing in globals, static fields, groups or singletons"
)
_SIGNALS = ". In a signal of physics, use a RandomNumberGenerator of the scene's own, seeded in reset, and not randf()"
_SHALLOW = "a copy of a state goes on differently from the original. copy must give a deep copy, which shares no part"


def _trajectory(batch: HostedBatch, steps: int) -> list[bytes]:
    """Give the first episode's senses and rewards under random play. Its moves do not depend on the batch's size."""
    dice = keys_of(np.arange(batch.count)[:, None], np.arange(batch.spec.players))
    trajectory = []
    for _ in range(steps):
        move_at_random(batch.controls, batch.legal(), batch.acting, np.zeros(0), dice, batch.actions)
        batch.step()
        trajectory.append(batch.senses()[0].tobytes() + batch.rewards[0].tobytes())
    return trajectory


def _fresh_trajectory(new_batch: Callable[[int], HostedBatch], count: int) -> list[bytes]:
    with new_batch(count) as batch:
        batch.reset(np.arange(count), np.arange(count))
        return _trajectory(batch, _STEPS)


def _has_deep_copies(batch: HostedBatch) -> bool:
    batch.reset(np.arange(1), np.arange(1))
    _trajectory(batch, 2)
    with batch.copy() as twin:
        return _trajectory(twin, _STEPS) == _trajectory(batch, _STEPS)


def _senses_written(batch: HostedBatch) -> int:
    """Count the senses that `sense` writes when it is given a longer array. Gives 0 if it fills the whole array.

    JavaScript silently drops a write beyond an array's end, so extra senses would otherwise go unnoticed.
    """
    sizes = Sizes.of(batch.spec)
    messages = Messages(sizes._replace(senses=sizes.senses + _SPARE_SENSES), 1)
    messages.rows["slot"] = batch.slots
    batch.host.ask(Command.RESET, messages, 1)
    senses = messages.observations["senses"].reshape(sizes.players, -1)
    return 0 if senses[:, -1].any() else int(np.nonzero(senses)[1].max(initial=-1)) + 1


def findings(new_batch: Callable[[int], HostedBatch], *, can_copy: bool) -> tuple[str | None, str | None]:
    """Check a hosted game. Gives a fault and a notice, each None if there is none.

    Shared state and shallow copies can be found only in a game that repeats from a seed.
    """
    with new_batch(1) as batch:
        declared = len(batch.spec.senses)
        has_physics = batch.host.description.has_physics
        if batch.host.description.drops_writes and (written := _senses_written(batch)) > declared:
            return f"sense writes {written} numbers or more, and `senses` declares {declared}; the rest are lost", None
    if (alone := _fresh_trajectory(new_batch, 1)) != _fresh_trajectory(new_batch, 1):
        return None, None
    if alone != _fresh_trajectory(new_batch, 1 + _NEIGHBOURS):
        return _SHARED + _SIGNALS * has_physics, None
    with new_batch(1) as batch:
        return _SHALLOW if can_copy and not _has_deep_copies(batch) else None, None
