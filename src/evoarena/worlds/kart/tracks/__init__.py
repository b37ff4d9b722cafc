"""Tracks: their geometry, the generator, and the files that they are read from."""
