"""A small pod bot for the Legend league, whose constants are badly chosen on purpose.

evoarena pods tune examples/pod_bot.py --param DRIFT=0:6 --param EASE_ANGLE=10:180 --param TURN_EARLY=0:8 --for 2m
"""

import math
import os

DRIFT = float(os.environ.get("DRIFT", "0.5"))  # aim at the checkpoint less DRIFT × velocity
EASE_ANGLE = float(os.environ.get("EASE_ANGLE", "170"))  # degrees off course at which thrust has fallen to 0
TURN_EARLY = float(os.environ.get("TURN_EARLY", "0.5"))  # aim at the next checkpoint this many turns early


def numbers() -> list[int]:
    return [int(word) for word in input().split()]


def move(pod: list[int], checkpoints: list[list[int]]) -> str:
    x, y, vx, vy, heading, goal = pod
    if math.dist((x + TURN_EARLY * vx, y + TURN_EARLY * vy), checkpoints[goal]) < 600:
        goal = (goal + 1) % len(checkpoints)
    to_x, to_y = checkpoints[goal][0] - DRIFT * vx, checkpoints[goal][1] - DRIFT * vy
    error = abs(math.remainder(math.degrees(math.atan2(to_y - y, to_x - x)) - heading, 360))
    return f"{round(to_x)} {round(to_y)} {round(200 * min(max(2 - 2 * error / EASE_ANGLE, 0), 1))}"


_laps, (count,) = numbers(), numbers()
checkpoints = [numbers() for _ in range(count)]
while True:
    pods = [numbers() for _ in range(4)]
    print(move(pods[0], checkpoints), move(pods[1], checkpoints), sep="\n", flush=True)
