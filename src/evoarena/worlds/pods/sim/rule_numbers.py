"""The constants of the contest's rules. Distances are in the contest's units, and times are in turns."""

import math

PODS = 4
LAPS = 3
POD_RADIUS = 400.0
CONTACT = 2 * POD_RADIUS
CHECKPOINT_RADIUS = 600.0
MAX_TURN = 18 * (math.pi / 180)
MAX_THRUST = 200
BOOST_THRUST = 650
FRICTION = 0.85
SHIELD_TURNS = 4
SHIELDED_INVERSE_MASS = 0.1
MIN_IMPULSE = 120.0
CLOCK = 100
MAX_TURNS = 500
START_OFFSETS = (500, -500, 1500, -1500)

FIRST_TURN_MS, TURN_MS = 1000, 75

THRUST, BOOST, SHIELD = range(3)
"""What a move does besides steering."""
