"""Runs the built driver the way a user does."""

import functools
import json
import os
import shlex
import subprocess
import tempfile
import uuid
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TANDEM_TEST_BUILD", SOURCE / "build" / "dev"))
BACKEND = os.environ.get("TANDEM_TEST_BACKEND", "linux")
SUFFIX = ".exe" if BACKEND == "windows" else ""
WINE = os.environ.get("TANDEM_TEST_EMULATOR", "").split()
TANDEM = BUILD / "bin" / f"tandem{SUFFIX}"
DATA = SOURCE / "tests" / "data"
SANITIZED = TANDEM.exists() and b"libasan" in TANDEM.read_bytes()


@functools.cache
def lock_folder():
    return tempfile.TemporaryDirectory(prefix="tandem-locks-")


def environment(**extra):
    """The caller's environment without anything that steers Tandem or git."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("TANDEM_", "GIT_", "GITHUB_"))}
    # A lock of its own, so that tests can run side by side.
    kept["TANDEM_LOCK"] = str(Path(lock_folder().name) / uuid.uuid4().hex)
    return kept | {k: str(v) for k, v in extra.items()}


def run(*argv, status=0, env=None, timeout=900, **options):
    """Runs a program and checks its exit status, unless `status` is None."""
    done = subprocess.run([str(word) for word in argv], capture_output=True, encoding="utf-8", errors="replace",
                          env=environment(**(env or {})), timeout=timeout, **options)
    assert status is None or done.returncode == status, (
        f"{line(*argv)} exited with {done.returncode}, not {status}\n{done.stdout}\n{done.stderr}")
    return done


def tandem(*arguments, **options):
    return run(*WINE, TANDEM, *arguments, **options)


def line(*words):
    """One command line, as `tandem compare` takes it."""
    return shlex.join(str(word) for word in words)


def load(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def by_case(results, metric="time"):
    """The comparisons of one metric, keyed by case name."""
    return {row["case"]: row for row in results["comparisons"] if row["metric"] == metric}


def script(path, text):
    """Writes an executable file and returns its path."""
    path.write_text(text, encoding="utf-8")
    path.chmod(0o755)
    return path
