from __future__ import annotations

import asyncio
import signal
import unittest
from subprocess import PIPE
from unittest import mock

from children import LocalError, child
from store import Store
from support import folder, python


class PartTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.store = Store(folder(self))
        self.tally, self.left = self.store.root / "tally", self.store.root / "part" / "left"
        self.count = python("open(sys.argv[1], 'a').write('x')", self.tally)
        self.crash = python("open(sys.argv[1], 'w'); sys.exit('noise\\ndisk full')", self.left)

    async def test_installs_once_for_each_recipe(self) -> None:
        await asyncio.gather(*(self.store.part("part", "v1", self.count) for _ in range(2)))
        self.assertEqual(self.tally.read_text(), "x")
        await self.store.part("part", "v2", self.count)
        self.assertEqual(self.tally.read_text(), "xx")

    async def test_a_failure_names_its_cause_and_the_next_try_starts_clean(self) -> None:
        with self.assertRaisesRegex(LocalError, r"^part failed: disk full \(see .*part.log\)$"):
            await self.store.part("part", "v1", self.crash, self.count)
        await self.store.part("part", "v1", self.count)
        self.assertEqual((self.tally.read_text(), self.left.exists()), ("x", False))

    async def test_a_download_keeps_what_it_had(self) -> None:
        with self.assertRaises(LocalError):
            await self.store.part("part", "v1", self.crash, resume=True)
        await self.store.part("part", "v1", self.count, resume=True)
        self.assertEqual((self.tally.read_text(), self.left.exists()), ("x", True))

    async def test_a_python_with_no_ensurepip_is_told_the_package(self) -> None:
        absent = mock.patch("importlib.util.find_spec", return_value=None)
        with absent, self.assertRaisesRegex(LocalError, "apt-get install python3-venv"):
            await self.store.conda("part", "anything")


class ChildTest(unittest.IsolatedAsyncioTestCase):
    async def ending(self, handler: str) -> int | None:
        code = f"import signal as s; s.signal(s.SIGTERM, s.{handler}); print(flush=True); s.pause()"
        async with child(python(code), stdout=PIPE) as process:
            assert process.stdout
            await process.stdout.readline()
        return process.returncode

    async def test_is_asked_to_stop(self) -> None:
        self.assertEqual(await self.ending("SIG_DFL"), -signal.SIGTERM)

    async def test_is_killed_if_it_will_not(self) -> None:
        with mock.patch("children.GRACE", 0):
            self.assertEqual(await self.ending("SIG_IGN"), -signal.SIGKILL)
