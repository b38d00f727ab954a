"""Runs the fuzz targets of a build. `./test --fuzz` calls this; docs/fuzzing.md describes it.
Usage: run.py BUILD_FOLDER [SECONDS [TARGET...]]"""

import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import seeds

# A brief run counts inputs and not seconds, so that it tries the same ones every time.
BRIEF_RUNS = {"result": 600, "http": 600, "filters": 600, "pdb": 600}
USUAL_BRIEF_RUNS = 1500
# Comparisons of addresses would make one run differ from the next.
BRIEF = ["-seed=1", "-use_cmp=0", "-reload=0", "-timeout=60"]
ALWAYS = ["-close_fd_mask=1", "-rss_limit_mb=2048", "-malloc_limit_mb=512", "-len_control=0"]
ALWAYS += ["-print_funcs=0"]
GROWTH_BYTES = 4096


def fuzz(build, target, seconds):
    """Says whether the target came through. A long run keeps its corpus for the next."""
    corpus, found = build / ("corpus" if seconds else "brief") / target, build / "found"
    inputs = sorted((build / "seeds" / target).iterdir())
    if seconds:
        options = [f"-max_total_time={seconds}", "-timeout=10"]
    else:
        options = [*BRIEF, f"-runs={BRIEF_RUNS.get(target, USUAL_BRIEF_RUNS)}"]
        shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(parents=True, exist_ok=True)
    found.mkdir(exist_ok=True)
    options += [
        f"-max_len={max(path.stat().st_size for path in inputs) + GROWTH_BYTES}",
        "-seed_inputs=" + ",".join(f"{target}/{path.name}" for path in inputs),
        f"-artifact_prefix={found / target}-",
    ]
    done = subprocess.run(
        [build / "fuzz", f"--target={target}", *ALWAYS, *options, corpus],
        cwd=build / "seeds",
        env={"PATH": "/usr/bin", "UBSAN_OPTIONS": "print_stacktrace=1"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    log = done.stderr.splitlines()
    if done.returncode:
        print(f"{target} FAILED", *[line for line in log if not re.match(r"#\d", line)], sep="\n")
        return False
    runs, edges = re.findall(r"#(\d+)\s+DONE\s+cov: (\d+)", done.stderr)[0]
    print(f"{target}: {runs} inputs reached {edges} edges", flush=True)
    return True


def main(folder, seconds="0", *targets):
    build, seconds = Path(folder).resolve(), int(seconds)
    known = subprocess.run([build / "fuzz"], capture_output=True, text=True).stdout.split()
    if not known or not set(targets) <= set(known):
        sys.exit(f"The targets are: {' '.join(known)}")
    seeds.make(build / "seeds", records=seconds > 0)
    with ThreadPoolExecutor(1 if seconds else 2) as pool:
        passed = list(pool.map(lambda target: fuzz(build, target, seconds), targets or known))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main(*sys.argv[1:])
