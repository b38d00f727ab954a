"""Fixtures for the tests that run the real executable on real programs."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import ITT, Hotspur, Workloads

SECOND_TRY_LIMIT = 3
# In pytest's "E" lines: a sanitizer's report, or death by SIGILL, SIGABRT, SIGBUS or SIGSEGV.
CRASH = re.compile(r"^E .*(Sanitizer:|runtime error:|(-4|-6|-7|-11) == )", re.MULTILINE)


def open_folder():
    """A temporary folder that an ordinary user can use too."""
    folder = Path(tempfile.mkdtemp(prefix="hotspur-test-"))
    folder.chmod(0o777)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def shared_folder():
    yield from open_folder()


@pytest.fixture
def folder():
    yield from open_folder()


@pytest.fixture(scope="session")
def workloads(shared_folder):
    return Workloads(shared_folder)


@pytest.fixture(scope="session")
def executable(shared_folder):
    return Hotspur.install(shared_folder / "install")


@pytest.fixture
def hotspur(executable, folder, request):
    """hotspur as an ordinary user runs it, in an empty folder."""
    return Hotspur(executable, folder, collector=getattr(request, "param", None))


@pytest.fixture(scope="session")
def itt():
    """The compiler's arguments for a program that uses Intel's own ITT stub."""
    if not (ITT / "lib" / "libittnotify.a").exists():
        pytest.skip(
            "needs conda-forge's ittapi-static, which ./test installs if it finds micromamba"
        )
    return (f"-I{ITT / 'include'}", ITT / "lib" / "libittnotify.a", "-pthread")


def pytest_terminal_summary(terminalreporter):
    """Lists the failures for ./test to try again, if they are few and none is a crash."""
    reports = [r for kind in ["failed", "error"] for r in terminalreporter.stats.get(kind, [])]
    path = os.environ.get("HOTSPUR_SECOND_TRY")
    if path and len(reports) <= SECOND_TRY_LIMIT:
        if not any(CRASH.search(report.longreprtext) for report in reports):
            Path(path).write_text("".join(f"{report.nodeid}\n" for report in reports))
