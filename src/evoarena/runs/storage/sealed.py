"""Checksummed files of plain data and arrays.

A file is JSON, with arrays as base64, which is exact and fifty times as fast as digits. A zipped file, for a large
world, is an npz archive instead. Its member `document` is the JSON, and each array is another member, whose name and
hash are in the JSON.
"""

import base64
import hashlib
import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from evoarena.files import (
    MEGABYTE,
    DamagedFileError,
    check_version,
    parse_document,
    read_document,
    reading,
    replacing,
)

SIZE_LIMIT = 512 * MEGABYTE
ZIPPED_SIZE_LIMIT = 4096 * MEGABYTE


def write_sealed(path: Path, content: Mapping[str, Any], *, kind: str, version: int, zipped: bool = False) -> None:
    """Write plain data and NumPy arrays, atomically."""
    members: dict[str, Any] = {}

    def pack(array: NDArray[Any]) -> dict[str, Any]:
        if not zipped:
            return {
                "dtype": array.dtype.str,
                "shape": array.shape,
                "base64": base64.b64encode(array.tobytes()).decode(),
            }
        members[name := str(len(members))] = array
        return {"member": name, "sha256": _hash(array)}

    document = {"format": f"evoarena-{kind}", "version": version, **_packed(content, pack)}
    text = (json.dumps(document | {"sha256": _checksum(document)}) + "\n").encode()
    with replacing(path) as file:
        if zipped:
            np.savez(file, document=np.frombuffer(text, np.uint8), **members)
        else:
            file.write(text)


def read_sealed(path: Path, *, kind: str, version: int) -> dict[str, Any]:
    """Read what `write_sealed` wrote. Raises DamagedFileError if the file has changed since."""
    with reading(path, limit=ZIPPED_SIZE_LIMIT) as file:
        members = _read_members(path, file) if file.read(2) == b"PK" else {}
    if members:
        document = parse_document(path, bytes(members.get("document", b"")).decode(errors="replace"), kind=kind)
    else:
        document = read_document(path, kind=kind, limit=SIZE_LIMIT)
    if document.pop("sha256", None) != _checksum(document):
        raise DamagedFileError(f"{path}: does not match its checksum")
    check_version(path, document, version)
    try:
        return {key: _unpacked(value, members) for key, value in document.items()}
    except (KeyError, TypeError, ValueError, OverflowError, SyntaxError, RecursionError):
        raise DamagedFileError(f"{path}: has an array that does not match its description or checksum") from None


def _read_members(path: Path, file: BinaryIO) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(file) as archive:
            if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
                raise ValueError("it is compressed")
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name)) for name in archive.namelist()
            }
    except Exception as error:  # a damaged archive or array header can raise almost anything
        raise DamagedFileError(f"{path}: is not a whole archive: {error}") from None


def _hash(array: NDArray[Any]) -> str:
    return hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()


def _checksum(document: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _packed(value: Any, pack: Callable[[NDArray[Any]], Any]) -> Any:
    if isinstance(value, np.ndarray):
        return pack(value)
    if isinstance(value, Mapping):
        return {key: _packed(item, pack) for key, item in value.items()}
    return [_packed(item, pack) for item in value] if isinstance(value, list) else value


def _unpacked(value: Any, members: Mapping[str, Any]) -> Any:
    if isinstance(value, list):
        return [_unpacked(item, members) for item in value]
    if not isinstance(value, dict):
        return value
    if "base64" in value:
        return np.frombuffer(base64.b64decode(value["base64"]), value["dtype"]).reshape(value["shape"])
    if "member" not in value:
        return {key: _unpacked(item, members) for key, item in value.items()}
    if _hash(array := members[value["member"]]) != value["sha256"]:
        raise ValueError
    return array


def digest_of(content: Mapping[str, Any]) -> str:
    """A hash of plain data and arrays."""
    return _checksum(_packed(content, _hash))
