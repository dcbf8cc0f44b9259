"""A few lines above the panes. It takes no room while it has nothing to say."""

from __future__ import annotations

from textual.geometry import Size

from debate_tui.ui.markdown.spans import Line, Span, padded, wrap
from debate_tui.ui.widgets.painted import Painted


class Banner(Painted):
    def __init__(self) -> None:
        super().__init__()
        self._entries: list[list[Span]] = []

    def show(self, entries: list[list[Span]]) -> None:
        """The first entry is wrapped; each of the others is cut to a line."""
        if entries != self._entries:
            self._entries = entries
            self.set_class(bool(entries), "speaking")
            self.repaint().refresh(layout=True)

    def paint(self, width: int, height: int) -> list[Line]:
        lines = [line for entry in self._entries[:1] for line in wrap(entry, width - 2)]
        lines += [padded(entry, width - 2) for entry in self._entries[1:]]
        return [(Span(" "), *line) for line in lines]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.paint(width, 0))
