"""Pod racing's public API. See docs/api.md."""

from evoarena.worlds.pods.arena.pod_match import MatchResult, match
from evoarena.worlds.pods.arena.single_game import time_attack
from evoarena.worlds.pods.bots.built_in import Bot
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.sim.maps import MAPS
from evoarena.worlds.pods.sim.race import Race
from evoarena.worlds.pods.sim.replays import replay
from evoarena.worlds.pods.team.submission import export
from evoarena.worlds.pods.team.train_team import train
from evoarena.worlds.pods.tuning.tune_bot import TuningResult, tune

__all__ = [
    "MAPS",
    "Bot",
    "Effort",
    "MatchResult",
    "Race",
    "TuningResult",
    "export",
    "match",
    "replay",
    "time_attack",
    "train",
    "tune",
]
