from __future__ import annotations

import asyncio
import contextlib
import json
import os
import unittest
from http.client import HTTPConnection

import launch
from children import LocalError, background
from gate import Gate
from servers import HOST, Server
from store import Store
from support import folder, python

# Loads for one request, as llama.cpp does, then answers with its process id.
SERVER = """
from http.server import *
class Handler(BaseHTTPRequestHandler):
    loading = [True]
    def do_GET(self):
        self.send_response(503 if self.loading and self.loading.pop() else 200)
        self.end_headers()
        self.wfile.write(b"%d" % os.getpid())
HTTPServer((sys.argv[2], int(sys.argv[4])), Handler).serve_forever()
"""


def send(gate: Gate, body: bytes | None = None) -> HTTPConnection:
    connection = HTTPConnection(HOST, gate.port)
    connection.request("POST" if body else "GET", "/v1/chat/completions", body)
    return connection


def receive(connection: HTTPConnection) -> tuple[int, bytes]:
    with contextlib.closing(connection):
        reply = connection.getresponse()
        return reply.status, reply.read()


class GateTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.store = Store(folder(self))

    async def test_an_early_request_is_answered_and_the_server_ends_with_us(self) -> None:
        async def install(_: Store) -> Server:
            return Server("chat", "model", python(SERVER), wyoming=False)

        gate = Gate("chat", wyoming=False)
        early = send(gate)
        async with background(gate.listen(), launch.keep(self.store, install, gate, None)):
            status, pid = await asyncio.to_thread(receive, early)
        self.assertEqual(status, 200)
        with self.assertRaises(ProcessLookupError):
            os.kill(int(pid), 0)

    async def test_a_failed_download_is_explained_to_the_client(self) -> None:
        async def install(_: Store) -> Server:
            raise LocalError("no route to the café")

        gate = Gate("chat", wyoming=False)
        async with background(gate.listen(), launch.keep(self.store, install, gate, None)):
            status, body = await asyncio.to_thread(lambda: receive(send(gate, bytes(1 << 22))))
        self.assertEqual(status, 503)
        self.assertRegex(json.loads(body)["error"]["message"], "^no route to the café.*make run")

    async def test_a_server_that_dies_is_explained_in_wyoming(self) -> None:
        async def install(_: Store) -> Server:
            return Server("piper", "voice", python("sys.exit('bad voice')"), wyoming=True)

        gate = Gate("piper", wyoming=True)
        async with background(gate.listen(), launch.keep(self.store, install, gate, None)):
            reader, writer = await asyncio.open_connection(HOST, gate.port)
            with contextlib.closing(writer):
                writer.write(b'{"type": "describe"}\n')
                event = json.loads(await reader.readline())
        self.assertEqual(event["type"], "error")
        self.assertIn("piper stopped with status 1: bad voice", event["data"]["text"])
