"""The commands that open a screen. This is the only door to Textual."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from debate_tui.cli import console
from debate_tui.cli.options import session_argument, working_folder
from debate_tui.common.errors import Code, DebateError
from debate_tui.config.settings import Settings, load_settings

if TYPE_CHECKING:
    from debate_tui.runner.preflight import Run


def show_screen(name: str, *references: str, settings: Settings | None = None, run: Run | None = None) -> None:
    folders: list[Path] = []
    if references:
        from debate_tui.sessions.listing import find_session

        folders = [find_session(reference) for reference in references]
    if not console.has_terminal():
        raise DebateError(Code.USAGE, "This needs a terminal. Without one, use `run`, `list`, `show` or `config`.")
    if not sys.stdin.isatty():  # the question was piped in, so keys must come from the terminal itself
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR | os.O_NOCTTY), 0)
    settings = load_settings(working_folder(None)) if settings is None or not settings.has_project else settings

    from debate_tui.ui.app import run_app

    status, parting_words = run_app(settings, name, folders, run)
    if parting_words:
        console.say(parting_words)
    if status:
        raise click.exceptions.Exit(status)


@click.command("open")
@session_argument()
def open_command(reference: str) -> None:
    """Watch a running debate, or read a saved one."""
    show_screen("debate", reference)


@click.command("sessions")
def sessions_command() -> None:
    """Browse and search your debates."""
    show_screen("sessions")


@click.command("compare")
@session_argument()
@session_argument("other", default=None)
def compare_command(reference: str, other: str | None) -> None:
    """Compare rounds of one debate, or the decisions of two."""
    show_screen("compare", reference, *([other] if other else []))


@click.command("settings")
def settings_command() -> None:
    """Change settings in a form."""
    show_screen("settings")
