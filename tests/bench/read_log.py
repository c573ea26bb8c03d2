"""Times `tandem read` on a 100 MB log for each harness.

    python3 tests/bench/read_log.py build/release/bin/tandem
"""

import os
import sys
import tempfile
import time
from pathlib import Path

OUTPUTS = Path(__file__).resolve().parents[1] / "data" / "harness"
CHATTER = b"2026-01-05 10:00:00,123 [worker-7] INFO Session {id=4711} answered in 12.5 ms, 3 of 4 done\n"
SCORE = ["--score", r"load:ms=loaded in (\S+) ms", "--failure", "FATAL|panic"]


def write_log(path: Path, results: bytes) -> None:
    """Half the chatter comes after the results, where a reader is still looking for rows."""
    with path.open("wb") as log:
        for part in (results, b""):
            for _ in range(50):
                log.write(CHATTER * (1_000_000 // len(CHATTER)))
            log.write(part)


def main(driver: str) -> None:
    for folder in sorted(path for path in OUTPUTS.iterdir() if path.is_dir()):
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch) / "log"
            write_log(log, max(folder.iterdir()).read_bytes())
            patterns = SCORE if folder.name == "regex" else []
            command = [driver, "read", "--harness", folder.name, *patterns, str(log)]
            silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
            start = time.monotonic()
            _, status, usage = os.wait4(os.posix_spawn(driver, command, os.environ, file_actions=silence), 0)
            if status != 0:
                sys.exit(f"{folder.name} failed")
            seconds = time.monotonic() - start
            print(f"{folder.name:17}{seconds:5.2f} s {usage.ru_maxrss / 1024:4.0f} MiB at most")


if __name__ == "__main__":
    main(sys.argv[1])
