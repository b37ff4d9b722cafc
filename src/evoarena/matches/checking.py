"""Finding the faults in a game that would make learning fail, or silently learn nothing."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from evoarena import seeds
from evoarena.brains.network import Dense
from evoarena.errors import InputError, Notify
from evoarena.evaluators.evaluator import Evaluator
from evoarena.files import write_atomically
from evoarena.games.batch import Batch
from evoarena.games.game import Game
from evoarena.games.moves import ALTERED, NOT_FINITE
from evoarena.games.rounds import Round, episode_seeds
from evoarena.games.senses import Entities, Grid
from evoarena.games.spec import RANDOM, Spec
from evoarena.kernels.compiler import cache_folder, source_digest
from evoarena.kernels.lanes import Floats
from evoarena.matches.playing import play_plainly
from evoarena.matches.seat_advice import seat_advice
from evoarena.players.seats import seats_for

_EPISODES = 20
_LONGEST = 2000
_ENOUGH_STEPS = 1500
_LARGEST_SENSE = 100
_NETWORKS = 16
_DRAWN_STEPS = 20
_SAMPLED_EPISODES = 64
_NOT_REPEATING = (
    "Warning: the game does not repeat: the same dice and actions gave another episode. Training works all the same, "
    "but runs will not repeat or resume exactly. Look for a clock, a generator of its own, or globals that change."
)
_OURS = source_digest(Path(__file__))
_passed: dict[Path, list[str]] = {}


def check_once(game: Game, evaluator: Evaluator, notify: Notify) -> None:
    """Check a game, unless it has passed before and is unchanged. Its notices are given either way.

    A fault that only the back end's own check finds is just a warning here, since earlier releases played such games.
    """
    if not game.is_checked:
        return
    record = cache_folder() / "games" / f"{_OURS}-{game.check_key}.passed"
    with contextlib.suppress(OSError, ValueError):
        _passed[record] = list(json.loads(record.read_bytes()))
    if not game.is_repeatable or record not in _passed:
        _passed[record] = evaluator.map(_lenient_notices, [game])[0]
        with contextlib.suppress(InputError):
            write_atomically(record, json.dumps(_passed[record]))
    for notice in _passed[record]:
        notify(notice)


def check_thoroughly(game: Game, evaluator: Evaluator, notify: Notify) -> None:
    """Load a game and check all of it, even if it has passed before. Raises InputError, naming any fault."""
    game.load(evaluator, notify)
    for notice in evaluator.map(_strict_notices, [game])[0] if game.is_checked else ():
        notify(notice)


def _lenient_notices(game: Game) -> list[str]:
    return [*(f"Warning: {finding}" for finding in game.self_check() if finding), *_check_rules(game)]


def _strict_notices(game: Game) -> list[str]:
    fault, notice = game.self_check()
    if fault:
        raise InputError(fault)
    notices = _check_rules(game)
    _check_drawing(game)
    return [f"Warning: {notice}", *notices] if notice else notices


def _check_rules(game: Game) -> list[str]:
    """Raise InputError if the game has a fault. Otherwise return notices for the game's author."""
    plays: list[list[Any]] = []
    while len(plays) < 2 or (len(plays) < _EPISODES and sum(map(len, plays)) < _ENOUGH_STEPS):
        plays.append(_trajectory(game, len(plays), 0))

    def repeats(policy: int, *, has_stale_state: bool = False) -> bool:
        return all(
            _trajectory(game, seed, policy, has_stale_state) == trajectory for seed, trajectory in enumerate(plays)
        )

    if not (is_repeating := repeats(0, has_stale_state=True)) and game.must_repeat:
        if repeats(0):
            raise InputError("an episode depends on the state before it; reset must set every field")
        raise InputError("the same dice and actions gave another episode; draw all chance from uniform(dice)")
    if not (sensed := {senses for trajectory in plays for rows, _ in trajectory for senses in rows}):
        raise InputError("acting is never true, so no player ever decides")
    if not _networks_differ(game) and all(repeats(policy) for policy in (1, 2, 3)):
        raise InputError("other actions changed neither the senses nor the rewards, so there is nothing to learn")
    if len(sensed) == 1:
        raise InputError("the senses never change")
    return [
        *[_NOT_REPEATING] * (not is_repeating),
        *_overruled_scripts(game),
        *seat_advice(game.spec, play_plainly(game, RANDOM, None, _round(game, _SAMPLED_EPISODES))),
    ]


def _steps(game: Game, batch: Batch, who: str, seed: int, policy: int, most: int) -> Iterator[int]:
    """Play one episode with a script or random play in every seat. Yield before each step, once all have decided."""
    first = np.zeros(1, np.int64)
    starts = np.array([seed])
    seats = seats_for(game.spec, 1, who)
    seats.take(first, 0, starts, policy * game.spec.players + np.arange(game.spec.players))
    batch.reset(first, starts)
    while not batch.is_over[0] and batch.steps[0] < most:
        yield seats.decide(batch, batch.acting, batch.actions)
        batch.step()
        if not np.isfinite(batch.rewards).all():
            raise InputError(f"act must give finite rewards, and gave {batch.rewards[0].tolist()}")


def _trajectory(game: Game, seed: int, policy: int, has_stale_state: bool = False) -> list[Any]:
    """Play an episode at random. Return what the acting seats sensed at each step, and every seat's return so far."""
    trajectory: list[Any] = []
    with game.batch(1) as batch:
        batch.expose_faults(has_stale_state=has_stale_state)
        for _ in _steps(game, batch, RANDOM, seed, policy, _LONGEST):
            sensed = batch.senses()[batch.acting]
            _check_senses(game.spec, sensed)
            trajectory.append(([row.tobytes() for row in sensed], batch.returns.tobytes()))
        return [*trajectory, ([], batch.returns.tobytes() + batch.winners.tobytes())]


def _check_senses(spec: Spec, sensed: Floats) -> None:
    """Raise InputError for a sense that is NaN, out of scale or invalid. `sensed` has a row for each acting seat."""
    is_scaled = np.abs(sensed) <= _LARGEST_SENSE
    for structure in spec.structures:
        shape = structure.shape
        own = sensed[:, structure.senses]
        if isinstance(shape, Grid) and shape.kinds:
            is_scaled[:, structure.senses] = True
            is_wrong, rule = ~np.isin(own, range(shape.kinds)), f"a cell is a whole number from 0 to {shape.kinds - 1}"
        elif isinstance(shape, Entities):
            is_flag = np.arange(shape.size) % (1 + len(shape.fields)) == 0
            is_wrong, rule = is_flag & ~np.isin(own, (0, 1)), "an entity's row begins with 1 if it is present, else 0"
        else:
            continue
        for row, sense in np.argwhere(is_wrong):
            raise InputError(f"the sense '{spec.senses[structure.start + sense]}' is {own[row, sense]:g}; {rule}")
    for row, sense in np.argwhere(~is_scaled):
        name, value = spec.senses[sense], sensed[row, sense]
        fault = "was left unwritten, or is NaN" if np.isnan(value) else f"is {value:.4g}, far out of scale"
        raise InputError(f"the sense '{name}' {fault}; sense must write each on every step, at about ±1")


def _round(game: Game, count: int, opponent: str = RANDOM) -> Round:
    opponents = [opponent] * (game.spec.team_count - 1)
    return dataclasses.replace(Round.of(episode_seeds(0, "check", count), opponents, teams=[0]), max_steps=_LONGEST)


def _networks_differ(game: Game) -> bool:
    """Return whether random networks get different returns. Their steady actions go where random play does not."""
    rng = seeds.stream(0, "check")
    episodes = _round(game, 8 * game.spec.team_count)
    episodes = dataclasses.replace(episodes, teams=np.arange(len(episodes)) % game.spec.team_count)
    agent = game.new_agent([Dense(16)], rng)
    genomes = np.array([3 * agent.network.random_genome(rng) for _ in range(_NETWORKS)])
    for name in game.spec.scripted:
        play_plainly(game, name, None, _round(game, 8, name))
    return bool(np.ptp(play_plainly(game, agent, genomes, episodes).returns, axis=0).any())


def _overruled_scripts(game: Game) -> Iterator[str]:
    for name in game.spec.scripted:
        with game.batch(1) as batch:
            is_altered = any(
                found & (ALTERED | NOT_FINITE) for found in _steps(game, batch, name, 0, 0, _LONGEST // 10)
            )
        if is_altered:
            yield (
                f"The scripted player '{name}' asks for an action beyond ±1, or an option that is not allowed. "
                "It gets ±1, or the first allowed option."
            )


def _check_drawing(game: Game) -> None:
    """Draw the first steps of an episode, and click all over the drawing."""
    with game.batch(1, is_drawn=True) as batch:
        for _ in _steps(game, batch, RANDOM, 0, 0, _DRAWN_STEPS):
            if (picture := batch.draw(0)) is None:
                if game.spec.has_click:
                    raise InputError("click takes a point of the drawing, and the game has no draw")
                return
            for _, _, x, y, *_ in getattr(picture, "shapes", ())[:200] if game.spec.has_click else ():
                batch.click(0, x, y)
        batch.draw(0)
