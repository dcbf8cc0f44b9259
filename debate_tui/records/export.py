"""The kinds of export, and saving one."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from debate_tui.common.errors import Code, DebateError, storage_error
from debate_tui.common.files import write_atomically
from debate_tui.records.decision import decision_record
from debate_tui.records.json_view import dumps, session_json
from debate_tui.records.page import html_page
from debate_tui.records.transcript import report, transcript
from debate_tui.sessions.session import Session


@dataclass(frozen=True)
class Export:
    description: str
    suffix: str
    render: Callable[[Session], str]


EXPORTS = {
    "decision": Export("The decision record, to commit", "md", lambda session: decision_record(session.debate)),
    "transcript": Export("Every turn in full", "md", transcript),
    "report": Export("Each role's part, a summary and next steps", "md", report),
    "json": Export("The session, for scripts", "json", lambda session: dumps(session_json(session))),
    "html": Export("One page with the rounds side by side", "html", html_page),
}


def save_export(session: Session, kind: str, path: Path, *, replace: bool = False) -> None:
    if os.path.lexists(path) and not replace:
        raise DebateError(Code.FILE_EXISTS, f"{path} exists. Choose another name, or pass --force to replace it.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        data = EXPORTS[kind].render(session).encode()
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a device or a pipe must not be renamed over
        else:
            write_atomically(path, data)
    except OSError as error:
        raise storage_error(error, path) from None
