"""A survey is a lap's points as a file gives them. Making a track from one tells the user of every real change."""

import contextlib
from dataclasses import dataclass, replace

import numpy as np

from evoarena.errors import InputError, Notify
from evoarena.worlds.kart.tracks.track import DEFAULT_WIDTH, MAX_LENGTH, MIN_LENGTH, MIN_WIDTH, Doubles, Track

_NOTICED_CHANGE = 0.02  # a change of the lap's length by over this share gets a notice
_REFUSED_LOSS = 0.10  # a lap that loses over this share of its length is refused
_SCALES = (2, 3, 5, 10, 20, 50, 100)
_LONGEST_SUGGESTED_LAP = 20_000.0
_SHORT_GAP = 25.0  # m
_ALONGSIDE = 15.0  # m between two passes over the same road
_MOST_CONES = 500  # on each side


@dataclass(frozen=True)
class SurveyedLap:
    """`points` (n, 2) in driving order, and the `widths` (n, 2) to their right and left if known, in metres."""

    points: Doubles
    widths: Doubles | None = None

    def scaled(self, scale: float) -> "SurveyedLap":
        return replace(self, points=self.points * scale, widths=None if self.widths is None else self.widths * scale)

    @property
    def steps(self) -> Doubles:
        """The distance from each point to the next, and from the last to the first."""
        return np.asarray(np.hypot(*(np.roll(self.points, -1, axis=0) - self.points).T))

    @property
    def length(self) -> float:
        return float(self.steps.sum())

    def track(self, name: str) -> Track:
        right, left = (DEFAULT_WIDTH / 2,) * 2 if self.widths is None else self.widths.T
        return Track.from_points(name, self.points, right=right, left=left)


def track_from_survey(name: str, unscaled: SurveyedLap, scale: float, notify: Notify) -> Track:
    """Scale a survey and make it a track. Raises InputError if the drivable lap is far from the surveyed one."""
    survey = unscaled.scaled(scale)
    if gap := _open_gap(survey):
        notify(f"the road is open: it ends {gap:,.0f} m from its start, so a straight was added to close the lap")
    try:
        track = survey.track(name)
    except InputError as error:
        raise InputError(f"{error}{_scale_advice(unscaled, scale)}") from None
    if _goes_round_again(track):
        raise InputError(
            "the points go round more than once, as several laps, two edges or two rows of cones do; "
            "give one lap of the centreline, or tag each cone blue or yellow"
        )
    change = track.length / survey.length - 1
    if abs(change) > _NOTICED_CHANGE:
        lengths = f"the lap from {survey.length:,.0f} m to {track.length:,.0f} m ({change:+.0%})"
        advice = _scale_advice(unscaled, scale) or "; --scale changes the track's size"
        if change < -_REFUSED_LOSS:
            raise InputError(f"rounding the corners that are too tight for a kart would change {lengths}{advice}")
        notify(f"rounding the corners changed {lengths}{advice}")
    if survey.widths is None:
        notify(f"gives no widths, so the road is {DEFAULT_WIDTH:g} m wide")
    return track


def _open_gap(survey: SurveyedLap) -> float:
    """The distance from the last point back to the first if it is far longer than the other steps, and else 0."""
    steps = survey.steps
    gap = float(steps[-1])
    longest = steps[:-1].max(initial=0)
    is_much_of_the_lap = len(steps) > 8 and gap > max(survey.length / 4, 1.05 * longest)
    return gap if gap > _SHORT_GAP and (gap > 1.5 * longest or is_much_of_the_lap) else 0.0


def _scale_advice(survey: SurveyedLap, scale: float) -> str:
    """Advice to append to a message: the least --scale that keeps the lap's shape, or else a hint about units."""
    for larger in _SCALES:
        if larger > scale and MIN_LENGTH <= survey.length * larger <= _LONGEST_SUGGESTED_LAP:
            with contextlib.suppress(InputError):
                if abs(survey.scaled(larger).track("").length / (survey.length * larger) - 1) <= _NOTICED_CHANGE:
                    return f"; if it is a scale model, enlarge it: --scale {larger} keeps its shape"
    is_sized_well = MIN_LENGTH <= survey.length * scale <= MAX_LENGTH or len(np.unique(survey.points, axis=0)) < 3
    return "" if is_sized_well else " If not, convert them with --scale, or name degrees lat and lon in a header"


def _goes_round_again(track: Track) -> bool:
    """Whether, nearly everywhere, another part of the lap runs alongside in the same direction."""
    count = len(track.centre)

    def has_twin(station: int) -> bool:
        is_elsewhere = (
            np.abs((np.arange(count) - station + count // 2) % count - count // 2) * track.spacing > 2 * _ALONGSIDE
        )
        is_near = np.hypot(*(track.centre - track.centre[station]).T) < _ALONGSIDE
        return bool((is_elsewhere & is_near & ((track.tangent * track.tangent[station]).sum(axis=1) > 0.8)).any())

    return bool(np.mean([has_twin(station) for station in range(0, count, max(count // 32, 1))]) > 0.7)


def between_cones(left: Doubles, right: Doubles) -> SurveyedLap:
    """The midline of two rows of cones, each in order round the lap."""
    if not 3 <= min(len(left), len(right)) <= max(len(left), len(right)) <= _MOST_CONES:
        raise InputError(f"these are cones, {len(left)} left and {len(right)} right; a side needs 3 to {_MOST_CONES}")
    edge = _subdivided(_subdivided(right))
    along = np.roll(edge, -1, axis=0) - edge
    offsets = left[:, None] - edge
    shares = ((offsets * along).sum(axis=2) / np.maximum((along**2).sum(axis=1), 1e-12)).clip(0, 1)
    across = offsets - shares[..., None] * along
    nearest = across[np.arange(len(left)), (across**2).sum(axis=2).argmin(axis=1)]
    widths = np.hypot(*nearest.T)
    usual = float(np.median(widths))
    are_in_order = all(np.percentile(SurveyedLap(side).steps, 75) < 5 * max(usual, MIN_WIDTH) for side in (left, right))
    if not (are_in_order and usual / 2 < widths.min() <= widths.max() < 3 * usual):
        raise InputError("these are cones, and they form no two rows; list each side's in order round the lap")
    return SurveyedLap(left - nearest / 2, np.column_stack([widths, widths]) / 2)


def _subdivided(ring: Doubles) -> Doubles:
    """Twice as many points on a smooth curve through the given ones, by the four-point scheme."""
    before, after, beyond = (np.roll(ring, shift, axis=0) for shift in (1, -1, -2))
    return np.stack([ring, (9 * (ring + after) - before - beyond) / 16], axis=1).reshape(-1, 2)
