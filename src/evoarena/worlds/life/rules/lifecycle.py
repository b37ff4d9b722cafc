"""Births and deaths, and the energy that they move."""

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import below
from evoarena.worlds.life.genetics.sparse_brain import install
from evoarena.worlds.life.genetics.variation import draft_copy, draft_crossover
from evoarena.worlds.life.world_arrays import MOST_NEW_LINKS, NOBODY, UNMUTATED, Cell, Creature, WorldArrays


@inlined
def is_free(cell: Cell) -> bool:
    return cell.occupant == NOBODY and cell.cost >= 0


@inlined
def set_energy(arrays: WorldArrays, creature: Creature, energy: float) -> None:
    creature.energy = min(energy, arrays.params[0].max_energy)
    arrays.tally[0].lost += energy - creature.energy
    arrays.ground[creature.cell].energy = min(creature.energy, arrays.params[0].max_seen_energy)


@inlined
def die(arrays: WorldArrays, creature: Creature) -> None:
    tally = arrays.tally[0]
    cell = arrays.ground[creature.cell]
    arrays.is_alive[cell.occupant] = False
    arrays.lineage[creature.lineage_row].died = tally.tick
    arrays.free_slot[0] = min(arrays.free_slot[0], cell.occupant)
    cell.occupant, cell.energy = NOBODY, 0
    tally.lost += creature.energy
    tally.population -= 1


@inlined
def _arrive(arrays: WorldArrays, cell: int, energy: float, parent: int, mate: int) -> int:
    """Put a new creature in the lowest free slot, and give that slot. `parent` and `mate` are slots, or NOBODY."""
    tally = arrays.tally[0]
    slot = arrays.free_slot[0]
    while arrays.is_alive[slot]:
        slot += 1
    creature = arrays.creatures[slot]
    record = arrays.lineage[tally.lineage_rows]
    arrays.is_alive[slot] = True
    arrays.free_slot[0] = slot
    arrays.ground[cell].occupant = slot
    tally.last_id += 1
    tally.population += 1
    creature.id, creature.born = tally.last_id, tally.tick
    creature.cell, creature.facing = cell, below(arrays.dice, 4)
    creature.lineage_row = tally.lineage_rows
    creature.action = NOBODY
    creature.grown, creature.stolen = 0, 0
    creature.signal_a = creature.signal_b = creature.spare_a = creature.spare_b = 0
    creature.generation = 0
    creature.species = creature.id
    creature.cohort = 0
    record.parent_row = NOBODY
    if parent != NOBODY:
        creature.generation = arrays.creatures[parent].generation + 1
        creature.species = arrays.creatures[parent].species
        creature.cohort = arrays.creatures[parent].cohort
        record.parent_row = arrays.creatures[parent].lineage_row
    record.id = creature.id
    record.born = tally.tick
    record.died = NOBODY
    record.generation = creature.generation
    record.species = creature.species
    record.mate = 0 if mate == NOBODY else arrays.creatures[mate].id
    tally.lineage_rows += 1
    tally.slots_used = max(tally.slots_used, slot + 1)
    set_energy(arrays, creature, energy)
    return int(slot)


@kernel
def give_birth(arrays: WorldArrays, slot: int, mate: int) -> None:
    """Put a child on a random free cell beside the parent, if there is such a cell and the world has room.

    The child's brain is mutated later, when threads can share that work.
    """
    parent = arrays.creatures[slot]
    params = arrays.params[0]
    tally = arrays.tally[0]
    draft = arrays.scratch.draft
    child_cell = NOBODY
    free = 0
    for step in arrays.around:
        if is_free(arrays.ground[parent.cell + step]):
            free += 1
            child_cell = parent.cell + step if below(arrays.dice, free) == 0 else child_cell
    gift = parent.energy * params.child_share
    if child_cell == NOBODY or tally.population == len(arrays.creatures) or not 0 < gift < parent.energy:
        return
    links = arrays.links[slot, : parent.links]
    if mate != NOBODY:
        mate_links = arrays.links[mate, : arrays.creatures[mate].links]
        links = draft[: draft_crossover(arrays.scratch, links, mate_links, params, arrays.dice)]
    set_energy(arrays, parent, parent.energy - gift)
    child = _arrive(arrays, child_cell, gift, slot, mate)
    fits = len(links) + MOST_NEW_LINKS <= arrays.links.shape[1]
    arrays.creatures[child].links = draft_copy(arrays.links[child] if fits else draft, links)
    arrays.creatures[child].live_middles = UNMUTATED
    arrays.overflow_slot[0] = NOBODY if fits else child
    tally.births += 1
    tally.last_birth_tick = tally.tick


@entry_point
def introduce(arrays: WorldArrays, cell: int, energy: float, links: int) -> None:
    """Add a creature with no parent and the brain in `scratch.draft`, if the cell is free and the world has room."""
    if is_free(arrays.ground[cell]) and arrays.tally[0].population < len(arrays.creatures):
        arrays.tally[0].seeded += energy
        slot = _arrive(arrays, cell, energy, NOBODY, NOBODY)
        install(arrays.creatures[slot], arrays.links[slot], arrays.scratch, links)
