"""The folder that everything is installed into, one part to a subfolder."""

from __future__ import annotations

import asyncio
import contextlib
import fcntl
import importlib.util
import os
import shutil
import sys
import time
from collections.abc import AsyncIterator
from pathlib import Path
from subprocess import DEVNULL, PIPE

from children import Command, LocalError, background, child, last_words, tell

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent.parent
SCRIPTS = HERE / "scripts"

# One Python for the servers, whatever the machine has, so that one set of pins holds.
PYTHON = ("python=3.12", "pip")
HEARTBEAT = 30  # seconds


class Store:
    """Installs parts on demand. A part counts only once its stamp is written."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        (self.root / "log").mkdir(parents=True, exist_ok=True)

    def log(self, name: str) -> Path:
        return self.root / "log" / f"{name}.log"

    async def conda(self, name: str, *specs: str) -> Path:
        """The bin folder of an environment with these conda-forge packages."""
        python = await self.venv("rattler", base=Path(sys.executable))
        folder, cache = self.root / name, self.root / "cache" / "conda"
        command: Command = [python, SCRIPTS / "conda_env.py", folder, cache, *specs]
        return await self.part(name, " ".join(specs), command) / "bin"

    async def venv(self, name: str, base: Path | None = None) -> Path:
        """The Python of an environment with the packages of requirements/NAME.txt."""
        if base and not importlib.util.find_spec("ensurepip"):
            raise LocalError(
                "this Python cannot make a venv: run `sudo apt-get install python3-venv`"
            )
        base = base or await self.conda("python", *PYTHON) / "python"
        pins, ceilings = (HERE / "requirements" / f"{n}.txt" for n in (name, "ceilings"))
        python = self.root / name / "bin" / "python"
        pip = ["-m", "pip", "install", "--quiet", "--only-binary=:all:", "--no-compile"]
        await self.part(
            name,
            pins.read_text(),
            [base, "-m", "venv", self.root / name],
            [python, *pip, "--cache-dir", self.root / "cache" / "pip", "-r", pins, "-c", ceilings],
        )
        return python

    async def part(self, name: str, recipe: str, *commands: Command, resume: bool = False) -> Path:
        """Run the commands that fill a folder, unless they already have for this recipe.

        The folder is emptied first, unless the commands can resume.
        """
        folder = self.root / name
        stamp = folder / ".installed"
        recipe = f"{folder}\n{recipe}"  # environments do not survive a move
        async with self._lock(name):
            if stamp.exists() and stamp.read_text() == recipe:
                return folder
            if not resume:
                shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            tell(f"{name}: installing")
            start = time.monotonic()
            async with background(_heartbeat(name, start)):
                for command in commands:
                    await self.run(name, command)
            stamp.write_text(recipe)
            tell(f"{name}: installed in {time.monotonic() - start:.0f} s")
        return folder

    async def run(self, name: str, command: Command) -> None:
        """Show a command's output as progress, and keep its errors in the log."""
        with self.log(name).open("wb") as log:
            async with child(command, stdin=DEVNULL, stdout=PIPE, stderr=log) as process:
                assert process.stdout
                async for line in process.stdout:
                    tell(f"{name}: {line.decode(errors='replace').rstrip()}")
                if await process.wait() != 0:
                    raise LocalError(f"{name} failed: {last_words(self.log(name))}")

    @contextlib.asynccontextmanager
    async def _lock(self, name: str) -> AsyncIterator[None]:
        """Keep out other tasks and other launchers. Polling keeps the wait cancellable."""
        with (self.root / "log" / f".{name}.lock").open("w") as file:
            while True:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    await asyncio.sleep(0.2)
            yield


def default_root() -> Path:
    return Path(os.environ.get("PEEP_LOCAL") or CHECKOUT / ".local")


async def _heartbeat(name: str, start: float) -> None:
    while True:
        await asyncio.sleep(HEARTBEAT)
        tell(f"{name}: still installing, {time.monotonic() - start:.0f} s")
