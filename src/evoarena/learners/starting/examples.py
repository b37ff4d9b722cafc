"""Examples of a scripted player's decisions, also in positions that only its pupil reaches (DAgger)."""

import dataclasses

import numpy as np

from evoarena.games.batch import Batch, Indices
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Round, episode_seeds
from evoarena.games.spec import RANDOM
from evoarena.matches.playing import play_plainly
from evoarena.players.recordings import Decisions
from evoarena.players.seats import ScriptedSeats

_FIRST_EPISODES = 8
_MOST_EPISODES = 2048
_MOST_STEPS = 1000
_NOISE = 0.15


def labelled_play(job: tuple[Game, str, Contestant, int, str, int]) -> Decisions:
    """Give what the script would do in every acting seat, in episodes that `who` plays against itself and random play.

    The job is the game, the script, `who`, a seed, the seed's purpose, and about how many decisions are wanted.
    """
    game, script, who, seed, purpose, wanted = job
    parts: list[Decisions] = []
    teachers: dict[int, ScriptedSeats] = {}  # by the size of the batch

    def watch(batch: Batch, jobs: Indices) -> None:
        if not (teacher := teachers.get(batch.count)):
            teacher = teachers[batch.count] = ScriptedSeats(batch.spec, batch.count, script)
            teacher.take(np.arange(batch.count), 0, batch.seeds, np.arange(batch.spec.players))
        teacher.decide(batch, batch.acting, actions := np.zeros_like(batch.actions))
        acting = batch.acting
        places, seats = np.nonzero(acting)
        parts.append(Decisions(jobs[places], seats, batch.senses()[acting], batch.legal()[acting], actions[acting]))

    count = _FIRST_EPISODES
    found = 0
    number = 0
    while found < wanted and number < 4:
        is_mixed = who != script and number % 2 == 0
        opponents = [RANDOM if is_mixed else who] * (game.spec.team_count - 1)
        episodes = Round.of(episode_seeds(seed, purpose, count, number), opponents, _NOISE)
        play_plainly(game, who, None, dataclasses.replace(episodes, max_steps=_MOST_STEPS), watch)
        total = sum(len(part.seats) for part in parts)
        gained = total - found
        found = total
        count = int(np.clip((wanted - found) * count / max(gained, 1) / (1 + (number == 0)) + 1, 2, _MOST_EPISODES))
        number += 1
    return Decisions.joined(parts)
