import zipfile
from pathlib import Path

import pytest

from formats import bundle
from formats.bundle import read_bundle
from formats.export import save_result
from models.errors import UnreadableError
from models.evidence import Document, Passage
from tests.formats.samples import COLD, SALES, result_of, rich

PATH = Path("report.zip")
PAGE = f"Überblick. {SALES}"


@pytest.fixture
def parts():
    document = rich()
    page = Document(
        source=document.sources[0], passages=[Passage(id="p", source_id="s1", text=PAGE)]
    )
    save_result(result_of(document), PATH, {"s1": page})
    with zipfile.ZipFile(PATH) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zip_again(parts, folder=""):
    with zipfile.ZipFile(PATH, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(folder + name, data)


@pytest.mark.parametrize("folder", ["", "report/"])
def test_an_untouched_bundle(parts, folder):
    zip_again(parts | {".DS_Store": b"x"}, folder)
    read = read_bundle(PATH)
    assert (read.result, read.edited) == (result_of(rich()), [])
    assert (read.texts["s1"], read.texts["s2"]) == (PAGE, COLD)


@pytest.mark.parametrize("name", ["report.md", "report.html", "result.json", "sources/1.txt"])
def test_an_edit_is_noticed(parts, name):
    zip_again(parts | {name: parts[name].replace(b"2024", b"2023")})
    assert read_bundle(PATH).edited == [name]


def test_a_removed_source_or_hash_is_noticed(parts):
    del parts["sources/1.txt"]
    manifest = b"".join(
        line for line in parts["manifest.json"].splitlines() if b"/2.txt" not in line
    )
    zip_again(parts | {"manifest.json": manifest})
    assert sorted(read_bundle(PATH).edited) == ["sources/1.txt", "sources/2.txt"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"manifest.json": b'{"format": 2}'}, "newer version"),
        ({"result.json": b"{"}, "damaged"),
        ({"padding": bytes(2**21)}, "1 MiB at most"),
    ],
)
def test_a_bad_bundle_is_refused(parts, change, cause, monkeypatch):
    monkeypatch.setattr(bundle, "_MOST_BYTES", 2**20)
    zip_again(parts | change)
    with pytest.raises(UnreadableError, match=cause):
        read_bundle(PATH)


def test_other_files_are_refused():
    with pytest.raises(UnreadableError, match="No such file"):
        read_bundle(PATH)
    zip_again({"a.txt": b"a"})
    with pytest.raises(UnreadableError, match="no manifest"):
        read_bundle(PATH)
    PATH.write_bytes(PATH.read_bytes()[:30])
    with pytest.raises(UnreadableError, match="damaged"):
        read_bundle(PATH)
