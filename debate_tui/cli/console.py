"""Writing to the terminal without a screen: results to stdout, all else to stderr."""

from __future__ import annotations

import io
import os
import sys
from pathlib import Path

from debate_tui.common.errors import Code, DebateError
from debate_tui.common.text import clean

_COLOURS = {"red": 31, "green": 32, "yellow": 33, "cyan": 36}
_VERBOSE = "DEBATE_VERBOSE"


def prepare_streams() -> None:
    if sys.stdin is None:
        sys.stdin = Path(os.devnull).open()  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def take_shared_flags(args: list[str]) -> list[str]:
    """Act on the flags that any command takes, and return the other arguments."""
    end = args.index("--") if "--" in args else len(args)
    if "--no-color" in args[:end]:
        os.environ["NO_COLOR"] = "1"
    if {"-v", "--verbose"} & {*args[:end]}:
        os.environ[_VERBOSE] = "1"
    return [each for each in args[:end] if each not in ("--no-color", "-v", "--verbose")] + args[end:]


def has_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def out(text: str) -> None:
    sys.stdout.write(clean(text).removesuffix("\n") + "\n")
    sys.stdout.flush()


def discard_stdout() -> None:
    """Once its reader is gone; otherwise the flush at exit fails too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say(text: str, colour: str | None = None, *, newline: bool = True) -> None:
    """A closed terminal or pipe must not end a debate."""
    text = clean(text)
    if colour and sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m"
    try:
        print(text, end="\n" * newline, file=sys.stderr, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def warn(text: str) -> None:
    say(f"Warning: {text}", "yellow")


def is_verbose() -> bool:
    """Known before any settings are read, since reading them may be what fails."""
    return os.environ.get(_VERBOSE, "").lower() in ("1", "true", "yes", "on")


def fail(code: str, message: str, *, verbose: bool = False) -> None:
    say(f"Error [{code}]: {message}" if verbose or is_verbose() else f"Error: {message}", "red")


def report(error: DebateError) -> int:
    fail(error.code.slug, str(error))
    return error.exit_status


def confirm(question: str, flag: str) -> bool:
    import click

    if not sys.stdin.isatty():
        raise DebateError(Code.USAGE, f"{question} There is no terminal to ask on, so pass {flag} to confirm.")
    return click.confirm(clean(question), err=True)
