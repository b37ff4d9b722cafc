"""The second half of a tick: everyone acts, one by one, in a fresh random order."""

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import below
from evoarena.kernels.memory import prefetch
from evoarena.worlds.life.rules.lifecycle import die, give_birth, is_free, set_energy
from evoarena.worlds.life.rules.marks import fade_marks, leave_mark, loudness
from evoarena.worlds.life.world_arrays import NOBODY, Creature, LifeAction, LifeParams, WorldArrays

_LOOK_AHEAD = 6


@inlined
def _pay(arrays: WorldArrays, creature: Creature, cost: float) -> bool:
    """Take a cost from a creature's energy. Gives whether the creature survives."""
    paid = min(cost, creature.energy)
    arrays.tally[0].spent += paid
    set_energy(arrays, creature, creature.energy - paid)
    if creature.energy <= 0:
        die(arrays, creature)
    return creature.energy > 0


@inlined
def _grow(arrays: WorldArrays, creature: Creature, params: LifeParams) -> None:
    is_blocked = False
    for step in arrays.around[: params.blocking_neighbours]:
        is_blocked |= arrays.ground[creature.cell + step].occupant != NOBODY
    if is_blocked:
        _pay(arrays, creature, params.blocked_cost)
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
        new.occupant = old.occupant
        creature.cell = there
        old.occupant, old.energy = NOBODY, 0
        _pay(arrays, creature, new.cost)


@inlined
def _attack(arrays: WorldArrays, creature: Creature, victim: Creature, params: LifeParams) -> None:
    taken = min(params.steal_share * creature.energy, victim.energy)
    gained = taken * params.steal_efficiency
    arrays.tally[0].lost += taken - gained
    creature.stolen += gained
    set_energy(arrays, creature, creature.energy + gained)
    set_energy(arrays, victim, victim.energy - taken)
    if victim.energy <= 0:
        arrays.tally[0].kills += 1
        die(arrays, victim)


@inlined
def _carry_out(arrays: WorldArrays, slot: int, params: LifeParams) -> None:
    creature = arrays.creatures[slot]
    action = creature.action
    ahead = arrays.ground[creature.cell + arrays.around[creature.facing]].occupant
    if action == LifeAction.GROW:
        _grow(arrays, creature, params)
    elif action <= LifeAction.MOVE_RIGHT:
        if _pay(arrays, creature, params.move_cost):
            _move(arrays, creature, (0, -1, 1)[action])
    elif action <= LifeAction.TURN_RIGHT:
        creature.facing = (creature.facing + (-1 if action == LifeAction.TURN_LEFT else 1)) & 3
        _pay(arrays, creature, params.turn_cost)
    elif action == LifeAction.ATTACK:
        if _pay(arrays, creature, params.attack_cost) and ahead != NOBODY:
            _attack(arrays, creature, arrays.creatures[ahead], params)
    elif _pay(arrays, creature, params.birth_cost) and (action == LifeAction.ASEXUAL_BIRTH or ahead != NOBODY):
        give_birth(arrays, slot, NOBODY if action == LifeAction.ASEXUAL_BIRTH else ahead)


@inlined
def _begin(arrays: WorldArrays, count: int) -> None:
    params = arrays.params[0]
    tally = arrays.tally[0]
    schedule = arrays.schedule
    for number in range(count - 1, 0, -1):
        other = below(arrays.dice, number + 1)
        schedule[number], schedule[other] = schedule[other], schedule[number]
    tally.tick += 1
    tally.decisions += count
    if params.mark_fade:
        fade_marks(arrays.ground, params.mark_fade)


@entry_point
def act(arrays: WorldArrays, first: int, count: int) -> int:
    """Let the schedule's creatures act, from `first` on. Gives where it stopped, which is early on `overflow_slot`."""
    params = arrays.params[0]
    tally = arrays.tally[0]
    schedule = arrays.schedule
    if first == 0:
        _begin(arrays, count)
    age_limit = params.age_limit
    # The lower age limit is for the first seeding only. Later it would kill all the survivors, which may breed again.
    if tally.is_seeding and not tally.reseedings and params.seeding_age_limit:
        age_limit = min(age_limit or params.seeding_age_limit, params.seeding_age_limit)
    for number in range(first, count):
        prefetch(arrays.creatures, schedule[min(number + 2 * _LOOK_AHEAD, count - 1)])
        soon = arrays.creatures[schedule[min(number + _LOOK_AHEAD, count - 1)]].cell
        for row in (-params.width, 0, params.width):
            prefetch(arrays.ground, soon + row)
        slot = schedule[number]
        creature = arrays.creatures[slot]
        # The scheduled creature may have died in this tick, and its slot may hold a newborn that has decided nothing.
        if not arrays.is_alive[slot] or creature.action == NOBODY:
            continue
        leave_mark(arrays.ground, creature, params)
        arrays.action_counts[creature.action] += 1
        upkeep = params.upkeep + params.signal_cost * loudness(creature, params)
        if upkeep == 0 or _pay(arrays, creature, upkeep):
            _carry_out(arrays, slot, params)
        if arrays.is_alive[slot] and 0 < age_limit <= tally.tick - creature.born:
            die(arrays, creature)
        if arrays.overflow_slot[0] != NOBODY:
            return number + 1
    return count
