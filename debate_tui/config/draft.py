"""Unsaved changes to one settings file, checked by the same rules that read it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from debate_tui.common.errors import DebateError
from debate_tui.config.formats import load_format
from debate_tui.config.layer import Layer
from debate_tui.config.schema import Address, setting_at
from debate_tui.config.settings import Settings, beyond_project
from debate_tui.config.writer import SettingsFile


class Draft:
    def __init__(self, settings: Settings, target: str) -> None:
        """The target is the layer "user" or "project"."""
        self._target = target
        self.rebase(settings)
        assert self.layer.path
        self.file = SettingsFile(self.layer.path)
        self.edits: dict[Address, str] = {}

    def rebase(self, settings: Settings) -> None:
        self.settings, self.layer = settings, settings.layer(self._target)
        self.below = settings.up_to(self.layer, inclusive=False)

    def _saved_text(self, address: Address) -> str:
        return setting_at(address).show(self.layer.values.get(address))

    def text(self, address: Address) -> str:
        return self.edits.get(address, self._saved_text(address))

    def inherited(self, address: Address) -> str:
        return setting_at(address).show(self.below.value(address))

    def edit(self, address: Address, text: str) -> None:
        self.edits[address] = text
        if text == self._saved_text(address):
            del self.edits[address]

    def source(self, address: Address) -> tuple[str, bool]:
        """Where the value comes from, and whether that is a layer which outranks this file."""
        layers, winner = self.settings.layers, self.settings.layer_of(address)
        if winner and layers.index(winner) > layers.index(self.layer):
            return f"overridden by {winner.source(address)}: {setting_at(address).show(winner.values[address])}", True
        if address in self.edits:
            return "not saved yet", False
        return f"from {winner.path.name}" if winner and winner.path else "default", False

    def _changes(self) -> dict[Address, Any]:
        """A value that only repeats the layers below is removed. One that is a mistake is left out."""
        changes = {}
        for address, text in self.edits.items():
            try:
                value = setting_at(address).parse(text) if text.strip() else None
            except ValueError:
                continue
            changes[address] = None if value == self.below.value(address) else value
        return changes

    def as_if_saved(self) -> Settings:
        values = {
            address: value for address, value in (self.layer.values | self._changes()).items() if value is not None
        }
        edited = Layer(self.layer.name, self.layer.path, values)
        return Settings([edited if each is self.layer else each for each in self.settings.layers], self.settings.folder)

    def mistake(self, address: Address) -> str | None:
        text = self.text(address).strip()
        try:
            value = setting_at(address).parse(text) if text else None
            is_confined = value is not None and self._target == "project"
            if is_confined and (deed := beyond_project(address, value, self.below, self.file.path.parent)):
                return f"A project's file cannot {deed}; save it to your own config."
            if value is not None and address == ("format",):
                load_format(value)
            if value is not None and address[-1] == "agent":
                self.as_if_saved().agent(value)
            if address[0] == "agents" and address[2] == "kind" and address[1] in self.as_if_saved().names_in("agents"):
                self.as_if_saved().agent(address[1])
        except ValueError as error:
            return f"It {error}."
        except DebateError as error:
            return str(error).removeprefix(f"{self.layer.path}: ")
        return None

    def mistakes(self) -> dict[Address, str]:
        """In the edits, and in whatever an edit to an agent leaves incomplete or dangling."""
        suspects = [*self.edits]
        if edited_agents := [address[1] for address in self.edits if address[0] == "agents"]:
            suspects += [("agents", name, "kind") for name in edited_agents]
            suspects += [address for address in self.layer.values if address[-1] == "agent"]
        return {address: mistake for address in suspects if (mistake := self.mistake(address))}

    def save(self) -> Path | None:
        return self.file.save(self._changes())
