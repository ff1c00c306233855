"""The ids of a source and its passages."""

import hashlib

from models.evidence import Document, content_id, passage_id


def identified(document: Document, url: str) -> Document:
    """Gives the document its address and ids. Sources with one id have the same passages.

    The bytes alone would not ensure that: another reader or encoding makes other passages of them.
    """
    reading = hashlib.sha256()
    for passage in document.passages:
        reading.update(passage.model_dump_json(exclude={"id", "source_id"}).encode())
    source = document.source
    if source.paper:  # a later run that learns of a retraction must not get the stored record back
        reading.update(source.paper.model_dump_json().encode())
    source.url, source.id = url, content_id(url, source.digest or "", reading.hexdigest())
    for passage in document.passages:
        passage.source_id = source.id
        passage.id = passage_id(source.id, passage.position, passage.text)
    return document
