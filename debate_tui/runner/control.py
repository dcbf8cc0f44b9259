"""Steering a session from outside, whether or not a runner holds it."""

from __future__ import annotations

import contextlib
import time
from pathlib import Path

from debate_tui.common.errors import Code, DebateError, storage_error
from debate_tui.common.files import KB, size_name
from debate_tui.common.text import clean, one_line
from debate_tui.debate.events import NoteAdded, Overruled, Renamed, Steering
from debate_tui.debate.state import Debate
from debate_tui.records.output_folder import update_output_folder
from debate_tui.sessions import inbox, lock
from debate_tui.sessions.session import Session
from debate_tui.sessions.writer import open_writer

NOTE_LIMIT = 100 * KB
_ANSWER_SECONDS = 10


def _words(text: str, what: str) -> str:
    text = clean(text).strip()
    if not text or len(text.encode()) > NOTE_LIMIT:
        raise DebateError(Code.USAGE, f"The {what} must have some text, and at most {size_name(NOTE_LIMIT)} of it.")
    return text


def note(text: str) -> NoteAdded:
    return NoteAdded(_words(text, "note"), at=time.time())


def renaming(title: str) -> Renamed:
    return Renamed(one_line(_words(title, "name")), at=time.time())


def overruling(debate: Debate, objection: str, reason: str) -> Overruled:
    open_ids = [each.id for each in debate.open_objections]
    if objection.upper() not in open_ids:
        advice = f"The open ones are {', '.join(open_ids)}." if open_ids else "None is open."
        raise DebateError(Code.USAGE, f"There is no open objection '{objection}'. {advice}")
    return Overruled(objection.upper(), _words(reason, "reason"), at=time.time())


def send(folder: Path, message: inbox.Message) -> Path:
    try:
        return inbox.post(folder, message)
    except OSError as error:
        raise storage_error(error, folder) from None


def steer(session: Session, event: Steering) -> None:
    """Returns once it is recorded: by the runner, or else by us. It is safe in the inbox meanwhile."""
    session.require_whole()
    letter = send(session.folder, event)
    deadline = time.monotonic() + _ANSWER_SECONDS
    while letter.exists() and time.monotonic() < deadline:
        try:
            with open_writer(session.folder, patience=0.02) as writer, contextlib.suppress(OSError):
                update_output_folder(writer.session)
        except DebateError as error:
            if error.code is not Code.SESSION_RUNNING:
                raise


def stop(folders: list[Path]) -> list[Path]:
    """Stop those that are running and wait until they have saved. Returns the ones that were running."""
    running = [folder for folder in folders if lock.is_held(folder)]
    for folder in running:
        send(folder, inbox.Stop())
    deadline = time.monotonic() + _ANSWER_SECONDS
    while waiting := [folder.name for folder in running if lock.is_held(folder)]:
        if time.monotonic() > deadline:
            message = f"{', '.join(waiting)} has not answered. If its process is suspended, it stops when it continues."
            raise DebateError(Code.SESSION_RUNNING, message)
        time.sleep(0.02)
    return running
