"""The kart world's public API. See docs/api.md."""

from evoarena.worlds.kart.drivers import load_agent
from evoarena.worlds.kart.sim.car import Car
from evoarena.worlds.kart.sim.kart_channels import ACTIONS, SENSES
from evoarena.worlds.kart.time_trial import Evaluation, evaluate
from evoarena.worlds.kart.tracks.generator import generate_track
from evoarena.worlds.kart.tracks.track import Track
from evoarena.worlds.kart.tracks.track_files import load_tracks
from evoarena.worlds.kart.training.train_kart import train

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
