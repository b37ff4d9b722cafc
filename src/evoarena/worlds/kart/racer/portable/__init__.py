"""A racer's senses for one car at a time, in the plain Python that exports/translation.py turns into other languages.

An export has one class, `Race`, with the methods of all the classes here. This code is also the slow twin that tests
compare with racer_senses.py, racing_line.py and placing.py.
"""
