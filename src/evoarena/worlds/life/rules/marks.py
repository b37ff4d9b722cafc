"""Leaving signals on the ground, and their fading."""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.worlds.life.world_arrays import Creature, LifeParams, Records

_FAINTEST = 0.01  # a mark that fades below this is erased


@inlined
def signature(creature: Creature) -> int:
    return int((creature.id & 0x3FFFFFFF) + 1)


@inlined
def loudness(creature: Creature, params: LifeParams) -> float:
    if params.mark_reach:
        return max(creature.signal_a, 0) + max(creature.signal_b, 0)
    return abs(creature.signal_a) + abs(creature.signal_b)


@kernel
def _call(ground: Records, creature: Creature, params: LifeParams) -> None:
    """Write the signals to every cell within reach that has no louder mark. A negative signal counts as 0."""
    a, b = max(creature.signal_a, 0), max(creature.signal_b, 0)
    reach = params.mark_reach
    if a + b < _FAINTEST:
        return
    y, x = divmod(creature.cell, params.width)
    for row in range(max(y - reach, 0), min(y + reach + 1, params.height)):
        for column in range(max(x - reach, 0), min(x + reach + 1, params.width)):
            cell = ground[row * params.width + column]
            if a + b > cell.signal_a + cell.signal_b:
                cell.signal_a, cell.signal_b = a, b
                cell.writer = signature(creature)


@inlined
def leave_mark(ground: Records, creature: Creature, params: LifeParams) -> None:
    if params.mark_reach:
        _call(ground, creature, params)
    else:
        cell = ground[creature.cell]
        cell.signal_a, cell.signal_b = creature.signal_a, creature.signal_b
        cell.writer = signature(creature)


@kernel
def fade_marks(ground: Records, share: float) -> None:
    """Weaken every mark by `share`. An erased mark keeps its writer, so that swapping can replace silence too."""
    for cell in ground:
        kept = (1 - share) * (abs(cell.signal_a) + abs(cell.signal_b) >= _FAINTEST)
        cell.signal_a, cell.signal_b = cell.signal_a * kept, cell.signal_b * kept
