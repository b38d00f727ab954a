"""Made-up results of any size, from big_result.c."""

from harness import ROOT, Bench


def make_result(bench: Bench, name: str, sample_count: int, stack_count: int, *more: str) -> None:
    writer = bench.folder / "big_result"
    if not writer.exists():
        libraries = [ROOT / "build" / f"libhotspur_{layer}.a" for layer in ("store", "base")]
        flags = ["-I", ROOT / "src", "-D_GNU_SOURCE", *libraries, "-lzstd", "-ldeflate", "-lm"]
        bench.build("bench/big_result.c", *map(str, flags))
    bench.run(writer, name, str(sample_count), str(stack_count), *more)
