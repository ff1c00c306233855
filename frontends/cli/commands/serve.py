"""`research serve`"""

import argparse
import asyncio

from environment.extras import needs_extra
from frontends.cli import options
from frontends.cli.terminal import say
from models.errors import SettingsError
from models.settings import NO_MODEL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, default=8765, metavar="N", help="0 takes a free one (default: 8765)")
    add(
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="any but loopback needs RESEARCH_SERVE_TOKEN (default: 127.0.0.1)",
    )
    add("--concurrency", type=int, default=8, metavar="N", help="runs at once (default: 8)")
    options.add_model_options(parser)
    options.add_cap_options(parser)


async def run(args: argparse.Namespace) -> int:
    if args.concurrency < 1:
        raise SettingsError("--concurrency must be at least 1.")
    settings = options.settings_from(args)
    with needs_extra("serve", "The web page"):
        import python_multipart  # noqa: F401  (FastAPI would name another command for it)

        from frontends.web.server import serving

    async with serving(settings, args.host, args.port, args.concurrency) as (address, offer):
        if offer.model == NO_MODEL:
            say("With no model, reports are briefs of quotations. The page says how to add one.")
        say(f"Serving on {address}  (Ctrl-C stops it; its runs can be resumed)")
        return await asyncio.Future[int]()  # until it is cancelled
