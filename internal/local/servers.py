"""The three servers: how each is installed, started and known to be ready."""

from __future__ import annotations

import asyncio
import contextlib
import os
import socket
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL

from children import Command, LocalError, child, last_words, race
from store import SCRIPTS, Store

HOST = "127.0.0.1"
LLAMA = "llama.cpp=9222"
CONTEXT = 8192  # tokens
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
START_LIMIT = 300  # seconds


@dataclass(frozen=True)
class Server:
    """An installed server. Its command lacks only the address to listen on."""

    name: str
    model: str
    command: Command
    wyoming: bool


async def chat(store: Store) -> Server:
    program = os.environ.get("PEEP_LLAMA") or await store.conda("llama", LLAMA) / "llama-server"
    python = await store.venv("chat")
    name = os.environ.get("PEEP_CHAT", "").rpartition("/")[2]
    part = f"chat-model-{name}".rstrip("-")
    fetch: Command = [python, SCRIPTS / "chat_model.py", store.root / part, name]
    folder = await store.part(part, "gguf", fetch, resume=True)
    model = min(folder.glob("*.gguf"), default=None)
    if not model:
        raise LocalError(f"{folder} holds no .gguf file: add one, or delete the folder")
    # One slot, so that each request finds the last one's prompt in the cache.
    flags = f"--ctx-size {CONTEXT} --parallel 1 --cache-ram 256 --no-webui"
    flags += " --jinja --reasoning off --temp 0.3 --n-predict 320"
    flags += " --dry-multiplier 0.8 --dry-allowed-length 12"  # small models can loop
    command: Command = [program, "-m", model, "-a", model.stem, *flags.split()]
    return Server("chat", model.stem, command, wyoming=False)


async def whisper(store: Store) -> Server:
    python = await store.venv("whisper")
    fetch: Command = [python, SCRIPTS / "whisper_model.py", store.root / "whisper-model"]
    folder = await store.part("whisper-model", "base", fetch, resume=True)
    flags = "--stt-library faster-whisper --local-files-only --language en --compute-type int8"
    flags += f" --beam-size 1 --cpu-threads {min(os.cpu_count() or 1, 4)}"
    module: Command = [python, "-m", "wyoming_faster_whisper", *flags.split()]
    command = [*module, "--model", folder, "--data-dir", folder]
    return Server("whisper", "whisper-base", command, wyoming=True)


async def piper_voice(store: Store) -> tuple[Path, Path]:
    """A Python that has Piper, and the voice's file."""
    python = await store.venv("piper")
    hub: Command = [python, SCRIPTS / "hub.py", store.root / "piper-model"]
    fetch = [*hub, "rhasspy/piper-voices", VOICE, VOICE + ".json"]
    return python, await store.part("piper-model", VOICE, fetch, resume=True) / Path(VOICE).name


async def piper(store: Store) -> Server:
    python, voice = await piper_voice(store)
    module: Command = [python, "-m", "wyoming_piper"]
    command = [*module, "--voice", voice.stem, "--data-dir", voice.parent]
    return Server("piper", voice.stem, command, wyoming=True)


def url(port: int, wyoming: bool) -> str:
    return f"wyoming://{HOST}:{port}" if wyoming else f"http://{HOST}:{port}/v1"


@dataclass(frozen=True)
class Running:
    """A server that has answered."""

    server: Server
    port: int
    process: asyncio.subprocess.Process
    log: Path

    async def watch(self) -> int:
        """Fail when the server ends."""
        status = await self.process.wait()
        raise LocalError(f"{self.server.name} stopped with status {status}: {last_words(self.log)}")


@contextlib.asynccontextmanager
async def start(store: Store, server: Server) -> AsyncIterator[Running]:
    """Run a server on a free port for the length of a block, which begins once it answers."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    listen = f"--uri tcp://{HOST}:{port}" if server.wyoming else f"--host {HOST} --port {port}"
    command = [*server.command, *listen.split()]
    path = store.log(f"{server.name}-server")
    with path.open("wb") as log:
        async with child(command, stdin=DEVNULL, stdout=log, stderr=log) as process:
            running = Running(server, port, process, path)
            await race(running.watch(), _answer(running), _give_up(running))
            yield running


async def _answer(running: Running) -> int:
    """Wait until the server answers in its own protocol."""
    question, sign = b"GET /health HTTP/1.0\r\n\r\n", b" 200 "
    if running.server.wyoming:
        question, sign = b'{"type": "describe"}\n', b'"info"'
    while True:
        with contextlib.suppress(OSError):
            reader, writer = await asyncio.open_connection(HOST, running.port)
            with contextlib.closing(writer):
                writer.write(question)
                if sign in await reader.readline():
                    return 0
        await asyncio.sleep(0.2)


async def _give_up(running: Running) -> int:
    await asyncio.sleep(START_LIMIT)
    name = running.server.name
    raise LocalError(f"{name} did not answer in {START_LIMIT} s: {last_words(running.log)}")
