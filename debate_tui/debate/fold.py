"""Applying events to a debate. Any event is accepted at any point, since a damaged journal has gaps."""

from __future__ import annotations

from collections.abc import Sequence

from debate_tui.debate import events as ev
from debate_tui.debate.format import MAX_ROUNDS
from debate_tui.debate.schedule import planned_round
from debate_tui.debate.state import Debate, Implementation, Objection, Remark, StartedRound, Turn
from debate_tui.debate.values import Problem, TurnKey, Usage

_IMPLEMENTER_STOPPED = Problem("interrupted", "The implementation was stopped. Run `implement` again to continue it.")


def replay(events: Sequence[ev.Event]) -> Debate:
    assert isinstance(events[0], ev.Created)
    debate = Debate(events[0])
    for event in events:
        apply(debate, event)
    return debate


def apply(debate: Debate, event: ev.Event) -> None:
    if debate.active:
        debate.seconds += max(0.0, event.at - debate.updated_at)
    debate.updated_at = max(debate.updated_at, event.at)
    match event:
        case ev.Configured():
            debate.options, debate.seats, debate.folder = event.options, event.seats, event.folder
        case ev.RunStarted():
            debate.active, debate.problem = True, None
        case ev.RunEnded():
            _end_run(debate, event)
        case ev.RoundStarted():
            started = _round(debate, event.number)
            started.plan, started.closing = event.round, event.closing
        case ev.TurnStarted():
            _round(debate, event.key.round)
            earlier = debate.turns.get(event.key)
            if earlier and earlier.state == "interrupted" and earlier.attempt < event.attempt:
                _spend(debate, event.key, Usage())
            debate.turns[event.key] = Turn(event.key, event.kind, event.attempt, event.agent, event.model, event.at)
        case ev.TurnFinished():
            turn = _end_turn(debate, event)
            turn.state, turn.text, turn.verdict, turn.vote = "done", event.text, event.verdict, event.vote
            turn.draft_start, turn.citations = event.draft_start, event.citations
        case ev.TurnFailed():
            turn = _end_turn(debate, event)
            turn.state, turn.problem = "failed", event.problem
        case ev.StepFinished():
            _end_step(debate, event)
        case ev.RoleLeft() if event.role not in debate.absent:
            debate.absent.append(event.role)
        case ev.RoleReturned() if event.role in debate.absent:
            debate.absent.remove(event.role)
        case ev.NoteAdded():
            debate.notes.append(event)
        case ev.Overruled():
            if (objection := debate.objections.get(event.objection)) and objection.state == "open":
                objection.state, objection.ruling, objection.closed_in = "overruled", event.reason, len(debate.rounds)
        case ev.Renamed():
            debate.name = event.title
        case ev.Finished():
            debate.finished = event
        case ev.Reopened():
            debate.finished, debate.reopened_after, debate.halt = None, len(debate.rounds), "interrupted"
        case ev.WorkspaceCreated():
            debate.workspace = event.workspace
        case ev.ImplementStarted():
            attempts = debate.implementation.attempt if debate.implementation else 0
            debate.implementation = Implementation(event.seat, attempts + 1)
        case ev.ImplementEnded() if debate.implementation:
            debate.implementation.ended, debate.implementation.problem = True, event.problem
            _spend(debate, None, event.usage)


def _round(debate: Debate, number: int) -> StartedRound:
    if not 1 <= number <= MAX_ROUNDS:
        raise ValueError(f"there is no round {number}")
    while len(debate.rounds) < number:
        following = len(debate.rounds) + 1
        debate.rounds.append(StartedRound(following, *planned_round(debate, following)))
    return debate.rounds[number - 1]


def _end_run(debate: Debate, event: ev.RunEnded) -> None:
    debate.active, debate.problem = False, event.problem
    debate.halt = "interrupted" if event.status == "finished" else event.status
    for turn in debate.turns.values():
        if turn.state == "running":
            turn.state, turn.seconds = "interrupted", max(0.0, event.at - turn.started_at)
    if debate.implementation and not debate.implementation.ended:
        debate.implementation.ended, debate.implementation.problem = True, _IMPLEMENTER_STOPPED


def _end_turn(debate: Debate, event: ev.TurnFinished | ev.TurnFailed) -> Turn:
    _round(debate, event.key.round)
    turn = debate.turns.setdefault(event.key, Turn(event.key, "speak", 1, "unknown", None, event.at))
    turn.reported_model, turn.usage, turn.seconds = event.model, event.usage, event.seconds
    _spend(debate, event.key, event.usage)
    return turn


def _spend(debate: Debate, key: TurnKey | None, usage: Usage) -> None:
    if key is None or key.round > debate.created.reused_rounds:  # the parent paid for a fork's reused rounds
        debate.usage += usage
        debate.has_unpriced_calls |= usage.cost_usd is None


def _end_step(debate: Debate, event: ev.StepFinished) -> None:
    started = _round(debate, event.round)
    for change in event.changes:
        objection = debate.objections.get(change.id)
        remark = Remark(event.round, change.by, change.text)
        if change.change == "raised":
            severity = change.severity or "major"
            debate.objections[change.id] = Objection(change.id, change.by, event.round, severity, change.text)
        elif objection is None:
            continue
        elif change.change == "answered":
            objection.answers.append(remark)
        elif change.change == "withdrawn":
            objection.state, objection.closed_in = "withdrawn", event.round
        else:
            objection.severity = change.severity or objection.severity
            if change.text not in (objection.text, *(earlier.text for earlier in objection.restatements)):
                objection.restatements.append(remark)
    started.changes += event.changes
    started.steps_done = event.step + 1
    started.open_blockers = len(debate.open_blockers)
