"""One role's part in one round."""

from __future__ import annotations

import time

from debate_tui.common.text import clock, dotted, money, one_line
from debate_tui.debate.state import Debate, Turn
from debate_tui.records import phrases
from debate_tui.sessions.session import Session
from debate_tui.ui.markdown.blocks import Block, Paragraph, paragraph
from debate_tui.ui.markdown.spans import BOLD, Line, Span
from debate_tui.ui.widgets.pane import Frame, Pane
from debate_tui.ui.widgets.text_row import pill

TURN_SEPARATOR = "\n\n---\n\n"
_LONGEST_REMARK = 2_000
_QUIET_SECONDS = 10


def hue_of(debate: Debate, role: str | None) -> int | None:
    return debate.format.debaters.index(role) if role in debate.format.debaters else None


def mark_for(pane: Pane, debate: Debate, turns: list[Turn]) -> None:
    citations = {citation.ref: citation.found for turn in turns for citation in turn.citations}
    pane.mark(citations, {letter: debate.role_name(role) for role, letter in debate.created.letters.items()})


class RolePane(Pane):
    def __init__(self, session: Session, role: str) -> None:
        super().__init__(hue=hue_of(session.debate, role))
        self.session, self.role = session, role
        self.round = 0
        self.turns: list[Turn] = []
        self.state = ""  # one word, which the tabs show too
        self._shown: object = None

    def show_round(self, round_: int) -> None:
        """Take in the debate's state. `follow_stream` then keeps up with a running turn."""
        debate = self.session.debate
        self.turns = debate.turns_in(round_, self.role)
        is_live = not self.turns or self.turns[-1].state == "running"
        if round_ != self.round:
            self.viewport.go_to((0, 0))
            self.viewport.following = is_live
        self.round, self._shown = round_, None
        mark_for(self, debate, self.turns)
        self.follow_stream()

    def follow_stream(self) -> None:
        turn = self.turns[-1] if self.turns else None
        is_running = turn is not None and turn.state == "running"
        heard = self.session.stream_of(turn).events_read if turn and is_running else None
        now = int(time.time()) if is_running else 0  # whole seconds, so that all clocks tick in one paint
        if (heard, now, self.colours) != self._shown:
            self._shown = (heard, now, self.colours)
            self.frame = self._frame(turn, now)
            text = TURN_SEPARATOR.join(map(self.session.text_of, self.turns))
            self.show_markdown(text, self._trailer(turn, now, has_text=bool(text.strip())))

    def _frame(self, turn: Turn | None, now: int) -> Frame:
        debate, colours = self.session.debate, self.colours
        title = debate.lettered_name(self.role)
        if turn is None:
            self.state = (
                "absent" if self.role in debate.absent else "waiting" if self._is_expected() else "not in this round"
            )
            return Frame(title, one_line(debate.seats[self.role].label, 60), (Span(f" {self.state} ", colours.muted),))
        model = turn.model
        if turn.state == "running":
            stream = self.session.stream_of(turn)
            model = stream.model or model
            doing = stream.activity[-1].label if stream.activity else "writing" if stream.text else "starting"
            self.state = "summing up" if stream.seconds is not None else doing
            silent = now - (stream.heard_at or turn.started_at)
            tone = colours.warning if silent >= debate.options.silence_warning else self.accent
            quiet = f"quiet {clock(silent)}" if silent >= _QUIET_SECONDS and stream.seconds is None else None
            status = Span(f" {dotted(f'● {self.state} {clock(now - turn.started_at)}', quiet)} ", tone)
        else:
            self.state = turn.state
            mark = {"done": "✓", "failed": "✗", "interrupted": "■"}[turn.state]
            took = f" {clock(turn.seconds)}" if turn.seconds >= 1 else ""
            status = Span(f" {mark} {turn.state}{took} ", colours.tone(turn.state))
        header = paragraph(Span(one_line(turn.position, 400), BOLD + self.accent)) if turn.position else None
        cost = None if turn.usage.cost_usd is None else money(turn.usage.cost_usd)
        facts = dotted(cost, phrases.tokens(turn.usage))
        speaker = one_line(model if model and model.startswith(turn.agent) else dotted(turn.agent, model), 60)
        return Frame(
            title, speaker, (status,), header, (Span(f" {facts} ", colours.muted),) * bool(facts), self._pills(turn)
        )

    def _is_expected(self) -> bool:
        rounds = self.session.debate.rounds
        steps = rounds[self.round - 1].plan.steps if self.round <= len(rounds) else None
        return steps is None or any(self.role in step.speakers for step in steps)

    def _pills(self, turn: Turn) -> Line:
        debate, colours = self.session.debate, self.colours
        pills = [
            pill(f"{each.severity.upper()} {each.id}", colours.tone(each.severity), colours, ("action", "objections"))
            for each in debate.objections.values()
            if (each.round, each.by) == (self.round, self.role)
        ][:3]
        if vote := phrases.vote_word(debate, turn):
            pills.append(pill(vote.upper(), colours.tone(vote), colours))
        return tuple(span for each in pills for span in (Span(" "), each)) + (Span(" "),) * bool(pills)

    def _trailer(self, turn: Turn | None, now: int, *, has_text: bool) -> list[Block]:
        """What follows the text: activity while it runs, and then its verdict or its failure."""
        debate, colours = self.session.debate, self.colours
        notes: list[Paragraph] = []
        if turn is None:
            earlier = [
                each for each in debate.turns_in(role=self.role) if each.position and each.key.round < self.round
            ]
            notes += [self._remark("Last position", "", each.position or "") for each in earlier[-1:]]
        elif turn.state == "running":
            stream = self.session.stream_of(turn)
            notes += [
                paragraph(Span(f"▸ {one_line(self._relative(each.detail))}", colours.muted))
                for each in stream.activity
                if each.detail
            ]
            if stream.seconds is None and now - (stream.heard_at or turn.started_at) >= debate.options.silence_warning:
                limit = f"It has gone quiet, and is ended after {clock(debate.options.silence_timeout)} of silence."
                notes.append(paragraph(Span(limit, colours.warning)))
        elif turn.problem:
            notes.append(self._remark("Failed", "failed", turn.problem.message))
        elif turn.state == "interrupted":
            notes.append(
                self._remark("Interrupted", "interrupted", "What arrived is saved; the turn runs again on resume.")
            )
        else:
            notes += self._verdict_notes(turn)
        return [Paragraph(), *notes] if notes and has_text else [*notes]

    def _relative(self, detail: str) -> str:
        return detail.replace(f"{self.session.debate.working_folder}/", "")

    def _verdict_notes(self, turn: Turn) -> list[Paragraph]:
        if not turn.verdict:
            return []
        debate, verdict = self.session.debate, turn.verdict
        changes = [each for each in debate.rounds[self.round - 1].changes if each.by == self.role]
        numbers = {each.text: each.id for each in changes if each.change in ("raised", "restated")}
        notes = [
            self._remark(f"{each.severity.capitalize()} {numbers.get(each.text, '')}".strip(), each.severity, each.text)
            for each in verdict.objections
        ]
        notes += [self._remark(f"Answers {id_}", "running", answer) for id_, answer in verdict.answers.items()]
        if withdrawn := [each.id for each in changes if each.change == "withdrawn"]:
            notes.append(self._remark("Withdraws", "withdrawn", ", ".join(withdrawn)))
        notes += [self._remark(name.capitalize(), "", str(value)) for name, value in verdict.figures.items()]
        return [*notes, self._remark("Asks you", "major", verdict.ask)] if verdict.ask else notes

    def _remark(self, label: str, tone: str, text: str) -> Paragraph:
        return paragraph(
            Span(f"{one_line(label, 60)}: ", BOLD + self.colours.tone(tone)), Span(one_line(text, _LONGEST_REMARK))
        )
