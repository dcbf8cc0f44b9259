"""A table of sessions that reads only the rows in view, so that its size does not matter."""

from __future__ import annotations

import time
from pathlib import Path

from rich.style import Style
from textual import events
from textual.message import Message

from debate_tui.common import paths
from debate_tui.common.text import age, one_line, short_money
from debate_tui.records.phrases import MARKS
from debate_tui.sessions.summary import Summary, load_summary
from debate_tui.ui.actions import bindings_of
from debate_tui.ui.markdown.spans import BOLD, Line, Span, padded
from debate_tui.ui.widgets.painted import Painted

# Heading, width, and the narrowest table that still shows the column. The question takes the rest.
_COLUMNS = (("Project", 12, 76), ("Format", 6, 96), ("Status", 14, 0), ("Round", 5, 60), ("Cost", 7, 60), ("Age", 4, 0))


class SessionTable(Painted, can_focus=True):
    BINDINGS = [*bindings_of("scroll"), ("enter", "open", "Open")]

    class Moved(Message):
        pass

    class Opened(Message):
        def __init__(self, folder: Path) -> None:
            super().__init__()
            self.folder = folder

    def __init__(self, when_empty: str) -> None:
        super().__init__()
        self.when_empty = when_empty
        self.ids: list[str] = []
        self.cursor = 0
        self._first = 0
        self._summaries: dict[str, Summary] = {}

    @property
    def selected(self) -> Path | None:
        return paths.sessions_dir() / self.ids[self.cursor] if self.ids else None

    def show(self, ids: list[str], *, keep_selection: bool = True) -> None:
        """Also reads the visible rows afresh."""
        chosen = self.ids[self.cursor] if self.ids and keep_selection else None
        self.ids, self._summaries = ids, {}
        self._select(ids.index(chosen) if chosen in ids else self.cursor if keep_selection else 0)

    def _select(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.ids) - 1))
        self.repaint().post_message(self.Moved())

    def paint(self, width: int, height: int) -> list[Line]:
        muted, room = self.colours.muted, max(1, height - 1)
        if not self.ids:
            return [(), (Span(f"  {self.when_empty}", muted),)]
        self._first = max(0, min(self._first, self.cursor, len(self.ids) - room), self.cursor - room + 1)
        headings = [Span(name, muted + BOLD) for name in ("Question", *(column[0] for column in _COLUMNS))]
        shown = range(self._first, min(len(self.ids), self._first + room))
        return [self._row(Span("  "), headings, width), *(self._session_row(index, width) for index in shown)]

    def _row(self, marker: Span, cells: list[Span], width: int) -> Line:
        shown = [(cell, size) for cell, (_, size, least) in zip(cells[1:], _COLUMNS, strict=True) if width >= least]
        gap = Span("  " if width > 100 else " ")
        rest = [span for cell, size in shown for span in (gap, *padded([cell], size))]
        return (
            marker,
            *padded(cells[:1], width - 3 - sum(size + len(gap.text) for _, size in shown)),
            *rest,
            Span(" "),
        )

    def _session_row(self, index: int, width: int) -> Line:
        id_, colours = self.ids[index], self.colours
        if id_ not in self._summaries:
            self._summaries[id_] = load_summary(paths.sessions_dir() / id_)
        each = self._summaries[id_]
        cost = short_money(each.cost_usd, each.cost_is_partial)
        when = age(time.time() - each.updated_at).removesuffix(" ago").removeprefix("just ") if each.updated_at else "-"
        cells = [
            Span(one_line(each.title)),
            Span(one_line(Path(each.folder).name), colours.muted),
            Span(one_line(each.format), colours.muted),
            Span(f"{MARKS[each.standing]} {each.standing}", colours.tone(each.standing)),
            *(Span(text, colours.muted) for text in (f"{each.rounds}/{each.most_rounds}", cost, when)),
        ]
        is_selected = index == self.cursor
        row = self._row(Span("▸ " if is_selected else "  ", colours.primary), cells, width)
        if not is_selected or not self.has_focus:
            return row
        ground = Style(bgcolor=colours.tinted(colours.primary).bgcolor, bold=True)
        return tuple(Span(span.text, span.style + ground) for span in row)

    def action_down(self) -> None:
        self._select(self.cursor + 1)

    def action_up(self) -> None:
        self._select(self.cursor - 1)

    def action_page_down(self) -> None:
        self._select(self.cursor + self.size.height - 1)

    def action_page_up(self) -> None:
        self._select(self.cursor - self.size.height + 1)

    def action_top(self) -> None:
        self._select(0)

    def action_bottom(self) -> None:
        self._select(len(self.ids))

    def action_open(self) -> None:
        if self.selected:
            self.post_message(self.Opened(self.selected))

    def on_mouse_scroll_down(self) -> None:
        self.action_down()

    def on_mouse_scroll_up(self) -> None:
        self.action_up()

    def on_click(self, event: events.Click) -> None:
        if event.y >= 1 and self._first + event.y <= len(self.ids):
            self._select(self._first + event.y - 1)
            if event.chain > 1:
                self.action_open()

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.repaint()
