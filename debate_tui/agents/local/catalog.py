"""Which file a local model's name stands for."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from debate_tui.agents.failures import AgentError, Failure
from debate_tui.common import paths

DEFAULT_MODEL = "SmolLM2-360M-Instruct"
QUALITY = "It is of demo quality: it cannot read your code, its roles sound alike, and it states falsehoods."

_PUBLISHER = "HuggingFaceTB"
_BUILT_IN = {  # name: revision, megabytes to download
    DEFAULT_MODEL: ("a10cc1512eabd3dde888204e902eca88bddb4951", 724),
    "SmolLM2-135M-Instruct": ("12fd25f77366fa6b3b4b768ec3050bf629380bac", 269),
}
_HUB_FILE = re.compile(r"(?:hf:)?(\w[\w.-]*/\w[\w.-]*)[/:]((?:\w[\w.-]*/)*\w[\w.-]*\.gguf)")


@dataclass(frozen=True)
class LocalModel:
    name: str
    path: Path
    repository: str | None = None
    file: str | None = None  # a ready GGUF file; without one, the weights are converted
    revision: str | None = None
    megabytes: int | None = None

    @property
    def offer(self) -> str:
        size = f" ({self.megabytes} MB to download, once)" if self.megabytes and not self.path.is_file() else ""
        return f"{self.name}{size} runs on this machine with no key. {QUALITY if self.megabytes else ''}".strip()


def find_model(name: str | None) -> LocalModel:
    name = name or DEFAULT_MODEL
    for known, (revision, megabytes) in _BUILT_IN.items():
        size = known.split("-")[1]
        if name.lower() in (each.lower() for each in (known, f"{_PUBLISHER}/{known}", size, f"SmolLM2-{size}")):
            path = paths.models_dir() / f"{known}-Q8_0.gguf"
            return LocalModel(known, path, f"{_PUBLISHER}/{known}", None, revision, megabytes)
    path = paths.absolute(name)
    if path.is_file():
        return LocalModel(path.stem, path)
    if on_hub := _HUB_FILE.fullmatch(name):
        return LocalModel(Path(name).stem, paths.models_dir() / on_hub[1] / on_hub[2], on_hub[1], on_hub[2])
    remedy = "Use 360m, 135m, the path of a GGUF file, or OWNER/REPOSITORY/FILE.gguf on Hugging Face."
    raise AgentError(Failure.UNKNOWN_MODEL, name, remedy=remedy)
