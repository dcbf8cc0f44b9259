"""The format, who sits where, and who pays."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Button, Input, Label, Static

from debate_tui.agents.local.catalog import find_model
from debate_tui.agents.registry import PREFERRED, Agents
from debate_tui.common.errors import DebateError
from debate_tui.common.text import one_line
from debate_tui.config.formats import format_files, load_format
from debate_tui.config.schema import Address
from debate_tui.config.seats import resolve_seats
from debate_tui.config.settings import Settings
from debate_tui.debate.values import Seat
from debate_tui.ui.screens.dialogs import literal
from debate_tui.ui.widgets.choice import Choice, as_labels

if TYPE_CHECKING:
    from debate_tui.ui.app import DebateApp


class SeatRow(Horizontal):
    def __init__(self, role: str, name: Text, seat: Seat, agents: Agents) -> None:
        super().__init__(classes="row")
        self.role, self._agents = role, agents
        self._label = Label(name, classes="name")
        self._agent = Choice(f"Agent for the {name.plain}", as_labels(*agents.settings.agent_names), seat.agent)
        self._model = Input(seat.model or "", compact=True)
        self._readiness = Label(classes="remark")

    @property
    def seat(self) -> Seat:
        return Seat(self._agent.value, self._model.value.strip() or None)

    def compose(self) -> ComposeResult:
        yield from (self._label, self._agent, self._model, self._readiness)

    def on_choice_changed(self) -> None:
        self._model.value = ""  # it was the other agent's
        self.on_mount()

    def on_mount(self) -> None:
        self._model.placeholder = self._agents.model_of(Seat(self.seat.agent)) or "its default model"
        self.run_worker(self._check(), exclusive=True)

    async def _check(self) -> None:
        readiness = await asyncio.to_thread(self._agents.check, self.seat)
        said = f"✗ {readiness.error.failure.cause}" if readiness.error else f"✓ paid by {readiness.payer}"
        self._readiness.update(literal(said))
        self._readiness.set_class(readiness.error is not None, "mistake")


class Seating(Vertical):
    app: DebateApp

    def __init__(self) -> None:
        super().__init__()
        self.border_title = "The table"
        self._agents = Agents(self.app.settings)
        self._format = Choice("Format", as_labels(*format_files()), self.app.settings["format"])
        self._seating = asyncio.Lock()  # held while the rows are being replaced

    def compose(self) -> ComposeResult:
        yield Horizontal(
            Label("Format", classes="name"), self._format, Label(id="about", classes="remark"), classes="row"
        )
        yield Vertical(id="seats")
        yield Static(id="offer")
        yield Button("Start", variant="primary", compact=True)

    def on_mount(self) -> None:
        self.run_worker(self._seat())

    def take_in_settings(self) -> None:
        before, now = self._agents.settings, self.app.settings
        if before is not now:
            self._agents = Agents(now)
            if before["format"] != now["format"]:
                self._format.show(now["format"])
            self.run_worker(self._seat())

    def on_choice_changed(self, event: Choice.Changed) -> None:
        if event.choice is self._format:
            self.run_worker(self._seat())
        else:
            self._offer_local_model()

    async def _seat(self) -> None:
        async with self._seating:
            await self._replace_rows(self._format.value)
            self._offer_local_model()

    async def _replace_rows(self, name: str) -> None:
        about, box = self.query_one("#about", Label), self.query_one("#seats")
        await box.remove_children()
        try:
            format_ = load_format(name)
            about.update(literal(one_line(format_.description)))
            seats = await asyncio.to_thread(resolve_seats, self.app.settings, format_, self._agents.first_ready)
        except DebateError as error:
            about.update("It cannot be used.")
            self.app.complain(error)
        else:
            hues = dict(zip(format_.debaters, self.app.colours.roles, strict=False))
            names = {role.id: Text(one_line(role.name), hues.get(role.id, "")) for role in format_.roles}
            await box.mount_all(SeatRow(role, names[role], seat, self._agents) for role, seat in seats.items())

    def _offer_local_model(self) -> None:
        offer, label = "", "Start"
        local = next((row.seat for row in self.query(SeatRow) if self._agents[row.seat.agent].is_small), None)
        if local and (error := self._agents.check(local).error):
            offer = error.problem("The built-in model").message
        elif local:
            model = find_model(self._agents.model_of(local))
            offer, label = model.offer, "Start" if model.path.is_file() else "Download and start"
        if local and not self.app.settings["agent"] and self._agents.found_none_ready:
            offer = f"None of {', '.join(PREFERRED)} is installed and logged in. {offer}"
        notice = self.query_one("#offer", Static)
        notice.update(literal(offer))
        notice.display = bool(offer)
        self.query_one(Button).label = label

    async def chosen_settings(self) -> Settings:
        flags: dict[Address, object] = {("format",): self._format.value}
        async with self._seating:
            seats = {row.role: row.seat for row in self.query(SeatRow)}
        for role, seat in seats.items():
            flags["roles", role, "agent"] = seat.agent
            if model := self._agents.model_of(seat):
                flags["roles", role, "model"] = model
        return self.app.settings.with_flags(flags)
