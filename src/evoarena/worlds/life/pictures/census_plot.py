"""Life in `evoarena plot`."""

from evoarena.runs.plots.panels import Panel, PlotLayout

_ACTIONS = ("move_ahead", "attack", "grow", "asexual_birth", "sexual_birth")

LAYOUT = PlotLayout(
    panels=[
        Panel("Population", {"population": "all", "predators": "predators", "growers": "growers"}),
        Panel("Each tick", {"births": "births", "kills": "kills"}),
        Panel("Species", {"species": "species"}),
        Panel("Shares of actions", {name: name.replace("_", " ") for name in _ACTIONS}),
        Panel("Mean energy", {"energy": "energy"}),
        Panel("Energy gathered each tick", {"gathered": "gathered"}),
        Panel("Times seeded again", {"reseedings": "reseedings"}),
        Panel("Mean descent", {"generation": "generation", "connections": "connections"}),
    ],
    hidden=["seeding", "decisions", "grown", "move_left", "move_right", "turn_left", "turn_right"],
)
