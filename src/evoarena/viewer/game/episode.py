"""One episode of a game on its worker, with a player in each seat that no person has."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.games.batch import Batch, Flags
from evoarena.games.canvas import Canvas
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Numbers, Played, seated
from evoarena.kernels.lanes import Floats
from evoarena.players.contestants import SeatPlayer
from evoarena.viewer.game.seat_mind import knocked_out
from evoarena.viewer.stream import Json

_LARGEST_PICTURE = (1280, 1280)


class Moment(NamedTuple):
    """The state of an episode between two steps. Each array has a row for each seat, except `team_returns`.

    `actions` and `rewards` are those of the previous step. A seat that does not act keeps the `senses` and `allowed` of
    its last decision. `winner` is a team. It is None until the end, in a draw, and in a game that nobody wins.
    """

    steps: int
    is_over: bool
    returns: Numbers
    team_returns: Numbers
    winner: int | None
    acting: Flags
    senses: Floats
    allowed: Flags
    actions: Floats
    rewards: Numbers


class Episode:
    def __init__(self, game: Game, seed: int) -> None:
        self.seed = seed
        self.places: dict[int, dict[int, tuple[float, float, float] | None]] = {}  # a cache for thoughts.py
        self._players: dict[int, SeatPlayer] = {}
        self._agents: dict[int, Agent] = {}
        self.batch = batch = game.batch(1, is_drawn=True)
        batch.reset(np.zeros(1, np.int64), np.array([seed]))
        self._senses = np.zeros((game.spec.players, len(game.spec.senses)), np.float32)
        self._allowed = np.ones((game.spec.players, game.spec.options), bool)

    def seat(self, players: Mapping[int, Contestant]) -> None:
        """Give some seats to new players, whose memories are empty."""
        for seat, who in players.items():
            self._players[seat] = SeatPlayer(self.batch, who, seat, self.seed)
            if isinstance(agent := seated(self.batch.spec, who, seat).who, Agent):
                self._agents[seat] = agent

    def observe(self) -> Moment:
        """The current moment. As in training, a game that is over is not asked for senses or legal moves."""
        batch = self.batch
        if batch.faults:
            raise InputError(batch.faults[0])
        if (acting := batch.acting[0].copy()).any():
            self._senses = np.where(acting[:, None], batch.senses()[0], self._senses)
            self._allowed = np.where(acting[:, None], batch.legal()[0], self._allowed)
        played = _played(batch)
        teams = range(batch.spec.team_count if batch.is_over[0] and batch.spec.is_contest else 0)
        return Moment(
            steps=int(batch.steps[0]),
            is_over=bool(batch.is_over[0]),
            returns=batch.returns[0].copy(),
            team_returns=np.append(played.own, played.others),
            winner=next((team for team in teams if played.seen_by(team).outcomes[0, 0] > 0), None),
            acting=acting,
            senses=self._senses,
            allowed=self._allowed,
            actions=batch.actions[0].copy(),
            rewards=batch.rewards[0].copy(),
        )

    def step(self, given: Mapping[int, Floats], blind: Sequence[str]) -> Moment:
        """Take one step. `given` has the actions of some seats, and `blind` names the agents' switched-off senses.

        The player of a given seat still decides, so that its memory and its random numbers advance as usual.
        """
        batch = self.batch
        for seat, agent in self._agents.items() if blind else ():
            batch.senses()[0, seat] = knocked_out(self._senses[seat], agent, batch.spec, blind)
        for seat, player in self._players.items():
            if not (seat in given and seat in self._agents and self._agents[seat].think):  # a search keeps no state
                player.decide(batch, batch.actions)
        for seat, actions in given.items():
            batch.actions[0, seat] = actions
        batch.step()
        if not batch.faults and not np.isfinite(batch.rewards).all():
            raise InputError(f"the game gave a reward that is not finite at step {batch.steps[0]}")
        return self.observe()

    def click(self, x: float, y: float) -> int:
        return self.batch.click(0, x, y)

    def draw(self) -> Json | None:
        picture = self.batch.draw(0)
        if picture is None:
            return None
        if isinstance(picture, Canvas):
            return {"shapes": picture.shapes, "bounds": picture.bounds}
        if picture.ndim != 3 or picture.shape[2] not in (3, 4) or not picture.size:
            raise InputError(f"expected a picture of shape (height, width, 3), and the game drew {picture.shape}")
        (image := Image.fromarray(picture)).thumbnail(_LARGEST_PICTURE)
        image.save(file := io.BytesIO(), "png", compress_level=1)
        return {"png": base64.b64encode(file.getvalue()).decode()}


def _played(batch: Batch) -> Played:
    winners = batch.winners[None] if batch.spec.has_winner else None
    return Played(batch.spec.teams, np.zeros(1, np.int64), batch.returns[None], batch.steps[None], winners)
