"""A batch of episodes whose states are in a host."""

import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from evoarena.errors import InputError
from evoarena.games.batch import Batch, Flags, Indices, Picture, SearchRules
from evoarena.games.canvas import Canvas
from evoarena.games.hosted import stepping
from evoarena.games.hosted.host import Host, Messages
from evoarena.games.hosted.protocol import NO_SLOT, Command, Sizes
from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import Floats

if TYPE_CHECKING:
    from evoarena.games.hosted.hosted_game import HostedGame

_SHAPES = "view", "rect", "circle", "line", "text"


def _release(host: Host, user: int, slots: list[int]) -> None:
    host.return_slots(slots)
    host.users.discard(user)


class HostedBatch(Batch):
    """Episodes in a host. One request resets or steps them all, and the reply has their next senses and legal moves."""

    def __init__(self, game: "HostedGame", count: int) -> None:
        super().__init__(game.spec, count)
        self.game = game
        self.dice = np.zeros(count, np.uint64)
        self._listed = np.zeros(count, np.int64)
        self._attach_to(game.hosts.lend(id(self)))
        if self.host.description.has_physics:
            self.host.ask(Command.FREE, self._messages, 0)

    def _attach_to(self, host: Host) -> None:
        slots = host.take_slots(self.count)
        host.users.add(id(self))
        self.host = host
        self.slots = np.array(slots, np.int64)
        self._messages = Messages(Sizes.of(self.spec), self.count * (self.spec.players if self.spec.scripted else 1))
        self._requests, self._replies = (
            rows.view(np.uint64).reshape(len(rows), -1) for rows in (self._messages.rows, self._messages.observations)
        )
        self._closing = weakref.finalize(self, _release, host, id(self), slots)

    def close(self) -> None:
        self._closing()

    def _ask(self, command: Command, episodes: Any, argument: int = 0, **fields: Any) -> Any:
        """Send a row for each of the episodes."""
        rows = self._messages.rows[: len(episodes)]
        for name, values in ({"slot": self.slots[episodes], "source": NO_SLOT, "is_last": 0} | fields).items():
            rows[name] = values
        return self.host.ask(command, self._messages, len(rows), argument)

    def _take_senses(self, episodes: Indices) -> None:
        faulty = stepping.take_senses(self._replies, episodes, self.acting, self._senses, self._legal)
        if faulty != stepping.NO_FAULT:
            seat, sense = np.argwhere(~np.isfinite(self._senses[faulty]))[0]
            raise InputError(
                f"the sense '{self.spec.senses[sense]}' of seat {seat} is {self._senses[faulty, seat, sense]} at step "
                f"{self.steps[faulty] + 1} of an episode, and must be a finite number"
            )

    def _reset(self, episodes: Indices) -> None:
        self._ask(Command.RESET, episodes, dice=self.seeds[episodes].view(np.uint64))
        self.dice[episodes] = self._replies[: len(episodes), 0]
        self._take_senses(episodes)

    def _act(self) -> None:
        count = stepping.request_steps(
            self._requests, self._listed, self.slots, self.dice, self.is_over, self.steps, self.max_steps,
            self.acting, self.actions, self.rewards,
        )  # fmt: skip
        if not count:
            return
        self.host.ask(Command.ACT, self._messages, count)
        listed = self._listed[:count]
        stepping.take_outcomes(
            self._replies, listed, self.dice, self.is_over, self.is_cut, self.steps, self.max_steps,
            self.winners, self.rewards, self.returns,
        )  # fmt: skip
        self._take_senses(listed)
        if self.spec.has_winner and not -1 <= self.winners.min() <= self.winners.max() < self.spec.team_count:
            raise InputError(f"winner must give a team from 0 to {self.spec.team_count - 1}, or −1 for a draw")

    def _detach(self) -> None:
        if reason := self.game.copy_obstacle:
            raise InputError(f"{self.spec.name} cannot be copied, since {reason}")
        originals = self.slots
        begun = np.flatnonzero(self.serials)
        self._attach_to(self.host)
        self._ask(Command.COPY, begun, source=originals[begun], is_last=self.is_over[begun])

    def script(self, name: str, seats: Flags, dice: Dice, actions: Floats) -> None:
        episodes, players = np.nonzero(seats)
        self._ask(
            Command.SCRIPT, episodes, self.spec.scripted.index(name), seat=players, dice=dice[seats], actions=-0.0
        )
        rows = self._messages.rows[: len(episodes)]
        dice[seats] = rows["dice"]
        actions[seats] = rows["actions"][:, : len(self.spec.actions)]

    def redeal(self, seats: Flags, dice: Dice) -> None:
        episodes, players = map(np.ascontiguousarray, np.nonzero(seats))
        self._ask(Command.REDEAL, episodes, seat=players, dice=dice[seats])
        dice[seats] = self._replies[: len(episodes), 0]
        self._take_senses(episodes)

    def search_rules(self) -> SearchRules | str:
        return self.game.search_rules()

    def draw(self, episode: int) -> Picture:
        if not self.game.has("draw"):
            return None
        canvas = Canvas()
        for call in self._ask(Command.DRAW, [episode]):
            try:
                getattr(canvas, _SHAPES[_SHAPES.index(call[0])])(*call[1:])
            except (TypeError, ValueError, IndexError) as error:
                raise InputError(f"draw fails at {call!r:.100}: {error}") from None
        return canvas

    def click(self, episode: int, x: float, y: float) -> int:
        if not self.spec.has_click:
            return -1
        self._messages.rows["actions"][0, :2] = x, y
        return self._clicked(self._ask(Command.CLICK, [episode]))
