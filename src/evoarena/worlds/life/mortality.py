"""Coming into the world and leaving it, and the energy that goes with that."""

import numpy as np

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import below, keyed
from evoarena.worlds.life.brain import install
from evoarena.worlds.life.heredity import draft_at_random, draft_copy, draft_crossing, mutate
from evoarena.worlds.life.state import BORDER, NOBODY, Cell, Creature, WorldArrays


@inlined
def is_free(cell: Cell) -> bool:
    return cell.occupant == NOBODY and cell.cost >= 0


@inlined
def set_energy(arrays: WorldArrays, creature: Creature, energy: float) -> None:
    creature.energy = min(energy, arrays.laws[0].max_energy)
    arrays.tally[0].lost += energy - creature.energy
    arrays.ground[creature.cell].energy = min(creature.energy, arrays.laws[0].max_seen_energy)


@inlined
def die(arrays: WorldArrays, creature: Creature) -> None:
    tally, cell = arrays.tally[0], arrays.ground[creature.cell]
    arrays.is_alive[cell.occupant], arrays.lineage[creature.lineage_row].died = False, tally.tick
    arrays.free_slot[0] = min(arrays.free_slot[0], cell.occupant)
    cell.occupant, cell.energy = NOBODY, 0
    tally.lost += creature.energy
    tally.population -= 1


@inlined
def _arrive(arrays: WorldArrays, cell: int, energy: float, links: int, parent: int, mate: int) -> None:
    """With the drafted brain, in the lowest free slot. `parent` and `mate` are slots, or NOBODY."""
    tally, slot = arrays.tally[0], arrays.free_slot[0]
    while arrays.is_alive[slot]:
        slot += 1
    creature, record = arrays.creatures[slot], arrays.lineage[tally.lineage_rows]
    arrays.is_alive[slot], arrays.free_slot[0], arrays.ground[cell].occupant = True, slot, slot
    tally.last_id, tally.population = tally.last_id + 1, tally.population + 1
    creature.id, creature.born, creature.cell, creature.facing = tally.last_id, tally.tick, cell, below(arrays.dice, 4)
    creature.lineage_row, creature.action, creature.grown, creature.stolen = tally.lineage_rows, NOBODY, 0, 0
    creature.signal_a = creature.signal_b = creature.spare_a = creature.spare_b = 0
    creature.generation, creature.species, creature.cohort, record.parent_row = 0, creature.id, 0, NOBODY
    if parent != NOBODY:
        elder = arrays.creatures[parent]
        creature.generation, creature.species, creature.cohort = elder.generation + 1, elder.species, elder.cohort
        record.parent_row = elder.lineage_row
    record.id, record.born, record.died = creature.id, tally.tick, NOBODY
    record.generation, record.species = creature.generation, creature.species
    record.mate = 0 if mate == NOBODY else arrays.creatures[mate].id
    tally.lineage_rows, tally.slots_used = tally.lineage_rows + 1, max(tally.slots_used, slot + 1)
    install(creature, arrays.links[slot], arrays.scratch, links)
    set_energy(arrays, creature, energy)


@kernel
def give_birth(arrays: WorldArrays, slot: int, mate: int) -> None:
    """On a random free cell beside the parent, if there is one and the world has room."""
    parent, laws, tally, draft = arrays.creatures[slot], arrays.laws[0], arrays.tally[0], arrays.scratch.draft
    cradle, free = NOBODY, 0
    for step in arrays.around:
        if is_free(arrays.ground[parent.cell + step]):
            free += 1
            cradle = parent.cell + step if below(arrays.dice, free) == 0 else cradle
    gift = parent.energy * laws.child_share
    if cradle == NOBODY or tally.population == len(arrays.creatures) or not 0 < gift < parent.energy:
        return
    own = arrays.links[slot, : parent.links]
    if mate == NOBODY:
        count = draft_copy(draft, own)
    else:
        count = draft_crossing(
            arrays.scratch, own, arrays.links[mate, : arrays.creatures[mate].links], laws, arrays.dice
        )
    set_energy(arrays, parent, parent.energy - gift)
    _arrive(arrays, cradle, gift, mutate(draft, count, laws, arrays.dice), slot, mate)
    tally.births, tally.last_birth_tick = tally.births + 1, tally.tick
    arrays.cohort_births[parent.cohort] += 1


@entry_point
def introduce(arrays: WorldArrays, cell: int, energy: float, links: int) -> None:
    """A creature with the drafted brain and no parent, if the cell is free and the world has room."""
    if is_free(arrays.ground[cell]) and arrays.tally[0].population < len(arrays.creatures):
        arrays.tally[0].seeded += energy
        _arrive(arrays, cell, energy, links, NOBODY, NOBODY)


@inlined
def _seed(arrays: WorldArrays) -> None:
    laws, tally, established = arrays.laws[0], arrays.tally[0], 0
    for slot in range(tally.slots_used):
        established += arrays.is_alive[slot] and arrays.creatures[slot].generation >= laws.established_generation
    if tally.tick and established >= laws.established_count:
        tally.is_seeding = False
    elif tally.tick % laws.seeding_ticks == 0:
        tally.last_seeded_tick = tally.tick
        for _ in range(laws.seeding_count):
            x = BORDER + below(arrays.dice, min(laws.seeding_corner, laws.width - 2 * BORDER))
            y = BORDER + below(arrays.dice, min(laws.seeding_corner, laws.height - 2 * BORDER))
            introduce(
                arrays,
                y * laws.width + x,
                laws.seeding_energy,
                draft_at_random(arrays.scratch.draft, laws, arrays.dice),
            )


@entry_point
def open_tick(arrays: WorldArrays) -> int:
    """Seed if it is time, and list who is to act. Gives how many they are."""
    arrays.dice[0] = keyed(arrays.dice[1], arrays.tally[0].tick)
    if arrays.tally[0].is_seeding:
        _seed(arrays)
    count = 0
    for slot in range(arrays.tally[0].slots_used):
        arrays.roster[count] = np.int32(slot)
        count += arrays.is_alive[slot]
    return count
