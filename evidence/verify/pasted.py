"""Corrects Markdown as it is copied out of a chat, which no parser would read as it was meant."""

import re
from urllib.parse import quote

_FENCE = re.compile(r"^ {0,3}(?:`{3,}|~{3,}) *(\w*) *$", re.MULTILINE)
_OF_PROSE = ("", "markdown", "md", "text", "txt", "plaintext")
_PART_OF_A_REPORT = re.compile(r"^#+ |\]\(|\[\^?\d+\]|://", re.MULTILINE)
_BOLD_LINE = re.compile(
    r"(?:\A|(?<=\n\n))\*\*([^*\n\[\]]{1,100})(?<![.:!。：])\*\* *$", re.MULTILINE
)
_DESTINATION = re.compile(r"\]\((?=(?:https?|file)://)")
_TITLED = re.compile(r"""\S+ +["'].*["']""")
_AFTER_A_WRAPPED_LINK = re.compile(r"\)|[,;]? ?\[")
_FRAGMENT = "#:~:text="
_LONGEST_LABEL = 400
_LONGEST_ADDRESS = 2000


def as_valid_markdown(markdown: str) -> str:
    text = _unfenced(re.sub(r"\r\n?", "\n", markdown))
    return "\n".join(map(_with_valid_links, _BOLD_LINE.sub(r"#### \1", text).split("\n")))


def _unfenced(text: str) -> str:
    """Without a code fence around the whole report. A remark may stand before or after it."""
    fences = list(_FENCE.finditer(text))
    if not fences or fences[0][1].lower() not in _OF_PROSE:
        return text
    first, last = fences[0], fences[-1]
    end, resume = last.span() if len(fences) % 2 == 0 else (len(text), len(text))
    before, inside, after = text[: first.start()], text[first.end() : end], text[resume:]
    if _PART_OF_A_REPORT.search(f"{before}\n{after}"):
        return text
    is_the_report = _PART_OF_A_REPORT.search(inside) or not (before + after).strip()
    return f"{before}\n{inside}\n{after}".lstrip("\n") if is_the_report else text


def _with_valid_links(line: str) -> str:
    """Addresses come with raw spaces and brackets, and labels with bars, or with no words."""
    starts = [found.start() for found in _DESTINATION.finditer(line)]
    parts, done = [], 0
    for at, limit in zip(starts, [*starts[1:], len(line)], strict=False):
        rest = line[at + 2 : min(limit, at + _LONGEST_ADDRESS)]
        opening = _label_start(line, max(done, at - _LONGEST_LABEL), at, _FRAGMENT in rest)
        if opening is None or line[opening - 1 : opening] == "!":
            continue
        length = _address_length(rest, is_wrapped=line[opening - 1 : opening] == "(")
        if length is None:
            continue
        address = rest[:length].strip()
        if _FRAGMENT not in address and _TITLED.fullmatch(address):
            address = address.split()[0]
        label = re.sub(r"\\?([\[\]|])", r"\\\1", line[opening + 1 : at]).strip() or "link"
        address = re.sub(r"[\s<>|`]", lambda found: quote(found[0]), address)
        parts += [line[done:opening], f"[{label}](<{address}>)"]
        done = at + 2 + length + 1
    return "".join([*parts, line[done:]])


def _label_start(line: str, earliest: int, end: int, may_be_cut: bool) -> int | None:
    """A page's title that was cut short may leave a bracket of its own open."""
    depth, unclosed = 0, list[int]()
    for at in range(end - 1, earliest - 1, -1):
        if line[at] == "]":
            depth += 1
        elif line[at] == "[" and depth:
            depth -= 1
        elif line[at] == "[":
            unclosed.append(at)
    wrapped = [at for at in unclosed if may_be_cut and line[at - 1 : at] == "("]
    nearest = line.rfind("[", earliest, end)
    return next(iter(wrapped or unclosed), nearest if nearest >= 0 else None)


def _address_length(rest: str, *, is_wrapped: bool) -> int | None:
    """Words quoted in an address may open or close a bracket, so in "([…](…))" both must end."""
    needs_two = is_wrapped and _FRAGMENT in rest
    depth, closers = 0, []
    for found in re.finditer(r"[()]", rest):
        if found[0] == "(":
            depth += 1
        elif depth:
            depth -= 1
        elif not needs_two or _AFTER_A_WRAPPED_LINK.match(rest, found.end()):
            return found.start()
        else:
            closers.append(found.start())
    if needs_two and (both := re.search(r"\)\)(?!\))", rest)):
        return both.start()
    return next(iter(closers), rest.find(")") if ")" in rest else None)
