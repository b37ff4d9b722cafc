"""Best-first minimax: a tree grows where play is likeliest to go, and each node has the value of its best child.

A move that dice decide is a chance node. Its children are sampled outcomes, and its value is their mean.

This is portable code: see exports/kernel_methods.py.
"""

from math import sqrt

from evoarena.kernels.compiler import routine, stage
from evoarena.players.search.evaluating import SURE, evaluate
from evoarena.players.search.machine import find_allowed
from evoarena.players.search.moving import move
from evoarena.players.search.tables import CHANCE, MOST_DEPTH, OVER, Search

STARTS = 1048573
"""The dice of a search start at one of this many places in their sequence."""

MOST_SAMPLES = 64


@routine
def worth(search: Search, node: int, team: int) -> float:
    value: float = search.values[node * search.width + (team if search.width > 1 else 0)]
    direction: float = search.signs[team]
    return direction * value


@routine
def is_won(search: Search, node: int, team: int) -> bool:
    """Say whether the search has proved that the team wins from the node."""
    return search.is_for_wins and search.is_closed[node] and worth(search, node, team) > SURE


@routine
def _new_node(search: Search, option: int) -> int:
    node: int = search.nodes
    search.nodes += 1
    search.options[node] = option
    search.children[node] = 0
    search.siblings[node] = 0
    search.visits[node] = 0
    search.samples[node] = 1
    search.is_closed[node] = False
    return node


@stage
def new_position(search: Search, slot: int, option: int) -> int:
    """Add a node for the slot's state. Its value is the gains so far plus an estimate of what is yet to come.

    A search for a shorter win has a nearer horizon, and counts a game that is not over by then as lost.
    """
    node: int = _new_node(search, option)
    first: int = node * search.width
    search.positions += 1
    search.held[slot] = node
    for entry in range(search.width):
        search.values[first + entry] = search.gains[slot * search.width + entry]
    if search.seats[slot] == OVER:
        search.teams[node] = OVER
        search.is_closed[node] = True
    elif slot > search.horizon and search.horizon < MOST_DEPTH:
        search.teams[node] = OVER
        search.is_closed[node] = True
        for entry in range(search.width):
            search.values[first + entry] = -1.0 if entry == search.teams[0] else 1.0
    else:
        team: int = search.seat_teams[search.seats[slot]]
        search.teams[node] = team
        search.is_closed[node] = slot > MOST_DEPTH
        evaluate(search, slot)
        for output in range(search.width):
            place: int = (team + output) % search.width if search.width > 1 else 0
            search.values[first + place] += search.factors[slot] * search.signs[team] * search.outputs[output]
    search.marks[node] = 0.0
    for entry in range(search.width):
        search.marks[node] += search.values[first + entry] * sqrt(1.0 + 0.37 * entry)
    return node


@routine
def _try_option(search: Search, node: int, slot: int, option: int, sample: int) -> int:
    """Add a node for the position that the option leads to.

    All options of a node get the same dice, so that they compare fairly.
    """
    start: int = (search.key + 1013 * (node % STARTS) + 37 * sample) % STARTS
    move(search, slot, option, start)
    child: int = new_position(search, slot + 1, option)
    search.starts[child] = start
    return child


@stage
def _sample(search: Search, node: int, slot: int, chance: int) -> None:
    """Give a chance node as many samples as its visits call for. Outcomes of equal value share one node."""
    wanted: int = min(search.breadth * (search.visits[chance] + 1), MOST_SAMPLES * MOST_SAMPLES)
    while search.samples[chance] * search.samples[chance] < wanted:
        outcome: int = _try_option(search, node, slot, search.options[chance], search.samples[chance])
        search.samples[chance] += 1
        twin: int = search.children[chance]
        while twin > 0 and search.marks[twin] != search.marks[outcome]:
            twin = search.siblings[twin]
        if twin > 0:
            search.samples[twin] += 1
            search.nodes -= 1
            search.held[slot + 1] = -1
        else:
            search.siblings[outcome] = search.children[chance]
            search.children[chance] = outcome


@routine
def _average(search: Search, chance: int) -> None:
    first: int = chance * search.width
    for entry in range(search.width):
        search.values[first + entry] = 0.0
    is_closed: bool = search.samples[chance] >= MOST_SAMPLES
    outcome: int = search.children[chance]
    while outcome > 0:
        share = 1.0 * search.samples[outcome] / search.samples[chance]
        for entry in range(search.width):
            search.values[first + entry] += share * search.values[outcome * search.width + entry]
        is_closed = is_closed and search.is_closed[outcome]
        outcome = search.siblings[outcome]
    search.is_closed[chance] = is_closed


@routine
def best_child(search: Search, node: int) -> int:
    team: int = search.teams[node]
    best: int = search.children[node]
    highest = worth(search, best, team)
    child: int = search.siblings[best]
    while child > 0:
        best = child if worth(search, child, team) > highest else best
        highest = max(worth(search, child, team), highest)
        child = search.siblings[child]
    return best


@routine
def _maximise(search: Search, node: int) -> None:
    best: int = best_child(search, node)
    for entry in range(search.width):
        search.values[node * search.width + entry] = search.values[best * search.width + entry]
    if search.is_closed[best]:
        child: int = search.children[node]
        while child > 0 and search.is_closed[child]:
            child = search.siblings[child]
        search.is_closed[node] = child == 0 or is_won(search, best, search.teams[node])


@routine
def find_options(search: Search, slot: int) -> int:
    """Fill `allowed`, and give the number of allowed options. If the game allows none, the first is allowed."""
    find_allowed(search, slot, search.seats[slot])
    count: int = 0
    for option in range(search.option_count):
        count += 1 if search.allowed[option] else 0
    if count == 0:
        search.allowed[0] = True
    return max(count, 1)


@routine
def _expand(search: Search, node: int, slot: int) -> None:
    find_options(search, slot)
    last: int = 0
    for option in range(search.option_count):
        if search.allowed[option]:
            child: int = _try_option(search, node, slot, option, 0)
            if search.drew_dice:
                search.has_chance = True
                chance: int = _new_node(search, option)
                search.teams[chance] = CHANCE
                search.children[chance] = child
                _sample(search, node, slot, chance)
                _average(search, chance)
                child = chance
            if last > 0:
                search.siblings[last] = child
            else:
                search.children[node] = child
            last = child


@routine
def _most_promising(search: Search, node: int) -> int:
    """Give the open child with the highest worth, after a bonus for having had few visits."""
    bonus = search.exploration * sqrt(1.0 * search.visits[node])
    best: int = 0
    highest = 0.0
    child: int = search.children[node]
    while child > 0:
        if not search.is_closed[child]:
            score = worth(search, child, search.teams[node]) + bonus / (1 + search.visits[child])
            if best == 0 or score > highest:
                best = child
                highest = score
        child = search.siblings[child]
    return best


@routine
def _most_neglected(search: Search, chance: int) -> int:
    """Give the open outcome that has the fewest visits relative to its likelihood, or 0 if none is open."""
    best: int = 0
    highest = 0.0
    outcome: int = search.children[chance]
    while outcome > 0:
        score = search.samples[outcome] / (0.5 + search.visits[outcome])
        if score > highest and not search.is_closed[outcome]:
            best = outcome
            highest = score
        outcome = search.siblings[outcome]
    return best


@stage
def grow(search: Search) -> None:
    """Walk from the root to the most promising leaf, expand it, and update the values along the path."""
    node: int = 0
    slot: int = 1
    length: int = 0
    while True:
        search.path[length] = node
        length += 1
        search.visits[node] += 1
        if search.children[node] == 0:
            _expand(search, node, slot)
            break
        child: int = _most_promising(search, node)
        if search.teams[child] == CHANCE:
            search.path[length] = child
            length += 1
            search.visits[child] += 1
            _sample(search, node, slot, child)
            child = _most_neglected(search, child)
            if child == 0:
                break
        if search.held[slot + 1] != child:
            move(search, slot, search.options[child], search.starts[child])
            search.held[slot + 1] = child
        node = child
        slot += 1
    while length > 0:
        length -= 1
        if search.teams[search.path[length]] == CHANCE:
            _average(search, search.path[length])
        else:
            _maximise(search, search.path[length])
