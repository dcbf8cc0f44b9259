"""`note` and `overrule`."""

from __future__ import annotations

import click

from debate_tui.cli import console
from debate_tui.cli.options import session_argument
from debate_tui.runner.control import note, overruling, steer
from debate_tui.sessions.listing import find_session
from debate_tui.sessions.session import Session


@click.command("note")
@session_argument(required=True)
@click.argument("text")
def note_command(reference: str, text: str) -> None:
    """Pin a note into every later prompt."""
    session = Session(find_session(reference))
    steer(session, note(text))
    console.say(f"The note is pinned to {session.debate.id}.")


@click.command("overrule")
@session_argument(required=True)
@click.argument("objection")
@click.argument("reason")
def overrule_command(reference: str, objection: str, reason: str) -> None:
    """Close an objection, such as O2, with your reason. No vote changes."""
    session = Session(find_session(reference))
    steer(session, overruling(session.debate, objection, reason))
    console.say(f"{objection.upper()} is overruled. No role's vote has changed.")
