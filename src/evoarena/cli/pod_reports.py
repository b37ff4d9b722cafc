"""What the pod commands print about a match."""

from typing import TYPE_CHECKING

from evoarena.cli.output import print_table, say

if TYPE_CHECKING:
    from evoarena.pods import MatchResult


def report_match(result: "MatchResult", more: str = "--games, or --until-sure") -> None:
    order = sorted(range(len(result.bots)), key=lambda bot: -result.wins[bot])
    print_table(
        ["bot", "wins", "win rate", "95% interval", "Elo", "late", "slowest"],
        (
            [
                *(result.bots[bot], str(result.wins[bot]), f"{result.win_rates[bot]:.1%}"),
                *("{:.0%} to {:.0%}".format(*result.intervals[bot]), "{:+.0f} ± {:.0f}".format(*result.ratings[bot])),
                *(str(result.timeouts[bot]), f"{result.slowest_ms[bot]:.0f} ms"),
            ]
            for bot in order
        ),
    )
    if result.repeats:
        say(
            f"{result.repeats} of {result.games} games are not counted in the intervals, ratings and verdict, since "
            "the bots repeat their games on the same map. Leave out --map to draw a new map for each pair of games."
        )
    if result.better is not None:
        say(f"After {result.games} games, {result.bots[result.better]} is better.")
    elif result.are_even:
        say(f"After {result.games} games, neither is better by as much as winning 60% of them.")
    elif len(order) == 2 and not result.doubt:
        say(f"After {result.games} games, it is too close to call{'' if result.repeats else f'; play more {more}'}.")
    if result.interrupted:
        say(f"Stopped after {result.games} games.")
