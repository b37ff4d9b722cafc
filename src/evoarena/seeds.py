"""All randomness derives from (seed, purpose, epoch), so a run repeats however it is split up or resumed."""

import zlib

import numpy as np


def stream(seed: int, purpose: str, *position: int) -> np.random.Generator:
    """Return the generator for one purpose at one position, such as an epoch."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(zlib.crc32(purpose.encode()), *position)))
