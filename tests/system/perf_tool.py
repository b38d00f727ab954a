"""Runs the local perf."""

import subprocess

import pytest

from harness import TIMEOUT_S


def recording(*options, output="perf.data"):
    """Without BPF events, perf does not take a further second to end."""
    events = () if "-e" in options else ("-e", "cpu-clock")
    return ["record", "-q", "--no-bpf-event", "-F", "1000", *events, *options, "-o", output, "--"]


def skip_unless_perf_records(hotspur, *options):
    probe = ["perf", *recording("-B", *options, output="/dev/null"), "true"]
    done = subprocess.run(
        probe, capture_output=True, timeout=TIMEOUT_S, **hotspur.process_options()
    )
    if done.returncode:
        pytest.skip(f"this user may not run {' '.join(probe)}")
