"""Lightbot in the viewer."""
