"""One decision of a search, which may be spread over many calls and may take several trees.

Where the game hides something, each tree searches another deal, and an option's worth is its mean over the trees.
Otherwise one tree decides, unless it proves a win: further trees then look for a shorter win.

This is portable code: see exports/kernel_methods.py.
"""

from math import exp, floor

from evoarena.kernels.compiler import routine, stage
from evoarena.players.search.evaluating import evaluate
from evoarena.players.search.machine import redeal, set_dice
from evoarena.players.search.moving import HASTE, copy_on
from evoarena.players.search.tables import CHANCE, MOST_DEPTH, SLOTS, Search
from evoarena.players.search.tree import STARTS, best_child, find_options, grow, is_won, new_position, worth

DEAL_GROWTH = 2
"""Each deal gets this many positions more than the one before."""

TRUST = 1.0
"""In the final choice, an option's bonus is TRUST × `exploration` × its share of the visits."""


@stage
def _start_tree(search: Search) -> None:
    search.nodes = 0
    search.tree_began = search.positions
    for slot in range(SLOTS):
        search.held[slot] = -1
    copy_on(search, 0)
    if search.has_redeal:
        search.key = (search.key + 7919) % STARTS
        set_dice(search, search.key)
        redeal(search, 1, search.seats[0])
    new_position(search, 1, 0)


@routine
def _trusted_child(search: Search, node: int) -> int:
    """Give the child to play: the best one if its worth is proved, and else the best after a bonus for many visits."""
    best: int = best_child(search, node)
    if search.is_closed[best]:
        return best
    highest = 0.0
    best = 0
    child: int = search.children[node]
    while child > 0:
        share = 0.0 if search.is_closed[child] else 1.0 * search.visits[child] / search.visits[node]
        score = worth(search, child, search.teams[node]) + TRUST * search.exploration * share
        if best == 0 or score > highest:
            best = child
            highest = score
        child = search.siblings[child]
    return best


@routine
def _note_line(search: Search) -> None:
    """Fill `line` with the moves that the tree expects, up to the first move that dice decide."""
    search.line_length = 0
    node: int = 0
    while search.children[node] > 0 and search.teams[node] != CHANCE:
        node = _trusted_child(search, node)
        search.line[search.line_length] = search.options[node]
        search.line_length += 1
    search.best = search.line[0]
    for entry in range(search.width):
        search.verdict[entry] = search.values[entry]


@routine
def _note_best_mean(search: Search) -> None:
    best: int = -1
    for option in range(search.option_count):
        if search.measures[option] > 0 and search.is_option[option]:
            mean = search.worths[option] / search.measures[option]
            if best < 0 or mean > search.worths[best] / search.measures[best]:
                best = option
    search.best = search.best if best < 0 else best
    search.line[0] = search.best
    search.line_length = 1


@stage
def _collect_results(search: Search) -> None:
    """Take the results of the current tree. A tree that looked for a shorter win and found none adds nothing."""
    team: int = search.teams[0]
    if search.children[0] == 0:
        return
    if search.horizon == MOST_DEPTH:
        child: int = search.children[0]
        while child > 0:
            search.worths[search.options[child]] += worth(search, child, team)
            search.measures[search.options[child]] += 1
            child = search.siblings[child]
        if search.has_redeal:
            _note_best_mean(search)
        else:
            _note_line(search)
    elif is_won(search, 0, team):
        _note_line(search)
        search.worths[search.best] = worth(search, 0, team)
    search.trees += 1


@stage
def prepare(search: Search, limit: int) -> None:
    """Begin a search of about `limit` positions from the state in slot 0, whose seat and steps must be set.

    The search's dice depend only on the seed and on what the seat senses.
    """
    search.limit = limit
    search.positions = 0
    search.trees = 0
    search.is_done = False
    search.has_chance = search.has_redeal
    search.horizon = MOST_DEPTH
    search.line_length = 0
    search.choices = find_options(search, 0)
    search.factors[0] = 1.0
    for entry in range(search.width):
        search.gains[entry] = 0.0
    for option in range(search.option_count):
        search.best = option if search.allowed[option] else search.best
        search.is_option[option] = search.allowed[option]
        search.worths[option] = 0.0
        search.measures[option] = 0
    evaluate(search, 0)
    scrambled = abs(search.outputs[0]) * 65536.0
    search.key = (search.seed + floor(scrambled - STARTS * 1.0 * floor(min(scrambled / STARTS, 1e9)))) % STARTS
    _start_tree(search)
    for entry in range(search.width):
        search.estimate[entry] = search.values[entry]


@stage
def conclude(search: Search) -> None:
    """Stop thinking, and settle on the best option so far."""
    if not search.is_done:
        _collect_results(search)
        search.is_done = True


@routine
def _next_deal(search: Search, is_spent: bool) -> None:
    """Go on to another deal when this one has had its share. A search has at least sqrt(breadth) deals."""
    is_last: bool = is_spent and (search.trees + 1) * (search.trees + 1) >= search.breadth
    is_grown: bool = search.positions - search.tree_began > DEAL_GROWTH * search.trees
    if is_last:
        conclude(search)
    elif is_spent or is_grown or search.is_closed[0]:
        _collect_results(search)
        _start_tree(search)


@routine
def _seek_shorter_win(search: Search) -> None:
    depth: int = min(floor((1.0 - worth(search, 0, search.teams[0])) / HASTE + 0.5), search.horizon)
    if depth > 1:
        _collect_results(search)
        search.horizon = depth - 1
        _start_tree(search)
    else:
        conclude(search)


@stage
def advance(search: Search, positions: int) -> bool:
    """Search about `positions` more positions, and give whether the search is done.

    How a search is split into calls does not change its result.
    """
    pause: int = search.positions + positions
    while not search.is_done and search.positions < pause:
        grow(search)
        is_spent: bool = search.positions >= search.limit or search.choices == 1
        if search.has_redeal:
            _next_deal(search, is_spent)
        elif not is_spent and is_won(search, 0, search.teams[0]):
            _seek_shorter_win(search)
        elif is_spent or search.is_closed[0]:
            conclude(search)
    return search.is_done


@routine
def _softmax_weight(search: Search, option: int, highest: float, temperature: float) -> float:
    if search.measures[option] == 0 or not search.is_option[option]:
        return 0.0
    return exp(min(search.worths[option] / search.measures[option] - highest, 0.0) / temperature)


@stage
def plausible_option(search: Search, temperature: float, share: float) -> int:
    """Give the best option. At a temperature above 0, sample from the softmax of the worths instead.

    `share` is the random number for that, from 0 up to 1.
    """
    if temperature == 0.0:
        return search.best
    highest = search.worths[search.best] / max(search.measures[search.best], 1)
    total = 0.0
    for option in range(search.option_count):
        total += _softmax_weight(search, option, highest, temperature)
    left = share * total
    for option in range(search.option_count):
        left -= _softmax_weight(search, option, highest, temperature)
        if left < 0.0:
            return option
    return search.best
