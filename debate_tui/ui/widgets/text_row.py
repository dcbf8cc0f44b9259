"""A row of text, made by a function of its width."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rich.style import Style

from debate_tui.ui.markdown.spans import BOLD, Line, Span, spread
from debate_tui.ui.themes import Colours
from debate_tui.ui.widgets.painted import Painted


class TextRow(Painted):
    def __init__(self, row: Callable[[int], Line], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._row = row

    def paint(self, width: int, height: int) -> list[Line]:
        return [(Span(" "), *self._row(width - 2))]


def pill(text: str, tone: Style, colours: Colours, target: tuple[str, str] | None = None) -> Span:
    return Span(f" {text} ", colours.tinted(tone) + BOLD, target)


def title_row(title: Sequence[Span], facts: Sequence[Span], width: int, colours: Colours) -> Line:
    return spread([Span("debate-tui  ", colours.primary + BOLD), *title], [Span("  "), *facts], width, Span(" "))
