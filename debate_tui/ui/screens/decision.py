"""The decision: the outcome, the exact draft, and the rest of the record beside it."""

from __future__ import annotations

from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container

from debate_tui.debate.events import Event, Reopened
from debate_tui.debate.outcome import final_votes
from debate_tui.records.decision import OUTCOME, decision_record, sections
from debate_tui.records.markup import paragraphs
from debate_tui.ui.actions import bindings_of
from debate_tui.ui.markdown.spans import Span
from debate_tui.ui.screens.session_screen import SessionScreen
from debate_tui.ui.widgets.pane import Frame, Pane
from debate_tui.ui.widgets.role_pane import mark_for
from debate_tui.ui.widgets.text_row import pill

_TWO_PANES_FROM = 120


class DecisionScreen(SessionScreen):
    SCOPE = "decision"
    ABOUT = "The outcome is counted from the votes on this exact draft. Export it as a record to commit."
    BINDINGS = bindings_of(SCOPE)

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._draft, self._record = Pane("Decision"), Pane("Record")

    def body(self) -> ComposeResult:
        yield self.banner
        yield Container(self._draft, self._record, classes="columns")

    def show(self, events: list[Event]) -> None:
        if self.is_active and any(isinstance(event, Reopened) for event in events):
            self.app.go_back()  # to watch the new round
            return
        debate, colours = self.debate, self.colours
        running = [pill("● Running", colours.primary, colours), Span(" There is no outcome yet.")]
        self.show_banner(self.standing() or running, self._votes())
        rest = [text for title, text in sections(debate).items() if title != OUTCOME]
        draft, record = self._draft, self._record
        record.display = self.app.size.width >= _TWO_PANES_FROM
        text = debate.decision or "No draft has been written yet."
        if debate.drafts:
            key = debate.drafts[-1].key
            draft.frame = Frame("Decision", f"the {debate.role_name(key.role)}'s draft of round {key.round}")
        for pane in (draft, record):
            mark_for(pane, debate, debate.turns_in())
            pane.source = decision_record(debate)
        # The record is cut apart from the draft, which may end inside a fence.
        record.show_markdown(paragraphs("---" if not record.display else None, *rest))
        draft.show_markdown(text, [] if record.display else record.markdown.pieces)

    def _votes(self) -> list[Span]:
        debate, colours = self.debate, self.colours
        spans = []
        for role, vote in final_votes(debate).items() if debate.drafts else ():
            word = "absent" if role in debate.absent else vote or "no vote"
            mark = {"accept": "✓", "reject": "✗"}.get(word, "–")
            spans += [Span(f" {mark} {debate.role_name(role)} ", colours.tone(word)), Span(f"{word}  ", colours.muted)]
        return spans

    def on_resize(self) -> None:
        self.show([])

    def offers(self, action: str) -> bool:
        return action != "note" and super().offers(action)
