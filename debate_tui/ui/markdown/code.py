"""Fenced code, highlighted in the theme's own colours and clipped at the edge of the pane."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token
from pygments.util import ClassNotFound

from debate_tui.ui.markdown.blocks import PROSE, Look
from debate_tui.ui.markdown.clipped import Clipped
from debate_tui.ui.markdown.spans import BOLD, PLAIN, Line, Span, padded, text_of, wrap

_LONGEST_HIGHLIGHTED_LINE = 400  # some lexers take quadratic time
_UNLABELLED = ("", "text", "txt", "plain", PROSE)
_SELF_EVIDENT = (*_UNLABELLED, "diff")
_OF_PROSE = (PROSE, "markdown", "md")  # a prompt or a reply, fenced to keep it word for word
_DRAWING = re.compile(r"[─-▟]|\S {3,}\S|[-=]{3}[+|>]|[+|<][-=]{3}")
_UNWRAPPED = 1 << 20


@lru_cache(maxsize=64)
def _lexer(label: str) -> Lexer | None:
    try:
        return get_lexer_by_name(label, stripnl=False, ensurenl=True)
    except ClassNotFound:
        return None


def _highlighted(code: str, label: str, look: Look) -> list[Span]:
    colours = look.colours
    is_short = max(map(len, code.split("\n"))) <= _LONGEST_HIGHLIGHTED_LINE
    lexer = _lexer(label.split()[0].lower()) if label not in _UNLABELLED and is_short else None
    tokens: list[tuple[Any, str]] = list(lexer.get_tokens(code + "\n")) if lexer else []
    if "".join(text for _, text in tokens) != code + "\n":  # a few lexers drop or rewrite text
        return [Span(code + "\n", colours.code)]
    styles = (
        (Token.Comment, colours.muted),
        (Token.Keyword, colours.primary),
        (Token.Name.Tag, colours.primary),
        (Token.Generic.Subheading, colours.primary),
        (Token.Literal.String, colours.success),
        (Token.Generic.Inserted, colours.success),
        (Token.Generic.Deleted, colours.error),
        (Token.Literal.Number, colours.warning),
        (Token.Name.Function, look.accent),
    )
    return [
        Span(text, colours.code + next((style for family, style in styles if kind in family), PLAIN))
        for kind, text in tokens
    ]


def render_code(code: str, label: str, width: int, look: Look, *, opens: bool) -> list[Line]:
    ground = look.colours.code
    gutter = Span(" ", ground)

    def wrapped(spans: Line) -> list[Line]:
        return [padded((gutter, *line), width, ground) for line in wrap(spans, width - 1)]

    lines = wrapped((Span(label, ground + look.colours.muted),)) if opens and label not in _SELF_EVIDENT else []
    for line in wrap(_highlighted(code, label, look), _UNWRAPPED)[:-1]:
        if label in _OF_PROSE and not _DRAWING.search(text_of(line)):
            lines += wrapped(line)
        else:
            lines.append(Clipped((gutter, *line), 1, width, ground, look.accent + BOLD))
    return lines
