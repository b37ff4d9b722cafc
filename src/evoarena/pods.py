"""Pod racing's public API. See docs/api.md."""

from evoarena.worlds.pods.arena import MatchResult, match
from evoarena.worlds.pods.bots import Bot
from evoarena.worlds.pods.effort import Effort
from evoarena.worlds.pods.game import time_attack
from evoarena.worlds.pods.maps import MAPS
from evoarena.worlds.pods.race import Race
from evoarena.worlds.pods.replays import replay

__all__ = ["MAPS", "Bot", "Effort", "MatchResult", "Race", "match", "replay", "time_attack"]
