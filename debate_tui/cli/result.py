"""How a run ended, as text and as an exit status."""

from __future__ import annotations

import signal

from debate_tui.cli import console
from debate_tui.cli.options import Display
from debate_tui.debate.state import Debate
from debate_tui.records import phrases
from debate_tui.records.json_view import dumps, session_json
from debate_tui.sessions.session import Session


def outcome_lines(debate: Debate) -> list[str]:
    lines = [f"Outcome: {debate.outcome or 'none yet'}. {phrases.why_it_stands(debate)}"]
    if debate.absent:
        lines.append(f"Absent: {', '.join(map(debate.role_name, debate.absent))}")
    for each in debate.open_objections:
        lines.append(f"Open {each.severity} {each.id}, by {debate.role_name(each.by)}: {each.text}")
    return [*lines, phrases.SCRIPTED] if debate.is_scripted else lines


def print_result(session: Session, display: Display) -> None:
    debate = session.debate
    if display.as_json:
        console.out(dumps(session_json(session)))
    elif debate.finished and display.quiet:
        console.out(debate.decision or "")
        if debate.outcome != "agreed":
            console.say(outcome_lines(debate)[0])  # a decision alone would pass for an agreed one
    elif debate.finished:
        console.out("\n".join([debate.decision or "There is no draft.", "", "---", *outcome_lines(debate)]))
        console.say(f"{phrases.totals(debate)}\nThe record: debate-tui export {debate.id} --as decision")


def exit_status(session: Session, display: Display, *, verbose: bool = False) -> int:
    """Also says why, if the debate did not finish."""
    debate = session.debate
    if problem := session.problem:
        console.fail(problem.code, problem.message, verbose=verbose)
    if not debate.finished and not debate.active and not session.damage:
        console.say(
            f"{phrases.headline(debate)}; finished turns are saved. Continue with: debate-tui resume {debate.id}"
        )
    if problem:
        return 1
    if not debate.finished:
        return 128 + signal.SIGINT if debate.status == "interrupted" else 0
    return 3 if display.require_agreement and debate.outcome != "agreed" else 0
