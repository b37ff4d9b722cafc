"""What flies a team's two pods: its senses, a model of the rules, and a search.

The kernels keep to portable code (see exports/portable.py). Numba compiles them for training and for the built-in bots,
and the file to submit holds the same source.
"""
