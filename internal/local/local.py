"""Runs peep with real model and speech servers on this machine. See docs/local.md."""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import json
import os
import sys
import threading

import servers
from children import LocalError, race, stop_signal, tell
from store import Store, default_root


async def install(store: Store) -> int:
    """install the servers and their models"""
    for get in (servers.chat, servers.whisper, servers.piper):
        await get(store)
    return 0


async def serve(store: Store) -> int:
    """install and start the servers, print their addresses, and stop when input ends"""
    return await race(_end_of_input(), _serve(store))


async def _serve(store: Store) -> int:
    installed = [await get(store) for get in (servers.chat, servers.whisper, servers.piper)]
    async with contextlib.AsyncExitStack() as stack:
        running = [await stack.enter_async_context(servers.start(store, s)) for s in installed]
        model, stt, tts = (servers.url(r.port, r.server.wyoming) for r in running)
        found = {"model": model, "model_name": installed[0].model, "stt": stt, "tts": tts}
        print(json.dumps(found, separators=(",", ":")), flush=True)
        return await race(*(r.watch() for r in running))


async def _end_of_input() -> int:
    loop, ended = asyncio.get_running_loop(), asyncio.Event()

    def drain() -> None:  # a thread, because files and /dev/null cannot be polled
        with contextlib.suppress(OSError):
            while os.read(0, 4096):
                pass
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(ended.set)

    threading.Thread(target=drain, daemon=True).start()
    await ended.wait()
    tell("standard input closed: stopping")
    return 0


def main() -> int:
    commands = {f.__name__: f for f in (serve, install)}
    parser = argparse.ArgumentParser(description=__doc__)
    choices = parser.add_subparsers(dest="command", required=True)
    for name, command in commands.items():
        choices.add_parser(name, help=command.__doc__)
    command = commands[parser.parse_args().command]
    try:
        store = Store(default_root())
        return asyncio.run(race(stop_signal(), command(store)))
    except (LocalError, OSError) as err:
        tell(str(err))
        return 1


if __name__ == "__main__":
    sys.exit(main())
