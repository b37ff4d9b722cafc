"""A world that needs memory: a sign at the entrance says which way to turn at the end of a corridor.

python examples/memory.py
"""

import statistics

from evoarena import custom

LONGEST = 15


class Corridor:
    sign: float  # −1 for left, 1 for right
    walked: int
    length: int
    graffiti: float  # looks like a sign, and means nothing


def reset(state, dice):
    state.sign = 1.0 if custom.uniform(dice) < 0.5 else -1.0
    state.walked = 0
    state.length = 5 + int(custom.uniform(dice) * (LONGEST - 4))
    state.graffiti = 0.0


def sense(state, senses):
    senses[0] = state.sign if state.walked == 0 else state.graffiti
    senses[1] = state.walked == 0
    senses[2] = state.walked == state.length


def act(state, actions, dice):
    if state.walked == state.length:
        return (1.0 if actions[0] * state.sign > 0 else 0.0), True
    state.walked += 1
    state.graffiti = 2 * custom.uniform(dice) - 1
    return 0.0, False


WORLD = custom.World(
    name="corridor",
    state=Corridor,
    senses=["wall", "at_entrance", "at_junction"],
    actions=["turn"],
    max_steps=LONGEST + 1,
    reset=reset,
    sense=sense,
    act=act,
)


def success(name, network):
    result = custom.train(WORLD, run=f"runs/custom/{name}", epochs=150, settings=network)
    share = statistics.mean(custom.evaluate(WORLD, result.champion, episodes=1000))
    print(f"{name}: right {share:.0%} of the time, after {result.agent_steps:,} steps in {result.seconds:.1f} s")
    return share


if __name__ == "__main__":
    success("lstm", {"dense_layers": [], "lstm_layers": 1, "lstm_hidden": 8})
    success("dense", {"dense_layers": [16, 16]})
