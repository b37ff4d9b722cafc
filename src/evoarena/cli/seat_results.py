"""The table of results by seat and role, for `eval` and `roster`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from evoarena.cli.output import print_table, say

if TYPE_CHECKING:
    from evoarena.matches.evaluation import SeatResult


def print_seats(seats: Sequence["SeatResult"], roles: Mapping[str, "SeatResult"], opponent: str | None) -> None:
    """Print a row for each seat, and one for each role that has several seats."""
    rows = {f"seat {number}" + f" ({seat.role})" * bool(seat.role): seat for number, seat in enumerate(seats)}
    rows |= {f"each {name}": role for name, role in roles.items() if sum(seat.role == name for seat in seats) > 1}
    columns = {"mean return": "mean_return", "par": "par", "won": "wins", "drawn": "draws", "lost": "losses"}
    columns |= {"won at par": "par_wins"}
    shown = {title: key for title, key in columns.items() if any(getattr(row, key) is not None for row in seats)}
    print_table(
        ["", *shown],
        (
            [name + ", a stand-in" * (not row.is_tested), *(_cell(row, key) for key in shown.values())]
            for name, row in rows.items()
        ),
    )
    if "par" in shown:
        say(f"Par is what {opponent} gets there in the same episodes, when it plays every seat.")


def _cell(row: "SeatResult", key: str) -> str:
    if (value := getattr(row, key)) is None:
        return ""
    if key == "par_wins":
        return f"{value:.0%}"
    return f"{value} ({value / max(row.episodes, 1):.0%})" if isinstance(value, int) else f"{value:.4g}"
