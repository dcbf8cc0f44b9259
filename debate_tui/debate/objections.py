"""How verdicts raise, answer and withdraw objections."""

from __future__ import annotations

from debate_tui.debate.events import ObjectionChange
from debate_tui.debate.state import Debate, Objection, Turn
from debate_tui.debate.values import StatedObjection, Verdict, Vote


def counted_vote(verdict: Verdict | None) -> Vote | None:
    """Whatever it says, a verdict that states a blocker does not accept."""
    if verdict is None:
        return None
    return "reject" if any(stated.severity == "blocker" for stated in verdict.objections) else verdict.vote


def changes_in_step(debate: Debate, turns: list[Turn]) -> tuple[ObjectionChange, ...]:
    """Worked out once a step is whole, so that numbers do not depend on who finished first."""
    changes: list[ObjectionChange] = []
    last_number = len(debate.objections)
    for turn in turns:
        if turn.verdict is None:
            continue
        role = turn.key.role
        own = [objection for objection in debate.objections.values() if objection.by == role]
        restated = set()
        for stated in dict.fromkeys(turn.verdict.objections):
            if earlier := _restates(stated, own):
                restated.add(earlier.id)
                changes.append(ObjectionChange("restated", earlier.id, role, stated.text, stated.severity))
            else:
                last_number += 1
                changes.append(ObjectionChange("raised", f"O{last_number}", role, stated.text, stated.severity))
        for id_, answer in turn.verdict.answers.items():
            if id_ in debate.objections:
                changes.append(ObjectionChange("answered", id_, role, answer))
        for objection in own:
            conceded = turn.vote == "accept" and objection.severity == "blocker"
            wanted = conceded or objection.id in turn.verdict.withdraws
            if wanted and objection.state == "open" and objection.id not in restated:
                changes.append(ObjectionChange("withdrawn", objection.id, role))
    return tuple(changes)


def _restates(stated: StatedObjection, own: list[Objection]) -> Objection | None:
    """Another role's id, or a withdrawn one, starts a new objection: its author must be the one to close it."""
    standing = [objection for objection in own if objection.state != "withdrawn"]
    return next((earlier for earlier in standing if stated.id == earlier.id or stated.text == earlier.text), None)
