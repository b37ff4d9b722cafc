"""The second half of a tick: everyone acts, one by one, in a fresh random order."""

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import below
from evoarena.kernels.memory import prefetch
from evoarena.worlds.life.marks import fade_marks, leave_mark, loudness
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
        food = max(arrays.ground[creature.cell].food, -creature.energy)  # poison is negative
        arrays.tally[0].grown += food
        creature.grown += max(food, 0)
        set_energy(arrays, creature, creature.energy + food)
        if creature.energy <= 0:
            die(arrays, creature)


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


@inlined
def _begin(arrays: WorldArrays, count: int) -> None:
    laws, tally, roster = arrays.laws[0], arrays.tally[0], arrays.roster
    for number in range(count - 1, 0, -1):
        other = below(arrays.dice, number + 1)
        roster[number], roster[other] = roster[other], roster[number]
    tally.tick, tally.decisions = tally.tick + 1, tally.decisions + count
    if laws.mark_fade:
        fade_marks(arrays.ground, laws.mark_fade)


@entry_point
def act(arrays: WorldArrays, first: int, count: int) -> int:
    """From `first` in the roster on. Gives how many have acted, since it pauses while a child is `unhoused`."""
    laws, tally, roster = arrays.laws[0], arrays.tally[0], arrays.roster
    if first == 0:
        _begin(arrays, count)
    age_limit = laws.age_limit
    # Not when it is seeded again: that would kill all the survivors, whom the newcomers may stir into breeding.
    if tally.is_seeding and not tally.reseedings and laws.seeding_age_limit:
        age_limit = min(age_limit or laws.seeding_age_limit, laws.seeding_age_limit)
    for number in range(first, count):
        prefetch(arrays.creatures, roster[min(number + 2 * _LOOK_AHEAD, count - 1)])
        soon = arrays.creatures[roster[min(number + _LOOK_AHEAD, count - 1)]].cell
        for row in (-laws.width, 0, laws.width):
            prefetch(arrays.ground, soon + row)
        slot = roster[number]
        creature = arrays.creatures[slot]
        # Its slot may hold a newborn by now, who has decided nothing.
        if not arrays.is_alive[slot] or creature.action == NOBODY:
            continue
        leave_mark(arrays.ground, creature, laws)
        arrays.action_counts[creature.action] += 1
        upkeep = laws.upkeep + laws.signal_cost * loudness(creature, laws)
        if upkeep == 0 or _pay(arrays, creature, upkeep):
            _carry_out(arrays, slot, laws)
        if arrays.is_alive[slot] and 0 < age_limit <= tally.tick - creature.born:
            die(arrays, creature)
        if arrays.unhoused[0] != NOBODY:
            return number + 1
    return count
