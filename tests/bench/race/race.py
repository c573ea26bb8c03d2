"""Races Tandem against its peers and prints Markdown tables. run.sh sets it up."""

import argparse
import dataclasses
import os
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import contestants
from contestants import TANDEM, Verdicts
from track import Heat, build, neighbour

Contestant = Callable[[Heat], Verdicts]


def table(title: str, *columns: str) -> None:
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def race(title: str, heat: Heat, busy: bool, field: list[tuple[str, Contestant, int]]) -> None:
    """A third of the cases are slower, and a different third in each run."""
    table(f"{title}, T = {heat.percent}%, {'busy' if busy else 'quiet'}", "Contestant", "Median time", "Mean time",
          "Runs all right", "False regressions", "False improvements", "Misses", "Undecided")
    with neighbour(busy):
        for name, contestant, runs in field:
            times, right, wrong = [], 0, Counter[str]()
            for run in range(runs):
                planted = dataclasses.replace(heat, slower=heat.slower or heat.cases[run % 3::3])
                started = time.monotonic()
                verdicts = contestant(planted)
                times.append(time.monotonic() - started)
                faults = ["undecided" if verdicts[case] == "inconclusive" else "miss" if case in planted.slower
                          else verdicts[case] for case in heat.cases
                          if verdicts[case] != ("regressed" if case in planted.slower else "unchanged")]
                right += not faults
                wrong.update(faults)
            if runs:
                row(name, f"{statistics.median(times):.2f} s", f"{statistics.mean(times):.2f} s", f"{right} of {runs}",
                    wrong["regressed"], wrong["improved"], wrong["miss"], wrong["undecided"])


def micro_field(runs: int, peer_runs: int, slow_peer: bool = True) -> list[tuple[str, Contestant, int]]:
    return [("Tandem", contestants.tandem_on_suite, runs),
            ("compare.py", contestants.compare_py, peer_runs if slow_peer else 0),
            ("five plus five", contestants.five_plus_five, 2 * peer_runs),
            ("rerun minima", contestants.rerun_minima, 5 * peer_runs)]


def race_micro(heat: Heat, runs: int, peer_runs: int) -> None:
    for busy in (False, True):
        race("Microbenchmarks", heat, busy, micro_field(runs, peer_runs))
    # compare.py takes the same time at any threshold.
    for busy in (False, True):
        race("Microbenchmarks", dataclasses.replace(heat, percent=2), busy, micro_field(2 * runs, peer_runs, False))


def race_itself(heat: Heat, runs: int, _: int) -> None:
    table("The microbenchmarks against a copy of themselves, T = 5%", "Machine", "Runs", "Red runs", "Verdicts")
    for busy in (False, True):
        with neighbour(busy):
            found = [list(contestants.tandem_on_suite(heat).values()) for _ in range(5 * runs)]
        row("busy" if busy else "quiet", len(found), sum("regressed" in verdicts for verdicts in found),
            dict(Counter(verdict for verdicts in found for verdict in verdicts)))


def race_programs(heat: Heat, runs: int, peer_runs: int) -> None:
    def field(share: int) -> list[tuple[str, Contestant, int]]:
        return [("Tandem", contestants.tandem_on_programs, max(runs // share, 1)),
                ("hyperfine", contestants.hyperfine, peer_runs)]
    race("Whole programs", heat, False, field(1))
    race("Whole programs", heat, True, field(10))
    hashing = dataclasses.replace(heat, cases=["hash"], slower=["hash"], percent=1)
    race("A compute-bound program", hashing, False, field(2))


def race_hidden(heat: Heat, runs: int, _: int) -> None:
    table("Changes that sharing a cache could hide, T = 5%", "Change", "Median estimate", "Verdicts")
    for name, old, new in (("computation in a cache-bound program", "4096 600000 0", "4096 600000 2500000"),
                           ("a working set of 768 KiB, from 384", "384 5000000 0", "768 5000000 0")):
        rows = [contestants.tandem(heat, f"{heat.old} {old}", f"{heat.new} {new}")[0]
                for _ in range(max(runs // 4, 1))]
        change = statistics.median(r["change"] for r in rows)
        row(name, f"{100 * change:+.0f}%", dict(Counter(r["verdict"] for r in rows)))


def race_overhead(*_: object) -> None:
    table("2,000 runs of /bin/true, median of 5", "Contestant", "Time for each run")
    commands = {"Tandem": [TANDEM, "compare", "--rounds", "1000", "--report-only", "/bin/true", "/bin/true"],
                "hyperfine -N": ["hyperfine", "-N", "--style", "none", "--runs", "2000", "/bin/true"]}
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _run in range(5):
        for name, command in commands.items():
            started = time.monotonic()
            subprocess.run(command, check=True, capture_output=True)
            times[name].append(time.monotonic() - started)
    for name, seconds in times.items():
        row(name, f"{statistics.median(seconds) * 500:.0f} us")


def race_scaling(heat: Heat, *_: int) -> None:
    """The cases only print a number, so that all the time and memory are the driver's."""
    table("Large suites, 16 rounds", "Cases", "The driver's CPU time", "Peak memory")
    for count in (2000, 20000):
        listing, usage = heat.old.with_name("listing"), heat.old.with_name("usage")
        listing.write_text("".join(f"case c{i} 100\n" for i in range(count)))
        heat.run("time", "-q", "-o", usage, "-f", "%U %S %M", TANDEM, "compare", "--harness", "regex", "--score",
                 r"t:ms=case (?<name>\w+) (\d+)", "--json", contestants.scratch(heat), *[f"cat {listing}"] * 2)
        user, system, kilobytes = map(float, usage.read_text().split())
        row(count, f"{user + system:.2f} s", f"{kilobytes / 1024:.0f} MB")


def record_traces(heat: Heat, *_: int) -> None:
    """Rewrites the times of identical runs that the calibration replays."""
    for busy in (False, True):
        with neighbour(busy):
            rows = contestants.tandem(heat, "--harness", "google-benchmark", "--filter", "^(format|chase_256K)$",
                                      "--schedule", "turns", "--rounds", "700", heat.old, heat.new)
        for found in rows:
            raw = found["raw_rounds"]
            times = [time for old, new, old_first in zip(raw["old"], raw["new"], raw["old_first"])
                     for time in ((old, new) if old_first else (new, old))]
            trace = Path(__file__).parents[2] / "data" / "traces" / f"{found['case']}-{'busy' if busy else 'quiet'}.txt"
            trace.write_text("".join(f"{time:.0f}\n" for time in times))


EVENTS: dict[str, tuple[str, Callable[[Heat, int, int], None]]] = {
    "micro": ("micro", race_micro), "itself": ("micro", race_itself),
    "programs": ("program", race_programs), "hidden": ("program", race_hidden),
    "overhead": ("program", race_overhead), "scaling": ("micro", race_scaling), "traces": ("micro", record_traces)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--event", action="append", choices=EVENTS, help="default: all but traces")
    parser.add_argument("--runs", type=int, default=20, help="of Tandem, in each race")
    parser.add_argument("--peer-runs", type=int, default=1, help="of the slowest peers; quick ones get more")
    options = parser.parse_args()
    events = [EVENTS[name] for name in options.event or list(EVENTS)[:-1]]
    with tempfile.TemporaryDirectory() as folder:
        heats = {}
        for program in {program for program, _ in events}:
            old, new = build(program, Path(folder))
            listing = ["--benchmark_list_tests"] if program == "micro" else []
            cases = subprocess.run([old, *listing], check=True, capture_output=True, text=True).stdout.split()
            heats[program] = Heat(old, new, cases, [], 5)
        print(f"{len(os.sched_getaffinity(0))} cores, {os.uname().sysname} {os.uname().release}")
        for program, event in events:
            event(heats[program], options.runs, options.peer_runs)


if __name__ == "__main__":
    main()
