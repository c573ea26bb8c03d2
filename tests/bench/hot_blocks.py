"""Times `tandem hot-blocks` beside `grep -r` on a tree of real dumps. Use a Release build of the driver.

    python3 tests/bench/hot_blocks.py build/release/bin/tandem [--compiler clang++] [--megabytes 1000]
"""

import argparse
import os
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "pgo"
GCC_FLAGS = ["-fprofile-use", "-fdump-ipa-profile-blocks-details-lineno",
             "-fdump-tree-optimized-blocks-details-lineno"]
CLANG_FLAGS = ["-fprofile-use=tiny.profdata", "-gline-tables-only", "-fno-discard-value-names", "-mllvm",
               "-pgo-view-raw-counts=text", "-mllvm", "-print-after=pgo-instr-use",
               "-fsave-optimization-record",
               "-foptimization-record-passes=asm-printer"]


def make_dumps(folder: Path, compiler: str) -> list[Path]:
    """The dumps of a profile-guided build of the example."""
    def run(*argv: str) -> bytes:
        return subprocess.run(argv, cwd=folder, check=True, capture_output=True).stderr

    sources = sorted(EXAMPLE.glob("*.cpp"))
    run(compiler, "-O2", "-std=c++17", "-fprofile-generate", "-c", *map(str, sources))
    run(compiler, "-fprofile-generate", *(f"{source.stem}.o" for source in sources))
    run("./a.out", str(EXAMPLE / "scripts" / "sorting.tiny"))
    clang = "clang" in compiler
    if clang:
        run("llvm-profdata", "merge", "-o", "tiny.profdata", *map(str, folder.glob("*.profraw")))
    for source in sources:
        printed = run(compiler, "-O2", "-std=c++17", *(CLANG_FLAGS if clang else GCC_FLAGS), "-c",
                      str(source))
        if clang:
            (folder / f"{source.stem}.profile").write_bytes(printed)
    return [path for path in folder.iterdir() if path.suffix in (".profile", ".optimized", ".yaml")]


def fill(tree: Path, dumps: list[Path], megabytes: int) -> float:
    """Copies the dumps until the tree is large enough, and returns its size in megabytes."""
    each = sum(path.stat().st_size for path in dumps) / 1e6
    copies = int(megabytes / each) + 1
    for number in range(copies):
        (tree / str(number)).mkdir(parents=True)
        for path in dumps:
            shutil.copy(path, tree / str(number))
    return copies * each


def report(label: str, argv: list[str], cores: set[int], megabytes: float) -> None:
    """Prints the median of three runs, from the page cache."""
    runs: list[tuple[float, resource.struct_rusage]] = []
    for _ in range(3):
        with tempfile.TemporaryFile() as output:  # grep stops at the first match if it writes to /dev/null
            start = time.perf_counter()
            child = subprocess.Popen(argv, stdout=output, preexec_fn=lambda: os.sched_setaffinity(0, cores))
            _, status, usage = os.wait4(child.pid, 0)
            runs.append((time.perf_counter() - start, usage))
        if status != 0:
            raise SystemExit(f"{label} failed")
    seconds, usage = sorted(runs)[1]
    print(f"{label:32}{len(cores)} cores {seconds:6.2f} s {megabytes / seconds:6.0f} MB/s "
          f"{usage.ru_maxrss / 1024:5.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tandem")
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    cores = os.sched_getaffinity(0)
    with tempfile.TemporaryDirectory() as name:
        tree = Path(name, "tree")
        size = fill(tree, make_dumps(Path(name), arguments.compiler), arguments.megabytes)
        print(f"{size:.0f} MB of {arguments.compiler} dumps")
        for cutoff, allowed in (100000, {min(cores)}), (100000, cores), (1, cores):
            report(f"hot-blocks --cutoff {cutoff}", [arguments.tandem, "hot-blocks", "--data-dir", str(tree),
                                                     "--cutoff", str(cutoff), "--output-dir", name], allowed,
                   size)
        report("grep -r", ["grep", "-rE", "basic block .* count|  BB: |^Hotness", str(tree)], {min(cores)},
               size)


if __name__ == "__main__":
    main()
