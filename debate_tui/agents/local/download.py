"""Fetching a local model, once."""

from __future__ import annotations

import fcntl
import io
import logging
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from debate_tui.agents.local.catalog import LocalModel
from debate_tui.common.errors import Code, DebateError

# What is being done, and the share of it that is finished, if that is known.
Progress = Callable[[str, float | None], None]

_SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def download(model: LocalModel, progress: Progress) -> None:
    try:
        model.path.parent.mkdir(parents=True, exist_ok=True)
        with model.path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # another debate may be fetching the same model
            if not model.path.is_file():
                _install(model, progress)
    except Exception as error:  # the hub's client raises the errors of whichever HTTP library it uses
        raise DebateError(
            Code.MODEL_UNAVAILABLE,
            f"Cannot fetch {model.name}: {str(error)[:300].rstrip('.')}. "
            "Check the network and the disk and try again, or name a GGUF file with --model.",
        ) from None


def _install(model: LocalModel, progress: Progress) -> None:
    from debate_tui.agents.local.convert import convert

    partial = model.path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    if model.file:
        partial.symlink_to(_fetch(model, model.file, progress).resolve())
    else:
        files = [_fetch(model, name, progress) for name in _SOURCE_FILES]
        convert(files[0].parent, partial, lambda share: progress(f"Converting {model.name}", share))
    partial.replace(model.path)


def _fetch(model: LocalModel, name: str, progress: Progress) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **{**options, "file": io.StringIO(), "disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            progress(f"Downloading {model.name}", self.n / self.total if self.total else None)

    # tqdm's own lock starts a helper process, which fails while a screen holds stderr.
    Reporter.set_lock(threading.RLock())
    progress(f"Downloading {model.name}", None)
    return Path(hf_hub_download(str(model.repository), name, revision=model.revision, tqdm_class=Reporter))
