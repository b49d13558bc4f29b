"""hub.py FOLDER REPO FILE...: download from Hugging Face.

The hub's own client starts a file again after an interruption, which hurts at
a gigabyte on home Wi-Fi. This one carries on from the last byte.
"""

from __future__ import annotations

import os
import sys
import time
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

TRIES = 4  # in a row that bring no new byte
SILENCE = 300  # seconds; a mirror may fetch the whole file before it answers
REPORT_EVERY = 10  # seconds


class DownloadError(Exception):
    """A file cannot be had: the hub refused it, or could not be reached."""

    def __init__(self, message: str, refused: bool) -> None:
        super().__init__(message)
        self.refused = refused


def download(folder: Path, repo: str, name: str) -> Path:
    """Put one file of a repository in folder, whole or not at all."""
    path = folder / Path(name).name
    endpoint = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    url = f"{endpoint.rstrip('/')}/{repo}/resolve/main/{name}"
    part = path.with_name(path.name + ".part")
    folder.mkdir(parents=True, exist_ok=True)
    failures = 0
    while not path.exists():
        before = _size(part)
        try:
            _resume(url, part)
            part.replace(path)
        except (OSError, HTTPException) as err:
            refused = isinstance(err, HTTPError) and err.code in (401, 403, 404)
            failures = 0 if _size(part) > before else failures + 1
            if refused or failures == TRIES:
                raise DownloadError(f"cannot download {name} of {repo}: {err}", refused) from err
            time.sleep(2 * failures)
    return path


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _resume(url: str, part: Path) -> None:
    tag = part.with_suffix(".etag")
    headers = {}
    # One byte back, so that the range is valid even if the part is complete.
    have = _size(part) - 1
    if have > 0 and tag.exists():
        headers = {"Range": f"bytes={have}-", "If-Range": tag.read_text()}
    with urlopen(Request(url, headers=headers), timeout=SILENCE) as reply, part.open("ab") as out:
        if reply.status != HTTPStatus.PARTIAL_CONTENT:
            have = 0
        out.truncate(have)
        tag.write_text(reply.headers.get("ETag", ""))
        total = have + int(reply.headers.get("Content-Length", 0))
        reported = time.monotonic()
        while block := reply.read(1 << 18):
            have += out.write(block)
            if time.monotonic() - reported > REPORT_EVERY:
                print(f"{part.stem}: {have // 10**6} of {total // 10**6} MB", flush=True)
                reported = time.monotonic()
        if have < total:
            raise ConnectionError("the connection closed early")
        out.flush()
        os.fsync(out.fileno())
    tag.unlink()


if __name__ == "__main__":
    try:
        for file in sys.argv[3:]:
            download(Path(sys.argv[1]), sys.argv[2], file)
    except DownloadError as failure:
        sys.exit(str(failure))
