"""Any server that speaks OpenAI's chat completions: Ollama, llama.cpp, vLLM, OpenRouter."""

from __future__ import annotations

import json
import os
import socket
from pathlib import Path
from urllib.parse import urlsplit

from debate_tui.agents.base import Agent, Launch, TurnRequest, own_module
from debate_tui.agents.chat import ChatDecoder, chat_body
from debate_tui.agents.failures import AgentError, Failure

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class OpenAI(Agent):
    login_hint = "Check the variable that its api_key_env names."

    @property
    def _base_url(self) -> str:
        if not self.definition.base_url:
            remedy = "Set base_url under [agents.openai] in config.toml."
            raise AgentError(Failure.NOT_INSTALLED, "no server is named", remedy=remedy)
        return self.definition.base_url.rstrip("/").removesuffix("/chat/completions")

    def launch(self, request: TurnRequest, scratch: Path) -> Launch:
        job = {
            "url": f"{self._base_url}/chat/completions",
            "key_variable": self.definition.api_key_env,
            "use_proxy": urlsplit(self._base_url).hostname not in _LOOPBACK,
            "body": chat_body(request),
        }
        return Launch(own_module("debate_tui.agents.openai_worker"), json.dumps(job))

    def decoder(self, request: TurnRequest) -> ChatDecoder:
        return ChatDecoder()

    def login(self, model: str | None) -> str:
        variable = self.definition.api_key_env
        if variable and not os.environ.get(variable):
            raise AgentError(Failure.NOT_LOGGED_IN, f"{variable} is not set", remedy="Set it to the server's key.")
        try:
            url = urlsplit(self._base_url)
            if url.hostname in _LOOPBACK:  # any other may lie behind a proxy
                socket.create_connection((url.hostname, url.port or 80), timeout=3).close()
        except (OSError, ValueError) as error:
            remedy = "Start the server, or correct its base_url."
            raise AgentError(Failure.CRASH, f"{self._base_url} does not answer: {error}", remedy=remedy) from None
        return f"the key in {variable}, at {url.hostname}" if variable else f"no key, at {url.hostname}"
