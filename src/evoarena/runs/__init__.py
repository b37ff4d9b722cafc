"""Runs: the epoch loop, and the folder that lets it stop and go on."""
