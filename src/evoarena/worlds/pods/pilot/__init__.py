"""The pilot flies a team's two pods. It consists of senses, a model of the rules, and a search.

The kernels keep to portable code (see exports/portable.py). Numba compiles them for training and for the built-in bots.
The *entry*, which is the file to submit to the contest, holds the same source.
"""
