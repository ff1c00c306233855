"""A document as it is stored: a short description, and its passages as a blob."""

import json
from typing import NamedTuple

from models.evidence import Document, Passage, passage_id
from store.blobs import Blob, uncompressed


class Packed(NamedTuple):
    description: str
    text: Blob


def pack(document: Document) -> Packed:
    """A line of JSON for each passage, without the ids, which differ from address to address."""

    def line(passage: Passage) -> str:
        usual = passage_id(document.source.id, passage.position, passage.text)
        left_out = {"source_id", "id"} if passage.id == usual else {"source_id"}
        return passage.model_dump_json(exclude=left_out, exclude_defaults=True)

    description = document.model_copy(update={"passages": []}).model_dump_json()
    return Packed(description, Blob.of("\n".join(map(line, document.passages)).encode()))


def unpack(description: str, content: bytes) -> Document:
    document = Document.model_validate_json(description)
    source_id = document.source.id
    for line in uncompressed(content).splitlines():
        passage = Passage.model_validate({"id": "", "source_id": source_id} | json.loads(line))
        passage.id = passage.id or passage_id(source_id, passage.position, passage.text)
        document.passages.append(passage)
    return document
