"""Racers: networks that only drive, in any car, at any pace, among rivals."""
