"""Finding the faults in a game that would make evolution fail, or silently learn nothing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.errors import InputError
from evoarena.games.machine.episode import MachineEpisode
from evoarena.games.rounds import Round, episode_seeds
from evoarena.games.spec import RANDOM

if TYPE_CHECKING:
    from evoarena.games.machine.game import MachineGame

_EPISODES, _LONGEST, _ENOUGH_STEPS = 20, 2000, 1500
_LARGEST_SENSE = 100
_NETWORKS, _DRAWN_STEPS = 16, 20


def check_rules(game: "MachineGame") -> list[str]:
    """Raises InputError, naming the fault, if the game has one. Gives what else its author should know."""
    plays: list[list[Any]] = []
    while len(plays) < 2 or (len(plays) < _EPISODES and sum(map(len, plays)) < _ENOUGH_STEPS):
        plays.append(_play(game, len(plays), 0))

    def repeats(policy: int, first_state: NDArray[np.uint8] | None = None) -> bool:
        return all(_play(game, episode, policy, first_state) == play for episode, play in enumerate(plays))

    if not repeats(0, game.stale_state):
        if repeats(0):
            raise InputError("an episode depends on the state before it; reset must set every field")
        raise InputError("the same dice and actions gave another episode; draw all chance from uniform(dice)")
    if not _play_networks(game) and all(repeats(policy) for policy in (1, 2, 3)):
        raise InputError("other actions changed neither the senses nor the rewards, so there is nothing to learn")
    if len({senses for play in plays for sensed, _ in play for senses in sensed}) == 1:
        raise InputError("the senses never change")
    return list(_notices(game))


def check_drawing(game: "MachineGame") -> None:
    episode, rng = game.begin(0), seeds.stream(0, "check")
    while episode.draw() is not None and not episode.is_over and episode.steps < _DRAWN_STEPS:
        episode.step([episode.random(seat, rng) for seat in range(game.spec.players)])


def _play(game: "MachineGame", seed: int, policy: int, first_state: NDArray[np.uint8] | None = None) -> list[Any]:
    """What all sensed and earned at each step, under random actions."""
    episode, rng, steps = MachineEpisode(game, seed, first_state), seeds.stream(policy, "check", seed), list[Any]()
    seats = range(game.spec.players)
    while not episode.is_over and episode.steps < _LONGEST:
        sensed = np.array([episode.senses(seat, shows_unwritten=True) for seat in seats])
        for seat, sense in np.argwhere(~(np.abs(sensed) <= _LARGEST_SENSE)):
            name, value = game.spec.senses[sense], sensed[seat, sense]
            fault = "was left unwritten, or is NaN" if np.isnan(value) else f"is {value:.4g}, far out of scale"
            raise InputError(f"the sense '{name}' {fault}; sense must write each on every step, at about ±1")
        rewards = episode.step([episode.random(seat, rng) for seat in seats])
        if not np.isfinite(rewards).all():
            raise InputError(f"act must give finite rewards, and gave {rewards.tolist()}")
        steps.append(([row.tobytes() for row in sensed], rewards.tolist()))
    return steps


def _play_networks(game: "MachineGame") -> bool:
    """Steady actions go where random ones do not. Gives whether their returns differ."""
    agent, rng = game.blank_agent(game.settings_model(preset="")), seeds.stream(0, "check")
    genomes = np.array([3 * agent.network.random_genome(rng) for _ in range(_NETWORKS)])
    starts, others = episode_seeds(0, "check", 8), game.spec.players - 1
    for name in game.spec.scripted:
        game.play_script(name, Round.of(starts, [name] * others))
    return bool(np.ptp(game.play(agent, genomes, Round.of(starts, [RANDOM] * others)).returns, axis=0).any())


def _notices(game: "MachineGame") -> Iterator[str]:
    spec = game.spec
    for name in spec.scripted:
        episode, is_altered = game.begin(0), False
        while not episode.is_over and episode.steps < _LONGEST // 10:
            asked = np.array([episode.scripted(name, seat) for seat in range(spec.players)])
            taken = np.array([episode.within_rules(seat, own) for seat, own in enumerate(asked)])
            is_altered |= bool(((asked != taken) & ((asked != 0) | ~np.signbit(asked))).any())
            episode.step(taken)
        if is_altered:
            yield (
                f"The scripted player '{name}' asks for an action beyond ±1, or an option that is not allowed. "
                "It gets ±1, or the first allowed option."
            )
