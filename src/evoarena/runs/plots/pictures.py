"""What all our Matplotlib pictures share."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from evoarena.errors import InputError
from evoarena.files import StrPath
from evoarena.runs.outputs import Output

SUFFIXES = (".png", ".svg", ".pdf")
COLOURS = ("#2a6fb0", "#d9640e", "#2e9e5b", "#b0307a", "#6b6b6b", "#c9a400", "#17a5b8", "#7a4fc9")


def picture_output(out: StrPath, *, force: bool) -> Output:
    if (suffix := Path(out).suffix.lower()) not in SUFFIXES:
        raise InputError(f"{out}: the name must end in one of {', '.join(SUFFIXES)}")
    return Output(out, [suffix], force=force)


class Picture(Figure):
    def written(self, out: StrPath | None, *, force: bool) -> Figure:
        """Write the figure to `out` unless that is None, and return the figure."""
        if out is not None:
            picture_output(out, force=force).write(self._encoded(Path(out).suffix.lower()[1:]))
        return self

    def _encoded(self, kind: str) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format=kind, dpi=110)
        return picture.getvalue()

    def _repr_png_(self) -> bytes:
        """Show the figure in a notebook. A plain Figure would show only after pyplot has been set up."""
        return self._encoded("png")
