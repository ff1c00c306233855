import asyncio
import os
from pathlib import Path

import pytest

from models.errors import RunError, SettingsError
from retrieval import index_stamps
from tests.documents.indexes import found, opened, search, write
from tests.documents.samples import SCAN, pdf


@pytest.fixture
def reads(monkeypatch):
    """The names of the files whose bytes were read."""
    names, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(
        Path, "read_bytes", lambda path: names.append(path.name) or read_bytes(path)
    )
    return names


async def test_in_memory_nothing_is_written():
    docs = write({"a.md": "# Otters\n\nThey eat crabs.", "b.txt": "Herons eat fish."})
    async with opened(docs, folder=None) as index:
        (document,) = await index.search('what does an "otter" NEAR( do?', 5)
        assert document.source.url == (docs / "a.md").resolve().as_uri()
        assert await index.document(document.source.id) == document
        assert await index.document("unknown") is None
        assert await index.search("the?", 5) == []
        assert index.titles == ["Otters", "b.txt"]
    assert list(Path().iterdir()) == [docs]


async def test_in_a_large_index_common_words_still_order_what_rare_ones_find(monkeypatch):
    texts = ["Otters eat crabs.", "Otters swim far.", *(f"Herons eat {n} eels." for n in range(9))]
    docs = write({f"{number}.txt": text for number, text in enumerate(texts)})
    assert len(await found(docs, "otters eat", limit=20)) == len(texts)
    monkeypatch.setattr("retrieval.file_search.MOST_SCORED", 5)
    assert await found(docs, "otters eat") == texts[:2]
    assert len(await found(docs, "eat", limit=20)) == len(texts) - 1


async def test_a_chinese_question_finds_its_passage():
    answer = "长江全长约六千三百公里，是亚洲最长的河流。"
    docs = write({"河.txt": answer.encode("gb18030"), "山.md": "泰山位于山东省。黄河流经山东。"})
    assert (await found(docs, "长江有多少公里长？"))[0] == answer


async def test_a_question_over_a_long_pdf_finds_its_page(coarse_ocr):
    pages = [f"Routine inspection {number} of the turbine found nothing." for number in range(300)]
    pages[10], pages[216] = SCAN, "The turbine bearing cracked because of a lubrication fault."
    passages = await search(
        write({"2401.01234v2": pdf(pages)}), "Why did the turbine bearing crack?"
    )
    assert passages[0].page == 217


async def test_only_changed_files_are_read_again(reads):
    docs = write(
        {"a.txt": "Otters swim.", "b.txt": "Otters dive.", "c.txt": "Otters nap.", "d.md": ""}
    )
    assert len(await found(docs, "otters")) == 3
    reads.clear()
    write({"b.txt": "Otters float about.", "e.txt": "Otters play."})
    (docs / "c.txt").unlink()
    assert set(await found(docs, "otters")) == {
        "Otters swim.",
        "Otters float about.",
        "Otters play.",
    }
    assert sorted(reads) == ["b.txt", "e.txt"]


async def test_other_encodings_or_another_reader_read_files_again(reads, monkeypatch):
    docs = write({"a.txt": "Otters swim."})
    await found(docs, "otters")
    await found(docs, "otters", encodings=["utf_8"])
    monkeypatch.setattr(index_stamps, "_code_stamp", lambda: "next")
    assert await found(docs, "otters", encodings=["utf_8"]) == ["Otters swim."]
    assert reads == ["a.txt"] * 3


async def test_a_run_sees_only_its_own_paths():
    ours, theirs = write({"a.txt": "Otters swim."}), write({"b.txt": "Otters dive."}, "other")
    async with opened(theirs) as other, opened(ours, ours / "a.txt") as index:
        (private,) = await other.search("otters", 5)
        assert [document.text for document in await index.search("otters", 5)] == ["Otters swim."]
        assert await index.document(private.source.id) is None
        assert index.titles == ["a.txt"]


async def test_runs_can_build_one_index_together():
    docs = write({f"{number}.txt": f"Otter {number}." for number in range(40)})
    results = await asyncio.gather(*(found(docs, "otter", limit=99) for _ in range(4)))
    assert len(results[0]) == 40
    assert results == [results[0]] * 4


async def test_bad_files_are_named_and_counted_every_time(coarse_ocr):
    docs = write({"a.pdf": pdf(["Words.", SCAN]), "b.pdf": "?", "c.rtf": "?", "logo.gif": "?"})
    for _ in range(2):
        events = []
        async with opened(docs, emit=events.append) as index:
            assert [(Path(p.subject).name, p.reason[:7]) for p in index.skipped] == [
                ("a.pdf", "page 2:"),
                ("b.pdf", "corrupt"),
                ("c.rtf", "not a f"),
            ]
        assert [(e.done, e.total, e.skipped) for e in (events[0], events[-1])] == [
            (0, 3, 0),
            (3, 3, 2),
        ]


async def test_a_huge_file_is_refused_unread(reads):
    docs = write({"big.pdf": ""})
    os.truncate(docs / "big.pdf", 200_000_001)
    async with opened(docs) as index:
        assert "200 MB" in index.skipped[0].reason
    assert reads == []


async def test_what_is_hidden_or_outside_is_read_only_when_named():
    outside = write({"far.txt": "Key far."}, "outside").resolve()
    docs = write({"a.txt": "Key a.", ".env": "KEY=1", ".git/b.txt": "Key b.", "id_rsa": "Key c."})
    (docs / "file.txt").symlink_to(outside / "far.txt")
    (docs / "inner.txt").symlink_to(".env")
    (docs / "folder").symlink_to(outside)
    assert await found(docs, "key") == ["Key a."]
    assert await found(docs / ".git/b.txt", "key") == ["Key b."]
    assert await found(docs / "folder", "key") == ["Key far."]


async def test_a_built_manual_is_read_without_its_sources_and_indexes():
    names = ["otters.html", "genindex-O.html", "_sources/otters.rst.txt", "searchindex.js"]
    async with opened(write(dict.fromkeys(names, "<p>Otters swim.</p>"))) as index:
        assert index.titles == ["otters.html"]


async def test_one_source_cannot_drown_the_rest():
    word_list = "".join(f"## Otter {number}\n\notter diet otter diet\n\n" for number in range(600))
    docs = write(
        {"list.md": word_list, "real.txt": "The diet of an otter is mostly crabs and fish."}
    )
    assert "crabs" in (await found(docs, "otter diet", limit=6))[-1]
    assert len(await found(docs / "list.md", "otter diet", limit=6)) == 6


async def test_a_missing_path_is_an_error():
    with pytest.raises(SettingsError, match="nowhere: no such file"):
        await found(Path("nowhere"), "otters")


async def test_a_damaged_index_is_rebuilt():
    docs = write({"a.txt": "Otters swim."})
    await found(docs, "otters")
    (database,) = Path("index").glob("*.sqlite")
    database.write_bytes(b"damaged" * 999)
    assert await found(docs, "otters") == ["Otters swim."]


async def test_an_index_that_cannot_be_written_says_what_to_do():
    docs = write({"a.txt": "Otters swim."})
    with pytest.raises(RunError, match="free space and permissions"):
        await found(docs, "otters", folder=docs / "a.txt/index")


async def test_cancelling_stops_the_reading_and_harms_nothing(reads):
    docs = write({f"{number}.txt": f"Otter {number}." for number in range(300)})
    task = asyncio.create_task(found(docs, "otter", emit=lambda _: task.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert len(reads) < 300
    assert len(await found(docs, "otter", limit=300)) == 300


async def test_words_in_quotation_marks_count_most_side_by_side():
    docs = write(
        {
            "a.txt": "Otters, otters swim at sea, at sea.",
            "b.txt": "Herons, gulls, terns, auks, seals, crabs and sea otters.",
        }
    )
    assert (await found(docs, "sea otter"))[0].startswith("Otters")
    assert (await found(docs, '"sea otter"'))[0].startswith("Herons")
