"""Reaching beyond the screen: the clipboard, the editor and the terminal's title."""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from debate_tui.common.errors import Code, DebateError
from debate_tui.common.files import MB, read_text
from debate_tui.common.text import one_line

SAVE_TITLE, RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"

_COPIERS = (("WAYLAND_DISPLAY", "wl-copy"), ("DISPLAY", "xclip -selection clipboard"), ("DISPLAY", "xsel -ib"))


def copy(app: App[Any], text: str) -> None:
    """By OSC 52, which works over ssh, and by the local clipboard, since some terminals ignore that."""
    app.copy_to_clipboard(text)
    if app.is_headless or os.environ.get("SSH_CONNECTION"):
        return
    local = (
        ["pbcopy"] if sys.platform == "darwin" else [tool for variable, tool in _COPIERS if os.environ.get(variable)]
    )
    if argv := next((tool.split() for tool in local if shutil.which(tool.split()[0])), None):
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            quiet = subprocess.DEVNULL
            subprocess.run(argv, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2, check=False)


def edit(app: App[Any], text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="debate-tui-") as folder:
        path = Path(folder) / "question.md"
        path.write_text(text, encoding="utf-8")
        problem = None
        try:
            with app.suspend():
                try:  # an error that passed through `suspend` would leave the app suspended
                    if status := subprocess.run([*shlex.split(editor), str(path)], check=False).returncode:
                        problem = f"it ended with status {status}"
                except (OSError, ValueError) as error:
                    problem = str(error)
        except SuspendNotSupported:
            problem = "this terminal cannot be handed over"
        if problem:
            raise DebateError(
                Code.USAGE, f"The editor '{editor}' changed nothing: {problem}. Check $VISUAL and $EDITOR."
            )
        return read_text(path, MB).rstrip("\n")


def set_title(app: App[Any], title: str) -> None:
    if app._driver and not app.is_headless:  # Textual has no public way to write to the terminal
        app._driver.write(f"\x1b]2;{one_line(title, 80)}\x07")
