"""Keeps an eye on the running debates that this app started or opened, whichever screen is showing."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from debate_tui.common.text import count
from debate_tui.runner import control
from debate_tui.sessions import lock
from debate_tui.sessions.summary import load_summary
from debate_tui.ui import desktop
from debate_tui.ui.screens.dialogs import Picker

if TYPE_CHECKING:
    from debate_tui.ui.app import DebateApp


class Lookout:
    def __init__(self, app: DebateApp) -> None:
        self._app = app
        self._running: set[Path] = set()
        app.set_interval(0.5, self._look)

    def add(self, folder: Path) -> None:
        self._running.add(folder)
        desktop.set_title(self._app, f"running · {load_summary(folder).title}")

    def _look(self) -> None:
        for folder in [folder for folder in self._running if not lock.is_held(folder)]:
            self._running.remove(folder)
            summary = load_summary(folder)
            needs_user = summary.status in ("blocked", "paused")
            desktop.set_title(self._app, f"{'needs you: ' * needs_user}{summary.standing} · {summary.title}")
            if self._app.settings["bell"] and summary.status != "interrupted":
                self._app.bell()

    @property
    def running(self) -> list[Path]:
        return sorted(filter(lock.is_held, self._running))

    async def may_quit(self) -> bool:
        """Asks whether running debates should go on, and stops them if not."""
        if not (running := self.running):
            return True
        title = "The debate is running" if len(running) == 1 else f"{count(len(running), 'debate')} are running"
        choices = [("Quit, and let it go on in the background", False), ("Stop and save, then quit", True)]
        stop = await self._app.push_screen_wait(Picker(title, choices))
        if stop:
            await asyncio.to_thread(control.stop, running)
        return stop is not None

    def parting_words(self) -> str:
        return "\n".join(
            f"Debate {each.name} goes on. Watch it with: debate-tui open {each.name}" for each in self.running
        )
