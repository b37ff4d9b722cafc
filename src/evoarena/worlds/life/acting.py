"""The second half of a tick: everyone acts, one by one, in a fresh random order."""

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import below
from evoarena.kernels.memory import prefetch
from evoarena.worlds.life.deciding import signature
from evoarena.worlds.life.mortality import die, give_birth, is_free, set_energy
from evoarena.worlds.life.state import NOBODY, Action, Creature, Laws, Realm

_LOOK_AHEAD = 6


@inlined
def _pay(realm: Realm, creature: Creature, cost: float) -> bool:
    """Whether it survives that."""
    paid = min(cost, creature.energy)
    realm.tally[0].spent += paid
    set_energy(realm, creature, creature.energy - paid)
    if creature.energy <= 0:
        die(realm, creature)
    return creature.energy > 0


@inlined
def _grow(realm: Realm, creature: Creature, laws: Laws) -> None:
    is_blocked = False
    for step in realm.around[: laws.blocking_neighbours]:
        is_blocked |= realm.ground[creature.cell + step].occupant != NOBODY
    if is_blocked:
        _pay(realm, creature, laws.blocked_cost)
    else:
        food = realm.ground[creature.cell].food
        realm.tally[0].grown += food
        creature.grown += food
        set_energy(realm, creature, creature.energy + food)


@inlined
def _move(realm: Realm, creature: Creature, quarter_turns: int) -> None:
    there = creature.cell + realm.around[(creature.facing + quarter_turns) & 3]
    old, new = realm.ground[creature.cell], realm.ground[there]
    if is_free(new):
        new.occupant, creature.cell = old.occupant, there
        old.occupant, old.energy = NOBODY, 0
        _pay(realm, creature, new.cost)


@inlined
def _attack(realm: Realm, creature: Creature, victim: Creature, laws: Laws) -> None:
    taken = min(laws.steal_share * creature.energy, victim.energy)
    gained = taken * laws.steal_efficiency
    realm.tally[0].lost += taken - gained
    creature.stolen += gained
    set_energy(realm, creature, creature.energy + gained)
    set_energy(realm, victim, victim.energy - taken)
    if victim.energy <= 0:
        realm.tally[0].kills += 1
        die(realm, victim)


@inlined
def _carry_out(realm: Realm, slot: int, laws: Laws) -> None:
    creature = realm.creatures[slot]
    action, ahead = creature.action, realm.ground[creature.cell + realm.around[creature.facing]].occupant
    if action == Action.GROW:
        _grow(realm, creature, laws)
    elif action <= Action.MOVE_RIGHT:
        if _pay(realm, creature, laws.move_cost):
            _move(realm, creature, (0, -1, 1)[action])
    elif action <= Action.TURN_RIGHT:
        creature.facing = (creature.facing + (-1 if action == Action.TURN_LEFT else 1)) & 3
        _pay(realm, creature, laws.turn_cost)
    elif action == Action.ATTACK:
        if _pay(realm, creature, laws.attack_cost) and ahead != NOBODY:
            _attack(realm, creature, realm.creatures[ahead], laws)
    elif _pay(realm, creature, laws.birth_cost) and (action == Action.ASEXUAL_BIRTH or ahead != NOBODY):
        give_birth(realm, slot, NOBODY if action == Action.ASEXUAL_BIRTH else ahead)


@entry_point
def act(realm: Realm, count: int) -> None:
    laws, tally, roster = realm.laws[0], realm.tally[0], realm.roster
    for number in range(count - 1, 0, -1):
        other = below(realm.dice, number + 1)
        roster[number], roster[other] = roster[other], roster[number]
    tally.tick, tally.decisions = tally.tick + 1, tally.decisions + count
    age_limit = laws.age_limit
    if tally.is_seeding and laws.seeding_age_limit:
        age_limit = min(age_limit or laws.seeding_age_limit, laws.seeding_age_limit)
    for number in range(count):
        prefetch(realm.creatures, roster[min(number + 2 * _LOOK_AHEAD, count - 1)])
        soon = realm.creatures[roster[min(number + _LOOK_AHEAD, count - 1)]].cell
        for row in (-laws.width, 0, laws.width):
            prefetch(realm.ground, soon + row)
        slot = roster[number]
        creature = realm.creatures[slot]
        # Its slot may hold a newborn by now, who has decided nothing.
        if not realm.is_alive[slot] or creature.action == NOBODY:
            continue
        cell = realm.ground[creature.cell]
        cell.signal_a, cell.signal_b, cell.writer = creature.signal_a, creature.signal_b, signature(creature)
        realm.action_counts[creature.action] += 1
        if laws.upkeep == 0 or _pay(realm, creature, laws.upkeep):
            _carry_out(realm, slot, laws)
        if realm.is_alive[slot] and 0 < age_limit <= tally.tick - creature.born:
            die(realm, creature)
