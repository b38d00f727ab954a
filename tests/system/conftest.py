"""Fixtures for the tests that run the real executable on real programs."""

import shutil
import tempfile
from pathlib import Path

import pytest

from harness import ITT, Hotspur, Workloads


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
