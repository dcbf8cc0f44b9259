"""Cutting Markdown into small pieces that render on their own, without parsing the whole of it.

A cut depends only on the text before it and the next two lines, so a stream is cut the same however it arrives.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal, NamedTuple

from debate_tui.ui.markdown.blocks import Look
from debate_tui.ui.markdown.spans import Line

_LONGEST_LINE = 4_000
_MOST_LINES = 24
_MOST_CHARACTERS = 3_000

_FENCE = re.compile(r"( *+)(`{3,}+|~{3,}+)[ \t]*+([^`]*+)$")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s|$)")
_TOP_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)])\s")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]++$")


@dataclass(frozen=True)
class Piece:
    kind: Literal["prose", "plain", "code", "table"]
    text: str
    context: str = ""  # a fence's label, or a table's header row
    gap: bool = False  # whether a blank line comes before it
    opens: bool = False  # whether it is the first piece of its fence or table

    def render(self, width: int, look: Look) -> list[Line]:
        from debate_tui.ui.markdown.render import render_piece  # markdown-it can wait until there is text to show

        return [()] * self.gap + render_piece(self, width, look)


class _Scan(NamedTuple):
    """Where the next piece starts, and what it is inside."""

    position: int = 0
    fence: str = ""
    indent: int = 0
    context: str = ""
    nested: int = 0  # fences open inside a fence of Markdown


def _line_at(text: str, position: int) -> tuple[str, int]:
    """A line, or as much of a very long one as counts as one, and where the next begins."""
    end = text.find("\n", position, position + _LONGEST_LINE + 1)
    if end >= 0:
        return text[position:end], end + 1
    end = position + _LONGEST_LINE
    if end < len(text):
        end = text.rfind(" ", end - 200, end) + 1 or end
    return text[position:end], min(end, len(text))


def _starts_line(text: str, position: int) -> bool:
    return position == 0 or text[position - 1] == "\n"


def _starts_table(text: str, line: str, following: int) -> bool:
    return "|" in line and _starts_line(text, following) and bool(_TABLE_RULE.match(_line_at(text, following)[0]))


def _code(text: str, scan: _Scan, *, gap: bool = False, opens: bool = False) -> tuple[Piece, _Scan]:
    lines: list[str] = []
    position, nested = scan.position, scan.nested
    while position < len(text) and len(lines) < _MOST_LINES and position - scan.position < _MOST_CHARACTERS:
        at_start = _starts_line(text, position)
        line, position = _line_at(text, position)
        if at_start and (fence := _FENCE.match(line)) and fence[2].startswith(scan.fence):
            if not fence[3] and not nested:
                return Piece("code", "\n".join(lines), scan.context, gap, opens), _Scan(position)
            if scan.context in ("markdown", "md"):  # models nest fences there without lengthening the outer one
                nested += 1 if fence[3] else -1
        lines.append(line[min(scan.indent, len(line) - len(line.lstrip(" "))) :])
    return Piece("code", "\n".join(lines), scan.context, gap, opens), scan._replace(position=position, nested=nested)


def _table(text: str, start: int, header: str, *, gap: bool, opens: bool) -> tuple[Piece, _Scan]:
    rows: list[str] = []
    position = start
    while len(rows) < _MOST_LINES and position - start < _MOST_CHARACTERS:
        line, following = _line_at(text, position)
        if "|" not in line:
            return Piece("table", "\n".join(rows), header, gap, opens), _Scan(position)
        rows.append(line)
        position = following
    return Piece("table", "\n".join(rows), header, gap, opens), _Scan(position, context=header)


def _prose(text: str, start: int, *, gap: bool) -> tuple[Piece, _Scan]:
    first, position = _line_at(text, start)
    if not _starts_line(text, start):
        return Piece("plain", first), _Scan(position)
    lines = [first]
    while not _HEADING.match(first) and len(lines) < _MOST_LINES and position - start < _MOST_CHARACTERS:
        line, following = _line_at(text, position)
        starts_block = _FENCE.match(line) or _HEADING.match(line) or _TOP_ITEM.match(line)
        if not line.strip() or starts_block or _starts_table(text, line, following):
            break
        lines.append(line)
        position = following
    return Piece("prose", "\n".join(lines), gap=gap), _Scan(position)


def _next_piece(text: str, scan: _Scan) -> tuple[Piece | None, _Scan]:
    if scan.fence:
        return _code(text, scan)
    position = scan.position
    line, following = _line_at(text, position)
    if scan.context and "|" in line:
        return _table(text, position, scan.context, gap=False, opens=False)
    while not line.strip():
        if following >= len(text):
            return None, _Scan(len(text))
        position = following
        line, following = _line_at(text, position)
    gap = scan.position > 0 and (position > scan.position or bool(_HEADING.match(line)))
    if _starts_line(text, position):
        if fence := _FENCE.match(line):
            return _code(text, _Scan(following, fence[2], len(fence[1]), fence[3].strip()), gap=gap, opens=True)
        if _starts_table(text, line, following):
            return _table(text, _line_at(text, following)[1], line, gap=gap, opens=True)
    return _prose(text, position, gap=gap)


class MarkdownText:
    """Text and its pieces. When the text grows, only its end is cut again."""

    def __init__(self, text: str = "") -> None:
        self.text = ""
        self.pieces: list[Piece] = []
        self._ends: list[_Scan] = []
        self.update(text)

    def update(self, text: str) -> None:
        if text == self.text:
            return
        settled = 0
        if text.startswith(self.text):
            settled = max(self.text.rfind("\n", 0, max(0, self.text.rfind("\n"))), len(self.text) - 3 * _LONGEST_LINE)
        while self._ends and self._ends[-1].position >= settled:
            self._ends.pop()
            self.pieces.pop()
        self.text = text
        scan = self._ends[-1] if self._ends else _Scan()
        while scan.position < len(text):
            piece, scan = _next_piece(text, scan)
            if piece and (piece.text or piece.opens):
                self.pieces.append(piece)
                self._ends.append(scan)

    def piece_at(self, offset: int) -> int:
        return min(len(self.pieces) - 1, bisect_right(self._ends, offset, key=lambda scan: scan.position))
