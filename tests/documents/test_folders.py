"""What is read in a folder, what is passed over, and what the names of its files say."""

import os
from pathlib import Path

import pytest

from documents import formats
from documents.files import FoundFiles
from documents.options import ReadingOptions
from research_graph import Settings, create_research_graph
from tests.documents.indexes import found, opened, write


def walk(*paths, **options):
    result = FoundFiles(paths, ReadingOptions(**options))
    return list(result.files.values()), [each.reason for each in result.passed_over]


def folder_of(*names):
    return write(dict.fromkeys(names, "Words."), "docs")


def test_a_few_files_are_named_and_many_are_counted_without_entering_hidden_folders():
    docs = folder_of("a.txt", "call.MP3", "sub/Makefile")
    advice = "; to read one, name it with --docs"
    assert walk(docs)[1] == [f"passed over 1 .mp3, 1 other (call.MP3, Makefile){advice}"]
    folder_of("b.mp3", ".git/a.txt", ".git/b.txt", ".env", "node_modules/x/a.md", "node_modules/b")
    (docs / "link.txt").symlink_to("a.txt")
    counts = "2 hidden, 2 .mp3, 1 linked, 1 generated, 1 other"
    assert walk(docs) == (["docs/a.txt"], [f"passed over {counts}{advice}"])


def test_any_number_of_kinds_makes_one_short_line():
    (line,) = walk(folder_of(*(f"a.k{number}" for number in range(200))))[1]
    assert "194 other;" in line
    assert len(line) < 150


def test_nothing_is_said_of_system_files_or_of_what_is_read_anyway():
    docs = folder_of("a.txt", ".DS_Store", "Thumbs.db", "~$plan.docx", "b.log", ".notes/c.md")
    read = ["docs/a.txt", "b.log", ".notes/c.md"]
    assert walk(docs, docs / "b.log", docs / ".notes") == (read, [])


def test_kinds_that_are_read_on_request_or_with_an_extra(monkeypatch):
    asked = formats.TEXT._replace(extensions=[".aa"], on_request=True)
    missing = formats.TEXT._replace(extensions=[".bb"], is_installed=lambda: False)
    monkeypatch.setattr(formats, "FORMATS", [asked, missing])
    monkeypatch.setitem(formats.EXTENSIONS, ".aa", asked)
    monkeypatch.setitem(formats.EXTENSIONS, ".bb", missing)
    docs = folder_of("x.aa", "y.bb", "z.log", ".secret.aa")
    files, (line,) = walk(docs)
    assert files == []
    assert line.endswith("or add --doc-types aa; images need the ocr extra")
    assert walk(docs, doc_types=["AA", ".log"])[0] == ["docs/x.aa", "docs/z.log"]


def test_a_pipe_is_not_opened():
    docs = folder_of("a.txt")
    os.mkfifo(docs / "pipe")
    assert walk(docs)[0] == ["docs/a.txt"]


@pytest.mark.parametrize("given", ["users", "users/imogen", "users/imogen/notes"])
def test_no_name_holds_the_home_folder(monkeypatch, given):
    home = write({"notes/a.txt": "Words."}, "users/imogen")
    monkeypatch.setenv("HOME", str(home.resolve()))
    assert walk(Path(given))[0] == ["notes/a.txt"]


async def test_names_are_searchable_from_the_given_folder_down():
    files = {
        "Harlow/terms.md": "# Lease\n\nRent is 40.",
        "Pike/annex_roof.md": "# Lease\n\nRent is 7.",
    }
    docs = write(files, "outer/tenants")
    assert (await found(docs, "rent Harlow"))[0] == "Rent is 40."
    assert (await found(docs, "rent roof"))[0] == "Rent is 7."
    assert len(await found(docs, "tenants")) == 2
    assert await found(docs, "outer") == await found(docs / "Pike", "tenants") == []
    async with opened(docs) as index:
        assert index.titles == ["Lease", "Lease"]


async def test_a_run_answers_from_the_right_folder_and_says_what_it_passed_over():
    rents = {
        "Harlow/lease.txt": "The yearly rent is 40 marks.",
        "Pike/lease.txt": "The yearly rent is 7 marks.",
    }
    docs = write(rents | {"Pike/call.mp3": "?"})
    graph = create_research_graph(Settings(model="none", docs=[docs]))
    result = await graph.ainvoke({"query": "What is the yearly rent for Pike?"})
    assert (result.status, result.errors) == ("completed", [])
    assert "7 marks" in result.document.claims[0].text
    assert "passed over 1 .mp3 (call.mp3)" in result.final_report


def test_a_file_or_folder_named_after_a_key_is_passed_over():
    key = "zq81hx7730vvk2m9"
    docs = folder_of("a.txt", f"for {key}.txt", f"{key}/b.txt")
    read, (line,) = walk(docs, secrets={"SHOP_KEY": key})
    assert read == ["docs/a.txt"]
    assert line.startswith("passed over 2 named after a key (for <SHOP_KEY>.txt, <SHOP_KEY>);")


def test_mail_with_no_extension_is_found():
    mail = "Subject: Tides\nMessage-ID: <1@example.org>\n\nHigh at six."
    docs = write({"Work.mbox/mbox": f"From zoe 09:00\n{mail}", "Makefile": "all: a\n"}, "docs")
    assert walk(docs)[0] == ["docs/Work.mbox/mbox"]
