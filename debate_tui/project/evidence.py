"""Checking that cited places exist. This shows nothing about the claim, and reads nothing outside the folder."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from debate_tui.common.files import MB
from debate_tui.common.text import clean
from debate_tui.debate.citations import MOST_CITATIONS, Place, readings
from debate_tui.debate.file_names import looks_like_a_file
from debate_tui.debate.values import Citation

CAVEAT = "“Found” proves that the place exists, not that the claim about it is true."

_NOT_SEARCHED = {".git", ".hg", ".venv", "venv", "node_modules", "__pycache__", ".tox", ".mypy_cache"}
_MOST_FILES = 300_000
_MOST_BYTES = 20 * MB
_CONTEXT_LINES = 4
_MOST_SHOWN_LINES = 200
_MOST_SHOWN_FILES = 5


class Project:
    def __init__(self, folder: str) -> None:
        self._root = Path(os.path.realpath(folder))
        self._line_counts: dict[Path, int] = {}

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for parent, name in islice(self._walk(), _MOST_FILES):
            index.setdefault(_composed(name), []).append(f"{parent}/{name}")
        return index

    def _walk(self) -> Iterator[tuple[str, str]]:
        for parent, folders, names in os.walk(self._root):
            folders[:] = [folder for folder in folders if folder not in _NOT_SEARCHED]
            yield from ((parent, name) for name in names)

    def _inside(self, path: str) -> Path | None:
        real = os.path.realpath(self._root / path)
        return Path(real) if Path(real).is_relative_to(self._root) and os.path.isfile(real) else None  # noqa: PTH113

    def _by_suffix(self, path: str) -> list[Path]:
        """The project's own folder counts as part of a path, since it may be a subfolder of what the role saw."""
        suffix = "/" + _composed(re.sub(r"^(?:\./|.*(?:\.\.\.|…)/)", "", path))
        matches = [each for each in self._paths_by_name.get(Path(suffix).name, []) if _composed(each).endswith(suffix)]
        return sorted({found for each in matches if (found := self._inside(each))})

    def _files(self, place: Place) -> list[Path]:
        """The file at its path, or else every file whose path ends in it."""
        spellings = dict.fromkeys((place.path, unquote(place.path).replace("\0", ""), place.path.replace("\\", "/")))
        for path in spellings:
            if found := self._inside(path):
                return [found]
        if place.path.startswith("/") or os.path.lexists(self._root / place.path) or not place.name.is_whole:
            return []
        if not looks_like_a_file(place.path):  # "redis:7" does not cite scripts/redis
            return []
        return next(filter(None, map(self._by_suffix, spellings)), [])

    def locate(self, place: Place) -> Path | None:
        """By its path or a suffix of it. Of several such files, one that has the lines."""
        files = self._files(place)
        return next((path for path in (*(each for each in files if self._has_lines(each, place)), *files)), None)

    def _has_lines(self, path: Path, place: Place) -> bool:
        if path not in self._line_counts:
            self._line_counts[path] = len(_lines(path))
        return all(1 <= first <= last <= self._line_counts[path] for first, last in place.ranges)

    def _judge(self, found: list[Place]) -> Citation | None:
        """The longest reading that names a file decides. Where nothing can be told, nothing is said."""
        likely = next((place for place in found if place.name.is_likely), None)
        for place in found:
            if path := self.locate(place):
                if likely and likely.name.is_delimited and " " in likely.path and place is not likely:
                    return self._judge_last_word(likely, place, path)
                if self._has_lines(path, place):
                    return None if self._may_say_more(place, path, found) else Citation(place.ref, True)
                namesakes = [] if "/" in place.path else self._by_suffix(place.path)
                return None if any(self._has_lines(each, place) for each in namesakes) else Citation(place.ref, False)
        return Citation(likely.ref, False) if likely and self._is_meant_as_a_file(likely) else None

    def _may_say_more(self, place: Place, path: Path, found: list[Place]) -> bool:
        """Whether the words around it may add a line that the file lacks, or start a longer name: docs/Old Notes.md."""
        if (place.possible_line or 0) > self._line_counts[path]:
            return True
        longer = [] if "/" in place.path else found[: found.index(place)]
        starts = (re.fullmatch(r"(([\w./-]+)/[\w-]+)(?: [A-Z][\w-]*)* \S+", each.path) for each in longer)
        return any(
            start and os.path.isdir(self._root / start[2]) and not os.path.lexists(self._root / start[1])  # noqa: PTH112
            for start in starts
        )

    def _is_meant_as_a_file(self, place: Place) -> bool:
        """`bin/gone:3` is, unlike the image `library/redis:7`, if the project has such a folder."""
        folder = re.fullmatch(r"(\w[\w/-]*)/[\w-]+", place.path) if place.is_attached and place.name.is_whole else None
        return place.is_surely_a_file or bool(folder and os.path.isdir(self._root / folder[1]))  # noqa: PTH112

    def _judge_last_word(self, whole: Place, last: Place, path: Path) -> Citation | None:
        """`pytest tests/a.py:3` cites tests/a.py, `docs/old a.py:3` does not cite a.py, and `old a.py:3` may."""
        if "/" in whole.path.removesuffix(last.path) and "/" not in last.path:
            return Citation(whole.ref, False)
        return Citation(last.ref, self._has_lines(path, last)) if "/" in last.path else None

    def check(self, text: str) -> tuple[Citation, ...]:
        citations: dict[str, Citation] = {}
        for found in islice(readings(text), MOST_CITATIONS * 10):
            if len(citations) < MOST_CITATIONS and (citation := self._judge(found)):
                citations.setdefault(citation.ref, citation)
        return tuple(citations.values())

    def excerpt(self, ref: str) -> str | None:
        """The cited lines as they are now, numbered and marked, among their neighbours, in each file that fits."""
        named = (place for text in (ref, f"`{ref}`") for found in readings(text) for place in found)
        place = next((place for place in named if place.ref == ref and self._files(place)), None)
        if not place:
            return None
        files = self._files(place)
        shown = {path: _numbered(path, place) for path in files if self._has_lines(path, place)}
        if len(files) > 1:
            shown = {path: f"{clean(str(path.relative_to(self._root)))}\n{lines}" for path, lines in shown.items()}
        return "\n\n".join(islice(shown.values(), _MOST_SHOWN_FILES)) or None


def _composed(path: str) -> str:
    """macOS writes é as two characters, and models as one."""
    return unicodedata.normalize("NFC", path)


def _numbered(path: Path, place: Place) -> str:
    def is_within(number: int, margin: int) -> bool:
        return any(first - margin <= number <= last + margin for first, last in place.ranges)

    read = islice(enumerate(_lines(path), 1), max(last for _, last in place.ranges) + _CONTEXT_LINES)
    near = ((number, line) for number, line in read if is_within(number, _CONTEXT_LINES))
    return "\n".join(
        f"{'▶' if is_within(number, 0) else ' '} {number:>4}  {clean(line[:1000].decode(errors='replace'))}"
        for number, line in islice(near, _MOST_SHOWN_LINES)
    )


def _lines(path: Path) -> list[bytes]:
    try:
        with path.open("rb") as file:
            return file.read(_MOST_BYTES).splitlines()
    except OSError:
        return []
