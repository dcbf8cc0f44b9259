"""Chat completions: the request that our workers send, and the chunks that they print back."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from debate_tui.agents.base import TurnRequest
from debate_tui.agents.decoder import JsonDecoder, spent
from debate_tui.agents.events import Activity, AgentEvent, Model
from debate_tui.agents.failures import Failure, classify
from debate_tui.common.text import one_line


def chat_body(request: TurnRequest) -> dict[str, Any]:
    body: dict[str, Any] = {
        "messages": [{"role": "user", "content": request.prompt}],
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.model:
        body["model"] = request.model
    if request.schema:
        schema = {"name": "verdict", "schema": request.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


class ChatDecoder(JsonDecoder):
    def __init__(self, *, capped: bool = False) -> None:
        super().__init__()
        self._capped = capped  # we set the cap on tokens ourselves, so reaching it is no failure
        self._model = ""
        self._thinking = False

    def event(self, event: dict[str, Any]) -> Iterator[AgentEvent]:
        if error := event.get("error"):
            self._fail_with(error if isinstance(error, dict) else {"message": error}, event.get("status"))
            return
        if event.get("model") and event["model"] != self._model:
            self._model = event["model"]
            yield Model(one_line(self._model, 120))
        if usage := event.get("usage"):
            yield spent(usage.get("prompt_tokens"), usage.get("completion_tokens"), usage.get("cost"))
        for choice in (event.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            if (delta.get("reasoning_content") or delta.get("reasoning")) and not self._thinking:
                self._thinking = True
                yield Activity("thinking")
            yield from self.say(delta.get("content") or "")
            match choice.get("finish_reason"):
                case None | "":
                    pass
                case "length" if not self._capped:
                    self.fail(Failure.PROMPT_TOO_LONG, "the context or the output limit filled up during the reply")
                case "content_filter" | "error" | "tool_calls" as reason:
                    self.fail(Failure.CUT_OFF, f"the server ended it with '{reason}'")
                case _:
                    self.complete = True

    def _fail_with(self, error: dict[str, Any], status: int | None) -> None:
        message = str(error.get("message") or error)
        if status is None and isinstance(error.get("code"), int):
            status = error["code"]
        self.fail(classify(f"{error.get('type')} {error.get('code')} {message}", status), message)
