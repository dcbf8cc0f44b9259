"""The base of screens that show one session, with the actions that they share."""

from __future__ import annotations

import time
from pathlib import Path

from textual.app import ComposeResult

from debate_tui.common.errors import Code, DebateError
from debate_tui.common.text import clock, dotted, money, one_line, roughly
from debate_tui.debate.estimate import seconds_left
from debate_tui.debate.events import Event
from debate_tui.debate.state import Debate
from debate_tui.records import phrases
from debate_tui.runner import control
from debate_tui.sessions.inbox import Stop
from debate_tui.sessions.session import Session
from debate_tui.ui import flows
from debate_tui.ui.markdown.spans import BOLD, Line, Span
from debate_tui.ui.screens.base import BaseScreen
from debate_tui.ui.widgets.banner import Banner
from debate_tui.ui.widgets.painted import Painted
from debate_tui.ui.widgets.text_row import TextRow, pill, title_row

TICK_SECONDS = 0.11  # slow enough to be cheap, fast enough that text looks live


class SessionScreen(BaseScreen):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.session = Session(folder)
        self.usual_turn: float | None = None
        self.banner = Banner()
        self._title = TextRow(self._title_row, id="title")
        self._second = 0

    @property
    def debate(self) -> Debate:
        return self.session.debate

    def compose(self) -> ComposeResult:
        yield self._title
        yield from self.body()
        yield self.footer()

    def body(self) -> ComposeResult:
        yield self.banner

    def on_mount(self) -> None:
        if self.debate.active:
            self.app.watch_over(self.session.folder)
        self.set_interval(TICK_SECONDS, self._tick)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.show([]))
        self.show([])

    def _tick(self) -> None:
        if not self.is_current:
            return
        if events := self.session.refresh():
            self.show(events)
            self.repaint_rows()
        elif self.debate.active:
            self.follow_streams()
            if self._second != (second := int(time.time())):
                self._second = second
                self._title.repaint()

    def show(self, events: list[Event]) -> None:
        """Bring the screen up to date with the debate, to which these events have just come."""

    def follow_streams(self) -> None:
        """Bring it up to date with the running turns."""

    def _title_row(self, width: int) -> Line:
        debate, colours = self.debate, self.colours
        now = int(time.time())
        elapsed = debate.seconds + (max(0.0, now - debate.updated_at) if debate.active else 0)
        left = seconds_left(debate, now, self.usual_turn) if debate.active else None
        cost = None if debate.usage.cost_usd is None else money(debate.usage.cost_usd, debate.cost_is_partial)
        facts = dotted(
            phrases.tokens(debate.usage) if width > 150 else None,
            cost,
            clock(elapsed) if elapsed or debate.active else None,
            None if left is None else f"{roughly(left)} left",
        )
        label = [pill("SCRIPTED", colours.warning, colours), Span(" ")] if debate.is_scripted else []
        return title_row([*label, Span(debate.title, BOLD)], [Span(facts, colours.muted)], width, colours)

    def standing(self) -> list[Span]:
        """How the debate stands, unless it is simply running."""
        debate, colours = self.debate, self.colours
        word = "damaged" if self.session.damage else phrases.standing(debate)
        if word == "running":
            return []
        if problem := self.session.problem:
            detail = problem.message
        else:
            detail = phrases.why_it_stands(debate) if debate.finished else "Everything is saved."
        name = "Damaged" if self.session.damage else phrases.headline(debate)
        return [pill(f"{phrases.MARKS[word]} {name}", colours.tone(word), colours), Span(f" {one_line(detail, 600)}")]

    def show_banner(self, *rows: list[Span]) -> None:
        self.banner.show([row for row in rows if row])

    def offers(self, action: str) -> bool:
        debate = self.debate
        return {
            "stop": debate.active,
            "pause": debate.active,
            "resume": not debate.active and not debate.finished,
            "objections": bool(debate.objections),
            "export": not debate.active,
            "fork": not debate.active,
            "sessions": False,
            "settings": False,
        }.get(action, True)

    def on_painted_pressed(self, message: Painted.Pressed) -> None:
        if message.kind == "citation":
            self.app.flow(flows.show_citation(self.app, self.debate, message.value))

    def require_running(self) -> None:
        if not self.debate.active:
            raise DebateError(Code.USAGE, "The debate is not running.")

    def action_stop(self) -> None:
        self.require_running()
        control.send(self.session.folder, Stop())

    def action_resume(self) -> None:
        if self.debate.active or self.debate.finished:
            raise DebateError(Code.USAGE, f"The debate is {self.debate.status}, so there is nothing to resume.")
        self.app.flow((flows.unblock if self.debate.problem else flows.resume)(self.app, self.session))

    def action_note(self) -> None:
        self.app.flow(flows.add_note(self.app, self.session))

    def action_objections(self) -> None:
        self.app.flow(flows.rule_on_objections(self.app, self.session))

    def action_evidence(self) -> None:
        self.app.flow(flows.browse_evidence(self.app, self.debate))

    def action_export(self) -> None:
        self.app.flow(flows.export(self.app, self.session))

    def action_another_round(self) -> None:
        self.app.flow(flows.another_round(self.app, self.session))

    def action_fork(self) -> None:
        self.app.flow(flows.fork(self.app, self.session))

    def action_implement(self) -> None:
        self.app.flow(flows.implement(self.app, self.session))

    def action_compare(self) -> None:
        self.app.go_to("compare", self.session.folder)
