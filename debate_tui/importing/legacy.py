"""Reading what plan-with-debate saved, as far as it can be read."""

from __future__ import annotations

import contextlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from debate_tui.common.errors import Code, DebateError
from debate_tui.common.files import MB, decode_text, read_bytes
from debate_tui.common.text import clean
from debate_tui.debate.values import Vote

IMPORT_LIMIT = 50 * MB

_SOURCES = ("session_state.json", "debate_history.md", "planning_history.md", "session.json")
_STATUS_HEADING = re.compile(r"^[#* \t\d.]{0,12}Convergence Status\b[*: \t]*", re.IGNORECASE | re.MULTILINE)
_STATUS = re.compile(
    r"^[^\w\n>]{0,12}(?:Status\W{1,6})?(ITERATING|PROPOSING_FINAL|ACCEPTING_FINAL)\b(.*)", re.MULTILINE
)
_AGENT_HEADING = re.compile(
    r"^(?:## Round \d+\n\n### (?:🔵 )?Agent (A)|### (?:🟣 )?Agent (B))\b[^\n]{0,30}$", re.MULTILINE
)
_SIGNAL = re.compile(r"\n\*\*Convergence Signal:\*\* \w+[ \t]*(?:\n|\Z)")


@dataclass
class Legacy:
    question: str
    started_at: str = ""
    ended_at: str = ""
    max_rounds: int = 0
    rounds: list[list[str]] = field(default_factory=list)  # Agent A's reply, then Agent B's if it came
    warnings: list[str] = field(default_factory=list)

    @property
    def turns(self) -> int:
        return sum(map(len, self.rounds))


def is_stored_error(reply: str) -> bool:
    return not reply.strip() or (len(reply) < 2000 and re.match(r"\s*(API )?Error\b[^\n:]{0,30}:", reply) is not None)


def stated_status(reply: str) -> tuple[str, str] | None:
    """A role's own last status and its remark. The stored signal came from a substring search, and is often wrong."""
    headings = list(_STATUS_HEADING.finditer(reply))
    section = reply[headings[-1].end() :][:3000].lstrip().partition("\n#")[0] if headings else ""
    first = _STATUS.match(section)
    if not first or len({match[1] for match in _STATUS.finditer(section)}) > 1:
        return None
    return first[1], first[2].strip(" *:-–—`")


def vote_of(status: str, *, drafter: bool) -> Vote:
    """A reviewer that proposes a final text means its own, which is not the one that is published."""
    return "accept" if status == "ACCEPTING_FINAL" or (drafter and status == "PROPOSING_FINAL") else "reject"


def read_legacy(path: Path) -> Legacy:
    """Of a folder's files, the one that holds the most turns."""
    files = [path / name for name in _SOURCES if (path / name).is_file()] if path.is_dir() else [path]
    read = {file.name: _read_file(file) for file in files}
    found = [legacy for legacy in read.values() if legacy and legacy.question.strip()]
    if not found:
        causes = [
            f"{name} has no initial prompt" if legacy else f"{name} neither starts with {{ nor has '## Initial Prompt'"
            for name, legacy in read.items()
        ]
        cause = "; ".join(causes) or "it has none of the files of one"
        raise DebateError(
            Code.IMPORT_INVALID,
            f"{path} holds no plan-with-debate session that can be read: {cause}. "
            f"Give one session's folder, its {_SOURCES[0]} or its {_SOURCES[1]}.",
        )
    best = max(found, key=lambda legacy: legacy.turns)
    best.ended_at = next((legacy.ended_at for legacy in found if legacy.ended_at), "")
    return best


def _read_file(path: Path) -> Legacy | None:
    data = read_bytes(path, IMPORT_LIMIT)
    try:
        text = decode_text(data, str(path))
    except DebateError:
        text = data.decode(errors="replace").replace("\r\n", "\n")  # save what lies around the damage
    return _from_state(text.lstrip(), path) if text.lstrip().startswith("{") else _from_transcript(text)


def _value_after(text: str, start: int) -> tuple[Any, int]:
    gap = re.compile(r"[\s,]*").match(text, start)
    return json.JSONDecoder(strict=False).raw_decode(text, gap.end() if gap else start)


def _salvage(text: str) -> dict[str, Any]:
    """The fields and the whole rounds of a JSON file that was cut short."""
    state: dict[str, Any] = {"rounds": []}
    keys = ["initial_prompt", "started_at"]
    if match := re.search(r'"rounds"\s*:\s*\[', text):
        position = match.end()
        with contextlib.suppress(ValueError, RecursionError):
            while True:
                round_, position = _value_after(text, position)
                state["rounds"].append(round_)
        if re.match(r"[\s,]*\]", text[position:]):  # only with every round is the ending theirs
            keys += ["ended_at", "max_rounds"]
    for key in keys:
        with contextlib.suppress(ValueError, RecursionError):
            if match := re.search(rf'"{key}"\s*:', text):
                state[key] = _value_after(text, match.end())[0]
    return state


def _from_state(text: str, path: Path) -> Legacy:
    try:
        state, end = _value_after(text, 0)
        warnings = [f"{path} has stray bytes after its JSON, which were left out."] if text[end:].strip() else []
    except (ValueError, RecursionError):
        state, warnings = _salvage(text), [f"{path} is damaged; the whole rounds before the damage were kept."]

    def text_in(table: object, *keys: str) -> str:
        values = (table.get(key) for key in keys) if isinstance(table, dict) else ()
        return clean(next((value for value in values if isinstance(value, str) and value), ""))

    def reply(agent: object) -> str:
        content, raw = text_in(agent, "content"), text_in(agent, "raw_response")
        return content if stated_status(content) or not raw else raw

    rounds = state.get("rounds")
    return Legacy(
        question=text_in(state, "initial_prompt"),
        started_at=text_in(state, "started_at"),
        ended_at=text_in(state, "ended_at"),
        max_rounds=int(limit[1]) if (limit := re.fullmatch(r"([0-9]{1,4})(\.0)?", str(state.get("max_rounds")))) else 0,
        rounds=[
            [reply(round_["agent_a"]), *([reply(round_["agent_b"])] if round_.get("agent_b") else [])]
            for round_ in (rounds if isinstance(rounds, list) else [])
            if isinstance(round_, dict) and round_.get("agent_a")
        ],
        warnings=warnings,
    )


def _from_transcript(text: str) -> Legacy | None:
    text = "\n".join(line.rstrip() for line in clean(text).split("\n"))
    head, marker, rest = text.partition("## Initial Prompt\n")
    if not marker:
        return None
    headings = list(_AGENT_HEADING.finditer(rest))
    # A reply may quote such a heading; a real one follows the signal that closes the turn before it.
    real = headings[:1] + [
        each for each in headings[1:] if _SIGNAL.search(rest[max(0, each.start() - 70) : each.start()])
    ]
    facts = dict(re.findall(r"^\*\*(Started|Ended):\*\* *(\d\S*)", head, re.MULTILINE))
    question = rest[: real[0].start() if real else None].strip().removesuffix("---").strip()
    legacy = Legacy(question, facts.get("Started", ""), facts.get("Ended", ""))
    for heading, following in zip(real, [*real[1:], None], strict=False):
        body = rest[heading.end() : following.start() if following else None]
        signals = list(_SIGNAL.finditer(body))
        reply = body[: signals[-1].start() if signals else None].strip()
        if heading[1]:
            legacy.rounds.append([reply])
        elif legacy.rounds and len(legacy.rounds[-1]) == 1:
            legacy.rounds[-1].append(reply)
    return legacy
