import errno

import numba
import numpy as np
import pytest

from evoarena.kernels import compiler


def test_cache_key_follows_a_callee_in_another_file(tmp_path, monkeypatch):
    monkeypatch.setattr(compiler, "_PACKAGE", tmp_path)
    (tmp_path / "world").mkdir()
    (tmp_path / "caller.py").write_text("from evoarena.world import (\n    middle,\n)\n")
    (tmp_path / "world/middle.py").write_text("from evoarena.world.callee import GRIP\n")
    keys = []
    for name, text in [("callee", "GRIP = 1"), ("unrelated", "x = 1"), ("callee", "GRIP = 2")]:
        (tmp_path / f"world/{name}.py").write_text(text)
        keys.append(compiler.source_digest.__wrapped__(tmp_path / "caller.py"))
    assert keys[0] == keys[1] != keys[2]


def test_a_kernel_that_allocates_does_not_compile():
    @compiler.entry_point
    def wasteful():
        return np.zeros(3).sum()

    with pytest.raises(numba.errors.NumbaError, match="zeros"):
        wasteful()


def double(x):
    return 2 * x


def test_a_damaged_or_unwritable_cache_only_costs_a_compilation(tmp_path, monkeypatch):
    def compilations():
        said = []
        with compiler.announcing_compilation(lambda: said.append("compiling")):
            assert compiler.entry_point(double)(2) == 4
        return len(said)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setenv("EVOARENA_CACHE_DIR", str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr("os.replace", full)
        assert compilations() == 1
    assert [compilations(), compilations()] == [1, 0]
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert [compilations(), compilations()] == [1, 0]
