"""Matches between bots, built in or somebody's own, and what their results show."""
