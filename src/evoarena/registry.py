"""Everything that plugs into evoarena, by name. An entry is `module:name`, and is imported only when it is needed."""

import pkgutil
from typing import Any

GAMES = {
    "kart": "worlds.kart.kart_game:KartGame",
    "racer": "worlds.kart.racer.racer_game:RacerGame",
    "pod-race": "worlds.pods.team.team_game:TeamGame",
    "pod-team": "worlds.pods.team.joined_game:JoinedGame",
    "pods": "worlds.pods.team.team_game:TeamGame",
    "custom": "games.compiled.compiled_game:CompiledGame",
    "native": "games.native.native_game:NativeGame",
    "hosted": "games.hosted.hosted_game:HostedGame",
    "pettingzoo": "games.hosted.python_games:ZooGame",
    "gym": "games.gym.gym_game:GymGame",
}
"""The `Game` class for each `world` that a run or an agent can name."""

LEARNERS = {
    "evolution": "learners.evolution.evolving:plan_game_evolution",
    "gradient": "learners.gradient.ppo:plan_gradient",
    "value": "learners.value.value_learner:plan_value",
}
"""By the value of `--learner`: a function from a game, the options and the evaluator to a `RunPlan`."""

RECIPES = {world: f"{GAMES[world].partition(':')[0]}:recipe" for world in ("kart", "racer", "pod-team")}
"""For each world that is evolved in its own way: a function from the game to its `Recipe`."""

CONCLUSIONS = {"gym": "gym:_concluded"}
"""By world: a function that adds to the result of training."""

AGENTS = dict.fromkeys(["champion", "racer", "teacher"], "worlds.kart.drivers:shipped_agent")
"""Names that stand for an agent, each with a function from the name to that agent."""

OPTIMIZERS = {
    "es": "optimizers.mirrored_es:MirroredES",
    "ga": "optimizers.genetic:GeneticAlgorithm",
    "cma": "optimizers.separable_cma:SeparableCMA",
}
"""By the value of the setting `optimizer`."""

EXPORTERS = {
    "js": "exports.javascript:EXPORTER",
    "csharp": "exports.csharp:EXPORTER",
    "gdscript": "exports.gdscript:EXPORTER",
    "python": "exports.python:EXPORTER",
    "onnx": "exports.onnx_model:EXPORTER",
    "c": "exports.c_header:EXPORTER",
    "midi": "worlds.kart.skills.midi:EXPORTER",
    "wav": "worlds.kart.skills.wav:EXPORTER",
}
"""By the value of `export --to`."""

SENSORS = {"racer": "worlds.kart.racer.exporting:sensor_of"}
"""By world: a function from an agent to the `Sensor` that its exports hold."""

PLOTS = {
    "kart": "worlds.kart.training.plot_layout:LAYOUT",
    "racer": "worlds.kart.training.plot_layout:LAYOUT",
    "life": "worlds.life.pictures.census_plot:LAYOUT",
}
"""By world: what its plots show beyond the panels that follow from the columns of run.csv."""

VIEWS = {
    "kart": "viewer.kart.session:KartSession",
    "racer": "viewer.kart.session:KartSession",
    "game": "viewer.game.session:GameSession",
    "pods": "viewer.pods.session:PodsSession",
    "life": "viewer.life.session:LifeSession",
    "lightbot": "viewer.lightbot.session:LightbotSession",
}
"""The viewer's sessions, by their names in web/src/worlds.ts. "game" shows every game that has no entry of its own."""

AGENT_VIEWS = {"champion": "kart", "teacher": "kart", "racer": "racer"}
"""For each of AGENTS, the view that it opens in."""

REPLAYS = {"pods": (".jsonl", ".jsonl.gz")}
"""By view: the suffixes of its saved games' files. Each match is a folder in runs/VIEW."""

CAMERAS = {
    **{view: f"filming.{view}:CAMERA" for view in ("kart", "game", "pods", "life", "lightbot")},
    "racer": "filming.kart:RACERS_CAMERA",
}
"""By view: how `record` films it."""


def load(entry: str) -> Any:
    return pkgutil.resolve_name(f"evoarena.{entry}")
