"""A debate as it stands: the result of folding its events."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from debate_tui.common.text import one_line
from debate_tui.debate.events import Created, Finished, NoteAdded, ObjectionChange
from debate_tui.debate.format import Format, Round, StepKind
from debate_tui.debate.values import (
    Citation,
    Halt,
    Outcome,
    Problem,
    Seat,
    Severity,
    Status,
    TurnKey,
    Usage,
    Verdict,
    Vote,
    Workspace,
)

TurnState = Literal["running", "done", "interrupted", "failed"]


@dataclass
class Turn:
    """The latest attempt at one role's part in one step."""

    key: TurnKey
    kind: StepKind
    attempt: int
    agent: str
    asked_model: str | None
    started_at: float
    reported_model: str | None = None
    state: TurnState = "running"
    text: str = ""
    verdict: Verdict | None = None
    vote: Vote | None = None
    draft_start: int | None = None
    citations: tuple[Citation, ...] = ()
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    problem: Problem | None = None

    @property
    def model(self) -> str | None:
        return self.reported_model or self.asked_model

    @property
    def position(self) -> str | None:
        return self.verdict.position if self.verdict else None

    @property
    def draft(self) -> str | None:
        return None if self.draft_start is None else self.text[self.draft_start :]

    @property
    def speaker(self) -> str:
        return Seat(self.agent, self.model).label


@dataclass
class StartedRound:
    number: int
    plan: Round
    closing: bool
    steps_done: int = 0
    open_blockers: int = 0  # after its latest step
    changes: list[ObjectionChange] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        return self.steps_done >= len(self.plan.steps)


@dataclass
class Remark:
    round: int
    by: str
    text: str


@dataclass
class Objection:
    id: str
    by: str
    round: int
    severity: Severity
    text: str
    state: Literal["open", "withdrawn", "overruled"] = "open"
    closed_in: int | None = None
    ruling: str | None = None
    answers: list[Remark] = field(default_factory=list)
    restatements: list[Remark] = field(default_factory=list)


@dataclass
class Implementation:
    seat: Seat
    attempt: int
    ended: bool = False
    problem: Problem | None = None


class Debate:
    def __init__(self, created: Created) -> None:
        self.created = created
        self.options = created.options
        self.seats = created.seats
        self.folder = created.folder
        self.name: str | None = None
        self.rounds: list[StartedRound] = []
        self.turns: dict[TurnKey, Turn] = {}
        self.objections: dict[str, Objection] = {}
        self.notes: list[NoteAdded] = []
        self.absent: list[str] = []
        self.active = False
        self.halt: Halt = "interrupted"
        self.problem: Problem | None = None
        self.finished: Finished | None = None
        self.reopened_after = 0
        self.workspace: Workspace | None = None
        self.implementation: Implementation | None = None
        self.usage = Usage()
        self.has_unpriced_calls = False
        self.seconds = 0.0
        self.updated_at = created.at

    @property
    def id(self) -> str:
        return self.created.id

    @property
    def format(self) -> Format:
        return self.created.format

    @property
    def title(self) -> str:
        return one_line(self.name or self.created.question)

    @property
    def status(self) -> Status:
        return "running" if self.active else "finished" if self.finished else self.halt

    @property
    def outcome(self) -> Outcome | None:
        return self.finished.outcome if self.finished else None

    @property
    def working_folder(self) -> str:
        """Where the roles read."""
        return self.workspace.folder if self.workspace and self.options.worktree else self.folder

    @property
    def cost_is_partial(self) -> bool:
        return self.has_unpriced_calls and self.usage.cost_usd is not None

    @property
    def is_scripted(self) -> bool:
        seats = [seat.agent for seat in self.seats.values()]
        return "demo" in seats or any(turn.agent == "demo" for turn in self.turns.values())

    @property
    def open_objections(self) -> list[Objection]:
        return [objection for objection in self.objections.values() if objection.state == "open"]

    @property
    def open_blockers(self) -> list[Objection]:
        return [objection for objection in self.open_objections if objection.severity == "blocker"]

    @property
    def drafts(self) -> list[Turn]:
        return [turn for turn in self.turns_in() if turn.draft_start is not None]

    @property
    def decision(self) -> str | None:
        drafts = self.drafts
        return drafts[-1].draft if drafts else None

    @property
    def asks(self) -> list[tuple[Turn, str]]:
        """The questions that roles have put to the user."""
        return [(turn, turn.verdict.ask) for turn in self.turns_in() if turn.verdict and turn.verdict.ask]

    @property
    def failed_turns(self) -> list[Turn]:
        """The failures that hold up the current step."""
        if not self.rounds:
            return []
        current = self.rounds[-1]
        waiting = [turn for turn in self.turns_in(current.number) if turn.key.step == current.steps_done]
        return [turn for turn in waiting if turn.state == "failed" and turn.key.role not in self.absent]

    def turns_in(self, round_: int | None = None, role: str | None = None) -> list[Turn]:
        """Turns in the order of the format, however they finished."""
        order = {role: index for index, role in enumerate(self.format.role_ids)}
        turns = [turn for key, turn in self.turns.items() if round_ in (None, key.round) and role in (None, key.role)]
        return sorted(turns, key=lambda turn: (turn.key.round, turn.key.step, order.get(turn.key.role, 0)))

    def is_voting(self, key: TurnKey) -> bool:
        steps = self.rounds[key.round - 1].plan.steps
        return key.step < len(steps) and steps[key.step].is_voting

    def role_name(self, role: str) -> str:
        return one_line(self.format.role(role).name, 40)

    def lettered_name(self, role: str) -> str:
        """A role's name beside the letter that its peers know it by."""
        letter = self.created.letters.get(role)
        return f"{self.role_name(role)} ({letter})" if letter else self.role_name(role)
