"""How much of a debate is left."""

from __future__ import annotations

from debate_tui.debate.format import Step
from debate_tui.debate.schedule import fewest_rounds, round_plan
from debate_tui.debate.state import Debate


def steps_left(debate: Debate, through_round: int) -> list[Step]:
    steps: list[Step] = []
    for number in range(max(1, len(debate.rounds)), through_round + 1):
        done = debate.rounds[number - 1].steps_done if number <= len(debate.rounds) else 0
        steps += round_plan(debate, number).steps[done:]
    return steps


def seconds_left(debate: Debate, now: float, usual_turn: float | None = None) -> float | None:
    """Until the next chance to end, at this debate's own pace, or at the usual one before it has any."""
    slowest: dict[tuple[int, int], float] = {}
    for key, turn in debate.turns.items():
        if turn.state == "done" and turn.seconds:
            slowest[key.round, key.step] = max(turn.seconds, slowest.get((key.round, key.step), 0.0))
    pace = sum(slowest.values()) / len(slowest) if slowest else usual_turn
    if pace is None or debate.finished:
        return None
    steps = steps_left(debate, fewest_rounds(debate))
    in_series = sum(len(step.speakers) for step in steps) if debate.options.sequential else len(steps)
    running = [now - turn.started_at for turn in debate.turns.values() if turn.state == "running"]
    return max(0.0, in_series * pace - min(pace, max(running, default=0.0)))
