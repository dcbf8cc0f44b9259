"""Recognising `path:line` in a turn."""

from __future__ import annotations

import re
from collections.abc import Iterator

MOST_CITATIONS = 300

_CANDIDATE = re.compile(
    r"(?<![\w./\\@:~+\-])(?P<path>[\w./~+\-]{1,300}+):L?(?P<first>[0-9]{1,7}+)(?:[-–]L?(?P<last>[0-9]{1,7}+))?"
    r"(?![A-Za-z0-9/]|\.\d)"
)
# Chinese, Japanese and Korean prose runs up to a path with no space between.
_END_OF_UNSPACED_PROSE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af](?=[A-Za-z])")
_RUNTIMES = ("Node.js", "Next.js", "Vue.js")  # "Node.js:20" is a version
_EXTENSIONS = (
    "py pyi js jsx mjs cjs ts tsx vue svelte go rs java kt kts scala swift c h cc cpp hpp cs fs rb erb php ex exs erl "
    "hs ml clj lua pl r jl dart zig sh bash sql proto graphql tf nix html css scss md rst txt toml yaml yml json xml "
    "ini cfg conf env lock gradle cmake csv log"
)
_FILE_NAME = re.compile(
    rf"(?:.*/)?(?:.*\.(?:{_EXTENSIONS.replace(' ', '|')})|(?:Make|Docker|Jenkins|Rake|Gem|Proc)file)|[^.]+/.+\.[a-z]+"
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
        return bool(_FILE_NAME.fullmatch(self.path)) and self.path not in _RUNTIMES


def places(text: str) -> Iterator[Place]:
    """What may be a citation. Times, ratios, addresses and the insides of URLs never are."""
    for match in _CANDIDATE.finditer(_END_OF_UNSPACED_PROSE.sub(" ", text)):
        if any(character.isalpha() for character in match["path"]) and not re.match(r"[\d-]+T\d\d$", match["path"]):
            yield Place(match)
