"""Checksummed JSON files. Arrays are written as base64, which is exact and fifty times as fast as digits."""

import base64
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evoarena.files import MEGABYTE, DamagedFileError, check_version, read_document, write_atomically

SIZE_LIMIT = 512 * MEGABYTE


def write_sealed(path: Path, content: Mapping[str, Any], *, kind: str, version: int) -> None:
    """Write plain data and NumPy arrays, atomically."""
    document = {"format": f"evoarena-{kind}", "version": version, **_packed(content)}
    write_atomically(path, json.dumps(document | {"sha256": _checksum(document)}) + "\n")


def read_sealed(path: Path, *, kind: str, version: int) -> dict[str, Any]:
    """Raises DamagedFileError if the file is not as it was written."""
    document = read_document(path, kind=kind, limit=SIZE_LIMIT)
    if document.pop("sha256", None) != _checksum(document):
        raise DamagedFileError(f"{path}: does not match its checksum")
    check_version(path, document, version)
    return dict(_unpacked(document))


def _checksum(document: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _packed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.str, "shape": value.shape, "base64": base64.b64encode(value.tobytes()).decode()}
    if isinstance(value, Mapping):
        return {key: _packed(item) for key, item in value.items()}
    return [_packed(item) for item in value] if isinstance(value, list) else value


def _unpacked(value: Any) -> Any:
    if isinstance(value, dict):
        if "base64" in value:
            return np.frombuffer(base64.b64decode(value["base64"]), value["dtype"]).reshape(value["shape"])
        return {key: _unpacked(item) for key, item in value.items()}
    return [_unpacked(item) for item in value] if isinstance(value, list) else value
