"""What real loaders write in a Document's metadata becomes an address, a title and a page."""

from pathlib import Path

import pytest
from langchain_core.documents import Document

from documents.chunks import document_from_chunk
from documents.options import ReadingOptions
from research_graph import SettingsError

TEXT = "Staff get 28 days of leave a year."


def read(**metadata):
    return document_from_chunk(Document(TEXT, metadata=metadata))


@pytest.mark.parametrize(
    ("metadata", "page", "label"),
    [
        ({"page": 2, "page_label": "3", "total_pages": 9}, 3, None),  # PyPDFLoader
        ({"page": 2, "page_label": "iii"}, 3, "iii"),
        ({"page": 2, "total_pages": 9}, 3, None),  # PyMuPDFLoader
        ({"page_number": 3}, 3, None),  # UnstructuredLoader
        ({"page": 3}, 3, None),
        ({"page": 3.0}, 3, None),
        ({"page": "3"}, 3, None),
        ({"page": 0}, 1, None),
        ({"page_label": "3"}, 3, None),
        ({"source": "handbook.pdf#page=3"}, 3, None),
        ({"page": None}, None, None),
        ({"page": -1}, None, None),
        ({"page": [3]}, None, None),
    ],
)
def test_pages_are_counted_from_one(metadata, page, label):
    [passage] = read(**metadata).passages
    assert (passage.page, passage.page_label, passage.text) == (page, label, TEXT)


@pytest.mark.parametrize(
    ("metadata", "url", "title"),
    [
        ({"source": "a/handbook.pdf", "title": "Handbook"}, "a/handbook.pdf", "Handbook"),
        ({"Entry ID": "http://a.test/abs/1", "Title": "Leave"}, "http://a.test/abs/1", "Leave"),
        ({"source": "a.pdf", "Source": "a column of its own"}, "a.pdf", "a.pdf"),
        (
            {"source_metadata": {"x-amz-bedrock-kb-source-uri": "s3://hr/a.pdf"}},
            "s3://hr/a.pdf",
            "a.pdf",
        ),
        ({"source": Path("/srv/a.pdf")}, "/srv/a.pdf", "a.pdf"),
        ({"source": "file:///srv/a%20b.pdf"}, "/srv/a b.pdf", "a b.pdf"),
        ({"source": "C:\\docs\\a.pdf"}, "C:\\docs\\a.pdf", "a.pdf"),
        ({"source": "s3://hr/a.pdf#page=3"}, "s3://hr/a.pdf", "a.pdf"),
        ({"url": "https://me:pw@hr.test/a?sig=abc"}, "https://hr.test/a?sig=REDACTED", "a"),
        ({"source": "a.pdf", "title": "Word - x.doc", "total_pages": 2}, "a.pdf", "a.pdf"),
        ({"id": 17}, "chunk://17", TEXT),
        ({"id": "x y", "title": "Leave", "source": None}, "chunk://x%20y", "Leave"),
    ],
)
def test_address_and_title(metadata, url, title):
    source = read(**metadata).source
    assert (source.url, source.title, source.given) == (url, title, True)


def test_chunks_at_one_address_or_none_are_told_apart():
    pages = [read(source="a.pdf", page=page) for page in (3, 9)]
    bare = [document_from_chunk(text) for text in (TEXT, "Trains are refunded.")]
    assert len({each.source.id for each in pages + bare}) == 4
    assert bare[0].source.url != bare[1].source.url
    assert document_from_chunk(Document(TEXT)) == bare[0]


def test_no_key_survives_in_any_field():
    key = "sk-0123456789"
    options = ReadingOptions(secrets={"API_KEY": key})
    named = dict.fromkeys(("source", "title", "author", "page_label"), key) | {"page": 1}
    for chunk in (Document(f"Use {key}.", metadata=named), Document(f"Use {key}.", id=key)):
        assert key not in document_from_chunk(chunk, options).model_dump_json()


def test_anything_else_is_refused_by_its_type():
    with pytest.raises(SettingsError, match="not dict"):
        document_from_chunk({"text": TEXT})
