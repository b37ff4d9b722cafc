"""Evolving the constants of a user's own bot."""
