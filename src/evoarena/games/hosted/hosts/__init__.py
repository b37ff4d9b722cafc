"""The hosts: one small program for each runtime, which loads a game's adapter and answers requests."""
