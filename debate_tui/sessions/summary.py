"""A small file beside each journal that feeds lists and estimates. It is rebuilt whenever it is stale or missing."""

from __future__ import annotations

import contextlib
from pathlib import Path

import msgspec
from msgspec.structs import replace

from debate_tui.common.files import write_atomically
from debate_tui.debate.schedule import most_rounds
from debate_tui.debate.values import Outcome, Status
from debate_tui.sessions import lock
from debate_tui.sessions.journal import JOURNAL
from debate_tui.sessions.session import Session

SUMMARY = "summary.json"
_SAMPLED_TURNS = 12


class Sample(msgspec.Struct, frozen=True, array_like=True):
    """One finished turn."""

    agent: str
    model: str | None
    seconds: float
    cost_usd: float | None


class Summary(msgspec.Struct, frozen=True, gc=False):
    id: str
    title: str
    folder: str
    format: str
    status: Status
    outcome: Outcome | None
    damaged: bool
    rounds: int
    most_rounds: int
    cost_usd: float | None
    cost_is_partial: bool
    updated_at: float
    imported: str | None
    samples: tuple[Sample, ...]
    journal_stamp: tuple[int, int]

    @property
    def standing(self) -> str:
        """The one word that says most about it."""
        return (
            "damaged" if self.damaged else self.outcome if self.status == "finished" and self.outcome else self.status
        )


_decode = msgspec.json.Decoder(Summary).decode


def _stamp(folder: Path) -> tuple[int, int]:
    try:
        status = (folder / JOURNAL).stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns


def save_summary(session: Session, stamp: tuple[int, int] | None = None) -> Summary:
    debate = session.debate
    own = [turn for turn in debate.turns.values() if turn.key.round > debate.created.reused_rounds]
    timed = [turn for turn in own if turn.state == "done" and turn.seconds][-_SAMPLED_TURNS:]
    summary = Summary(
        id=session.folder.name,
        title=debate.title,
        folder=debate.folder,
        format=debate.format.name,
        status=debate.status,
        outcome=debate.outcome,
        damaged=session.damage is not None,
        rounds=len(debate.rounds),
        most_rounds=most_rounds(debate),
        cost_usd=debate.usage.cost_usd,
        cost_is_partial=debate.cost_is_partial,
        updated_at=debate.updated_at,
        imported=debate.created.imported,
        samples=tuple(Sample(turn.agent, turn.asked_model, turn.seconds, turn.usage.cost_usd) for turn in timed),
        journal_stamp=stamp or _stamp(session.folder),
    )
    if not summary.damaged:  # nothing is written beside a damaged or newer journal
        with contextlib.suppress(OSError):
            write_atomically(session.folder / SUMMARY, msgspec.json.encode(summary))
    return summary


def load_summary(folder: Path) -> Summary:
    stamp = _stamp(folder)
    try:
        summary = _decode((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        summary = None
    if summary is None or summary.journal_stamp != stamp or summary.id != folder.name:
        return save_summary(Session(folder), stamp)
    if summary.status == "running" and not lock.is_held(folder):
        return replace(summary, status=Session(folder).debate.status)
    return summary
