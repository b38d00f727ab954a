"""The pages lead where they say, and ARCHITECTURE.md matches the folders."""

import re
from pathlib import Path

import pytest

from harness import ROOT, WORKLOADS, tool

ARCHITECTURE = ROOT / "ARCHITECTURE.md"
PAGES = [ROOT / "README.md", ARCHITECTURE, *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """The file and the anchor of each link within the repository."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def in_repository(name):
    """Pages leave out the src/ of a layer."""
    return ROOT / "src" / name if (ROOT / "src" / Path(name).parts[0]).is_dir() else ROOT / name


def named_paths(page):
    """What stands in backticks and starts with a layer or a folder of the repository."""
    names = re.findall(r"`([\w.]+/[\w./-]*)`", prose(page))
    tops = {path.name for path in [*ROOT.glob("[!.]*"), *(ROOT / "src").iterdir()]}
    names = [name for name in names if name.split("/")[0] in {*tops, ".ci"}]
    return {in_repository(name) for name in names if not re.search("^build|NAME", name)}


def tracked_folders():
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return {(ROOT / name).parent for name in tool("git", "ls-files", cwd=ROOT).splitlines()}


def test_every_link_leads_to_a_file_and_a_heading():
    dead = [
        f"{page.name}: {path.name}#{anchor}"
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not dead


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {path for path, _ in links(PAGES[0])}


def test_every_file_that_a_page_names_is_there():
    gone = [
        f"{page.name}: {path.relative_to(ROOT)}"
        for page in PAGES
        for path in named_paths(page)
        if not path.exists()
    ]
    assert not gone


def test_the_architecture_page_names_every_folder():
    named = named_paths(ARCHITECTURE) | {ROOT, ROOT / "tests", ROOT / "ui" / "src"}
    folders = {folder for folder in tracked_folders() if WORKLOADS not in folder.parents}
    assert ROOT / "src" / "base" in folders
    assert not sorted(str(folder.relative_to(ROOT)) for folder in folders - named)
