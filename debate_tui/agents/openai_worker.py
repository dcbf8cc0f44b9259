"""One request to a chat completions server, as a process. Prints each chunk, or an error, as a line of JSON."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

import httpx

_ERROR_BYTES = 4_000


def _print_error(error: object, status: int | None) -> None:
    print(json.dumps({"error": error, "status": status}), flush=True)


def _relay(response: httpx.Response) -> None:
    if response.status_code != httpx.codes.OK:
        text = next(response.iter_text(_ERROR_BYTES), "") or response.reason_phrase
        try:
            _print_error(json.loads(text)["error"] or text, response.status_code)
        except (ValueError, KeyError, TypeError):
            _print_error(text, response.status_code)
        return
    whole = "json" in response.headers.get("content-type", "")  # some servers ignore `stream`
    for chunk in response.iter_bytes():
        # Bytes pass as they come, so the reader's limit on a line holds here too.
        sys.stdout.buffer.write(chunk.replace(b"\n", b" ") if whole else chunk)
        sys.stdout.buffer.flush()


def main(job: dict[str, Any]) -> None:
    key = os.environ.get(job["key_variable"] or "", "").strip()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    timeout = httpx.Timeout(None, connect=15)  # the runner limits silence and the turn
    try:
        with httpx.stream(
            "POST", job["url"], json=job["body"], headers=headers, timeout=timeout, trust_env=job["use_proxy"]
        ) as response:
            _relay(response)
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        _print_error(f"cannot connect to {job['url']}: {error}", None)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        print()
        _print_error(f"disconnected from {job['url']} ({type(error).__name__})", None)


if __name__ == "__main__":
    main(json.load(sys.stdin))
