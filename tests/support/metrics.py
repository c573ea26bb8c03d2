"""Programs with known costs, and a comparison of them, for the tests of metrics and of explain."""

import atexit
import functools
import os
import shutil
from pathlib import Path

import pytest
from driver import BUILD, SOURCE, line, load, run, tandem

SOURCES = SOURCE / "tests" / "metrics"
TOOLS = Path(os.environ.get("TANDEM_TEST_TOOLS", "/nonexistent"))

needs_valgrind = pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")


@functools.cache
def compiled(name, compiler, source, *flags):
    """Compiles a program once for each run of a test file."""
    program = BUILD / "tests" / "metrics" / f"{name}-{os.getpid()}"
    program.parent.mkdir(parents=True, exist_ok=True)
    run(compiler, "-O1", SOURCES / source, "-o", program, *flags)
    atexit.register(program.unlink)
    return program


def work(*arguments):
    return line(compiled("work", "gcc", "work.c", "-g"), *arguments)


def loops(steps, version="system"):
    """Google Benchmark: the system's, or a recent one that can fix the number of iterations."""
    flags = ["-g"]
    if version != "system":
        if not (TOOLS / "lib" / "libbenchmark.so").exists():
            pytest.skip("TANDEM_TEST_TOOLS has no recent Google Benchmark")
        flags += [f"-I{TOOLS}/include", f"-L{TOOLS}/lib", f"-Wl,-rpath,{TOOLS}/lib"]
    return line(f"STEPS={steps}", compiled(f"loops-{version}", "g++", "loops.cpp", *flags, "-lbenchmark"))


def counters(mode):
    """An environment in which the processor's counters behave as counter_shim.c describes."""
    shim = compiled("shim", "gcc", "counter_shim.c", "-shared", "-fPIC", "-ldl")
    return {"LD_PRELOAD": shim, "FAKE_COUNTERS": mode, "ASAN_OPTIONS": "verify_asan_link_order=0"}


class Compared:
    """One run of the driver, with its results."""

    def __init__(self, folder, *arguments, command="compare", status=0, env=None):
        path = folder / "results.json"
        self.done = tandem(command, "--json", path, *arguments, status=status, cwd=folder, env=env)
        self.text = self.done.stdout
        self.results = load(path)
        self.notes = self.results["benchmarks"][0]["notes"]

    def rows(self, metric):
        return [row for row in self.results["comparisons"] if row["metric"] == metric]

    def row(self, metric, case=None):
        (found,) = [row for row in self.rows(metric) if case in (None, row["case"])]
        return found
