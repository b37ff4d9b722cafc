"""Evolving a kart, with its skills apart or together."""
