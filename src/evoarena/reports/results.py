"""What a report holds. Each `Estimate` has a 95% interval."""

from dataclasses import dataclass, field
from pathlib import Path

from evoarena.display import displayed
from evoarena.intervals import Estimate


@dataclass(frozen=True)
class Finding:
    """`kind` is seat_advantage, dominant_action, unused_action, timeouts, loses_to_script or exploitable.

    `subject` names the seats, action or player that it is about, and `estimate` is the figure that `text` gives.
    """

    kind: str
    subject: str
    estimate: Estimate
    text: str
    advice: str


@dataclass(frozen=True)
class Comparison:
    """The agent and another player. `lead` is the agent's score less the other's.

    Where they can meet, a score is the points of a game between them: 1 for a win and ½ for a draw. Elsewhere it is
    each one's return in the same seats and episodes; `side` then names those seats' roles, if the game has several.
    """

    player: str
    side: str
    have_met: bool
    episodes: int
    agent_score: Estimate
    other_score: Estimate
    lead: Estimate


@dataclass(frozen=True)
class SeatFigures:
    """A seat, or a role's seats, when the agent plays itself. `win_share` is None in a game that nobody wins."""

    role: str | None
    team: int | None
    mean_return: float
    return_interval: tuple[float, float]
    win_share: float | None
    win_interval: tuple[float, float] | None


@dataclass(frozen=True)
class ActionFigures:
    """An option's `share` of the decisions that allowed it and another, or a value's mean distance from its middle.

    `ban_cost` is the score that the agent loses without the option, or with the value held at its middle.
    """

    name: str
    role: str | None
    is_option: bool
    share: Estimate
    ban_cost: Estimate | None


@dataclass(frozen=True)
class CounterPlayer:
    """A player that was trained against the frozen agent. `gain` is its score less the usual one of its seats."""

    seconds: float
    steps: int
    think: int
    side: str
    score: Estimate
    usual_score: Estimate
    gain: Estimate


@displayed
@dataclass(frozen=True)
class Report:
    """`seats`, `roles`, `draws`, `timeouts` and `episode_steps` are of `episodes` in which the agent plays itself.

    `measure` says what a score is, "points" or "return". `notes` has what was left out or simplified, and why.
    """

    game: str
    findings: list[Finding]
    measure: str
    episodes: int
    seats: list[SeatFigures]
    roles: dict[str, SeatFigures]
    draws: Estimate | None
    timeouts: Estimate
    episode_steps: Estimate
    opponents: list[Comparison]
    actions: list[ActionFigures]
    counter_players: list[CounterPlayer]
    notes: list[str] = field(default_factory=list)
    out: Path | None = None
