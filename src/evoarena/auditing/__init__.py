"""Showing that an agent has really learned something."""
