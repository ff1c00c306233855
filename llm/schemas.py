"""A reply's schema, as it is sent to a model."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from langchain_core.utils.json_schema import dereference_refs
from pydantic import BaseModel

Json = dict[str, Any]
_NAMED_PARTS = ("properties", "patternProperties")
_DATA = ("enum", "const", "default", "examples", "required")
# The empty schema allows anything, but the grammars of Ollama and llama.cpp read it as "an object".
_SCALARS = [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]
_ANY_VALUE = {
    "anyOf": [*_SCALARS, {"type": "array", "items": {"anyOf": _SCALARS}}, {"type": "object"}]
}


@dataclass(frozen=True)
class CompactSchema:
    """A JSON Schema with no titles, references or empty defaults: they cost tokens for nothing."""

    name: str
    schema: Json

    @classmethod
    @lru_cache(maxsize=64)
    def of(cls, model: type[BaseModel]) -> Self:
        name = re.sub(r"[^\w-]", "_", model.__name__, flags=re.ASCII)[:64]
        return cls(name, _compact(dereference_refs(model.model_json_schema())))

    @property
    def text(self) -> str:
        return json.dumps(self.schema, ensure_ascii=False, separators=(",", ":"))

    @property
    def instruction(self) -> str:
        """For servers that take no schema, or that enforce one without showing it to the model."""
        return (
            "Reply with one JSON object and nothing else. "
            f"It must fit this JSON Schema, named {self.name}:\n{self.text}"
        )

    @property
    def grammar(self) -> Json:
        """With every field required, since small models skip what they may."""
        return {"title": self.name, **_compact(self.schema, require_all=True)}


def _compact(node: Any, *, require_all: bool = False) -> Any:
    if isinstance(node, list):
        return [_compact(item, require_all=require_all) for item in node]
    if not isinstance(node, dict):
        return node
    kept: Json = {}
    for key, value in node.items():
        if key in ("title", "$defs") or (key == "default" and not value):
            continue
        if key == "additionalProperties" and value == {}:
            kept[key] = True
        elif key in _NAMED_PARTS:
            kept[key] = {n: _compact(part, require_all=require_all) for n, part in value.items()}
        else:
            kept[key] = value if key in _DATA else _compact(value, require_all=require_all)
    if require_all and "properties" in kept:
        kept["required"] = list(kept["properties"])
    return kept or _ANY_VALUE
