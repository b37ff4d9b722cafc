"""A report as text and tables, which the terminal and the page both show."""

from collections.abc import Iterator
from typing import NamedTuple

from evoarena.intervals import Estimate
from evoarena.reports.results import Report, SeatFigures

_MOST_ACTIONS = 40


class Table(NamedTuple):
    """A table and its bar chart. `bars` has a label and a figure for each bar, and `axis` labels the chart's axis.

    If `mark` is given, the chart has a line at that value.
    """

    title: str
    remark: str
    header: list[str]
    rows: list[list[str]]
    bars: list[tuple[str, Estimate]]
    axis: str
    mark: float | None = None


def verdict(report: Report) -> str:
    count = len(report.findings)
    return f"{report.game}: {count or 'no'} finding{'s' * (count != 1)}. Figures in brackets are 95% intervals."


def tables(report: Report) -> Iterator[Table]:
    style = ".0%" if report.measure == "points" else ".3g"
    yield _opponents(report, style)
    yield _seats(report)
    yield _actions(report, style)
    if report.counter_players:
        first = report.counter_players[0]
        yield Table(
            "A counter-player",
            f"It was trained against the frozen agent for {first.seconds:.0f} s, which was {first.steps:,} steps.",
            ["as", f"its {report.measure}", "usual there", "gain"],
            [
                [
                    one.side or "opponent",
                    f"{one.score:{style}}",
                    f"{one.usual_score.value:{style}}",
                    f"{one.gain:+{style}}",
                ]
                for one in report.counter_players
            ],
            [],
            "",
        )


def _opponents(report: Report, style: str) -> Table:
    names = [f"{one.player}, as {one.side}" if one.side else one.player for one in report.opponents]
    have_met = report.opponents[0].have_met
    episodes = report.opponents[0].episodes
    how = "against the agent, from every seat in turn" if have_met else "in the agent's seats, on the same episodes"
    points = " A win is one point, and a draw is half."
    if report.is_for_stakes:
        points = (
            " A draw is 50%, and a win by the usual margin 100%. A wider margin gives more, and the loser under 0%."
        )
    return Table(
        "Against other players",
        f"Each played {episodes:,} episodes {how}." + points * (report.measure == "points"),
        ["player", f"the agent's {report.measure}", f"the player's {report.measure}"],
        [
            [name, f"{one.agent_score:{style}}", f"{one.other_score:{style}}"]
            for name, one in zip(names, report.opponents, strict=True)
        ],
        [(name, one.agent_score if have_met else one.lead) for name, one in zip(names, report.opponents, strict=True)],
        "the agent's share of the points" if have_met else f"the agent's lead in {report.measure}",
        0.5 if have_met else 0,
    )


def _seats(report: Report) -> Table:
    def wins(one: SeatFigures) -> list[Estimate]:
        return [Estimate(one.win_share or 0, *one.win_interval)] if one.win_interval else []

    seats = {f"seat {n}" + f", {one.role}" * bool(one.role): one for n, one in enumerate(report.seats)}
    named = seats | {f"role {role}": one for role, one in report.roles.items()}
    returns = {name: Estimate(one.mean_return, *one.return_interval) for name, one in named.items()}
    episodes = f"{report.episodes:,} episode{'s' * (report.episodes > 1)}"
    draws = f"{report.draws:.0%} are draws and " if report.draws else ""
    return Table(
        "Against itself" if len(seats) > 1 else "By itself",
        f"Of {episodes}, {draws}{report.timeouts:.0%} reach the step limit. "
        f"An episode takes {report.episode_steps:.1f} steps.",
        ["", "mean return", *["wins"] * bool(report.draws)],
        [[name, f"{returns[name]:.3g}", *(f"{share:.0%}" for share in wins(one))] for name, one in named.items()],
        [(name, (wins(one) or [returns[name]])[0]) for name, one in seats.items() if len(seats) > 1],
        "share of wins" if report.draws else "mean return",
    )


def _actions(report: Report, style: str) -> Table:
    shown = sorted(report.actions, key=lambda one: (one.ban_cost is None, -one.share.value))[:_MOST_ACTIONS]
    named = {f"{one.role}: " * bool(one.role) + one.name: one for one in report.actions if one in shown}
    remark = "An option's share is of the decisions that allow it. " * any(one.is_option for one in shown)
    if not all(one.is_option for one in shown):
        remark += "A value's share is its mean distance from the middle of its range, where a ban holds it. "
    return Table(
        "Actions",
        remark + f"Only {len(shown)} of {len(report.actions):,} are shown." * (len(shown) < len(report.actions)),
        ["action", "share", f"{report.measure} lost by a ban"],
        [[name, f"{one.share:.1%}", f"{one.ban_cost:{style}}" if one.ban_cost else ""] for name, one in named.items()],
        [(name, one.share) for name, one in named.items()],
        "share",
    )
