"""Installs what the sandbox runs, once, into the user's cache, and prints where it is."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

PYTHON_PACKAGES = ["moto[events,s3]==5.2.7", "boto3==1.45.11", "py-rattler==0.30.0"]
CONDA_PACKAGES = [
    "terraform ==1.15.5",
    "opentofu ==1.11.5",
    "etcd ==3.4.16",
    "kubernetes-server ==1.34.3",
    "shellcheck ==0.11.0",
]


async def install_programs(prefix: Path) -> None:
    """Runs inside the new virtual environment, which is where rattler is."""
    import rattler

    platform = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], CONDA_PACKAGES, virtual_packages=platform)
    await rattler.install(records, prefix, show_progress=False)


def install(folder: Path) -> None:
    print(f"Installing the sandbox into {folder} (first run only)", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    venv.create(folder / "python", with_pip=True, symlinks=True)
    python = str(folder / "python/bin/python")
    for arguments in (
        ["-m", "pip", "install", "--quiet", *PYTHON_PACKAGES],
        [__file__, str(folder / "tools")],
    ):
        subprocess.run([python, *arguments], check=True, stdout=sys.stderr)


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    pins = repr((PYTHON_PACKAGES, CONDA_PACKAGES, sys.version))
    folder = cache / "terraform-provider-kops" / hashlib.sha256(pins.encode()).hexdigest()[:12]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            install(folder)
            (folder / "complete").touch()
    print(folder)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        asyncio.run(install_programs(Path(sys.argv[1])))
        # rattler's threads can crash an interpreter that shuts down beneath them.
        os._exit(0)
    else:
        main()
