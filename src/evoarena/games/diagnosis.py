"""Why a run does not learn, as far as that can be seen from outside the game."""

from collections.abc import Iterator, Sequence

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.controls import action_names
from evoarena.brains.variants import blinded
from evoarena.games.episode import Trace
from evoarena.games.rounds import episode_seeds
from evoarena.games.runner import Runner
from evoarena.games.spec import RANDOM
from evoarena.kernels.lanes import Floats

_TRACES, _LEAST_EPISODES = 6, 16
_LARGE_MEAN, _LARGE_PEAK, _FAINT_RANGE = 5.0, 20.0, 0.003  # of a sense, whose right size is about 1
_AT_ONCE = 3.5  # steps


def diagnose(runner: Runner, champion: Agent, untrained: Floats, episodes: int) -> list[str]:
    """A run has learned if its champion clearly beats both an untrained network and itself without senses.

    Until then, anything odd is named. After, a constant sense or action may well be meant, and only scale is.
    """
    spec, genomes = runner.game.spec, np.array([champion.genome, untrained, blinded(champion).genome])
    played = runner.play(champion, runner.fresh_round(0, "diagnosis", max(episodes, _LEAST_EPISODES)), genomes)
    results = np.nan_to_num(played.margins if spec.players > 1 else played.own)
    gains = results[0] - results[1:]
    is_better = gains.mean(axis=1) > 2 * gains.std(axis=1) / np.sqrt(gains.shape[1])
    is_level = not gains[0].any() and is_better[1]  # luck started it at the top

    starts = episode_seeds(0, "diagnosis", _TRACES).tolist()
    own: list[Trace] = runner.each("trace", champion, jobs=starts)
    traces = own + ([] if champion.inputs and is_better.all() else runner.each("trace", RANDOM, jobs=starts))
    senses = np.concatenate([one.senses for one in traces])
    if not any(len(one.senses) for one in own):
        return [f"The champion's episodes fail: {played.notice or 'see `evoarena eval`'}."]
    hints = [] if champion.inputs else list(_scales(spec.senses, senses))
    if (is_better[0] or is_level) and is_better[1]:
        return hints

    rival = "an untrained network" if not is_better[0] else "itself without any senses"
    hints.insert(0, f"The champion does not clearly do better than {rival}.")
    if constant := _among(spec.senses, np.ptp(senses, axis=0) == 0):
        hints.append(f"These senses never vary: {constant}. Check that they are written from the state.")
    names = action_names(spec.actions)
    if stuck := _among(names, np.ptp(np.concatenate([one.actions for one in own]), axis=0) < 0.02):
        hints.append(
            f"These actions never change: {stuck}. Standing still may pay best, or the senses may not say what to do."
        )
    if played.steps[0].mean() < _AT_ONCE < spec.max_steps:
        hints.append("Episodes end at once. Check when the game is over, and that ending it does not pay best.")
    return hints


def _scales(names: Sequence[str], senses: Floats) -> Iterator[str]:
    if large := _among(names, np.abs(senses).mean(axis=0) > _LARGE_MEAN, np.abs(senses).max(axis=0) > _LARGE_PEAK):
        yield f"These senses are far out of scale, and drown the others: {large}. Divide them down to about ±1."
    if faint := _among(names, (np.ptp(senses, axis=0) > 0) & (np.ptp(senses, axis=0) < _FAINT_RANGE)):
        yield f"These senses are far out of scale, and hardly move: {faint}. Multiply them up to about ±1."


def _among(names: Sequence[str], *tests: np.typing.NDArray[np.bool_]) -> str:
    """Those for which any test holds."""
    found = [f"'{names[index]}'" for index in np.flatnonzero(np.any(tests, axis=0)).tolist()]
    return ", ".join(found[:6]) + (f" and {len(found) - 6} more" if len(found) > 6 else "")
