"""The kart in `evoarena plot`."""

from pathlib import Path

from evoarena.runs.plots.panels import PlotLayout
from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run


def _conditions(run: Path) -> dict[str, str]:
    return {"tracks": "+".join(track.name for track in tracks_of_run(run)) or "generated"}


LAYOUT = PlotLayout(
    hidden=["authority", "validation_drive", "champion_drive", "validation_barrier_hits", "champion_barrier_hits"],
    conditions=_conditions,
)
