"""Levels of difficulty from one run."""
