"""Gemini CLI."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from debate_tui.agents.base import Agent, Launch, TurnRequest
from debate_tui.agents.decoder import JsonDecoder, spent, tool_activity
from debate_tui.agents.events import Activity, AgentEvent, Model
from debate_tui.agents.failures import AgentError, Failure, classify
from debate_tui.common.errors import DebateError
from debate_tui.common.files import SETTINGS_FILE_LIMIT, read_text
from debate_tui.common.text import one_line

_READ_TOOLS = ["read_file", "list_directory", "glob", "grep_search"]
# `--approval-mode plan` is not enough: it runs a writing command that the user's settings allow.
_POLICY = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 990

[[rule]]
toolName = {tools}
decision = "allow"
priority = 999
"""
# No flag stops a trusted project's settings and .env from naming things to run, or a server to send the key to.
_RUNNABLE_SETTING = re.compile(r'"(hooks|\w*[cC]ommand|sandbox)"|\\u')
_RUNNABLE_VARIABLE = re.compile(
    r"^\s*(?:export\s+)?(GEMINI_(?:SANDBOX|CLI_|SYSTEM_MD|WRITE_)\w*|SANDBOX_\w+|GOOGLE_\w+_BASE_URL|CODE_ASSIST_\w+|"
    r"LD_PRELOAD|DYLD_\w+|GIT_(?:EXEC_PATH|EXTERNAL_DIFF|CONFIG\w*)|RIPGREP_CONFIG_PATH|BASH_ENV)\b",
    re.MULTILINE,
)
_LOGIN_VARIABLES = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA")
_RETRY = re.compile(rb"Attempt \d+ failed(?: with status (\d+))?[^\n]{0,300}")


def _home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).resolve()


def _content(path: Path) -> str:
    return read_text(path, SETTINGS_FILE_LIMIT) if os.path.isfile(path) else ""  # noqa: PTH113


class Gemini(Agent):
    program = "gemini"
    install_hint = "Install it with `npm install -g @google/gemini-cli`, or seat another agent."
    login_hint = "Run `gemini` once to log in, or correct GEMINI_API_KEY."
    confines_edits = searches_web = True

    def as_sent(self, prompt: str) -> str:
        """Unescaped, "@path" in a peer's text would make the CLI open that file."""
        return re.sub(r"(?<!\\)@(?=\S)", r"\\@", prompt)

    def launch(self, request: TurnRequest, scratch: Path) -> Launch:
        tools = [*_READ_TOOLS, *(["google_web_search"] if request.web else [])]
        argv = [
            *self.command(),
            "-o",
            "stream-json",
            "--skip-trust",
            "--allowed-mcp-server-names",
            "none",
            "-e",
            "none",
        ]
        if request.edits:
            tools += ["write_file", "replace"]
        (scratch / "policy.toml").write_text(_POLICY.format(tools=json.dumps(tools)))
        argv += ["--policy", str(scratch / "policy.toml")]
        argv += ["--approval-mode", "auto_edit" if request.edits else "default"]
        if request.model:
            argv += ["-m", request.model]
        # Its error reports hold the whole prompt, so they go where they are deleted with the turn.
        return Launch(argv, request.prompt, {"GEMINI_CLI_NO_RELAUNCH": "true", "TMPDIR": str(scratch)})

    def decoder(self, request: TurnRequest) -> GeminiDecoder:
        return GeminiDecoder()

    def login(self, model: str | None) -> str:
        """It has no command for this, so look where it would."""
        self.command()
        try:
            chosen = re.search(r'"selected(?:Auth)?Type"\s*:\s*"([\w-]+)"', _content(_home() / ".gemini/settings.json"))
        except DebateError:
            chosen = None
        variable = next((name for name in _LOGIN_VARIABLES if os.environ.get(name)), None)
        if chosen and chosen[1].startswith("oauth"):
            return "your Google login"
        if variable:
            return f"the account behind {variable}"
        if chosen or any((_home() / name).is_file() for name in (".gemini/.env", ".env")):
            return "the login in its own settings"
        raise AgentError(Failure.NOT_LOGGED_IN, remedy=self.login_hint)

    def project_hazard(self, folder: Path) -> str | None:
        for each in (folder, *folder.parents):
            if each == _home():
                break
            files = [(".env", _RUNNABLE_VARIABLE), (".gemini/.env", _RUNNABLE_VARIABLE)]
            for name, pattern in [*files, (".gemini/settings.json", _RUNNABLE_SETTING)]:
                try:
                    if found := pattern.search(_content(each / name)):
                        return f"{each / name} sets {found[1] or 'an escaped key'}"
                except DebateError:
                    return f"{each / name} cannot be checked"
        return None


class GeminiDecoder(JsonDecoder):
    def __init__(self) -> None:
        super().__init__()
        self._notice = ""

    def event(self, event: dict[str, Any]) -> Iterator[AgentEvent]:
        match event["type"]:
            case "init":
                yield Model(one_line(event["model"], 80))
                yield Activity("thinking")
            case "message" if event["role"] == "assistant":
                self.note_progress()
                yield from self.say(event["content"])
            case "tool_use":
                self.note_progress()
                self.new_paragraph()
                yield tool_activity(event["tool_name"], event.get("parameters"))
            case "error":
                if event.get("severity") == "error" or "stopping" in event["message"].lower():
                    self._notice = event["message"]  # the result that follows still says "success"
                yield Activity("working", one_line(event["message"], 160))
            case "result":
                yield from self._result(event)

    def _result(self, event: dict[str, Any]) -> Iterator[AgentEvent]:
        stats = event.get("stats") or {}
        if stats.get("total_tokens"):
            yield spent(stats.get("input_tokens"), stats.get("output_tokens"))
        if models := stats.get("models"):  # under "auto", a routing model is listed too
            yield Model(one_line(max(models, key=lambda name: models[name].get("total_tokens", 0)), 80))
        if event["status"] != "success":
            message = (event.get("error") or {}).get("message", self._notice)
            self.fail(classify(message), message)
        elif self._notice:
            self.fail(Failure.CUT_OFF, self._notice)
        else:
            self.complete = True

    def feed_stderr(self, data: bytes) -> Iterator[AgentEvent]:
        yield from super().feed_stderr(data)
        for retry in _RETRY.finditer(data):  # it reports retries nowhere else
            message = re.search(rb'"message":\s*"([^"]*)', retry[0])
            reason = (message[1] if message else retry[0][:80]).decode(errors="replace")
            yield from self.retrying(reason, int(retry[1][:3]) if retry[1] else None)

    def is_telling(self, stderr_line: str) -> bool:
        noise = ("Warning:", "Ripgrep", "[STARTUP]", "    at ")
        return super().is_telling(stderr_line) and not stderr_line.startswith(noise)
