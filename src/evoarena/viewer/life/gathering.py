"""The energy that a world gathers, and what scrambling its signals costs."""

import collections

from evoarena.viewer.stream import Json, rounded
from evoarena.worlds.life.simulation import Simulation

_POINT_TICKS = 10  # between two points of the chart
_POINTS = 60
_MEAN_POINTS = 20  # the window of the moving mean; while signals are scrambled, the mean covers all of that time


class Gathering:
    """While signals are scrambled, a control world goes on from the same tick with its signals intact.

    Food and population drift, so the control is a fairer baseline than the time before the scrambling.
    """

    def __init__(self) -> None:
        self._control: Simulation | None = None
        self._totals: collections.deque[tuple[int, float]] = collections.deque(maxlen=_MEAN_POINTS)
        self._points: collections.deque[Json] = collections.deque(maxlen=_POINTS)
        self._cost: Json | None = None

    def restart(self, world: Simulation, control: Simulation | None = None) -> None:
        """Take means from this tick on."""
        self._control = control
        self._totals.clear()
        self._totals.append((world.tick, float(world.tally["grown"])))

    def follow(self, world: Simulation) -> None:
        """Call after each of the world's ticks."""
        if self._control:
            self._control.step()
        if world.tick % _POINT_TICKS:
            return
        since, before = self._totals[0]

        def mean(one: Simulation) -> float:
            return (float(one.tally["grown"]) - before) / (world.tick - since)

        point: Json = {"tick": world.tick, "scrambled" if world.settings.marks == "swapped" else "intact": mean(world)}
        if self._control:
            point["intact"] = mean(self._control)
            self._cost = point | {"since": since}
        else:
            self._totals.append((world.tick, float(world.tally["grown"])))
        self._points.append(point)

    def scene(self) -> Json:
        """The chart's curves, and the scrambled and intact worlds' means during the latest scrambling."""
        curves = {column: [point.get(column) for point in self._points] for column in ("tick", "intact", "scrambled")}
        return {"gathering": rounded(curves, 3), "scrambling": self._cost}
