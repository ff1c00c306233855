"""Checks schemas and values with the jsonschema library, which may never fetch a `$ref`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from jsonschema import Draft7Validator, Draft202012Validator, FormatChecker
from jsonschema.exceptions import ValidationError, best_match
from jsonschema.validators import extend, validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

_ONLY_FOR_PEOPLE = ("title", "description", "examples", "$comment")
_LONGEST_MESSAGE = 200
# Named, so that what passes does not depend on which optional packages are installed.
_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid", "regex"])


@_FORMATS.checks("date-time", raises=ValueError)
def _is_date_time(value: object) -> bool:
    """A document seldom gives a time's zone, so none is needed."""
    return not isinstance(value, str) or bool(datetime.fromisoformat(value) and ":" in value)


@lru_cache(maxsize=32)
def check_schema(text: str) -> None:
    """Raises ValueError for a schema, given as JSON, that is invalid or not whole in itself."""
    schema = json.loads(text)
    draft = _draft_of(schema)
    errors = _validator(draft, draft.META_SCHEMA, FormatChecker(["regex"])).iter_errors(schema)
    if error := best_match(e for e in errors if not e.path or e.path[-1] not in _ONLY_FOR_PEOPLE):
        place = "/".join(map(str, error.absolute_path))
        raise ValueError(f"the schema is wrong at {place}: {error.message[:_LONGEST_MESSAGE]}")
    whole = Resource.from_contents(schema, default_specification=DRAFT202012)
    _check_references(whole, Registry().resolver_with_root(whole))


def schema_faults(
    value: Any, whole: dict[str, Any], part: dict[str, Any]
) -> dict[tuple[Any, ...], str]:
    """What keeps a value from fitting `part` of a schema, by its place in the value."""
    try:
        json.dumps(value, allow_nan=False)
        validator = _validator(
            _with_exact_multiples(_draft_of(whole)), _undeclared(whole), _FORMATS
        )
        validator = validator.evolve(schema=_undeclared(part))
        errors = [best_match([error]) for error in validator.iter_errors(value)]
    except ValueError:
        return {(): "it is not a finite number"}
    except (Unresolvable, RecursionError, re.error):
        return {(): "a reference or pattern in the schema cannot be followed"}
    return {tuple(each.absolute_path): each.message[:_LONGEST_MESSAGE] for each in errors}


def _validator(draft: Any, schema: dict[str, Any], formats: FormatChecker) -> Any:
    """Without a registry of its own, the library would download what a `$ref` names."""
    return draft(schema, registry=Registry(), format_checker=formats)


@cache
def _with_exact_multiples(draft: Any) -> Any:
    """Divided as floats, 19.99 is no multiple of 0.01."""

    def multiple_of(validator: Any, step: float, value: Any, _: Any) -> Iterator[ValidationError]:
        if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
            yield ValidationError(f"{value!r} is not a multiple of {step}")

    extended: Any = extend
    return extended(draft, {"multipleOf": multiple_of})


def _undeclared(schema: dict[str, Any]) -> dict[str, Any]:
    """Its `$schema` would have the library switch to its own validator for that draft."""
    return {key: each for key, each in schema.items() if key != "$schema"}


def _draft_of(schema: dict[str, Any]) -> Any:
    """Schemas that declare a draft before 7 often use its keywords, so get its validator."""
    with suppress(ValueError):  # which a malformed address raises
        draft = validator_for(schema, default=Draft202012Validator)
        is_old = "if" not in draft.VALIDATORS
        has_flags = re.search(r'"exclusiveM\w+": (?:true|false)', json.dumps(schema))
        return Draft7Validator if is_old and not has_flags else draft
    return Draft202012Validator


def _check_references(resource: Resource[Any], resolver: Any) -> None:
    for keyword in ("$ref", "$dynamicRef") if isinstance(resource.contents, dict) else ():
        try:
            resolver.lookup(reference := resource.contents.get(keyword, "#"))
        except Unresolvable:
            raise ValueError(
                f"the {keyword} {reference!r} points to nothing in this schema, "
                "and no other is fetched"
            ) from None
    for each in resource.subresources():
        _check_references(each, resolver.in_subresource(each))
