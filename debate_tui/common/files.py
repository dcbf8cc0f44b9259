"""Reading files as people save them, and replacing files without ever leaving half of one."""

from __future__ import annotations

import codecs
import os
import tomllib
from pathlib import Path
from typing import Any, BinaryIO

from debate_tui.common.errors import Code, DebateError

KB = 1024
MB = 1024 * KB
SETTINGS_FILE_LIMIT = MB

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def size_name(size: int) -> str:
    return f"{size // MB} MB" if size >= MB else f"{size // KB} KB"


def read_limited(source: BinaryIO, name: str, limit: int) -> bytes:
    data = source.read(limit + 1)
    if len(data) > limit:
        raise DebateError(Code.FILE_TOO_LARGE, f"{name} is over the limit of {size_name(limit)}. Use a smaller one.")
    return data


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as source:
            return read_limited(source, str(path), limit)
    except OSError as error:
        raise DebateError(Code.FILE_UNREADABLE, f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark shows as zeros in every other byte.
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if len(data) % 2 == 0 and max(even, odd) > len(data) / 20 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def decode_text(data: bytes, name: str) -> str:
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = "is a binary file" if b"\0" in data else f"is not UTF-8 or UTF-16 (see line {line})"
        raise DebateError(Code.FILE_UNREADABLE, f"{name} {problem}. Give a text file saved as UTF-8.") from None
    if "\0" in text:
        raise DebateError(Code.FILE_UNREADABLE, f"{name} is a binary file. Give a text file saved as UTF-8.")
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int) -> str:
    return decode_text(read_bytes(path, limit), str(path))


def parse_toml(text: str, name: object, code: Code) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise DebateError(code, f"{name} is not valid TOML: {error}. Fix it, or move it away.") from None


def read_toml(path: Path, code: Code) -> dict[str, Any]:
    return parse_toml(read_text(path, SETTINGS_FILE_LIMIT), path, code)


def write_atomically(path: Path, data: bytes, *, durable: bool = False) -> None:
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with temporary.open("xb") as target:
            if path.is_file():
                os.fchmod(target.fileno(), path.stat().st_mode & 0o777)
            target.write(data)
            if durable:
                target.flush()
                os.fsync(target.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def append_whole(descriptor: int, data: bytes) -> None:
    """A nearly full disk accepts part of a write, so go on until it accepts all or fails."""
    while data:
        data = data[os.write(descriptor, data) :]
