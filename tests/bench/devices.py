"""What a device costs: the time that a round takes beyond the programs' own, and how far a 5 ms program's
change is from the local figure. The device must be able to run what this machine's cc builds.

    python3 tests/bench/devices.py build/release/bin/tandem ssh://localhost [--rounds 100]
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

# Works until the clock has moved on by so many microseconds, so that only the measuring is in doubt.
SPIN = """
#include <stdlib.h>
#include <time.h>
static long long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000LL + t.tv_nsec / 1000;
}
int main(int argc, char** argv) {
  for (const long long end = now() + atoi(argv[1]); now() < end;) {}
}
"""


def compare(command: list[str], folder: Path, rounds: int) -> tuple[dict[str, Any], float]:
    """Returns the row of results, and the seconds that the driver took."""
    started = time.monotonic()
    subprocess.run([*command, "--report-only", "--schedule", "turns", "--rounds", str(rounds),
                    "--json", "out", "./spin 4500", "./spin 5000"],
                   cwd=folder, check=True, stdout=subprocess.DEVNULL)
    seconds = time.monotonic() - started
    rows = json.loads((folder / "out").read_text(encoding="utf-8"))["comparisons"]
    return next(row for row in rows if row["metric"] == "time"), seconds


def report(place: str, command: list[str], folder: Path, rounds: int) -> None:
    compare(command, folder, 1)  # sends the program and the helper
    fixed = statistics.median(compare(command, folder, 1)[1] for _ in range(3))
    row, seconds = compare(command, folder, rounds + 1)
    beyond = (seconds - fixed) / rounds - (row["old_value"] + row["new_value"]) / 1e9
    print(f"{place}: {row['old_value'] / 1e6:.2f} ms -> {row['new_value'] / 1e6:.2f} ms,"
          f" {row['change']:+.1%}; {beyond * 1e3:.1f} ms a round beyond the programs;"
          f" {fixed:.2f} s for a comparison of one round")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tandem", type=Path)
    parser.add_argument("urls", nargs="+")
    parser.add_argument("--rounds", type=int, default=100)
    arguments = parser.parse_args()
    command = [str(arguments.tandem.resolve()), "compare"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-O2", "-o", "spin", "-xc", "-"], input=SPIN, text=True, cwd=folder, check=True)
        report("local", command, Path(folder), arguments.rounds)
        for url in arguments.urls:
            report(url, [*command, "--device", url], Path(folder), arguments.rounds)


if __name__ == "__main__":
    main()
