"""What the launcher's tests share."""

from __future__ import annotations

import sys
import tempfile
import unittest
from pathlib import Path


def folder(test: unittest.TestCase) -> Path:
    """A folder that lasts as long as the test."""
    made = tempfile.TemporaryDirectory()
    test.addCleanup(made.cleanup)
    return Path(made.name).resolve()


def python(code: str, *args: Path) -> list[str]:
    return [sys.executable, "-c", f"import os, sys\n{code}", *map(str, args)]
