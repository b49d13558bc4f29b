"""A port that stands in for a server while it installs, so that peep can start first."""

from __future__ import annotations

import asyncio
import contextlib
import json
import socket
from asyncio import StreamReader, StreamWriter

from children import background, tell
from servers import HOST, url


class Gate:
    """Holds connections until open or fail is called, then forwards or refuses them."""

    def __init__(self, name: str, wyoming: bool) -> None:
        self.name = name
        self.failure: str | None = None
        self.settled = asyncio.Event()
        self._wyoming = wyoming
        self._target = 0
        self._socket = socket.create_server((HOST, 0))
        self._connections: set[asyncio.Task[None]] = set()
        self.port: int = self._socket.getsockname()[1]
        self.url = url(self.port, wyoming)

    def open(self, port: int) -> None:
        self._target = port
        self.settled.set()

    def fail(self, why: str) -> None:
        self.failure = why
        self.settled.set()

    async def listen(self) -> None:
        """Take connections until cancelled."""
        with contextlib.closing(await asyncio.start_server(self._accept, sock=self._socket)):
            try:
                await asyncio.Event().wait()
            finally:
                for task in self._connections:
                    task.cancel()

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        task = asyncio.create_task(self._handle(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)

    async def _handle(self, reader: StreamReader, writer: StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError):
            if not self.settled.is_set() and len(self._connections) == 1:
                tell(f"{self.name}: not ready yet; the request will wait for it")
            await self.settled.wait()
            if self.failure is None:
                await self._forward(reader, writer)
                return
            await reader.read(1)  # an HTTP client discards an answer that precedes its request
            writer.write(self._refusal(self.failure))
            while await reader.read(1 << 16):  # closing on unread input would reset the connection
                pass

    async def _forward(self, reader: StreamReader, writer: StreamWriter) -> None:
        server_reader, server_writer = await asyncio.open_connection(HOST, self._target)
        with contextlib.closing(server_writer):
            async with background(_copy(reader, server_writer)):
                await _copy(server_reader, writer)

    def _refusal(self, why: str) -> bytes:
        if self._wyoming:
            return json.dumps({"type": "error", "data": {"text": why}}).encode() + b"\n"
        body = json.dumps({"error": {"message": why, "type": "unavailable_error"}})
        head = "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\n"
        return f"{head}Content-Length: {len(body)}\r\nConnection: close\r\n\r\n{body}".encode()


async def _copy(reader: StreamReader, writer: StreamWriter) -> None:
    try:
        while block := await reader.read(1 << 16):
            writer.write(block)
            await writer.drain()
    finally:
        writer.write_eof()  # llama.cpp stops writing a reply when its client leaves
