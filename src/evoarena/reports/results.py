"""What a report holds. Each `Estimate` has a 95% interval."""

from dataclasses import dataclass, field
from pathlib import Path

from evoarena.display import displayed
from evoarena.intervals import Estimate


@dataclass(frozen=True)
class Finding:
    """A problem that the report found.

    `kind` is seat_advantage, dominant_action, unused_action, timeouts, loses_to_script or exploitable. `subject` names
    the seats, action or player that the finding is about, and `estimate` is the figure that `text` quotes.
    """

    kind: str
    subject: str
    estimate: Estimate
    text: str
    advice: str


@dataclass(frozen=True)
class Comparison:
    """The agent compared with another player. `lead` is the agent's score minus the other's.

    If `have_met`, the two played each other, and a score is the mean points: 1 for a win and ½ for a draw. Otherwise
    each played the same seats and episodes by itself. `side` then names those seats' roles, if the game has several.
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
    """The results of a seat, or of a role's seats, in self-play. `win_share` is None in a game that nobody wins."""

    role: str | None
    team: int | None
    mean_return: float
    return_interval: tuple[float, float]
    win_share: float | None
    win_interval: tuple[float, float] | None


@dataclass(frozen=True)
class ActionFigures:
    """How the agent uses one option of a choice, or one continuous value.

    For an option, `share` is how often the agent took it, among the decisions that allowed both it and another option.
    For a value, `share` is the mean distance from the middle of its range, from 0 to 1. `ban_cost` is the score that
    the agent loses without the option, or with the value held at its middle.
    """

    name: str
    role: str | None
    is_option: bool
    share: Estimate
    ban_cost: Estimate | None


@dataclass(frozen=True)
class CounterPlayer:
    """A player that was trained against the frozen agent. `gain` is `score` minus the `usual_score` of its seats."""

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
    """The result of `report`.

    `seats`, `roles`, `draws`, `timeouts` and `episode_steps` come from `episodes` episodes in which the agent plays
    itself. `measure` says what a score is: "points" or "return". If the game `is_for_stakes`, the points grow with
    the margin of a win. `notes` says what was left out or simplified, and why.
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
    is_for_stakes: bool = False
