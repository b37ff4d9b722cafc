"""Recorded play: JSON Lines, with a header and then a line for each decision. docs/imitation.md has the format."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.controls import action_names, option_counts, spans
from evoarena.errors import InputError, naming
from evoarena.files import MEGABYTE, check_version, parse_document, read_text
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats

VERSION = 1
SIZE_LIMIT = 256 * MEGABYTE


class Decisions(NamedTuple):
    """A row for each decision, in the order of play within each episode and seat."""

    episodes: NDArray[np.int64]
    seats: NDArray[np.int64]
    senses: Floats
    allowed: NDArray[np.bool_]
    actions: Floats

    @classmethod
    def joined(cls, parts: Iterable["Decisions"]) -> "Decisions":
        return cls(*(np.concatenate(tables) for tables in zip(*parts, strict=True)))

    def rows(self, chosen: Any) -> "Decisions":
        return Decisions(*(table[chosen] for table in self))


def header_of(spec: Spec) -> dict[str, Any]:
    names = {"senses": spec.senses, "actions": action_names(spec.actions), "options": option_counts(spec.actions)}
    return {"format": "evoarena-recording", "version": VERSION, "game": spec.name, **names}


def recording_text(spec: Spec, decisions: Iterable[Sequence[Any]]) -> str:
    """Give the text of a recording. Each decision is its episode, seat, senses, allowed flags and actions."""
    lines = [header_of(spec)]
    for episode, seat, senses, allowed, actions in decisions:
        lists = {"senses": senses.tolist(), "allowed": allowed.astype(int).tolist(), "actions": actions.tolist()}
        lines.append({"episode": int(episode), "seat": int(seat), **lists})
    return "".join(json.dumps(line) + "\n" for line in lines)


def read_recording(path: Path, spec: Spec) -> Decisions:
    """Read a file of one or more recordings. Raises InputError, naming the line, if anything does not fit the game."""
    # keyed by the line of the episode's header, and the episode's number there
    episodes: dict[tuple[int, int], int] = {}
    rows = []
    header_line = 0
    for number, line in enumerate(read_text(path, limit=SIZE_LIMIT).split("\n"), 1):
        if not (line := line.strip(" \t\r\ufeff")):
            continue
        if not header_line or '"evoarena-recording"' in line:
            _check_header(path, parse_document(path, line, kind="recording"), spec)
            header_line = number
            continue
        with naming(f"{path}, line {number}"):
            episode, *rest = _decision(line, spec)
        rows.append((episodes.setdefault((header_line, episode), len(episodes)), *rest))
    if not rows:
        raise InputError(f"{path}: has no decisions")
    return Decisions._make(map(np.array, zip(*rows, strict=True)))


def _check_header(path: Path, header: dict[str, Any], spec: Spec) -> None:
    check_version(path, header, VERSION)
    for key, ours in list(header_of(spec).items())[3:]:
        if (theirs := header.get(key)) != list(ours):
            different = sorted(set(map(str, theirs if isinstance(theirs, list) else ())) ^ set(map(str, ours)))
            how = f"differ in {', '.join(different[:6])}" if different else "are in another order"
            raise InputError(
                f"{path}: is a recording of {header.get('game')!r:.60}, whose {key} and {spec.name}'s {how}"
            )


def _decision(line: str, spec: Spec) -> tuple[Any, ...]:
    try:
        found = json.loads(line)
        episode, seat = found["episode"], found["seat"]
        with np.errstate(over="ignore"):
            senses, actions = (np.array(found[key], np.float32) for key in ("senses", "actions"))
        allowed = np.array(found.get("allowed", [1] * spec.options), float) != 0
    except json.JSONDecodeError as error:
        raise InputError(f"is damaged or cut off, and is not JSON: {error.msg.lower()}") from None
    except KeyError as error:
        raise InputError(f"has no {error}") from None
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise InputError("must be an object in which senses, allowed and actions are lists of numbers") from None
    if type(episode) not in (int, float) or episode % 1 or seat not in range(spec.players):
        raise InputError(f"needs a whole number as its episode, and a seat from 0 to {spec.players - 1}")
    tables = {
        "senses": (senses, len(spec.senses)),
        "flags": (allowed, spec.options),
        "actions": (actions, len(spec.actions)),
    }
    for what, (values, count) in tables.items():
        if values.shape != (count,) or not np.isfinite(values).all():
            raise InputError(f"must have {count} {what}, each a finite number")
    for name, action, (_, flags) in zip(action_names(spec.actions), actions, spans(spec.actions), strict=True):
        if flags and action not in (np.flatnonzero(allowed[flags]) if allowed[flags].any() else [0]):
            raise InputError(f"takes option {action:g} of '{name}', which does not exist or is not allowed there")
    return episode, int(seat), senses, allowed, actions
