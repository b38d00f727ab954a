"""What ./test needs of pytest. Only a file here is also loaded where the workers report to."""

import os
import re
from pathlib import Path

SECOND_TRY_LIMIT = 3
# In pytest's "E" lines: a sanitizer's report, or death by SIGILL, SIGABRT, SIGBUS or SIGSEGV.
CRASH = re.compile(r"^E .*(Sanitizer:|runtime error:|(-4|-6|-7|-11) == )", re.MULTILINE)


def pytest_terminal_summary(terminalreporter):
    """Lists the failures for ./test to try again, if they are few and none is a crash."""
    reports = [r for kind in ["failed", "error"] for r in terminalreporter.stats.get(kind, [])]
    path = os.environ.get("HOTSPUR_SECOND_TRY")
    if path and len(reports) <= SECOND_TRY_LIMIT:
        if not any(CRASH.search(report.longreprtext) for report in reports):
            Path(path).write_text("".join(f"{report.nodeid}\n" for report in reports))
