"""What the contestants race on: the programs, the planted changes and the noisy neighbour."""

import contextlib
import multiprocessing
import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Heat:
    """Old and new copies of a program, in which the cases named `slower` do twice the threshold more work."""

    old: Path
    new: Path
    cases: list[str]
    slower: list[str]
    percent: int

    @property
    def threshold(self) -> float:
        return self.percent / 100

    def run(self, *argv: str | Path) -> str:
        planted = {"RACE_SLOWER": ",".join(self.slower), "RACE_PERCENT": str(2 * self.percent)}
        done = subprocess.run(argv, env=os.environ | planted, capture_output=True, text=True)
        if done.returncode > 1:
            raise RuntimeError(f"{argv} exited with {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout


def build(name: str, folder: Path) -> tuple[Path, Path]:
    """Two files, as two builds would be, so that each has its own pages in memory."""
    old, new = folder / f"{name}-old", folder / f"{name}-new"
    source = Path(__file__).with_name(f"{name}.cpp")
    libraries = ["-lbenchmark"] if name == "micro" else []
    subprocess.run(["c++", "-std=c++20", "-O2", source, "-o", old, *libraries], check=True)
    shutil.copy(old, new)
    return old, new


def disturb(seed: int) -> None:
    """Copies 32 MB around for 20 to 300 ms, rests as long, and so on."""
    chance = random.Random(seed)
    memory = bytearray(32 << 20)
    while True:
        until = time.monotonic() + chance.uniform(0.02, 0.3)
        while time.monotonic() < until:
            memory[:16 << 20] = memoryview(memory)[16 << 20:]
        time.sleep(chance.uniform(0.02, 0.3))


@contextlib.contextmanager
def neighbour(busy: bool) -> Iterator[None]:
    """One bursty process for each core, free to run on any of them."""
    count = len(os.sched_getaffinity(0)) if busy else 0
    processes = [multiprocessing.Process(target=disturb, args=(seed,), daemon=True) for seed in range(count)]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.join()
