from __future__ import annotations

import os
import random
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

import chat_model
from hub import DownloadError, download
from support import folder


class Hub(HTTPServer):
    """Serves one content under every name but the refused ones."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.content = random.Random(1).randbytes(1000)
        self.etag = '"1"'
        self.refused: set[str] = set()
        self.cuts: list[int] = []  # how many bytes each next reply gets out
        self.starts: list[int] = []  # where each reply began


class Handler(BaseHTTPRequestHandler):
    server: Hub

    def do_GET(self) -> None:
        hub = self.server
        if self.path.rsplit("/", 1)[1] in hub.refused:
            self.send_error(403)
            return
        resume = self.headers["If-Range"] == hub.etag
        start = int(self.headers["Range"][len("bytes=") : -1]) if resume else 0
        hub.starts.append(start)
        self.send_response(206 if resume else 200)
        self.send_header("ETag", hub.etag)
        self.send_header("Content-Length", str(len(hub.content) - start))
        self.end_headers()
        self.wfile.write(hub.content[start:][: hub.cuts.pop(0) if hub.cuts else None])


class DownloadTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder, self.hub = folder(self), Hub()
        threading.Thread(target=self.hub.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.hub.server_close)
        self.addCleanup(self.hub.shutdown)
        endpoint = f"http://127.0.0.1:{self.hub.server_port}"
        mock.patch.dict(os.environ, HF_ENDPOINT=endpoint, no_proxy="*").start()
        mock.patch("time.sleep").start()
        self.addCleanup(mock.patch.stopall)

    def get(self) -> bytes:
        return download(self.folder, "maker/model", "sub/weights").read_bytes()

    def interrupt(self) -> None:
        self.hub.cuts = [400, 1, 1, 1, 1]
        with self.assertRaisesRegex(DownloadError, "sub/weights of maker/model.*closed early"):
            self.get()
        self.assertFalse((self.folder / "weights").exists())

    def test_a_flaky_link_gets_there_while_it_makes_progress(self) -> None:
        self.hub.cuts = [101] * 9
        self.assertEqual(self.get(), self.hub.content)
        self.assertEqual(self.hub.starts, list(range(0, 1000, 100)))
        self.assertEqual([p.name for p in self.folder.iterdir()], ["weights"])

    def test_a_later_run_resumes_and_the_next_needs_no_network(self) -> None:
        self.interrupt()
        self.hub.starts.clear()
        self.assertEqual([self.get(), self.get()], [self.hub.content] * 2)
        self.assertEqual(self.hub.starts, [399])

    def test_a_file_that_changed_meanwhile_starts_again(self) -> None:
        self.interrupt()
        self.hub.content, self.hub.etag = self.hub.content[::-1], '"2"'
        self.assertEqual(self.get(), self.hub.content)

    def test_a_refused_chat_model_gives_way_to_the_next(self) -> None:
        best, second = (gguf for _, gguf in chat_model.MODELS[:2])
        self.hub.refused = {str(best)}
        chat_model.main(self.folder, cpus=8)
        self.assertEqual([p.name for p in self.folder.iterdir()], [second])

    def test_a_small_machine_starts_at_the_second(self) -> None:
        chat_model.main(self.folder, cpus=2)
        self.assertEqual([p.name for p in self.folder.iterdir()], [chat_model.MODELS[1][1]])

    def test_a_bad_network_does_not_settle_for_a_smaller_model(self) -> None:
        self.hub.cuts = [0] * 4
        with self.assertRaisesRegex(SystemExit, str(chat_model.MODELS[0][1])):
            chat_model.main(self.folder, cpus=8)
        self.assertEqual(list(self.folder.glob("*.gguf")), [])
