"""What each pod of a team senses and does."""

from evoarena.brains.controls import Choice

WORLD = "pod-race"
ROLES = ("racer", "blocker")


def _xy(*names: str) -> list[str]:
    return [f"{name}_{axis}" for name in names for axis in ("ahead", "aside")]


GROUPS = {
    "self": [*_xy("velocity", "goal_offset"), "cooling", "boost"],
    "goals": [name for goal in ("goal", "second", "third") for name in (*_xy(goal), f"{goal}_nearness")],
    "approach": [*_xy("approach", "exit"), "approach_nearness", "approach_closing", "approach_drift"],
    "foe": [
        *_xy("foe", "foe_offset", "foe_velocity", "foe_heading"),
        *("foe_nearness", "foe_closing", "foe_drift", "foe_thrust"),
    ],
    "other foe": _xy("other_foe", "other_foe_velocity"),
    "mate": _xy("mate", "mate_velocity"),
    "race": [
        *("lead", "clock", "their_clock", "finish_nearness", "their_finish_nearness"),
        *("other_racer_closing", "other_blocker_nearness", "exit_nearness"),
    ],
}
SENSES = tuple(name for names in GROUPS.values() for name in names)

OPTIONS = (
    *(f"{power} {turn}" for power in ("coast", "thrust", "shield") for turn in ("out", "straight", "in")),
    "boost",
)
"""Each turn is 18°. *In* is towards the side that the next bend goes to, and *out* is the other way."""

MOVE = Choice("move", OPTIONS)
