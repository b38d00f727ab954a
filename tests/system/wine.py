"""Runs the Windows build under Wine, from its unpacked zip."""

import contextlib
import fcntl
import functools
import os
import shutil
import subprocess
import zipfile

import pytest

from harness import BUILD, ROOT, Hotspur, tool

WINDOWS_BUILD = ROOT / "build-windows"
PREFIX = WINDOWS_BUILD / "wine"
MINGW = "x86_64-w64-mingw32-gcc"
ENVIRONMENT = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    "LANG": "C.UTF-8",
}


@functools.cache
def wine():
    """Without a preloader, as in Debian, a random heap can take a page that Wine needs."""
    in_order = ["setarch", "--addr-no-randomize"]
    is_allowed = subprocess.run([*in_order, "true"], stderr=subprocess.DEVNULL).returncode == 0
    return [*in_order, "wine"] if is_allowed else ["wine"]


def skip_unless_available():
    if BUILD.name == "build-sanitize":
        pytest.skip("the Windows build has no sanitizers, so the plain run covers it")
    if not shutil.which("wine"):
        pytest.skip("needs Wine: apt-get install wine wine64")
    if not (WINDOWS_BUILD / "hotspur.exe").exists():
        pytest.skip("needs the Windows build: ./run --windows")


@contextlib.contextmanager
def running():
    """Keeps Wine's own processes alive, or they would start anew and hold a test's pipes."""
    options = {"env": {**os.environ, **ENVIRONMENT}, "stderr": subprocess.DEVNULL}
    with open(WINDOWS_BUILD / "wine.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        keeper = subprocess.Popen(
            [*wine(), "cmd"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        assert keeper.stdout.readline(), "Wine did not start"
    try:
        yield
    finally:
        keeper.stdin.close()
        keeper.wait()


def unpack(folder):
    """Gives hotspur.exe, in a folder with an awkward name."""
    with open(WINDOWS_BUILD / "cpack.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        tool("cpack", "-B", folder / "package", cwd=WINDOWS_BUILD)
    with zipfile.ZipFile(next((folder / "package").glob("*.zip"))) as archive:
        archive.extractall(folder / "Prögram Files 世")
    return next(folder.glob("Prögram*/*/hotspur.exe"))


class WindowsHotspur(Hotspur):
    """Wine takes only a prefix of its user's own, so it runs as whoever runs the tests."""

    def __init__(self, executable, folder):
        super().__init__(executable, folder, privileged=True)

    def start(self, *arguments, env=None, **options):
        env = {**ENVIRONMENT, **(env or {})}
        return super().start(*arguments, env=env, prefix=wine(), **options)

    def other(self, executable):
        """Starts any Windows program in the same way."""
        return WindowsHotspur(executable, self.folder)
