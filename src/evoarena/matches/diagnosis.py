"""Why a run does not learn, as far as that can be seen from outside the game."""

from collections.abc import Iterator, Sequence

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.controls import action_names
from evoarena.brains.variants import blinded
from evoarena.games.rounds import Played, teams_of
from evoarena.games.spec import RANDOM, Spec
from evoarena.kernels.lanes import Floats
from evoarena.matches.runner import Runner
from evoarena.matches.traces import Trace

_TRACES = 6
_LEAST_EPISODES = 16
# A sense should be about 1 in size. It is out of scale beyond any of these.
_LARGE_MEAN, _LARGE_PEAK, _FAINT_RANGE = 5.0, 20.0, 0.003
_AT_ONCE = 3.5  # episodes with fewer steps than this, on average, end "at once"
_NOISE = 0.1


def diagnose(runner: Runner, champion: Agent, untrained: Floats, episodes: int) -> list[str]:
    """Return hints about what keeps the champion from learning.

    A run has learned if its champion clearly beats both an untrained network and itself without senses. Until then,
    every oddity gets a hint. After that, only badly scaled senses do, since a constant sense or action may be intended.
    In a game that nobody wins, each role is judged by its own return, against the champion's other roles.
    """
    spec = runner.game.spec
    teams = teams_of(spec, champion)
    opponent = None if spec.is_contest or len(teams) == 1 else champion
    genomes = np.array([champion.genome, untrained, blinded(champion).genome])
    fresh = runner.fresh_round(champion, 0, "diagnosis", max(episodes, _LEAST_EPISODES * len(teams)), opponent, _NOISE)
    played = runner.play(champion, fresh, genomes)
    traced = fresh[: _TRACES * len(teams)]
    if not (own := runner.traces(champion, traced)):
        return [f"The champion's episodes fail: {played.notice or 'see `evoarena eval`'}."]
    senses = np.concatenate([one.senses for one in (*own, *runner.traces(RANDOM, traced))])
    plain = [spec.senses[sense] for sense in spec.plain_senses]
    hints = [] if champion.inputs else list(_scales(plain, senses[:, spec.plain_senses]))
    sides = {(): teams} if spec.is_contest else spec.sides(teams)
    lagging = {roles: rival for roles, side in sides.items() if (rival := _unbeaten(spec, played.of_teams(side)))}
    if not lagging:
        return hints

    names = {roles: f"The champion's {' and '.join(roles)}" if roles else "The champion" for roles in lagging}
    hints[:0] = [f"{names[roles]} does not clearly do better than {rival}." for roles, rival in lagging.items()]
    varies = np.ptp(senses, axis=0) > 0
    is_varied = [*varies[spec.plain_senses], *(varies[one.senses].any() for one in spec.structures)]
    if constant := _among([*plain, *(one.shape.name for one in spec.structures)], np.logical_not(is_varied)):
        hints.append(f"These senses never vary: {constant}. Check that they are written from the state.")
    hints += _stuck_actions(spec, own)
    if played.steps[0].mean() < _AT_ONCE < spec.max_steps:
        hints.append("Episodes end at once. Check when the game is over, and that ending it does not pay best.")
    return hints


def _unbeaten(spec: Spec, played: Played) -> str:
    """The rival that the champion does not clearly beat, if any. The rows are the champion, untrained and blinded."""
    results = np.nan_to_num(played.leads if spec.is_contest else played.own)
    gains = results[0] - results[1:]
    is_better = gains.mean(axis=1) > 2 * gains.std(axis=1) / np.sqrt(gains.shape[1])
    is_level = not gains[0].any() and is_better[1]  # the untrained network happened to play as well as the champion
    if not (is_better[0] or is_level):
        return "an untrained network"
    return "" if is_better[1] else "itself without any senses"


def _stuck_actions(spec: Spec, traces: Sequence[Trace]) -> Iterator[str]:
    for role in spec.role_names or [None]:
        actions = [one.actions for one in traces if role is None or spec.roles[one.seat] == role]
        if actions and (stuck := _among(action_names(spec.actions), np.ptp(np.concatenate(actions), axis=0) < 0.02)):
            yield (
                f"These actions{f' of the {role}' if role else ''} never change: {stuck}. Standing still may pay best, "
                "or the senses may not say what to do."
            )


def _scales(names: Sequence[str], senses: Floats) -> Iterator[str]:
    if large := _among(names, np.abs(senses).mean(axis=0) > _LARGE_MEAN, np.abs(senses).max(axis=0) > _LARGE_PEAK):
        yield f"These senses are far out of scale, and drown the others: {large}. Divide them down to about ±1."
    if faint := _among(names, (np.ptp(senses, axis=0) > 0) & (np.ptp(senses, axis=0) < _FAINT_RANGE)):
        yield f"These senses are far out of scale, and hardly move: {faint}. Multiply them up to about ±1."


def _among(names: Sequence[str], *tests: np.typing.NDArray[np.bool_]) -> str:
    """List the first few names for which any test holds, as text."""
    found = [f"'{names[index]}'" for index in np.flatnonzero(np.any(tests, axis=0)).tolist()]
    return ", ".join(found[:6]) + (f" and {len(found) - 6} more" if len(found) > 6 else "")
