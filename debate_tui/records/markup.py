"""Putting model text into Markdown and HTML so that it stays text and cannot hide what follows it."""

from __future__ import annotations

import html
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from debate_tui.common.text import clean

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_DEEPEST = 16  # markdown-it silently drops what is nested much deeper
_LONGEST_PARSED_LINE = 10_000
_SENTINEL = "end-of-the-embedded-text"


@cache
def _parser(*, for_page: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": not for_page, "breaks": True}).enable(["table", "strikethrough"])
    return parser.disable(["image", "link", "autolink", "reference"]) if for_page else parser


def _too_long_to_parse(text: str) -> bool:
    return max(map(len, text.split("\n"))) > _LONGEST_PARSED_LINE


def fenced(text: str, label: str = "text") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{label}\n{text}\n{fence}"


@lru_cache(maxsize=512)  # an output folder is rewritten after every turn, and parsing is most of that work
def embed(text: str) -> str:
    """Word for word: as it is where that is harmless, and fenced where it holds HTML, an image or an open fence."""
    text = clean(text).strip()
    if not re.search(r"<|!\[|```|~~~", text):
        return text
    if _too_long_to_parse(text):
        return fenced(text)
    tokens = _parser(for_page=False).parse(f"{text}\n\n{_SENTINEL}")
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    swallows = len(tokens) < 2 or tokens[-2].content != _SENTINEL
    return fenced(text, "markdown") if swallows or kinds & {"html_block", "html_inline", "image"} else text


def quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in embed(text).split("\n"))


def inline(text: str) -> str:
    """On one line, with HTML and images escaped."""
    line = " ".join(clean(text).split())
    return line if embed(line) == line else re.sub(r"([\\`<\[~])", r"\\\1", line)


def table(header: list[str], rows: list[list[str]]) -> str:
    def row(cells: list[str]) -> str:
        # A bar splits a code span, which would expose any HTML in it, so bars are escaped.
        return "| " + " | ".join(inline(cell).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([row(header), "|" + "---|" * len(header), *map(row, rows)])


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def to_html(text: str) -> str:
    """No raw HTML, link or image survives, so nothing in it can run or load."""
    text = clean(text)
    parser = _parser(for_page=True)
    tokens = [] if _too_long_to_parse(text) else parser.parse(text)
    if not tokens or any(token.level > _DEEPEST for token in tokens):
        return f"<pre>{html.escape(text)}</pre>"
    return str(parser.renderer.render(tokens, parser.options, {}))
