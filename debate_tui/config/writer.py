"""Changing a settings file without losing anything that it holds."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import tomli_w

from debate_tui.common.errors import Code, DebateError, storage_error
from debate_tui.common.files import SETTINGS_FILE_LIMIT, decode_text, parse_toml, read_bytes, write_atomically
from debate_tui.config.schema import Address

_STRING = re.compile(r'"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*+"|\'[^\']*+\'', re.DOTALL)
_STRING_OR_COMMENT = re.compile(f"{_STRING.pattern}|(#)", re.DOTALL)


class SettingsFile:
    """A file as it was when it was read. Reading raises if it does not parse, so such a file is never replaced."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._bytes = self._read()
        self._text = decode_text(self._bytes, str(path))
        parse_toml(self._text, path, Code.CONFIG_INVALID)

    def _read(self) -> bytes:
        return read_bytes(self.path, SETTINGS_FILE_LIMIT) if self.path.is_file() else b""

    @property
    def has_comments(self) -> bool:
        return any(match[1] for match in _STRING_OR_COMMENT.finditer(self._text))

    def save(self, changes: Mapping[Address, Any]) -> Path | None:
        """Set each value, or remove it where it is None. Returns the backup, if comments called for one."""
        if self._read() != self._bytes:
            raise DebateError(
                Code.CONFIG_CHANGED, f"{self.path} changed after it was read, so it was kept. Reopen the settings."
            )
        content = parse_toml(self._text, self.path, Code.CONFIG_INVALID)
        for address, value in changes.items():
            _put(content, address, value)
        text = tomli_w.dumps(content)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            backup = self._back_up() if self.has_comments else None
            write_atomically(self.path.resolve(), text.encode(), durable=True)  # a dotfiles link stays a link
        except OSError as error:
            raise storage_error(error, self.path) from None
        self._bytes, self._text = text.encode(), text
        return backup

    def _back_up(self) -> Path:
        names = (self.path.with_name(f"{self.path.name}.bak{number or ''}") for number in count())
        backup = next(name for name in names if not name.exists())
        write_atomically(backup, self._bytes, durable=True)
        return backup


def _put(table: dict[str, Any], address: Address, value: Any) -> None:
    key, rest = address[0], address[1:]
    if rest:
        _put(table.setdefault(key, {}), rest, value)
        value = table[key] or None
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value
