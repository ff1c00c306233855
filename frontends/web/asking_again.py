"""A stored run as the form would ask for it."""

from collections.abc import Collection
from typing import Any, NamedTuple

from pydantic import BaseModel

from agents.templates import BUILT_IN
from environment.secrets import hide_tokens
from frontends.web.held_files import shown_files
from frontends.web.run_service import RunService
from frontends.web.schemas import Caps
from models.run import RunRecord
from models.settings import MEMORY, NO_SEARCH, Settings
from store.uploads import StoredUpload


class RequestPart(BaseModel):
    """A file, or a setting for which the form has no control. It can be kept or left out."""

    key: str  # a file's name, which never has a colon
    name: str
    size: int | None = None
    is_readable: bool | None = None


class EarlierRequest(BaseModel):
    fields: dict[str, Any]  # by the names of the form's controls
    parts: list[RequestPart]


class _Setting(NamedTuple):
    field: str
    value: object  # of a list, one item
    label: str


async def earlier_request(run: RunRecord, service: RunService) -> EarlierRequest:
    files = await service.uploads(run.run_id)
    fields = _fields(run, service, has_files=bool(files))
    fields["collection"], files = await _collection_among(files, service)
    parts = [RequestPart(key=file.name, **dict(file)) for file in shown_files(files, service)]
    parts += [
        RequestPart(key=key, name=each.label)
        for key, each in _other_settings(run.settings, service.policy.settings).items()
    ]
    return EarlierRequest(fields=fields, parts=parts)


def kept_settings(earlier: Settings, keys: Collection[str], own: Settings) -> dict[str, object]:
    """What the parts with these keys change of the server's `own` settings."""
    changed: dict[str, Any] = {}
    for key, (field, value, _) in _other_settings(earlier, own).items():
        if key in keys:
            before = changed.get(field, getattr(own, field))
            changed[field] = [*before, value] if isinstance(before, list) else value
    return changed


def _other_settings(earlier: Settings, own: Settings) -> dict[str, _Setting]:
    """Those that only the command line or a table can give, by their keys."""
    own_docs = {path.expanduser().absolute() for path in own.docs}
    found = [_Setting("docs", path, path.name) for path in earlier.docs if path not in own_docs]
    found += [_Setting("urls", it, hide_tokens(it)) for it in earlier.urls if it not in own.urls]
    found += [_Setting("doc_types", kind, f"Also {kind} files") for kind in earlier.doc_types]
    labels = {
        "since": f"Since {earlier.since}",
        "output_schema": f"Columns: {', '.join(earlier.wanted_fields)}",
        "instructions": "Its instructions",
    }
    for field, label in labels.items():
        if (value := getattr(earlier, field)) and not getattr(own, field):
            found.append(_Setting(field, value, label))
    return {f"{each.field}:{number}": each for number, each in enumerate(found)}


def _fields(run: RunRecord, service: RunService, *, has_files: bool) -> dict[str, Any]:
    earlier, own, offer = run.settings, service.policy.settings, service.offer
    names = earlier.search or ([] if has_files or earlier.docs else offer.default_sources)
    engines = [name for name in names if name not in (MEMORY, NO_SEARCH)]
    usual = [name for name in offer.default_sources if name != MEMORY]
    is_outline = earlier.template not in BUILT_IN
    fields = earlier.model_dump(include={"depth", "language", "words", "approve"}) | {
        "query": run.query,
        "web": bool(engines) and NO_SEARCH not in names,
        "search": names if engines else [*names, *usual],
        "template": "own" if is_outline else earlier.template,
        "outline": earlier.template.strip() if is_outline else "",
    }
    for name in ("include_domains", "exclude_domains"):
        fields[name] = ", ".join(
            it for it in getattr(earlier, name) if it not in getattr(own, name)
        )
    for name in Caps.model_fields:
        cap, most = getattr(earlier, name), getattr(offer.caps, name)
        fields[name] = None if cap and most and cap >= most else cap
    return fields


async def _collection_among(
    files: dict[str, StoredUpload], service: RunService
) -> tuple[str, dict[str, StoredUpload]]:
    """The id of the largest collection that is among these files as it is now, and the rest."""
    for each in sorted(await service.collections.summaries(), key=lambda it: -it.file_count):
        if 0 < each.file_count <= len(files):
            its = (await service.collections.get(each.collection_id)).files
            if all(name in files and files[name].digest == its[name].digest for name in its):
                return each.collection_id, {n: file for n, file in files.items() if n not in its}
    return "", files
