"""Measurements over independently evolved life worlds."""
