"""Compiled games on one core: a cart-pole swing-up against JAX, and Snake in C against its Python twin.

python benchmarks/game_speed.py     # needs the bench extra and a C compiler
"""

import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from evoarena import Fitness, custom
from evoarena.bench.timing import best_rates, one_core

ROOT = Path(__file__).parents[1]
MEMBERS, EPISODES, STEPS, HIDDEN = 128, 16, 500, 16
GRAVITY, CART, POLE, LENGTH, FORCE, DT, RAIL = 9.82, 0.5, 0.5, 0.6, 10.0, 0.01, 2.4


class State:
    x: float
    speed: float
    angle: float
    spin: float


def reset(state, dice):
    state.x, state.speed, state.spin = 0.0, 0.0, 0.0
    state.angle = math.pi + 0.4 * (custom.uniform(dice) - 0.5)


def sense(state, senses):
    senses[0], senses[1], senses[4] = state.x / RAIL, state.speed / 5, state.spin / 10
    senses[2], senses[3] = math.cos(state.angle), math.sin(state.angle)


def accelerations(push, spin, sine, cosine):
    shared = (FORCE * push + POLE * LENGTH * spin * spin * sine) / (CART + POLE)
    turning = (GRAVITY * sine - cosine * shared) / (LENGTH * (4 / 3 - POLE * cosine * cosine / (CART + POLE)))
    return shared - POLE * LENGTH * turning * cosine / (CART + POLE), turning


def act(state, actions, dice):
    """No episode ends early, which would spare us work that JAX must still do."""
    sine, cosine = math.sin(state.angle), math.cos(state.angle)
    along, turning = accelerations(actions[0], state.spin, sine, cosine)
    state.x, state.angle = min(max(state.x + DT * state.speed, -RAIL), RAIL), state.angle + DT * state.spin
    state.speed, state.spin = state.speed + DT * along, state.spin + DT * turning
    return (cosine + 1) / 2, False


SWING_UP = custom.World(
    name="swing-up",
    state=State,
    senses=["x", "speed", "cosine", "sine", "spin"],
    actions=["push"],
    max_steps=STEPS,
    reset=reset,
    sense=sense,
    act=act,
)


def in_jax(network, genomes):
    """The same game and population under jit, vmap and scan, in float32, with the weights on the device beforehand."""
    import jax
    import jax.numpy as jnp

    def episode(first, second, angle):
        def step(state, _):
            x, speed, angle, spin, total = state
            sine, cosine = jnp.sin(angle), jnp.cos(angle)
            hidden = jnp.tanh(jnp.stack([x / RAIL, speed / 5, cosine, sine, spin / 10]) @ first[:-1] + first[-1])
            along, turning = accelerations(jnp.tanh(hidden @ second[:-1] + second[-1])[0], spin, sine, cosine)
            x, angle = jnp.clip(x + DT * speed, -RAIL, RAIL), angle + DT * spin
            return (x, speed + DT * along, angle, spin + DT * turning, total + (cosine + 1) / 2), None

        zero = jnp.zeros_like(angle)
        return jax.lax.scan(step, (zero, zero, angle, zero, zero), length=STEPS)[0][-1]

    compiled = jax.jit(jax.vmap(jax.vmap(episode, (None, None, 0)), (0, 0, None)))
    matrices = [np.stack(layer) for layer in zip(*map(network.matrices, genomes), strict=True)]
    angles = np.float32(math.pi + 0.4 * (np.linspace(0, 1, EPISODES) - 0.5))
    arguments = jax.device_put((*matrices, angles))
    return lambda: np.asarray(compiled(*arguments)).mean(axis=1)


def swing_up() -> None:
    fitness = Fitness(SWING_UP, settings={"episodes": EPISODES, "dense_layers": [HIDDEN]}, workers=1)
    genomes = np.array([fitness.start(np.random.default_rng(member)) for member in range(MEMBERS)])
    theirs, steps = in_jax(fitness.network, genomes), MEMBERS * EPISODES * STEPS
    assert np.corrcoef(fitness(genomes), theirs())[0, 1] > 0.95, "JAX plays another game"
    rates = best_rates({"ours": lambda: (fitness(genomes), steps)[1], "JAX": lambda: (theirs(), steps)[1]}, rounds=10)
    ours, jax = rates["ours"] / 1e6, rates["JAX"] / 1e6
    print(f"Swing-up: {ours:.1f} M steps/s, JAX {jax:.1f}: {ours / jax:.2f}")


def snake(folder: str) -> None:
    """Whole runs, which play the very same episodes."""
    import evoarena

    library, include = Path(folder, "snake.so"), ROOT / "src/evoarena/games/native"
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", f"-I{include}", ROOT / "examples/snake.c", "-o", library], check=True
    )
    rates: dict[str, list[float]] = {"C": [], "Python": []}
    for _ in range(3):
        for name, game in {"C": library, "Python": ROOT / "examples/snake.py"}.items():
            result = evoarena.train(game, run=Path(folder, name), fresh=True, epochs=60, workers=1)
            rates[name].append(result.agent_steps / result.seconds)
    c, python = (np.median(rates[name]) / 1e6 for name in ("C", "Python"))
    print(f"Snake: C {c:.1f} M steps/s, Python {python:.1f}: {c / python:.2f}")


if __name__ == "__main__":
    with one_core(), tempfile.TemporaryDirectory() as temporary:
        swing_up()
        snake(temporary)
