"""One turn of a local model, as a process. Prints each chat completion chunk as a line of JSON."""

from __future__ import annotations

import json
import os
import secrets
import sys
from typing import Any

_CONTEXT_TOKENS = 8192


def _print(chunk: object) -> None:
    for each in chunk if isinstance(chunk, list) else [chunk]:
        print(json.dumps(each), flush=True)


def main(job: dict[str, Any]) -> None:
    try:
        import xllamacpp
    except ImportError as error:
        sys.exit(f"llama.cpp cannot load ({error}). On Debian or Ubuntu, install libgomp1.")
    os.nice(5)  # the screen comes first
    parameters = xllamacpp.CommonParams()
    parameters.model.path = job["path"]
    parameters.model_alias = {job["name"]}
    parameters.n_ctx = _CONTEXT_TOKENS
    parameters.n_parallel = 1
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = job["threads"]
    parameters.warmup = parameters.ui = False
    parameters.verbosity = 1
    parameters.api_keys = [secrets.token_hex(16)]  # it also opens a loopback port that any web page could call
    xllamacpp.Server(parameters).handle_chat_completions(job["body"], _print)


if __name__ == "__main__":
    main(json.load(sys.stdin))
