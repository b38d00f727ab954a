"""The .deb and the tarball are whole, and work far from the checkout."""

import json
import os
import platform
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, Hotspur, is_sanitized, tool
from served import viewing

pytestmark = pytest.mark.skipif(is_sanitized(), reason="a sanitized build is never packaged")

INCLUDE_FOLDER = ROOT / "include"
NOTICES = "share/doc/hotspur/THIRD-PARTY-NOTICES.txt"
C_LIBRARY = {"libc.so.6", "libm.so.6", "ld-linux-x86-64.so.2"}


def pack(generator, pattern, folder):
    """Gives the package, and a place for its files with awkward letters in its name."""
    tool("cpack", "-G", generator, "-B", folder / generator, cwd=BUILD, umask=0o077)
    (folder / generator).chmod(0o755)
    (package,) = (folder / generator).glob(pattern)
    shutil.rmtree(folder / generator / "_CPack_Packages")
    return package, folder / generator / "sömewhere else"


@pytest.fixture(scope="module")
def deb_file(shared_folder):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("needs Debian's packaging tools")
    package, place = pack("DEB", "hotspur_*_amd64.deb", shared_folder)
    tool("dpkg-deb", "--extract", package, place)
    return package, place / "usr"


@pytest.fixture
def deb(deb_file):
    return deb_file[1]


@pytest.fixture(scope="module")
def tarball(shared_folder):
    package, place = pack("TGZ", "hotspur-*-linux-x86_64.tar.gz", shared_folder)
    place.mkdir()
    tool("tar", "-xf", package, "-C", place, "--strip-components=1")
    return place


@pytest.fixture(params=["deb", "tarball"])
def prefix(request):
    return request.getfixturevalue(request.param)


def libraries(executable, **environment):
    """Where the loader finds each library, but for the C library's own."""
    listed = re.findall(
        r"(\S+) => (.*) \(0x", tool("ldd", executable, env=os.environ | environment)
    )
    return {name: Path(path).resolve() for name, path in listed if name not in C_LIBRARY}


@pytest.fixture(scope="module")
def owners(deb_file):
    """The Debian packages of the libraries that hotspur links."""
    patterns = [f"*/x86_64-linux-gnu/{name}" for name in libraries(deb_file[1] / "bin" / "hotspur")]
    found = {line.split(":")[0] for line in tool("dpkg-query", "--search", *patterns).splitlines()}
    assert found
    return found


def test_it_records_an_itt_program_and_serves_the_viewer(prefix, folder, workloads, itt):
    (folder / "linked").symlink_to(prefix / "bin" / "hotspur")
    program = workloads.build("annotations/itt_calls.c", *itt)
    result = Hotspur(folder / "linked", folder).record(program, "nested")
    assert "physics_work" in result.times("--filter", "task=Physics")
    with viewing(result) as server:
        assert "app.js" in server.fetch(f"/?token={server.token}").body
        assert "Includes Preact" in server.fetch("/app.js").body
        tasks = {row["task"] for row in server.ask("report", view="tasks")["rows"]}
        assert tasks == {"Update", "Physics", "Collide", "Render"}


def test_it_holds_every_part(prefix):
    for header in INCLUDE_FOLDER.rglob("*.h"):
        installed = prefix / "include" / header.relative_to(INCLUDE_FOLDER)
        assert installed.read_bytes() == header.read_bytes()
    assert (prefix / "share/bash-completion/completions/hotspur").exists()
    zsh_folder = "vendor-completions" if prefix.name == "usr" else "site-functions"
    assert (prefix / "share/zsh" / zsh_folder / "_hotspur").exists()
    found = tool(shutil.which("man"), "--where", "hotspur", env={"PATH": f"{prefix}/bin"})
    assert found.startswith(f"{prefix}/share/man/man1/hotspur.1")

    for binary in ["bin/hotspur", "lib/hotspur/libhotspur-agent.so"]:
        assert not re.search(r"\.symtab|\.debug_", tool("readelf", "-SW", prefix / binary))
        assert str(BUILD).encode() not in (prefix / binary).read_bytes()
    assert all(path.stat().st_mode & 0o026 == 0o004 for path in prefix.rglob("*"))


def test_the_installed_manual_has_every_page_that_it_links(tarball):
    pages = list((tarball / "share/doc/hotspur").rglob("*.md"))
    assert len(pages) > len(list((ROOT / "docs").glob("*.md")))
    for page in pages:
        for target in re.findall(r"\]\(([\w./-]+\.(?:md|png)|LICENSE)[#)]", page.read_text()):
            assert (page.parent / target).exists(), page.name


def test_the_deb_depends_on_the_libraries_that_it_links(deb_file, owners):
    package, prefix = deb_file
    depends = tool("dpkg-deb", "--field", package, "Depends")
    assert {entry.split()[0] for entry in depends.split(",")} == owners | {"libc6"}
    assert os.listdir(prefix / "lib" / "hotspur") == ["libhotspur-agent.so"]
    assert (ROOT / "LICENSE").read_text() in (prefix / "share/doc/hotspur/copyright").read_text()


def test_the_tarball_needs_only_the_c_library(tarball):
    found = libraries(tarball / "bin" / "hotspur", LD_LIBRARY_PATH="/usr/lib/x86_64-linux-gnu")
    assert {path.parent for path in found.values()} == {(tarball / "lib" / "hotspur").resolve()}
    assert not libraries(tarball / "lib" / "hotspur" / "libhotspur-agent.so")


def test_the_tarball_needs_no_newer_c_library_than_the_manual_says(tarball):
    if platform.libc_ver() != ("glibc", "2.36"):
        pytest.skip("the manual speaks of a build on Debian 12")
    needs = tool("objdump", "-p", tarball / "bin" / "hotspur", *(tarball / "lib/hotspur").iterdir())
    newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs)))
    assert f"glibc 2.{newest} or later" in (ROOT / "docs" / "installing.md").read_text()


def test_the_notices_hold_the_terms_of_all_that_is_linked_or_bundled(prefix, owners):
    notices = (prefix / NOTICES).read_text()
    assert "were not found" not in notices
    listed = re.findall(r"(?m)^build .*", (ROOT / "scripts" / "packages.txt").read_text())
    for package in [*owners, *re.findall(r"\bz?lib\S+-dev", " ".join(listed))]:
        assert Path("/usr/share/doc", package, "copyright").read_text() in notices, package
    for licence in set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notices)):
        assert Path(licence).read_text() in notices, licence

    bundled = set(json.loads((ROOT / "ui" / "package.json").read_text())["dependencies"])
    for package in bundled - {"esbuild"}:
        licence = BUILD / "ui" / "packages" / "node_modules" / package / "LICENSE"
        assert licence.read_text() in notices, package
