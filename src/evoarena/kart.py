"""The kart world's public API. See docs/api.md."""

from evoarena.worlds.kart.car import Car
from evoarena.worlds.kart.channels import ACTIONS, SENSES
from evoarena.worlds.kart.drivers import load_agent
from evoarena.worlds.kart.evaluation import Evaluation, evaluate
from evoarena.worlds.kart.generator import generate_track
from evoarena.worlds.kart.track import Track
from evoarena.worlds.kart.track_files import load_tracks
from evoarena.worlds.kart.training import train

__all__ = [
    "ACTIONS",
    "SENSES",
    "Car",
    "Evaluation",
    "Track",
    "evaluate",
    "generate_track",
    "load_agent",
    "load_tracks",
    "train",
]
