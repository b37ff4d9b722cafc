"""Learners: the ways of making an agent from a game."""
