"""All that can happen in a debate. Events record what was decided, so that replay never reinterprets."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from debate_tui.debate.format import Format, Round, StepKind
from debate_tui.debate.values import (
    Attachment,
    Citation,
    Halt,
    Options,
    Outcome,
    Problem,
    Seat,
    Severity,
    TurnKey,
    Usage,
    Verdict,
    Vote,
    Workspace,
)

JOURNAL_VERSION = 1


class _Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True):
    at: float = 0.0  # seconds since the epoch; the journal fills it in


class Created(_Event, frozen=True):
    version: int
    id: str
    question: str
    format: Format
    options: Options
    seats: dict[str, Seat]
    folder: str
    letters: dict[str, str]
    attachments: tuple[Attachment, ...] = ()
    commit: str | None = None
    parent: str | None = None
    reused_rounds: int = 0
    imported: str | None = None  # a fingerprint of the source


class Configured(_Event, frozen=True):
    options: Options
    seats: dict[str, Seat]
    folder: str


class RunStarted(_Event, frozen=True):
    pass


class RunEnded(_Event, frozen=True):
    status: Halt
    problem: Problem | None = None


class RoundStarted(_Event, frozen=True):
    number: int
    round: Round
    closing: bool


class TurnStarted(_Event, frozen=True):
    key: TurnKey
    kind: StepKind
    attempt: int
    agent: str
    model: str | None


class TurnFinished(_Event, frozen=True):
    key: TurnKey
    text: str
    verdict: Verdict | None
    vote: Vote | None = None
    draft_start: int | None = None  # where in `text` the published draft begins
    citations: tuple[Citation, ...] = ()
    model: str | None = None
    usage: Usage = Usage()
    seconds: float = 0.0


class TurnFailed(_Event, frozen=True):
    key: TurnKey
    problem: Problem
    model: str | None = None
    usage: Usage = Usage()
    seconds: float = 0.0


class ObjectionChange(Struct, frozen=True, omit_defaults=True):
    change: Literal["raised", "restated", "answered", "withdrawn"]
    id: str
    by: str
    text: str = ""
    severity: Severity | None = None


class StepFinished(_Event, frozen=True):
    round: int
    step: int
    changes: tuple[ObjectionChange, ...] = ()


class RoleLeft(_Event, frozen=True):
    role: str


class RoleReturned(_Event, frozen=True):
    role: str


class NoteAdded(_Event, frozen=True):
    text: str


class Overruled(_Event, frozen=True):
    objection: str
    reason: str


class Renamed(_Event, frozen=True):
    title: str


class Finished(_Event, frozen=True):
    outcome: Outcome
    reason: str


class Reopened(_Event, frozen=True):
    """At least one more closing round is wanted."""


class WorkspaceCreated(_Event, frozen=True):
    workspace: Workspace


class ImplementStarted(_Event, frozen=True):
    seat: Seat


class ImplementEnded(_Event, frozen=True):
    problem: Problem | None = None
    usage: Usage = Usage()


Steering = NoteAdded | Overruled | Renamed
Event = (
    Created
    | Configured
    | RunStarted
    | RunEnded
    | RoundStarted
    | TurnStarted
    | TurnFinished
    | TurnFailed
    | StepFinished
    | RoleLeft
    | RoleReturned
    | Steering
    | Finished
    | Reopened
    | WorkspaceCreated
    | ImplementStarted
    | ImplementEnded
)
