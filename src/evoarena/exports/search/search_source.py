"""An agent's search as a class of portable code: the search's kernels, plus methods that replace machine.py."""

import textwrap
from typing import Any

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.tuple_encoder import UNIT_STEP
from evoarena.exports.classes import PortableClass
from evoarena.exports.kernel_methods import kernel_methods
from evoarena.exports.portable import Constant
from evoarena.exports.search.replays import DICE_APART, TEST_THINK
from evoarena.games.spec import Spec
from evoarena.kernels.records import arrays_of, dtype_of
from evoarena.players.search import evaluating, layout, moving, thinking, tree
from evoarena.players.search.tables import SLOTS, Search
from evoarena.players.search.tree import STARTS

_HIGH = 2**26  # two sums share a double as low + _HIGH * high; this is over twice any sum
_KINDS = {"f4": "Floats", "f8": "Doubles", "i4": "Ints", "b1": "Flags"}
_SCALARS = {"f8": "float", "i8": "int", "b1": "bool"}
_WRITTEN_OUT = "units", "sense_count", "tuple_count", "option_count", "table_rows"  # so that loops have known lengths

_RULES = """
class Rules:
    def __init__(self, game: Game, players: int) -> None: ...
    def set_dice(self, start: int) -> None: ...
    def has_drawn(self) -> bool: ...
    def take(self, state: Position) -> None: ...
    def reset(self, slot: int) -> None: ...
    def copy(self, source: int, target: int) -> None: ...
    def acts(self, slot: int, seat: int) -> bool: ...
    def legal(self, slot: int, seat: int, allowed: Flags) -> None: ...
    def sense(self, slot: int, seat: int, senses: Floats) -> None: ...
    def act(self, slot: int, seat: int, option: int, rewards: Doubles) -> bool: ...
    def winner(self, slot: int) -> int: ...
    def redeal(self, slot: int, seat: int) -> None: ...
    def describe(self, episode: int, step: int, what: str, found: float, expected: float) -> str: ...
"""

_TEMPLATE = '''
class Search:
    """The agent's search, which looks ahead with your game's own rules. One Search can serve every player.

    `think` is the number of positions to search for each move. Pass 0 for the default of {think:,}.
    """

    def __init__(self, game: Game, think: int) -> None:
        think = think if think > 0 else {think}
        self._rules: Rules = Rules(game, {players})
        self._think: int = think
        self._chance: Chance = Chance()
        self._dial: Dial = Dial()
        self._dial.set_strength({strength!r})
        self._share: float = 0.0
{fields}
        self._is_done = True
        self._forget_positions()

    def set_seed(self, number: int) -> None:
        """Seed the search's guesses at hidden information and chance. A seed works the same in every language."""
        require(number >= 0, "a seed is 0 or more")
        self._seed = number % {starts}
        self._chance.set_seed(1.0 * number)

    def set_strength(self, strength: float) -> None:
        """Set how well the search plays, from 0 to 1; see the class Dial."""
        self._dial.set_strength(strength)

    def decide(self, state: Position, player: int, steps: int) -> int:
        """Search, and return the option for `player`, whose turn it must be.

        `steps` is the number of times that the game has called `act` in this episode.
        """
        self.begin(state, player, steps)
        while not self.advance(100000):
            continue
        return self.best_option()

    def begin(self, state: Position, player: int, steps: int) -> None:
        """Start a search that is spread over several frames. The arguments are as for `decide`.

        Call `advance` until it returns true, or `conclude` to stop early. Then read `best_option`.
        """
        self._rules.take(state)
        require(player >= 0 and player < {players} and self._rules.acts(0, player), "it is not that player's turn")
        self._seats[0] = player
        self._steps[0] = steps if steps > 0 else 0
        self._share = self._chance.uniform()
        self._prepare(self._dial.positions(self._think))

    def best_option(self) -> int:
        """The option that the search chose. Below full strength, it may be only nearly the best."""
        return self._plausible_option(self._dial.search_temperature(), self._share)

    def option_value(self, option: int) -> float:
        """The finished search's estimate of an allowed option's value to the player's team."""
        return self._worths[option] / max(self._measures[option], 1)

    def has_used_dice(self) -> bool:
        """Whether the search has used random numbers, so that its result depends on the seed."""
        return self._has_chance

    def positions_seen(self) -> int:
        return self._positions

    def self_test(self) -> str:
        """Replay recorded episodes through your rules. Returns the first difference from evoarena, or "" if none."""
        seed_before: int = self._seed
        self._seed = 0
        episode: int = 0
        difference: str = ""
        row: int = 0
        while row < len(self._TEST_STEPS) and difference == "":
            if self._TEST_STEPS[row] == 0:
                episode += 1
                self._rules.set_dice({dice_apart} * row + {dice_apart} // 2)
                self._rules.reset({slots})
            difference = self._test_decision(episode, row)
            if difference == "":
                difference = self._test_step(episode, row)
            row += 1
        self._seed = seed_before
        return difference

    def _test_decision(self, episode: int, row: int) -> str:
        step: int = self._TEST_STEPS[row]
        seat: int = self._acting_seat({slots})
        if seat != self._TEST_SEATS[row]:
            return self._rules.describe(episode, step, "the acting seat", seat, self._TEST_SEATS[row])
        detail: int = self._TEST_DETAILS[row]
        if detail < 0:
            return ""
        self._sense({slots}, seat)
        for index in range({senses}):
            expected = self._TEST_SENSES[detail * {senses} + index]
            if not abs(self._senses[index] - expected) <= 0.0001 * (1.0 + abs(expected)):
                return self._rules.describe(episode, step, self._SENSE_NAMES[index], self._senses[index], expected)
        self._find_allowed({slots}, seat)
        for option in range({options}):
            flag: int = 1 if self._allowed[option] else 0
            if flag != self._TEST_ALLOWED[detail * {options} + option]:
                return self._rules.describe(episode, step, self._FLAG_NAMES[option], flag, 1 - flag)
        return ""

    def _test_step(self, episode: int, row: int) -> str:
        """Check one step. The search's choice is compared only at the end, since faulty rules would mislead it."""
        step: int = self._TEST_STEPS[row]
        seat: int = self._TEST_SEATS[row]
        if self._TEST_DETAILS[row] >= 0:
            self._rules.copy({slots}, 0)
            self._seats[0] = seat
            self._steps[0] = step
            self._prepare({test_think})
            self.advance(100000)
            if self._test_decision(episode, row) != "":
                return self._rules.describe(episode, step, "whether a search through `copy` changes the state", 1, 0)
        self._rules.set_dice({dice_apart} * (row + 1))
        is_over: int = 1 if self._act({slots}, seat, self._TEST_MOVES[row]) else 0
        if is_over != self._TEST_ENDS[row]:
            return self._rules.describe(episode, step, "whether the game is over", is_over, 1 - is_over)
        for player in range({players}):
            expected = self._TEST_REWARDS[row * {players} + player]
            if not abs(self._rewards[player] - expected) <= 0.0001 * (1.0 + abs(expected)):
                return self._rules.describe(episode, step, "a reward", self._rewards[player], expected)
        if is_over > 0 and self._has_winner and self._winner({slots}) != self._TEST_WINNERS[row]:
            return self._rules.describe(episode, step, "the winner", self._winner({slots}), self._TEST_WINNERS[row])
        self._choices_made[row] = self._best
        return self._compare_choices() if row == len(self._TEST_STEPS) - 1 else ""

    def _compare_choices(self) -> str:
        episode: int = 0
        for row in range(len(self._TEST_STEPS)):
            step: int = self._TEST_STEPS[row]
            episode += 1 if step == 0 else 0
            detail: int = self._TEST_DETAILS[row]
            if detail >= 0 and self._choices_made[row] != self._TEST_CHOICES[detail]:
                what: str = "the search's option, which depends on rules that no episode has met,"
                return self._rules.describe(episode, step, what, self._choices_made[row], self._TEST_CHOICES[detail])
        return ""

{kernels}

    def _copy_state(self, source: int, target: int) -> None:
        self._rules.copy(source, target)

    def _set_dice(self, start: int) -> None:
        self._rules.set_dice(start)

    def _has_drawn(self) -> bool:
        return self._rules.has_drawn()

    def _acting_seat(self, slot: int) -> int:
        for seat in range({players}):
            if self._rules.acts(slot, seat):
                return seat
        return -1

    def _find_allowed(self, slot: int, seat: int) -> None:
        for option in range({options}):
            self._allowed[option] = True
        self._rules.legal(slot, seat, self._allowed)

    def _sense(self, slot: int, seat: int) -> None:
        senses: Floats = self._senses
        for index in range({senses}):
            senses[index] = 0.0
        self._rules.sense(slot, seat, self._senses)

    def _act(self, slot: int, seat: int, option: int) -> bool:
        for player in range({players}):
            self._rewards[player] = 0.0
        return self._rules.act(slot, seat, option, self._rewards)

    def _winner(self, slot: int) -> int:
        return self._rules.winner(slot)

    def _redeal(self, slot: int, seat: int) -> None:
        self._rules.redeal(slot, seat)

    def _list_altered(self, seat: int) -> int:
        senses: Floats = self._senses
        seen: Floats = self._seen
        count: int = 0
        for index in range({senses}):
            if senses[index] != seen[seat * {senses} + index]:
                self._altered[count] = index
                count += 1
        return count

    def _clear_sums(self, seat: int) -> None:
        for pair in range({pairs}):
            self._sums[seat * {pairs} + pair] = 0.0

    def _add_row(self, seat: int, row: int) -> None:
        for pair in range({pairs}):
            self._sums[seat * {pairs} + pair] += self._TABLE[row * {pairs} + pair]

    def _swap_rows(self, seat: int, count: int) -> None:
        """Update the seat's sums for the rows that changed, eight sums at a time so that they stay in registers.

        Each number in the table and in the sums packs two units, as low + {high} * high.
        """
        table: Doubles = self._TABLE
        sums: Doubles = self._sums
        rows: Ints = self._rows
        wanted: Ints = self._wanted_rows
        changed: Ints = self._changed
        for block in range({blocks}):
            at: int = seat * {pairs} + 8 * block
{load_sums}
            for index in range(count):
                added: int = wanted[changed[index]] * {pairs} + 8 * block
                removed: int = rows[changed[index]] * {pairs} + 8 * block
{swap_sums}
{store_sums}
        for index in range(count):
            rows[changed[index]] = wanted[changed[index]]

    def _weighed_sums(self, seat: int, output: int) -> float:
        """One output's weighted sum of relu(unit). x + |x| is twice relu(x), and needs no branch."""
        sums: Doubles = self._sums
        head: Doubles = self._HEAD
        total = 0.0
        for pair in range({pairs}):
            high = 1.0 * floor(sums[seat * {pairs} + pair] / {high}.0 + 0.5)
            low = sums[seat * {pairs} + pair] - {high}.0 * high
            at: int = 2 * (output * {pairs} + pair)
            total += (low + abs(low)) * head[at] + (high + abs(high)) * head[at + 1]
        return 0.5 * total
'''


def _eight(pattern: str, depth: int) -> str:
    return textwrap.indent("\n".join(pattern.format(n) for n in range(8)), "    " * depth)


def _fields(spec: Spec, sizes: dict[str, int], constants: dict[str, Any], kernels: str) -> list[str]:
    """Each field of `Search` that the kernels use, with its first value."""
    nodes = f"2 * think + {layout.spare_nodes(spec) + 2 * TEST_THINK}"
    elements = arrays_of(Search)
    lengths = sizes | dict.fromkeys(layout.NODE_TABLES, nodes) | {"values": f"({nodes}) * {constants['width']}"}
    fields = []
    for name, (dtype, *_) in (dtype_of(Search).fields or {}).items():
        if name in lengths:
            kind = _KINDS[elements[name].str[1:]]
            fields.append(f"self._{name}: {kind} = {kind.lower()}({lengths[name]})")
        elif name not in elements and f"self._{name}" in kernels:
            fields.append(f"self._{name}: {_SCALARS[dtype.str[1:]]} = {dtype.type(constants.get(name, 0)).item()!r}")
    return fields


def search_classes(agent: Agent, spec: Spec, tests: dict[str, Any]) -> list[PortableClass]:
    """The class Search, and the declaration of the class Rules, which is written by hand. `tests` are the replays."""
    value = agent.network.value
    assert value is not None
    weights = value.weights(agent.genome.reshape(-1, agent.network.genes))
    constants = layout.constants_of(spec, value, weights, agent.roles)
    tables = {name: table for name, table in constants.items() if isinstance(table, np.ndarray)}
    known = {name: f"self._{name.upper()}" for name in tables} | {name: str(constants[name]) for name in _WRITTEN_OUT}
    kernels = kernel_methods([thinking, tree, moving, evaluating], "search", ["advance", "conclude"], known)
    fields = _fields(spec, layout.sizes_of(spec, value), constants, kernels)
    fields += [f"self._sums: Doubles = doubles({spec.players * value.encoder.units // 2})"]
    fields += [f"self._choices_made: Ints = ints({len(tests['_TEST_STEPS'])})"]
    source = _TEMPLATE.format(
        think=agent.think,
        strength=float(agent.strength),
        players=spec.players,
        senses=len(spec.senses),
        options=spec.options,
        pairs=value.encoder.units // 2,
        blocks=value.encoder.units // UNIT_STEP,
        high=_HIGH,
        slots=SLOTS,
        starts=STARTS,
        dice_apart=DICE_APART,
        test_think=TEST_THINK,
        fields=textwrap.indent("\n".join(fields), " " * 8),
        kernels=textwrap.indent(kernels, " " * 4),
        load_sums=_eight("sum{0} = sums[at + {0}]", 3),
        swap_sums=_eight("sum{0} += table[added + {0}] - table[removed + {0}]", 4),
        store_sums=_eight("sums[at + {0}] = sum{0}", 3),
    )
    held: dict[str, Constant] = {
        **{
            f"_{name.upper()}": table.astype(float if table.dtype.kind == "f" else np.int64)
            for name, table in tables.items()
        },
        "_HEAD": weights.head.astype(float),
        "_TABLE": weights.table.reshape(-1, 2).astype(float) @ [1, _HIGH],
        "_SENSE_NAMES": [f"the sense '{name}'" for name in spec.senses],
        "_FLAG_NAMES": [f"whether '{name}' is allowed" for name in spec.outputs],
        **tests,
    }
    return [PortableClass(source, held), PortableClass(_RULES, is_foreign=True)]
