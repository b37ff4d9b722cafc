"""The start of a tick: dropping in random brains until life is established, and again if it collapses."""

import numpy as np

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import below, keyed
from evoarena.worlds.life.heredity import draft_at_random, is_seeding_late
from evoarena.worlds.life.mortality import introduce
from evoarena.worlds.life.state import BORDER, Laws, Tally, WorldArrays


@inlined
def _has_collapsed(tally: Tally, laws: Laws) -> bool:
    least = laws.collapse_population
    return least > 0 and (tally.population < least or tally.tick - tally.last_birth_tick >= laws.frozen_ticks)


@inlined
def _seed(arrays: WorldArrays) -> None:
    """Many lines breed only when newcomers stir them. A probation without seeds, while lives are short, tells."""
    laws, tally, established = arrays.laws[0], arrays.tally[0], 0
    for slot in range(tally.slots_used):
        established += arrays.is_alive[slot] and arrays.creatures[slot].generation >= laws.established_generation
    is_late, unseeded = is_seeding_late(tally, laws), tally.tick - tally.last_seeded_tick
    probation = laws.probation_ticks * (is_late and not tally.reseedings)
    share = 0.5 if probation and unseeded > laws.seeding_ticks else 1.0
    if tally.tick and established >= share * laws.established_count and not _has_collapsed(tally, laws):
        tally.is_seeding = unseeded < probation * (1 if established >= laws.established_count else 3)
    elif tally.tick % laws.seeding_ticks == 0:
        tally.last_seeded_tick, side = tally.tick, max(laws.width, laws.height) if is_late else laws.seeding_corner
        for _ in range((laws.seeding_count + 1) // 2 if is_late else laws.seeding_count):
            x = BORDER + below(arrays.dice, min(side, laws.width - 2 * BORDER))
            y = BORDER + below(arrays.dice, min(side, laws.height - 2 * BORDER))
            links = draft_at_random(arrays.scratch.draft, laws, arrays.dice)
            introduce(arrays, y * laws.width + x, laws.seeding_energy, links)


@entry_point
def open_tick(arrays: WorldArrays) -> int:
    """Seed if it is time, and list who is to act. Gives how many they are."""
    tally = arrays.tally[0]
    arrays.dice[0] = keyed(arrays.dice[1], tally.tick)
    if not tally.is_seeding and _has_collapsed(tally, arrays.laws[0]):
        tally.is_seeding, tally.reseedings = True, tally.reseedings + 1
    if tally.is_seeding:
        _seed(arrays)
    count = 0
    for slot in range(tally.slots_used):
        arrays.roster[count] = np.int32(slot)
        count += arrays.is_alive[slot]
    return count
