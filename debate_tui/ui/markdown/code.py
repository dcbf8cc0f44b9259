"""Fenced code, highlighted in the theme's own colours and wrapped so that nothing is cut off."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token
from pygments.util import ClassNotFound

from debate_tui.ui.markdown.blocks import Look
from debate_tui.ui.markdown.spans import PLAIN, Line, Span, padded, wrap

_LONGEST_HIGHLIGHTED_LINE = 400  # some lexers take quadratic time
_UNLABELLED = ("", "text", "txt", "plain")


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
    lines = wrap([Span(label, ground + look.colours.muted)], width - 1) if opens and label not in _UNLABELLED else []
    lines += wrap(_highlighted(code, label, look), width - 1)[:-1]
    return [padded((Span(" ", ground), *line), width, ground) for line in lines]
