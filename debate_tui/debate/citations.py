"""Recognising `path:line` in a turn."""

from __future__ import annotations

import re
from collections.abc import Iterator

MOST_CITATIONS = 300

_CANDIDATE = re.compile(
    r"(?<![\w./\\@:~+\-])(?P<path>[\w./~+\-]{1,300}+):L?(?P<first>\d{1,7}+)(?:[-–]L?(?P<last>\d{1,7}+))?(?![\w/]|\.\d)"
)
_FILE_NAME = re.compile(r".*\.[^\W\d]\w*|(?:Make|Docker|Container|Jenkins|Rake|Gem|Proc|Just)file|README|LICENSE")
_HOST = re.compile(
    r"[^/]*\.(?:com|org|net|io|dev|app|ai|co|edu|gov|info|cloud|local|localhost|internal|svc|lan|corp|example|test|"
    r"invalid|uk|de|fr|jp|cn|eu|us)",
    re.IGNORECASE,
)


class Place:
    """One cited range of lines."""

    def __init__(self, match: re.Match[str]) -> None:
        self.ref = match[0]
        self.span = match.span()
        self.path = match["path"]
        self.first = int(match["first"])
        self.last = int(match["last"] or match["first"])

    @property
    def is_surely_a_file(self) -> bool:
        """Otherwise it may be `host:port` or `image:tag`, and counts only if the project has such a file."""
        name = self.path.rpartition("/")[2]
        return bool(_FILE_NAME.fullmatch(name)) and not _HOST.fullmatch(self.path)


def places(text: str) -> Iterator[Place]:
    """What may be a citation. Times, ratios, addresses and the insides of URLs never are."""
    for match in _CANDIDATE.finditer(text):
        if any(character.isalpha() for character in match["path"]) and not re.match(r"[\d-]+T\d\d$", match["path"]):
            yield Place(match)
