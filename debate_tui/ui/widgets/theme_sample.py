"""A glimpse of a debate in the current theme."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal

from debate_tui.ui.widgets.pane import Pane

_SAMPLE = "## A heading\n\nText, **bold** and `code`.\n\n```python\nretries = 3  # at most\n```"


class ThemeSample(Horizontal):
    def compose(self) -> ComposeResult:
        for hue, name in enumerate(("Architect", "Pragmatist", "Innovator")):
            pane = Pane(name, hue=hue)
            pane.can_focus = False
            pane.show_markdown(_SAMPLE)
            yield pane
