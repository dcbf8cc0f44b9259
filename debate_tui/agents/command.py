"""Any program: the whole prompt on stdin, plain text on stdout, exit status 0."""

from __future__ import annotations

from pathlib import Path

from debate_tui.agents.base import Agent, Launch, TurnRequest
from debate_tui.agents.decoder import Decoder


class Command(Agent):
    def launch(self, request: TurnRequest, scratch: Path) -> Launch:
        environment = {
            "DEBATE_TURN_ROLE": request.role,
            "DEBATE_TURN_ROUND": str(request.round),
            "DEBATE_TURN_KIND": request.kind,
            "DEBATE_TURN_MODEL": request.model or "",
        }
        return Launch(self.command(), request.prompt, environment)

    def decoder(self, request: TurnRequest) -> Decoder:
        return Decoder()

    def login(self, model: str | None) -> str:
        self.command()
        return "whatever your command uses"

    @property
    def can_implement(self) -> bool:
        return self.definition.can_implement
