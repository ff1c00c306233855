"""The API may gain routes and fields, and must keep all that it had."""

import json
from pathlib import Path

from tests.serve.released_routes import answers


def differences(then, now, path):
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            if name in now:
                yield from differences(value, now[name], f"{path}/{name}")
            else:
                yield f"{path}/{name} is gone"
    elif isinstance(then, list) and isinstance(now, list) and len(now) >= len(then):
        for old, new in zip(then, now, strict=False):
            yield from differences(old, new, path)
    elif then != now:
        yield f"{path} was {then!r}, and is {now!r}"


async def test_the_released_routes_answer_as_they_did(serve):
    then = json.loads(Path(__file__).with_name("released_routes.json").read_text(encoding="utf-8"))
    async with serve() as client:
        now = await answers(client)
    assert [*differences(then, now, "")] == []
