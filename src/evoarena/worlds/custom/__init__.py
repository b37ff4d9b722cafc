"""Worlds that users write as three small functions."""
