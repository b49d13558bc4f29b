from __future__ import annotations

import os
import subprocess
import unittest
from unittest import mock

import launch
from host import Setup, build_target, setup
from store import CHECKOUT
from support import folder


class HostTest(unittest.TestCase):
    def setUp(self) -> None:
        self.dir = folder(self)
        self.root, self.usual = self.dir / "local", self.dir / ".peep"
        mock.patch.dict(os.environ, HOME=str(self.dir)).start()
        self.addCleanup(mock.patch.stopall)

    def test_a_key_a_url_or_a_config_turns_the_servers_off(self) -> None:
        self.assertEqual(setup({"OPENAI_API_KEY": ""}, self.root), Setup(self.root / "home", True))
        for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
            self.assertEqual(setup({name: "x"}, self.root), Setup(self.usual, False))
        self.usual.mkdir()
        (self.usual / "peep.yaml").touch()
        self.assertEqual(setup({}, self.root), Setup(self.usual, False))

    def test_our_own_config_does_not(self) -> None:
        home = self.dir / "chosen"
        launch.write_config(home, "model", "stt", "tts")
        self.assertEqual(setup({"PEEP_HOME": str(home)}, self.root), Setup(home, True))

    def test_desktop_build_needs_a_sound_server_and_a_compiler(self) -> None:
        env = {"PATH": str(self.dir), "XDG_RUNTIME_DIR": str(self.dir)}
        self.assertEqual(build_target(env, "darwin"), "build")
        (self.dir / "clang").touch(0o755)
        self.assertEqual(build_target(env, "darwin"), "desktop")
        self.assertEqual(build_target(env, "linux"), "build")
        (self.dir / "pipewire-0").touch()
        self.assertEqual(build_target(env, "linux"), "desktop")

    def test_say_stays_text_on_its_way_through_make(self) -> None:
        text = """what's "$5" + $(error expanded) `false`; # 几点 \\n 100%"""
        command = ["make", "-s", "run", f"SAY={text}", "LAUNCHER=sh -c 'printenv PEEP_SAY'"]
        heard = subprocess.check_output(command, cwd=CHECKOUT, env={"PATH": os.environ["PATH"]})
        self.assertEqual(heard.decode(), text + "\n")
