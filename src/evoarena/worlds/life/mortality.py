"""Coming into the world and leaving it, and the energy that goes with that."""

import numpy as np

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import below, keyed
from evoarena.worlds.life.brain import install
from evoarena.worlds.life.heredity import draft_at_random, draft_copy, draft_crossing, mutate
from evoarena.worlds.life.state import BORDER, NOBODY, Cell, Creature, Realm


@inlined
def is_free(cell: Cell) -> bool:
    return cell.occupant == NOBODY and cell.cost >= 0


@inlined
def set_energy(realm: Realm, creature: Creature, energy: float) -> None:
    creature.energy = min(energy, realm.laws[0].max_energy)
    realm.tally[0].lost += energy - creature.energy
    realm.ground[creature.cell].energy = min(creature.energy, realm.laws[0].max_seen_energy)


@inlined
def die(realm: Realm, creature: Creature) -> None:
    tally, cell = realm.tally[0], realm.ground[creature.cell]
    realm.is_alive[cell.occupant], realm.lineage[creature.lineage_row].died = False, tally.tick
    realm.free_slot[0] = min(realm.free_slot[0], cell.occupant)
    cell.occupant, cell.energy = NOBODY, 0
    tally.lost += creature.energy
    tally.population -= 1


@inlined
def _arrive(realm: Realm, cell: int, energy: float, links: int, parent: int, mate: int) -> None:
    """With the drafted brain, in the lowest free slot. `parent` and `mate` are slots, or NOBODY."""
    tally, slot = realm.tally[0], realm.free_slot[0]
    while realm.is_alive[slot]:
        slot += 1
    creature, record = realm.creatures[slot], realm.lineage[tally.lineage_rows]
    realm.is_alive[slot], realm.free_slot[0], realm.ground[cell].occupant = True, slot, slot
    tally.last_id, tally.population = tally.last_id + 1, tally.population + 1
    creature.id, creature.born, creature.cell, creature.facing = tally.last_id, tally.tick, cell, below(realm.dice, 4)
    creature.lineage_row, creature.action, creature.grown, creature.stolen = tally.lineage_rows, NOBODY, 0, 0
    creature.signal_a = creature.signal_b = creature.spare_a = creature.spare_b = 0
    creature.generation, creature.species, creature.cohort, record.parent_row = 0, creature.id, 0, NOBODY
    if parent != NOBODY:
        elder = realm.creatures[parent]
        creature.generation, creature.species, creature.cohort = elder.generation + 1, elder.species, elder.cohort
        record.parent_row = elder.lineage_row
    record.id, record.born, record.died = creature.id, tally.tick, NOBODY
    record.generation, record.species = creature.generation, creature.species
    record.mate = 0 if mate == NOBODY else realm.creatures[mate].id
    tally.lineage_rows, tally.slots_used = tally.lineage_rows + 1, max(tally.slots_used, slot + 1)
    install(creature, realm.links[slot], realm.workshop, links)
    set_energy(realm, creature, energy)


@kernel
def give_birth(realm: Realm, slot: int, mate: int) -> None:
    """On a random free cell beside the parent, if there is one and the world has room."""
    parent, laws, tally, draft = realm.creatures[slot], realm.laws[0], realm.tally[0], realm.workshop.draft
    cradle, free = NOBODY, 0
    for step in realm.around:
        if is_free(realm.ground[parent.cell + step]):
            free += 1
            cradle = parent.cell + step if below(realm.dice, free) == 0 else cradle
    gift = parent.energy * laws.child_share
    if cradle == NOBODY or tally.population == len(realm.creatures) or not 0 < gift < parent.energy:
        return
    own = realm.links[slot, : parent.links]
    if mate == NOBODY:
        count = draft_copy(draft, own)
    else:
        count = draft_crossing(realm.workshop, own, realm.links[mate, : realm.creatures[mate].links], laws, realm.dice)
    set_energy(realm, parent, parent.energy - gift)
    _arrive(realm, cradle, gift, mutate(draft, count, laws, realm.dice), slot, mate)
    tally.births, tally.last_birth_tick = tally.births + 1, tally.tick
    realm.cohort_births[parent.cohort] += 1


@entry_point
def introduce(realm: Realm, cell: int, energy: float, links: int) -> None:
    """A creature with the drafted brain and no parent, if the cell is free and the world has room."""
    if is_free(realm.ground[cell]) and realm.tally[0].population < len(realm.creatures):
        realm.tally[0].seeded += energy
        _arrive(realm, cell, energy, links, NOBODY, NOBODY)


@inlined
def _seed(realm: Realm) -> None:
    laws, tally, established = realm.laws[0], realm.tally[0], 0
    for slot in range(tally.slots_used):
        established += realm.is_alive[slot] and realm.creatures[slot].generation >= laws.established_generation
    if tally.tick and established >= laws.established_count:
        tally.is_seeding = False
    elif tally.tick % laws.seeding_ticks == 0:
        tally.last_seeded_tick = tally.tick
        for _ in range(laws.seeding_count):
            x = BORDER + below(realm.dice, min(laws.seeding_corner, laws.width - 2 * BORDER))
            y = BORDER + below(realm.dice, min(laws.seeding_corner, laws.height - 2 * BORDER))
            introduce(
                realm, y * laws.width + x, laws.seeding_energy, draft_at_random(realm.workshop.draft, laws, realm.dice)
            )


@entry_point
def open_tick(realm: Realm) -> int:
    """Seed if it is time, and list who is to act. Gives how many they are."""
    realm.dice[0] = keyed(realm.dice[1], realm.tally[0].tick)
    if realm.tally[0].is_seeding:
        _seed(realm)
    count = 0
    for slot in range(realm.tally[0].slots_used):
        realm.roster[count] = np.int32(slot)
        count += realm.is_alive[slot]
    return count
