"""Codex, through `codex exec`. Its `app-server` streams tokens, but cannot be told to ignore rules and config."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from debate_tui.agents.base import Agent, Launch, TurnRequest
from debate_tui.agents.decoder import JsonDecoder, spent
from debate_tui.agents.events import Activity, AgentEvent, Model
from debate_tui.agents.failures import AgentError, Failure, classify
from debate_tui.common.errors import Code, DebateError
from debate_tui.common.files import read_toml
from debate_tui.common.text import one_line

# A user's allow rule would let a command write, and a project that the user's config trusts starts MCP commands.
_ISOLATED = ["--ephemeral", "--skip-git-repo-check", "--ignore-rules", "--ignore-user-config"]
_OVERRIDES = {
    "approval_policy": "never",
    "analytics.enabled": False,
    "features.plugins": False,
    "features.hooks": False,
    "features.apps": False,
    "sandbox_workspace_write.exclude_slash_tmp": True,
    "sandbox_workspace_write.exclude_tmpdir_env_var": True,
}
# What is carried over from the ignored config, because it says who answers and not what may run.
_CARRIED = ("model", "model_provider", "model_reasoning_effort", "openai_base_url", "cli_auth_credentials_store")
_KEY_VARIABLE = "CODEX_API_KEY"


def _user_config() -> dict[str, Any]:
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    try:
        return read_toml(path, Code.CONFIG_INVALID) if path.is_file() else {}
    except DebateError as error:
        raise AgentError(Failure.CRASH, str(error)) from None


def _provider(config: dict[str, Any]) -> dict[str, Any]:
    providers = config.get("model_providers")
    provider = providers.get(str(config.get("model_provider"))) if isinstance(providers, dict) else None
    return dict(provider) if isinstance(provider, dict) else {}


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _secrets_to_environment(provider: dict[str, Any]) -> dict[str, str]:
    """Any user of the machine can read a command line."""
    environment = {}
    if token := provider.pop("experimental_bearer_token", None):
        provider["env_key"] = "CODEX_PROVIDER_TOKEN"
        environment["CODEX_PROVIDER_TOKEN"] = str(token)
    for index, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
        provider.setdefault("env_http_headers", {})[header] = f"CODEX_PROVIDER_SECRET_{index}"
        environment[f"CODEX_PROVIDER_SECRET_{index}"] = str(value)
    return environment


class Codex(Agent):
    program = "codex"
    install_hint = "Install it with `npm install -g @openai/codex`, or seat another agent."
    login_hint = f"Run `codex login`, or correct {_KEY_VARIABLE}."
    confines_edits = searches_web = True

    def launch(self, request: TurnRequest, scratch: Path) -> Launch:
        config = _user_config()
        overrides = {key: config[key] for key in _CARRIED if key in config} | _OVERRIDES
        overrides["web_search"] = "live" if request.web else "disabled"
        provider = _provider(config)
        environment = _secrets_to_environment(provider)
        if provider:
            overrides[f"model_providers.{config['model_provider']}"] = provider
        argv = [
            *self.command(),
            "exec",
            "--json",
            *_ISOLATED,
            "-s",
            "workspace-write" if request.edits else "read-only",
        ]
        for key, value in overrides.items():
            argv += ["-c", f"{key}={_toml(value)}"]
        if request.model:
            argv += ["-m", request.model]
        if request.schema:
            (scratch / "schema.json").write_text(json.dumps(request.schema))
            argv += ["--output-schema", str(scratch / "schema.json")]
        return Launch([*argv, "-"], request.prompt, environment)

    def decoder(self, request: TurnRequest) -> CodexDecoder:
        return CodexDecoder(request.model or _user_config().get("model"))

    def login(self, model: str | None) -> str:
        self.command()
        config = _user_config()
        provider = _provider(config)
        if (variable := provider.get("env_key")) and not os.environ.get(variable):
            raise AgentError(Failure.NOT_LOGGED_IN, f"{variable} is not set", remedy="Set it, or seat another agent.")
        if provider and not provider.get("requires_openai_auth"):
            return f"the provider '{config['model_provider']}' in your Codex config"
        if os.environ.get(_KEY_VARIABLE):
            return f"the API key from {_KEY_VARIABLE}"
        if self.definition.command and len(self.definition.command) > 1:
            return "whatever its command names"
        status = self.ask("login", "status")
        if status.returncode:
            raise AgentError(Failure.NOT_LOGGED_IN, remedy=self.login_hint)
        return "your ChatGPT login" if "chatgpt" in (status.stdout + status.stderr).lower() else "its stored API key"


class CodexDecoder(JsonDecoder):
    def __init__(self, model: str | None = None) -> None:
        super().__init__()
        self._model = model

    def event(self, event: dict[str, Any]) -> Iterator[AgentEvent]:
        match event["type"]:
            case "turn.started":
                if self._model:
                    yield Model(one_line(self._model, 80))
                yield Activity("thinking")
            case "item.started" | "item.completed":
                yield from self._item(event["item"], done=event["type"] == "item.completed")
            case "error" if event["message"].startswith("Reconnecting"):
                yield from self.retrying(event["message"].partition("(")[2].removesuffix(")") or event["message"])
            case "turn.failed":
                self.fail(classify(event["error"]["message"]), event["error"]["message"])
            case "turn.completed":
                usage = event.get("usage") or {}
                yield spent(usage.get("input_tokens"), usage.get("output_tokens"))
                self.complete = True

    def _item(self, item: dict[str, Any], *, done: bool) -> Iterator[AgentEvent]:
        if item["type"] != "error":  # such an item is only a notice
            self.note_progress()
        match item["type"], done:
            case "agent_message", True:
                self.new_paragraph()
                yield from self.say(item["text"])
            case "reasoning", True:
                yield Activity("thinking", one_line(item["text"], 160))
            case "command_execution", False:
                yield Activity("reading", one_line(item["command"].rpartition(" -lc ")[2].strip("'\""), 160))
            case "web_search", True:
                yield Activity("searching", one_line(f"Search {item.get('query', '')}", 160))
            case "file_change", False:
                for change in item["changes"]:
                    yield Activity("editing", one_line(f"Edit {change['path']}", 240))

    def is_telling(self, stderr_line: str) -> bool:
        return super().is_telling(stderr_line) and not stderr_line.startswith("WARNING")
