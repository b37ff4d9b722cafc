"""The second half of a tick: everyone acts, one by one, in a fresh random order."""

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import below
from evoarena.kernels.memory import prefetch
from evoarena.worlds.life.deciding import signature
from evoarena.worlds.life.mortality import die, give_birth, is_free, set_energy
from evoarena.worlds.life.state import NOBODY, Action, Creature, Laws, WorldArrays

_LOOK_AHEAD = 6


@inlined
def _pay(arrays: WorldArrays, creature: Creature, cost: float) -> bool:
    """Whether it survives that."""
    paid = min(cost, creature.energy)
    arrays.tally[0].spent += paid
    set_energy(arrays, creature, creature.energy - paid)
    if creature.energy <= 0:
        die(arrays, creature)
    return creature.energy > 0


@inlined
def _grow(arrays: WorldArrays, creature: Creature, laws: Laws) -> None:
    is_blocked = False
    for step in arrays.around[: laws.blocking_neighbours]:
        is_blocked |= arrays.ground[creature.cell + step].occupant != NOBODY
    if is_blocked:
        _pay(arrays, creature, laws.blocked_cost)
    else:
        food = arrays.ground[creature.cell].food
        arrays.tally[0].grown += food
        creature.grown += food
        set_energy(arrays, creature, creature.energy + food)


@inlined
def _move(arrays: WorldArrays, creature: Creature, quarter_turns: int) -> None:
    there = creature.cell + arrays.around[(creature.facing + quarter_turns) & 3]
    old, new = arrays.ground[creature.cell], arrays.ground[there]
    if is_free(new):
        new.occupant, creature.cell = old.occupant, there
        old.occupant, old.energy = NOBODY, 0
        _pay(arrays, creature, new.cost)


@inlined
def _attack(arrays: WorldArrays, creature: Creature, victim: Creature, laws: Laws) -> None:
    taken = min(laws.steal_share * creature.energy, victim.energy)
    gained = taken * laws.steal_efficiency
    arrays.tally[0].lost += taken - gained
    creature.stolen += gained
    set_energy(arrays, creature, creature.energy + gained)
    set_energy(arrays, victim, victim.energy - taken)
    if victim.energy <= 0:
        arrays.tally[0].kills += 1
        die(arrays, victim)


@inlined
def _carry_out(arrays: WorldArrays, slot: int, laws: Laws) -> None:
    creature = arrays.creatures[slot]
    action, ahead = creature.action, arrays.ground[creature.cell + arrays.around[creature.facing]].occupant
    if action == Action.GROW:
        _grow(arrays, creature, laws)
    elif action <= Action.MOVE_RIGHT:
        if _pay(arrays, creature, laws.move_cost):
            _move(arrays, creature, (0, -1, 1)[action])
    elif action <= Action.TURN_RIGHT:
        creature.facing = (creature.facing + (-1 if action == Action.TURN_LEFT else 1)) & 3
        _pay(arrays, creature, laws.turn_cost)
    elif action == Action.ATTACK:
        if _pay(arrays, creature, laws.attack_cost) and ahead != NOBODY:
            _attack(arrays, creature, arrays.creatures[ahead], laws)
    elif _pay(arrays, creature, laws.birth_cost) and (action == Action.ASEXUAL_BIRTH or ahead != NOBODY):
        give_birth(arrays, slot, NOBODY if action == Action.ASEXUAL_BIRTH else ahead)


@entry_point
def act(arrays: WorldArrays, count: int) -> None:
    laws, tally, roster = arrays.laws[0], arrays.tally[0], arrays.roster
    for number in range(count - 1, 0, -1):
        other = below(arrays.dice, number + 1)
        roster[number], roster[other] = roster[other], roster[number]
    tally.tick, tally.decisions = tally.tick + 1, tally.decisions + count
    age_limit = laws.age_limit
    if tally.is_seeding and laws.seeding_age_limit:
        age_limit = min(age_limit or laws.seeding_age_limit, laws.seeding_age_limit)
    for number in range(count):
        prefetch(arrays.creatures, roster[min(number + 2 * _LOOK_AHEAD, count - 1)])
        soon = arrays.creatures[roster[min(number + _LOOK_AHEAD, count - 1)]].cell
        for row in (-laws.width, 0, laws.width):
            prefetch(arrays.ground, soon + row)
        slot = roster[number]
        creature = arrays.creatures[slot]
        # Its slot may hold a newborn by now, who has decided nothing.
        if not arrays.is_alive[slot] or creature.action == NOBODY:
            continue
        cell = arrays.ground[creature.cell]
        cell.signal_a, cell.signal_b, cell.writer = creature.signal_a, creature.signal_b, signature(creature)
        arrays.action_counts[creature.action] += 1
        if laws.upkeep == 0 or _pay(arrays, creature, laws.upkeep):
            _carry_out(arrays, slot, laws)
        if arrays.is_alive[slot] and 0 < age_limit <= tally.tick - creature.born:
            die(arrays, creature)
