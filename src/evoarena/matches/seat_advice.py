"""Signs in random play that a game has teams or roles which it does not declare."""

from collections.abc import Iterator

import numpy as np

from evoarena.games.rounds import Played
from evoarena.games.spec import Spec

_APART = 2.0  # two seats differ if their mean returns are this many times the sum of their standard deviations apart


def seat_advice(spec: Spec, played: Played) -> Iterator[str]:
    """Yield advice on declaring teams or roles. `played` must have random play in every seat."""
    returns = played.returns[0][np.isfinite(played.returns[0]).all(axis=1)].T
    if spec.players == 1 or not returns.any():
        return
    kinds: dict[bytes, int] = {}
    teams = [
        kinds.setdefault((own + 0.0).tobytes() if np.ptp(own) else bytes([n]), len(kinds))
        for n, own in enumerate(returns)
    ]
    if spec.team_count == spec.players > len(kinds) and not spec.has_winner:
        together = [[seat for seat, own in enumerate(teams) if own == team] for team in range(len(kinds))]
        listed = ", and so do ".join(" and ".join(map(str, seats)) for seats in together if len(seats) > 1)
        first, comma, rest = listed.partition(",")
        yield (
            f"In random play, seats {first} always earn the same{comma}{rest}. As it is, each seat plays against all "
            f"others, and partners who win together count as drawn. If they are partners, declare teams={teams}."
        )
    low, high = returns.mean(axis=1).argmin(), returns.mean(axis=1).argmax()
    is_apart = returns[high].mean() - returns[low].mean() > _APART * (returns[high].std() + returns[low].std())
    if is_apart and not spec.roles and spec.team_count > 1:
        yield (
            f"In random play, seat {high} earns {returns[high].mean():.3g} and seat {low} earns "
            f"{returns[low].mean():.3g}. As it is, one network plays every seat and the highest return wins. If the "
            "seats have different jobs, declare roles with a name for each seat, as in roles=['hunter', 'prey']."
        )
