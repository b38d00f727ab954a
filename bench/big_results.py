"""Made-up results of any size, from big_result.c."""

from harness import ROOT, Bench

LAYERS = ["query", "profile", "analysis", "isa", "store", "base"]
SYSTEM_LIBRARIES = ["-lZydis", "-lzstd", "-ldeflate", "-lm"]


def make_result(bench: Bench, name: str, sample_count: int, stack_count: int, *more: str) -> None:
    writer = bench.folder / "big_result"
    if not writer.exists():
        libraries = [ROOT / "build" / f"libhotspur_{layer}.a" for layer in LAYERS]
        flags = ["-I", ROOT / "src", "-D_GNU_SOURCE", *libraries, *SYSTEM_LIBRARIES]
        bench.build("bench/big_result.c", *map(str, flags))
    bench.run(writer, name, str(sample_count), str(stack_count), *more)
