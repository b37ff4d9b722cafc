"""A match's games in pairs, one from each side of a map, and which of the pairs count as observations."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from evoarena import seeds
from evoarena.worlds.pods.sim.maps import Checkpoints, draw_map


class Fixture(NamedTuple):
    """A game that is to be played. `sides` are the bots' indices by team, and a pair's games share a `round`."""

    number: int
    round: int
    sides: tuple[int, int]
    checkpoints: Checkpoints
    seed: int


class GameOutcome(NamedTuple):
    """`winner` is a bot's index. `trajectory` is a hash of where the pods were on every turn."""

    fixture: Fixture
    winner: int
    trajectory: int
    is_forfeit: bool


def draw_fixtures(bots: int, games: int, maps: list[Checkpoints], seed: int) -> list[Fixture]:
    """Schedule `games` between every two bots. They take `maps` in turn, or random maps if none is given."""
    fixtures: list[Fixture] = []
    for game in range(games):
        round_ = game // 2
        rng = seeds.stream(seed, "match", round_)
        checkpoints = maps[round_ % len(maps)] if maps else draw_map(rng)
        bot_seed = int(rng.integers(2**62))
        for a, b in itertools.combinations(range(bots), 2):
            fixtures.append(Fixture(len(fixtures) + 1, round_, (b, a) if game % 2 else (a, b), checkpoints, bot_seed))
    return fixtures


class Duel:
    """The pairs of games between two bots that count as observations.

    A pair's margin is 1 if the bot with the lower index won both games, −1 if it lost both, and 0 if they were split.
    Once a pair repeats an earlier one move for move, its map is spent: no later pair on that map counts. Counting just
    the pairs that differ would favour whichever bot gains when the usual game goes astray.
    """

    def __init__(self) -> None:
        self.margins: list[int] = []
        self.margins_without_forfeits: list[int] = []
        self.repeats = 0
        """The number of games that are not counted, since their map is spent."""
        self.spent_maps: set[Checkpoints] = set()
        self._seen_pairs: set[tuple[Checkpoints, int, int]] = set()
        self._unpaired: dict[int, GameOutcome] = {}

    def add(self, outcome: GameOutcome) -> None:
        """Take the next game in the fixtures' order."""
        fixture = outcome.fixture
        if (first := self._unpaired.pop(fixture.round, None)) is None:
            self._unpaired[fixture.round] = outcome
            return
        pair = fixture.checkpoints, first.trajectory, outcome.trajectory
        if pair in self._seen_pairs or fixture.checkpoints in self.spent_maps:
            self.spent_maps.add(fixture.checkpoints)
            self.repeats += 2
            return
        self._seen_pairs.add(pair)
        margin = [first.winner, outcome.winner].count(min(fixture.sides)) - 1
        self.margins.append(margin)
        if not (first.is_forfeit or outcome.is_forfeit):
            self.margins_without_forfeits.append(margin)


def duels_of(bots: int, outcomes: Iterable[GameOutcome]) -> dict[tuple[int, int], Duel]:
    """The duel of every two bots, keyed by their indices with the lower first."""
    duels = {rivals: Duel() for rivals in itertools.combinations(range(bots), 2)}
    for outcome in sorted(outcomes, key=lambda outcome: outcome.fixture.number):
        sides = outcome.fixture.sides
        duels[min(sides), max(sides)].add(outcome)
    return duels
