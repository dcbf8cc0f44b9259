"""Sentences about a debate that screens, the terminal and exports share."""

from __future__ import annotations

from debate_tui.common.text import clock, count, dotted, money
from debate_tui.debate.outcome import accepted
from debate_tui.debate.state import Debate, Turn
from debate_tui.debate.values import Usage

SCRIPTED = "Scripted example: no model was called."

# Status never rests on colour alone.
MARKS = {
    "agreed": "✓",
    "majority": "◐",
    "no-agreement": "✗",
    "unvoted": "○",
    "running": "●",
    "paused": "‖",
    "interrupted": "■",
    "blocked": "!",
    "damaged": "!",
}
_HEADLINES = {"agreed": "Agreed", "majority": "Majority", "no-agreement": "No agreement", "unvoted": "Unvoted"}


def standing(debate: Debate) -> str:
    return debate.outcome or debate.status


def headline(debate: Debate) -> str:
    return _HEADLINES[debate.outcome] if debate.outcome else debate.status.capitalize()


def why_it_stands(debate: Debate) -> str:
    if not debate.finished:
        return "The debate has not finished, so it has no outcome."
    if debate.outcome == "unvoted":
        return debate.finished.reason
    blockers = f"; {count(len(debate.open_blockers), 'blocker')} open" if debate.open_blockers else ""
    return f"{accepted(debate)} of {len(debate.format.voters)} voters accepted{blockers}. {debate.finished.reason}"


def outcome_sentence(debate: Debate) -> str:
    return f"{headline(debate)}: {why_it_stands(debate)}"


def tokens(usage: Usage) -> str | None:
    if usage.input_tokens is None and usage.output_tokens is None:
        return None
    return f"{usage.input_tokens or 0:,} tokens in, {usage.output_tokens or 0:,} out"


def totals(debate: Debate) -> str:
    return dotted(
        clock(debate.seconds) if debate.seconds else None,
        money(debate.usage.cost_usd, debate.cost_is_partial),
        tokens(debate.usage),
    )


def vote_word(debate: Debate, turn: Turn) -> str | None:
    """None where the turn was not asked to vote."""
    if turn.state != "done" or not debate.is_voting(turn.key):
        return None
    return turn.vote or "vote unknown"


def turn_facts(debate: Debate, turn: Turn) -> str:
    cost = None if turn.usage.cost_usd is None else money(turn.usage.cost_usd)
    state = None if turn.state == "done" else turn.state
    return dotted(
        turn.speaker,
        state,
        vote_word(debate, turn),
        clock(turn.seconds) if turn.seconds else None,
        cost,
        tokens(turn.usage),
    )


def legend(debate: Debate) -> str:
    by_letter = sorted((letter, role) for role, letter in debate.created.letters.items())
    return ", ".join(f"Participant {letter} is the {debate.role_name(role)}" for letter, role in by_letter)
