"""`events.jsonl`: append-only, one event a line, and readable around any damage."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

import msgspec

from debate_tui.common import stored
from debate_tui.common.files import append_whole
from debate_tui.debate.events import Event

JOURNAL = "events.jsonl"

_DECODER = msgspec.json.Decoder(Event)


def encode(event: Event) -> bytes:
    return stored.encode(event) + b"\n"


def decode(line: bytes) -> Event | None:
    try:
        event: Event = stored.decode(line, _DECODER)
    except (ValueError, RecursionError):
        return None
    return event


def _is_newer(line: bytes) -> bool:
    """Whether it is a whole event of a type, or with a word, that this release does not know. A torn one never is."""
    try:
        msgspec.json.decode(line)
        _DECODER.decode(line)
    except msgspec.ValidationError as error:
        return str(error).startswith(("Invalid value", "Invalid enum value"))
    except (ValueError, RecursionError):
        pass
    return False


class JournalReader:
    """Reads what has been added since it last looked."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / JOURNAL
        self.offset = 0  # anything past this is a line that is not yet whole
        self.bad_lines: list[int] = []
        self.has_newer_events = False
        self._line_number = 0

    @property
    def has_more(self) -> bool:
        try:
            return self.path.stat().st_size > self.offset
        except OSError:
            return False

    def read(self) -> list[Event]:
        size = self.path.stat().st_size
        if size <= self.offset:
            return []
        events = []
        with self.path.open("rb") as journal:
            journal.seek(self.offset)
            for line in journal:
                event = decode(line)
                is_newer = event is None and _is_newer(line)
                self.has_newer_events |= is_newer
                if event is None and not is_newer and self.offset + len(line) >= size and not line.isspace():
                    break  # the last line is torn, or being written
                self.offset += len(line)
                self._line_number += not line.isspace()
                if event:
                    events.append(event)
                elif not line.isspace() and not is_newer:
                    self.bad_lines.append(self._line_number)
        return events


class JournalWriter:
    """For the holder of the session's lock."""

    def __init__(self, folder: Path, whole_up_to: int) -> None:
        self._descriptor = os.open(folder / JOURNAL, os.O_RDWR | os.O_APPEND)
        try:
            self._mend_ending(folder, whole_up_to)
        except OSError:
            self.close()
            raise

    def _mend_ending(self, folder: Path, whole_up_to: int) -> None:
        torn_size = os.fstat(self._descriptor).st_size - whole_up_to
        if torn_size > 0:
            with (folder / "events.torn").open("ab") as kept:
                kept.write(os.pread(self._descriptor, torn_size, whole_up_to) + b"\n")
            os.ftruncate(self._descriptor, whole_up_to)
        if whole_up_to and os.pread(self._descriptor, 1, whole_up_to - 1) != b"\n":
            append_whole(self._descriptor, b"\n")

    def append(self, event: Event, *, durable: bool) -> None:
        size = os.fstat(self._descriptor).st_size
        try:
            append_whole(self._descriptor, encode(event))
        except OSError:
            with contextlib.suppress(OSError):
                os.ftruncate(self._descriptor, size)  # or the next event would join the broken one
            raise
        if durable:
            os.fsync(self._descriptor)

    def close(self) -> None:
        os.close(self._descriptor)
