"""The start of a tick: dropping in random brains until life is established, and again if it collapses."""

import numpy as np

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import below, keyed
from evoarena.worlds.life.genetics.variation import draft_at_random, is_seeding_late
from evoarena.worlds.life.rules.lifecycle import introduce
from evoarena.worlds.life.world_arrays import BORDER, LifeParams, Tally, WorldArrays


@inlined
def _has_collapsed(tally: Tally, params: LifeParams) -> bool:
    least = params.collapse_population
    return least > 0 and (tally.population < least or tally.tick - tally.last_birth_tick >= params.frozen_ticks)


@inlined
def _seed(arrays: WorldArrays) -> None:
    """Some lineages breed only while newcomers arrive, so pause seeding for `probation_ticks` before ending it."""
    params = arrays.params[0]
    tally = arrays.tally[0]
    established = 0
    for slot in range(tally.slots_used):
        established += arrays.is_alive[slot] and arrays.creatures[slot].generation >= params.established_generation
    is_late = is_seeding_late(tally, params)
    unseeded = tally.tick - tally.last_seeded_tick
    probation = params.probation_ticks * (is_late and not tally.reseedings)
    share = 0.5 if probation and unseeded > params.seeding_ticks else 1.0
    if tally.tick and established >= share * params.established_count and not _has_collapsed(tally, params):
        tally.is_seeding = unseeded < probation * (1 if established >= params.established_count else 3)
    elif tally.tick % params.seeding_ticks == 0:
        tally.last_seeded_tick = tally.tick
        side = max(params.width, params.height) if is_late else params.seeding_corner
        for _ in range((params.seeding_count + 1) // 2 if is_late else params.seeding_count):
            x = BORDER + below(arrays.dice, min(side, params.width - 2 * BORDER))
            y = BORDER + below(arrays.dice, min(side, params.height - 2 * BORDER))
            links = draft_at_random(arrays.scratch.draft, params, arrays.dice)
            introduce(arrays, y * params.width + x, params.seeding_energy, links)


@entry_point
def open_tick(arrays: WorldArrays) -> int:
    """Seed the world if that is due, and list the creatures that are to act in `schedule`. Gives their number."""
    tally = arrays.tally[0]
    arrays.dice[0] = keyed(arrays.dice[1], tally.tick)
    if not tally.is_seeding and _has_collapsed(tally, arrays.params[0]):
        tally.is_seeding = True
        tally.reseedings += 1
    if tally.is_seeding:
        _seed(arrays)
    count = 0
    for slot in range(tally.slots_used):
        arrays.schedule[count] = np.int32(slot)
        count += arrays.is_alive[slot]
    return count
