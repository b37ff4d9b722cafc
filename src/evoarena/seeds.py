"""All randomness derives from (seed, purpose, epoch), so a run repeats however it is split up or resumed."""

import zlib

import numpy as np

from evoarena.errors import InputError


def stream(seed: int, purpose: str, *position: int) -> np.random.Generator:
    """Return the generator for one purpose at one position, such as an epoch."""
    if not isinstance(seed, int | np.integer):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}")
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(zlib.crc32(purpose.encode()), *position)))
