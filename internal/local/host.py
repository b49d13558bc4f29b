"""What the user already has: a model, a home folder, a sound server, a compiler."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from children import tell


@dataclass(frozen=True)
class Setup:
    """Where peep lives, and whether it needs the local servers."""

    home: Path
    local: bool


def setup(env: Mapping[str, str], root: Path) -> Setup:
    chosen = env.get("PEEP_HOME")
    home = Path(chosen).absolute() if chosen else Path.home() / ".peep"
    if env.get("OPENAI_API_KEY") or env.get("OPENAI_BASE_URL") or (home / "peep.yaml").exists():
        return Setup(home, local=False)
    return Setup(home if chosen else root / "home", local=True)


def build_target(env: Mapping[str, str], platform: str = sys.platform) -> str:
    """The make target whose binary can reach this machine's sound."""
    runtime = env.get("XDG_RUNTIME_DIR")
    pulse = runtime and any(Path(runtime, s).exists() for s in ("pipewire-0", "pulse/native"))
    if not (platform == "darwin" or pulse or env.get("PULSE_SERVER")):
        return "build"
    compilers = env.get("CC", "").split()[:1] or ["gcc", "clang"]
    if any(shutil.which(name, path=env.get("PATH")) for name in compilers):
        return "desktop"
    tell("desktop sound needs a C compiler and there is none: using the static build (ALSA only)")
    return "build"
