"""Compiling the C baselines in this folder."""

import ctypes
import subprocess
import tempfile
from pathlib import Path


def load_c(name: str, *flags: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name(name), Path(folder, "baseline.so")
        subprocess.run(
            ["cc", "-O3", "-march=native", "-shared", "-fPIC", *flags, source, "-o", library, "-lm"], check=True
        )
        return ctypes.CDLL(str(library))


def address(array) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)
