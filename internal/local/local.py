"""Runs peep with real model and speech servers on this machine. See docs/local.md."""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import json
import os
import sys
import threading

import launch
import servers
from children import LocalError, race, stop_signal, tell
from store import Store, default_root


async def install(store: Store, what: str) -> int:
    if what == "servers":
        await _install_servers(store)
    elif what == "ntfy":
        await store.conda("ntfy", "ntfy=2.21")
    elif what == "homeassistant":  # which needs a newer Python than the servers
        await store.venv(what, base=await store.conda("python3.14", "python=3.14") / "python")
    else:
        await store.venv(what)
    if what == "lint":
        await store.conda("shellcheck", "shellcheck=0.11.0")
    return 0


async def _install_servers(store: Store) -> list[servers.Server]:
    return [await get(store) for get in (servers.chat, servers.whisper, servers.piper)]


async def serve(store: Store) -> int:
    installed = await _install_servers(store)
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


async def _dispatch(args: argparse.Namespace) -> int:
    store = Store(default_root())
    if args.command == "run":
        return await launch.run(store, os.environ.get("PEEP_SAY", "").strip())
    if args.command == "serve":
        return await race(_end_of_input(), serve(store))
    return await install(store, args.what)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="build and run peep; $PEEP_SAY is spoken to it")
    commands.add_parser("serve", help="run the servers and print their addresses, until input ends")
    commands.add_parser("install", help="install only").add_argument(
        "what",
        nargs="?",
        default="servers",
        choices=("servers", "pymicro", "miservice", "ntfy", "homeassistant", "lint"),
    )
    args = parser.parse_args()
    # Stopping is how run and serve end, but it leaves an install undone.
    stopped = 130 if args.command == "install" else 0
    try:
        return asyncio.run(race(stop_signal(stopped), _dispatch(args)))
    except (LocalError, OSError) as err:
        tell(str(err))
        return 1


if __name__ == "__main__":
    sys.exit(main())
