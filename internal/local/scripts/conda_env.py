"""conda_env.py PREFIX CACHE SPEC...: install conda-forge packages, with no conda."""

from __future__ import annotations

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, cache: Path, specs: list[str]) -> None:
    # Hiding CUDA from the solver keeps gigabytes of GPU libraries out.
    system = [p.into_generic() for p in rattler.VirtualPackage.detect()]
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=[p for p in system if p.name.normalized != "__cuda"],
    )
    megabytes = sum(r.size or 0 for r in records) // 10**6
    print(f"{len(records)} packages from conda-forge, {megabytes} MB", flush=True)
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
