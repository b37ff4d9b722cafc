import io
import shutil
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from support import FIXTURES

from evoarena import Agent, InputError, files
from evoarena.runs.storage.sealed import read_sealed

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_even_the_shortest_text_is_read_as_it_was_saved(encoding):
    for word in ["1", "é", "ß", "°", "€", "×", "½", "\xa0", "ÉÈ", "café"]:
        for text in [word, f"name: {word}\n0@ 0*", f"a='{word}'"]:
            assert files.decode(text.replace("\n", "\r\n").encode(encoding)) == text


def test_a_comment_in_another_code_page_leaves_the_numbers_readable():
    assert files.decode("# 鈴鹿、日本\r1,2".encode("shift_jis")).endswith("\n1,2")
    assert files.decode(b"") == ""


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_agent_opens_after_an_editor_saved_it(encoding):
    original = FIXTURES / "kart-run-v1/champion.json"
    Path("agent.json").write_text(original.read_text(), encoding, newline="\r\n")
    assert Agent.load("agent.json").senses == Agent.load(original).senses


def test_a_checkpoint_that_is_not_utf8_is_damaged():
    path = Path(shutil.copy(FIXTURES / "kart-run-v1/epoch_0002.chk", "."))
    path.write_bytes(path.read_bytes().replace(b"format", b"f\xf6rmat"))
    with pytest.raises(files.DamagedFileError, match="byte 3 is not UTF-8"):
        read_sealed(path, kind="checkpoint", version=1)


def test_a_file_that_is_not_text_is_named_for_what_it_is():
    with zipfile.ZipFile(workbook := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    kinds = {"a workbook": workbook}
    for form, kind in {"PNG": "a PNG picture", "JPEG": "a JPEG picture", "BMP": "a picture"}.items():
        Image.new("RGB", (4, 4)).save(kinds.setdefault(kind, io.BytesIO()), form)
    for kind, content in kinds.items():
        Path("mine.csv").write_bytes(content.getvalue())
        with pytest.raises(InputError, match=rf"^mine\.csv: is {kind}[ -~]*$"):
            files.read_text(Path("mine.csv"), limit=files.MEGABYTE)


def hold_open(monkeypatch, attempts):
    """As on Windows, where a file that a reader has open cannot be replaced."""
    replace, refusals = Path.replace, iter(range(attempts))

    def refusing(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    Path("file").write_text("old")


def test_replacing_waits_for_a_reader_to_let_go(monkeypatch):
    hold_open(monkeypatch, 3)
    files.write_atomically(Path("file"), "new")
    assert Path("file").read_text() == "new"


def test_a_file_that_stays_open_is_left_whole_and_the_cause_is_named(monkeypatch):
    hold_open(monkeypatch, 1000)
    with pytest.raises(InputError, match="another program has it open"):
        files.write_atomically(Path("file"), "new")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("file", "old")]


def test_reading_a_short_file_takes_little_memory_whatever_the_limit():
    Path("short").write_bytes(content := bytes(range(256)) * 100)
    tracemalloc.start()
    try:
        assert files.read_bytes(Path("short"), limit=512 * files.MEGABYTE) == content
        assert tracemalloc.get_traced_memory()[1] < files.MEGABYTE
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("size", [0, 5, 20_000, 50_000])
def test_no_more_is_read_than_is_asked_for(size):
    content = bytes(range(256)) * 100
    assert files.read_at_most(io.BytesIO(content), size) == content[:size]
