"""Everything that plugs into evoarena, by name. An entry is `module:name`, and is imported only when it is needed."""

import pkgutil
from typing import Any

GAMES = {
    "kart": "worlds.kart.game:KartGame",
    "custom": "games.compiled.game:CompiledGame",
    "native": "games.native.game:NativeGame",
    "gym": "games.gym.game:GymGame",
}
"""By the `world` that runs and agents name: the kind of `Game` that they belong to."""

AGENTS = {"champion": "worlds.kart.drivers:shipped_agent", "teacher": "worlds.kart.drivers:shipped_agent"}
"""Names that stand for an agent, each with a function from the name to that agent."""

OPTIMIZERS = {
    "es": "optimizers.mirrored_es:MirroredES",
    "ga": "optimizers.genetic:GeneticAlgorithm",
    "cma": "optimizers.separable_cma:SeparableCMA",
}
"""By the value of the setting `optimizer`."""

EXPORTERS = {
    "onnx": "exports.onnx_model:EXPORTER",
    "c": "exports.c_header:EXPORTER",
    "midi": "worlds.kart.midi:EXPORTER",
    "wav": "worlds.kart.wav:EXPORTER",
}
"""By the value of `export --to`."""

PLOTS = {
    "kart": "worlds.kart.plots:LAYOUT",
    "life": "worlds.life.plots:LAYOUT",
}
"""By world: what its plots show beyond the panels that follow from the columns of run.csv."""

VIEWS = {
    "kart": "viewer.kart.session:KartSession",
    "game": "viewer.game.session:GameSession",
    "pods": "viewer.pods.session:PodsSession",
    "life": "viewer.life.session:LifeSession",
    "lightbot": "viewer.lightbot.session:LightbotSession",
}
"""The viewer's sessions, by their names in web/src/worlds.ts. "game" shows every game that has no entry of its own."""


def load(entry: str) -> Any:
    return pkgutil.resolve_name(f"evoarena.{entry}")
