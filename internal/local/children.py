"""Child processes and tasks that never outlive the block that started them."""

from __future__ import annotations

import asyncio
import contextlib
import signal
import sys
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Coroutine, Sequence
from pathlib import Path
from typing import Any, TypeVar, Union

Command = Sequence[Union[str, Path]]
T = TypeVar("T")

GRACE = 10  # seconds between asking a child to stop and killing it


class LocalError(Exception):
    """A failure whose text is ready for the user."""


def tell(message: str) -> None:
    print(f"local: {message}", file=sys.stderr, flush=True)


@contextlib.asynccontextmanager
async def child(command: Command, patience: float = 0, **options: Any) -> AsyncIterator[Process]:
    """Run a command for the length of a block.

    It stays in our process group, so a closed terminal ends it even if we cannot.
    So does Ctrl-C: patience is the seconds that it gets to act on that before our SIGTERM.
    """
    try:
        process = await asyncio.create_subprocess_exec(*command, **options)
    except OSError as err:
        raise LocalError(f"cannot start {command[0]}: {err.strerror}") from err
    try:
        yield process
    finally:
        async with background(_end(process, patience)):
            await process.wait()


async def _end(process: Process, patience: float) -> None:
    with contextlib.suppress(ProcessLookupError):
        await asyncio.sleep(patience)
        process.terminate()
        await asyncio.sleep(GRACE)
        process.kill()


async def call(command: Command, **options: Any) -> int:
    """Run a command to its end, and return its status as a shell would."""
    async with child(command, **options) as process:
        status = await process.wait()
    return status if status >= 0 else 128 - status


@contextlib.asynccontextmanager
async def background(*jobs: Coroutine[Any, Any, T]) -> AsyncIterator[list[asyncio.Task[T]]]:
    """Run jobs for the length of a block, then cancel them and let them clean up."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield tasks
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def race(*jobs: Coroutine[Any, Any, T]) -> T:
    """The outcome of the job that ends first."""
    async with background(*jobs) as tasks:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task.done()).result()


async def stop_signal(status: int) -> int:
    """Return status on Ctrl-C or its kin. Later ones are ignored, so that clean-up finishes."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await stop.wait()
    return status


def last_words(log: Path) -> str:
    """The end of a log, which is where programs say why they failed."""
    lines = log.read_text(errors="replace").strip().splitlines() or ["it printed nothing"]
    return f"{lines[-1][:300]} (see {log})"
