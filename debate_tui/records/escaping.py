"""Escaping what would be HTML or an image in Markdown, and nothing that is in code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MOST_PASSES = 6
_SENTINEL = "end-of-the-embedded-text"
_MARK = "\x01"  # cleaned text has none
_MARGIN = re.compile(r"[\s>*+\-0-9.)]*")
_AUTOLINK = r"<[A-Za-z][A-Za-z0-9+.-]{1,31}:[^\s<>`\\]*>|<[A-Za-z][A-Za-z0-9._+-]*@[A-Za-z0-9.-]+>"
_PLAIN_ADDRESS = r"""\((?:[^`"'()\\<\n]|\([^`"'()\\<\n]*\))*+(?:"[^`"()\\<\n]*")?\)"""

# Each match but `kept` is one character to escape. A link's address or label could take in a backtick, and so turn the
# inside of a code span out; whether it is a link can depend on a reference that some other turn defines.
_RISKS = rf"""
    (?P<kept>\\[!-/:-@\[-`{{-~])
  | (?P<tag>(?!{_AUTOLINK})<(?=[A-Za-z/!?]|[^\s<>`]*`))
  | (?P<image>(?<=!)\[)
  | (?P<address>(?<=\])(?!{_PLAIN_ADDRESS})\()
  | (?P<label>\[(?=(?:[^\[\]`\\]|\\[^`])*+\\?`(?:[^\[\]\\]|\\.)*+\]:))
"""
# A line shares its paragraph with others, so it may also leave nothing open.
_LINE_RISKS = r"""
  | (?P<kept_code>(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`))
  | (?P<open>`+ | ~{3,} | [\\<]$)
"""


@cache
def _risks(*, in_line: bool) -> re.Pattern[str]:
    return re.compile(_RISKS + _LINE_RISKS * in_line, re.VERBOSE | re.DOTALL)


@cache
def _parser(*, tables: bool) -> MarkdownIt:
    """It reads text as any renderer will once the risks are escaped."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).disable(["image", "link", "autolink"])
    return parser.enable("table") if tables else parser


def _escaped(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - 2000) : match.start()]
    if match[0] == "<" and re.match(r"\S*?(//:|\.www)", before[::-1]):
        return "&lt;"  # GitHub would take a backslash as part of the address before it
    return "".join(f"\\{character}" for character in match[0])


def escape_line(line: str) -> str:
    if re.fullmatch(r"[-:| ]+", line):  # it would make a table of the line above
        return line.replace("|", "\\|")
    line = re.sub(r"^\[(?=(?:[^\[\]\\]|\\.)*+(?:\]:|$))", r"\\[", line)  # a definition would not be shown
    return _risks(in_line=True).sub(
        lambda match: match[0] if match["kept"] or match["kept_code"] else _escaped(match), line
    )


def _may_open_a_block(risk: re.Match[str]) -> bool:
    """A tag at the start of a line needs no end, and breaks a code span that began on the line above."""
    line_start = risk.string.rfind("\n", 0, risk.start()) + 1
    return bool(risk["tag"] and _MARGIN.fullmatch(risk.string, line_start, risk.start()))


def _harmful_risks(text: str) -> Iterator[re.Match[str]]:
    """`i<n` is no tag unless its paragraph closes it, and an address matters only with a backtick after it."""
    end = last_bracket = last_backtick = -1
    for risk in _risks(in_line=False).finditer(text):
        if (start := risk.start()) >= end:
            end = text.find("\n\n", start) % (len(text) + 1)
            last_bracket, last_backtick = text.rfind(">", start, end), text.rfind("`", start, end)
        if risk["tag"]:
            is_harmful = last_bracket >= start or _may_open_a_block(risk)
        else:
            is_harmful = last_backtick >= start if risk["address"] else not risk["kept"]
        if is_harmful:
            yield risk


def _numbers(code: Iterable[str]) -> set[int]:
    return {int(number) for each in code for number in each.split(_MARK)[1::2]}


def _outside_code(text: str, risks: list[re.Match[str]]) -> list[re.Match[str]]:
    """markdown-it gives no columns, so each risk is numbered in the text, and the numbers are looked for in code."""
    ends = [0, *(risk.end() for risk in risks)]
    numbered = "".join(f"{text[ends[n] : ends[n + 1]]}{_MARK}{n}{_MARK}" for n in range(len(risks))) + text[ends[-1] :]
    exposed: set[int] = set()
    for tables in {False, "|" in text}:  # a renderer may or may not know tables
        blocks = _parser(tables=tables).parse(numbered)
        in_blocks = _numbers(each.info + each.content for each in blocks if each.type in ("fence", "code_block"))
        in_spans = _numbers(
            each.content for block in blocks for each in block.children or () if each.type == "code_inline"
        )
        exposed |= {
            n for n, risk in enumerate(risks) if n not in in_blocks and (n not in in_spans or _may_open_a_block(risk))
        }
    return [risks[n] for n in sorted(exposed)]


def _closed(text: str) -> str | None:
    """With its last fence closed. None if it still hides what follows, as very deep nesting does."""
    tokens = _parser(tables=True).parse(f"{text}\n\n{_SENTINEL}")
    if tokens[-1].type == "fence":
        return f"{text}\n{tokens[-1].markup}"
    return text if tokens[-2].content == _SENTINEL else None


def escape_blocks(text: str, longest_line: int) -> str | None:
    """For cleaned text that stands between blank lines. None if it is beyond reading with any certainty."""
    if not re.search(r"[<`]|!\[|~~~", text):
        return text
    if max(map(len, text.split("\n"))) > longest_line:
        return None
    for _ in range(_MOST_PASSES):  # an escape can change how the rest is read
        risks = list(_harmful_risks(text))
        if not risks or not (exposed := _outside_code(text, risks)):
            return _closed(text) if "```" in text or "~~~" in text else text
        starts = [0, *(risk.end() for risk in exposed)]
        parts = (text[start : risk.start()] + _escaped(risk) for start, risk in zip(starts, exposed, strict=False))
        text = "".join(parts) + text[starts[-1] :]
    return None
