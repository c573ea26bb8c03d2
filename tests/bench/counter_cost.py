"""Measures what a perf counter adds to each launch: counter_cost.py TANDEM

The launches are of `true`, so that the cost stands out from the noise in a real program's time.
"""

import statistics
import subprocess
import sys
import time

ROUNDS = 300
REPEATS = 9
RUN_SECONDS = 0.01


def seconds_per_launch(tandem: str, metric: str) -> float:
    started = time.perf_counter()
    subprocess.run([tandem, "compare", "--quiet", "--report-only", "--schedule", "turns",
                    "--rounds", str(ROUNDS), "--metric", metric, "true", "true"], check=True)
    return (time.perf_counter() - started) / (2 * ROUNDS)


def main() -> None:
    tandem = sys.argv[1]
    # Only migrations need a perf event; the other software counters come with wait4 in every run.
    pairs = [(seconds_per_launch(tandem, "context-switches"), seconds_per_launch(tandem, "cpu-migrations"))
             for _ in range(REPEATS)]
    added = sorted(counted - plain for plain, counted in pairs)
    median = statistics.median(added)
    print(f"a launch takes {statistics.median(plain for plain, _ in pairs) * 1e6:.0f} us; the counter adds "
          f"{median * 1e6:.0f} us (from {added[0] * 1e6:.0f} to {added[-1] * 1e6:.0f}), "
          f"{median / RUN_SECONDS:.1%} of a {RUN_SECONDS * 1e3:.0f} ms run")


if __name__ == "__main__":
    main()
