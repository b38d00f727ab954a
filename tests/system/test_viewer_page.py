"""Runs the browser tests in ui/tests."""

import os
import subprocess

import pytest

from harness import BUILD, ROOT, is_sanitized


def test_the_page_in_chromium():
    if is_sanitized():
        pytest.skip("the page is the same in every build, so the plain one tests it")
    done = subprocess.run(
        ["npm", "test"],
        cwd=ROOT / "ui",
        env={**os.environ, "HOTSPUR_BUILD": str(BUILD)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stdout
