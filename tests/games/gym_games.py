"""Small Gymnasium environments, each with one thing that is awkward."""

import os
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces


class Cue(gymnasium.Env):
    """Five steps; each pays 1 if the action matches the cue's sign."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012
    observation_space, action_space = spaces.Box(-1, 1, (1,)), spaces.Discrete(2)

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def see(self):
        return np.float32([self.cue])

    def said(self, action):
        return np.ravel(action)[0]

    def info(self):
        return {}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.t, self.cue = 0, self.np_random.choice([-1, 1])
        return self.see(), self.info()

    def step(self, action):
        assert action in self.action_space
        reward = float(self.said(action) == (self.cue > 0))
        self.t, self.cue = self.t + 1, 1 if self.np_random.random() < 0.5 else -1
        return self.see(), reward, self.t == 5, False, self.info()

    def render(self):
        return np.full((2, 3, 3), self.t, np.uint8)


class Pad(Cue):
    action_space = spaces.MultiDiscrete([2, 3], start=[0, 4])


class Buttons(Cue):
    action_space = spaces.MultiBinary([2, 2])


class Cockpit(Cue):
    action_space = spaces.Dict(
        {"fire": spaces.Discrete(2, start=7), "arm": spaces.Tuple([spaces.Box(2, 4, (2,)), spaces.MultiBinary(1)])}
    )

    def said(self, action):
        assert action["arm"][1][0] == 1
        return action["fire"] - 7

    def info(self):
        return {"action_mask": {"arm": (None, np.int8([1]))}}


class Masked(Cue):
    action_space = spaces.Discrete(3)

    def said(self, action):
        assert action != 2
        return action

    def info(self):
        return {"action_mask": np.int8([1, 1, 0])}


class MaskedByMethod(Masked):
    info = Cue.info

    def action_masks(self):
        return [True, True, False]


class Hint(spaces.Space):
    pass


class Hinted(Cue):
    observation_space = spaces.Dict(
        {"target": spaces.Box(-1, 1, (2,)), "hint": Hint(), "door": spaces.Discrete(2, start=1), "say": spaces.Text(9)}
    )

    def see(self):
        return {"target": np.float32([0, self.cue]), "hint": "follow the cue", "door": 2, "say": "go on!"}


class Sized(Cue):
    def __init__(self, size, name):
        assert (size, name) == (5, "4x4")


class BadLevel(Cue):
    def reset(self, **given):
        start = super().reset(**given)
        if self.np_random.random() < 0.2:
            raise RuntimeError("no room for the exit")
        return start


class BadStep(Cue):
    def reset(self, **given):
        start, self.is_bad = super().reset(**given), self.np_random.random() < 0.2
        return start

    def said(self, action):
        if self.is_bad:
            raise RuntimeError("no room for the exit")
        return action


class Shared(Cue):
    """All copies have one clock."""

    clock = [0]  # noqa: RUF012
    t = property(lambda self: self.clock[0], lambda self, t: self.clock.__setitem__(0, t))


class LatePrize(Cue):
    def step(self, action):
        self.t += 1
        return self.see(), 100.0 * (self.t == 5400), self.t == 5400, False, {}


class Walk(Cue):
    """It pays to go right, so a better agent sees other places."""

    observation_space, action_space = spaces.Box(-np.inf, np.inf, (1,)), spaces.Box(-1, 1, (1,))

    def step(self, action):
        self.t, self.cue = self.t + 1, self.cue + action[0] + self.np_random.normal(0, 0.1)
        return self.see(), float(action[0]), self.t >= 8 + self.cue / 4, False, {}


class Paid(Cue):
    """Its reward is an array of a given shape, or a dict."""

    def __init__(self, shape):
        super().__init__()
        self.shape = shape

    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, {"cue": reward} if self.shape == "dict" else np.full(self.shape, reward), *rest


class Slow(Cue):
    """A step takes a second of its own `clock`."""

    clock = [0.0]  # noqa: RUF012

    def step(self, action):
        self.clock[0] += 1
        return super().step(action)


class Old(Cue):
    def step(self, action):
        return self.see(), 0.0, True, {}


class Faulty(gymnasium.Env):
    """Say 10 times the number shown. It never ends, and notes in a file when it is made and closed."""

    observation_space, action_space = spaces.Discrete(2, start=1), spaces.Box(5, 25, (1,))

    def __init__(self, fault=""):
        self.fault, self.path = fault, Path(f"{os.getpid()}-{id(self)}.open").resolve()
        self.path.touch()

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.shown = 1 + seed % 2
        return self.shown, {}

    def step(self, action):
        if self.fault == "always" or (self.fault == "raises" and action[0] > 22):
            raise KeyError("boom")
        if self.fault in ("hangs", "crashes") and Path("now").exists():
            print("chatter")
            time.sleep(999) if self.fault == "hangs" else os._exit(9)
        is_nan = self.fault == "nan" and action[0] > 22
        return self.shown, np.nan if is_nan else -abs(action[0] - 10 * self.shown), False, False, {}

    def close(self):
        self.path.unlink()


for game in list(globals().values()):
    if isinstance(game, type) and issubclass(game, gymnasium.Env):
        gymnasium.register(f"{game.__name__}-v0", game)
gymnasium.register("Limited-v0", LatePrize, max_episode_steps=5200)
