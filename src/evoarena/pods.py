"""Pod racing's public API. See docs/api.md."""

from evoarena.worlds.pods.arena import MatchResult, match
from evoarena.worlds.pods.bots import Bot
from evoarena.worlds.pods.effort import Effort
from evoarena.worlds.pods.game import time_attack
from evoarena.worlds.pods.maps import MAPS
from evoarena.worlds.pods.race import Race
from evoarena.worlds.pods.replays import replay
from evoarena.worlds.pods.team.exporting import export
from evoarena.worlds.pods.team.training import train
from evoarena.worlds.pods.tuning import TuningResult, tune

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
