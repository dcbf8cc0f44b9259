"""A settings file as its text, for what no field can mend. It is checked as it is typed, and saved as it stands."""

from __future__ import annotations

import asyncio

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Label

from debate_tui.common import paths
from debate_tui.common.files import SETTINGS_FILE_LIMIT
from debate_tui.common.text import clean, one_line
from debate_tui.config.layer import Layer
from debate_tui.config.repair import read_past_faults
from debate_tui.config.writer import SettingsFile
from debate_tui.ui.widgets.dialogs import Dialog, Picker
from debate_tui.ui.widgets.text_box import TextBox


class FileEditor(Dialog[bool]):
    """Gives True once it has saved."""

    BINDINGS = [Binding("ctrl+s", "save", priority=True), Binding("ctrl+g", "edit", priority=True)]
    KEYS = "^s saves · ^g editor · esc cancels"

    def __init__(self, file: SettingsFile, line: int | None) -> None:
        super().__init__(paths.shorten(file.path))
        self._file, self._line, self._opened_with = file, line or 1, clean(file.text)
        self._box = TextBox(self._opened_with, limit=SETTINGS_FILE_LIMIT)
        self._box.show_line_numbers = self._box.highlight_cursor_line = True
        self._verdict = Label(id="verdict", markup=False)

    def fields(self) -> ComposeResult:
        yield from (self._box, self._verdict)

    def on_mount(self) -> None:
        self.call_after_refresh(self._box.move_cursor, (self._line - 1, 0), center=True)
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        path = self._file.path
        if path.suffix != ".toml":
            return
        faults = read_past_faults(Layer("user" if path == paths.config_file() else "project", path), self._box.text)
        said = faults[0].message.removeprefix(f"{path}: ").replace(str(path), "It") if faults else ""
        self._verdict.update(f"✗ {one_line(said)}" if faults else "✓ It reads well.")
        self._verdict.set_class(bool(faults), "mistake")

    def action_edit(self) -> None:
        self._box.edit_outside(self._file.path.name)

    def action_save(self) -> None:
        self._box.require_within_limit()
        if not self._box.read_only:
            self._box.read_only = True  # until it is saved
            self.app.before_next_key(self._save())

    async def _save(self) -> None:
        try:
            backup = await asyncio.to_thread(self._file.replace, self._box.text)
        finally:
            self._box.read_only = False
        self.app.tell(f"Saved {paths.shorten(self._file.path)}. The old file is {backup.name}.")
        self.close(True)

    def action_cancel(self) -> None:
        if self._box.text == self._opened_with:
            self.close(None)
        else:
            question = Picker("Drop your edits to the file?", [("Cancel", False), ("Drop them", True)])
            self.app.push_screen(question, lambda drop: self.close(None) if drop else None)
