"""Train the small agents that the viewer's examples come with: python tools/train_examples.py [NAME ...]"""

import dataclasses
import sys
import tempfile
from pathlib import Path

import evoarena

EXAMPLES = Path(__file__).parents[1] / "examples"
RUNS = {  # seconds of one worker, and settings that keep the file small
    "connect_four": (40, {"policy_units": 16}),
    "breakthrough": (40, {"policy_units": 16, "tuple_cells": 3}),
    "game_2048": (40, {"policy_units": 16, "tuple_cells": 2}),
    "sumo": (15, {}),
    "snake": (10, {}),
    "wolves": (20, {}),
}

for name in sys.argv[1:] or RUNS:
    seconds, settings = RUNS[name]
    with tempfile.TemporaryDirectory() as run:
        agent = evoarena.train(
            EXAMPLES / f"{name}.py", run=run, duration=seconds, settings=settings, workers=1
        ).champion
    about = {key: value for key, value in agent.about.items() if key != "rules"}
    dataclasses.replace(agent, game=None, about=about).save(EXAMPLES / "agents" / f"{name}.json")
