"""`research accept RUN_ID [CLAIM_ID --note TEXT]`"""

import argparse

from frontends.cli import options
from frontends.cli.output import show_json
from frontends.cli.terminal import safe_line, say, show
from frontends.counting import count
from models.errors import SettingsError
from models.report import FLAGGED, FieldValue, Sentence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", metavar="RUN_ID")
    parser.add_argument(
        "claim_id", nargs="?", metavar="CLAIM_ID", help="without one, the flagged claims are listed"
    )
    parser.add_argument("--note", default="", metavar="TEXT", help="why; every export shows it")
    parser.add_argument("--by", metavar="NAME", help="who accepts it (default: your login name)")
    parser.add_argument("--undo", action="store_true", help="take the acceptance back")
    options.add_json_option(parser)


async def run(args: argparse.Namespace) -> int:
    if args.claim_id is None and (args.note or args.by or args.undo):
        raise SettingsError("Name the claim. `research accept RUN_ID` lists the flagged ones.")

    from runs.acceptance import claims_by_id
    from runs.stored import Runs
    from runs.versions import finished_report

    async with Runs() as runs:
        if args.claim_id is None:
            record = await runs.get(args.run_id)
        else:
            record = await runs.accept(
                args.run_id, args.claim_id, note=args.note, by=args.by, undo=args.undo
            )
    claims = claims_by_id(finished_report(record))
    flagged = {key: claim for key, claim in claims.items() if claim.verdict in FLAGGED}
    if args.json and record.result:
        show_json(record.result)
    elif shown := [args.claim_id] if args.claim_id else list(flagged):
        show("\n".join(_described(key, claims[key]) for key in shown))
    still_open = sum(not claim.acceptance for claim in flagged.values())
    say(f"{count(len(flagged), 'flagged claim')}, {still_open} still open.")
    return 0


def _described(claim_id: str, claim: Sentence | FieldValue) -> str:
    text = claim.text if isinstance(claim, Sentence) else str(claim.value)
    details = [claim.reason]
    if accepted := claim.acceptance:
        details.append(f"accepted by {accepted.by}, {accepted.at.date()}: {accepted.note}")
    lines = (f"\n    {safe_line(each)}" for each in details if each)
    return f"{safe_line(claim_id)}  {claim.verdict}  {safe_line(text)}{''.join(lines)}"
