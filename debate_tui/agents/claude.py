"""Claude Code."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from debate_tui.agents.base import Agent, Launch, TurnRequest
from debate_tui.agents.decoder import JsonDecoder, spent, tool_activity
from debate_tui.agents.events import Activity, AgentEvent, Model
from debate_tui.agents.failures import AgentError, Failure, classify
from debate_tui.common.text import one_line

_STREAMING = ["-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"]
_ISOLATED = ["--no-session-persistence", "--disable-slash-commands", "--strict-mcp-config"]
# `--restricted` would also drop the user's settings, and with them some logins.
_READ_ONLY = ["--permission-mode", "dontAsk", "--setting-sources", "user", "--settings", '{"disableAllHooks":true}']
# Without `--restricted`, a user's rule that allows Write lets a file land outside the worktree.
_EDITING = ["--tools", "Read,Grep,Glob,Edit,Write", "--permission-mode", "acceptEdits", "--restricted"]
_WEB_TOOLS = "WebSearch,WebFetch"
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Claude(Agent):
    program = "claude"
    install_hint = "Install it with `npm install -g @anthropic-ai/claude-code`, or seat another agent."
    login_hint = "Run `claude auth login`, or correct ANTHROPIC_API_KEY."
    default_model = "sonnet"
    reports_cost = confines_edits = searches_web = True

    def launch(self, request: TurnRequest, scratch: Path) -> Launch:
        argv = [*self.command(), *_STREAMING, *_ISOLATED, "--model", request.model or str(self.default_model)]
        if request.edits:
            argv += _EDITING
        elif request.schema:
            argv += [*_READ_ONLY, "--tools", "", "--json-schema", json.dumps(request.schema)]
        elif request.web:
            argv += [*_READ_ONLY, "--tools", f"Read,Grep,Glob,{_WEB_TOOLS}", "--allowedTools", _WEB_TOOLS]
        else:
            argv += [*_READ_ONLY, "--tools", "Read,Grep,Glob"]
        # With attachments on, "@/any/path" in a peer's text would put that file in the prompt.
        return Launch(argv, request.prompt, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})

    def decoder(self, request: TurnRequest) -> ClaudeDecoder:
        return ClaudeDecoder()

    def login(self, model: str | None) -> str:
        try:
            status = dict(json.loads(self.ask("auth", "status").stdout))
        except (ValueError, TypeError):
            return "a login that this version does not report"
        if status.get("loggedIn") is False:
            raise AgentError(Failure.NOT_LOGGED_IN, remedy=self.login_hint)
        if source := status.get("apiKeySource"):
            return f"the API key from {source}, which outranks any subscription"
        if plan := status.get("subscriptionType"):
            return f"your Claude subscription ({plan})"
        return f"your {status.get('authMethod', 'Claude')} login"


class ClaudeDecoder(JsonDecoder):
    def __init__(self) -> None:
        super().__init__()
        self._block_starts: dict[int, int] = {}  # the reply's length where each block of this message began
        self._streamed = False  # whether this message's text has come as deltas
        self._continuing = False  # after the output limit, the next message goes on mid-sentence
        self._error_kind = ""

    def event(self, event: dict[str, Any]) -> Iterator[AgentEvent]:
        if event.get("parent_tool_use_id"):
            return
        match event["type"], event.get("subtype"):
            case "system", "init":
                yield Model(one_line(event["model"], 80))
            case "system", "api_retry":
                yield from self._abandon(0)
                status = event.get("error_status")
                yield from self.retrying(f"{status or ''} {event.get('error')}".strip(), status)
            case "stream_event", _:
                yield from self._stream_event(event["event"], event.get("abandoned_blocks"))
            case "assistant", _:
                yield from self._whole_message(event)
            case "result", _:
                yield from self._result(event)

    def _abandon(self, from_block: int) -> Iterator[AgentEvent]:
        if starts := [start for index, start in self._block_starts.items() if index >= from_block]:
            yield from self.rewind(min(starts))
        self._block_starts, self._streamed = {}, False

    def _stream_event(self, event: dict[str, Any], abandoned: dict[str, Any] | None) -> Iterator[AgentEvent]:
        match event["type"]:
            case "message_start":
                yield from self._abandon(0)  # a message that never stopped is being sent again
            case "content_block_start":
                self._block_starts[event["index"]] = self.length
                if event["content_block"]["type"] == "thinking":
                    yield Activity("thinking")
                elif not self._continuing:
                    self.new_paragraph()
            case "content_block_delta" if event["delta"]["type"] == "text_delta":
                self._streamed, self._continuing = True, False
                yield from self.say(event["delta"]["text"])
            case "message_delta":
                self._continuing = event["delta"].get("stop_reason") == "max_tokens"
                self.note_progress()
            case "message_stop":
                if abandoned:
                    yield from self._abandon(abandoned.get("from_block_index", 0))
                self._block_starts, self._streamed = {}, False

    def _whole_message(self, event: dict[str, Any]) -> Iterator[AgentEvent]:
        message = event["message"]
        if event.get("error") or message.get("model") == "<synthetic>":
            self._error_kind = str(event.get("error") or "")  # the CLI's own words, not the role's
            return
        if message.get("model"):
            yield Model(one_line(message["model"], 80))
        for block in message["content"]:
            if block["type"] == "tool_use":
                yield tool_activity(block["name"], block.get("input"))
            elif block["type"] == "text" and not self._streamed:  # it falls back to whole messages when streams fail
                self.new_paragraph()
                yield from self.say(block["text"])

    def _result(self, event: dict[str, Any]) -> Iterator[AgentEvent]:
        usage = event.get("usage") or {}
        read = sum(usage.get(name) or 0 for name in _INPUT_TOKENS) if usage else None
        yield spent(read, usage.get("output_tokens"), event.get("total_cost_usd"))
        if event.get("is_error") is not False:  # a failure's subtype is "success" too
            said = str(event.get("result") or " ".join(event.get("errors") or ()))
            signs = f"{self._error_kind} {event.get('terminal_reason')} {said}"
            self.fail(classify(signs, event.get("api_error_status")), said)
            return
        if event.get("structured_output"):
            yield from self.rewind(0)
            yield from self.say(json.dumps(event["structured_output"]))
        elif not self.length and event.get("num_turns") != 0:
            yield from self.say(event.get("result") or "")
        self.complete = True
