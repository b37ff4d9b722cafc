"""Runs: the epoch loop, and the folder that lets a run stop and resume."""
