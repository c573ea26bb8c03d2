"""What a device costs: the time that a round takes beyond the programs' own, and how far a 5 ms program's
change is from the local figure. It starts the tests' servers, so it needs root and their packages.

    pytest-3 -qs tests/bench/devices.py [-k ssh]

Set TANDEM_TEST_BUILD to a Release build folder.
"""

import statistics
import time

import pytest

from driver import by_case, line, load, run, tandem

pytest_plugins = ["device_servers"]

ROUNDS = 100

# Works until the monotonic clock has moved on by so many microseconds, so that only the measuring is in doubt.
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


@pytest.fixture(scope="module")
def spin(tmp_path_factory):
    path = tmp_path_factory.mktemp("spin") / "spin"
    run("cc", "-O2", "-o", path, "-xc", "-", input=SPIN)
    return path


def compare(spin, rounds, options, env):
    """Returns the row of results, and the seconds that the driver took."""
    started = time.monotonic()
    tandem("compare", "--report-only", "--schedule", "turns", "--rounds", rounds, "--json", spin.with_name("out"),
           *options, line(spin, 4500), line(spin, 5000), env=env)
    return by_case(load(spin.with_name("out")))["spin"], time.monotonic() - started


def report(place, spin, options, env):
    compare(spin, 1, options, env)
    fixed = statistics.median(compare(spin, 1, options, env)[1] for _ in range(3))
    row, seconds = compare(spin, ROUNDS + 1, options, env)
    beyond = (seconds - fixed) / ROUNDS - (row["old_value"] + row["new_value"]) / 1e9
    print(f"\n{place}: {row['old_value'] / 1e6:.2f} ms -> {row['new_value'] / 1e6:.2f} ms, {row['change']:+.1%};"
          f" {beyond * 1e3:.1f} ms a round beyond the programs; {fixed:.2f} s for a comparison of one round")
    assert row["rounds"] == ROUNDS + 1


def test_local(spin):
    report("local", spin, [], {})


@pytest.mark.parametrize("kind, helper", [("ssh", "cc"), ("ssh", "none"), ("adb", "cc"), ("slurm", "cc")])
def test_device(request, spin, kind, helper):
    device = request.getfixturevalue(f"{kind}_device")
    report(kind + (" with only a shell" if helper == "none" else ""), spin, ["--device", device.url],
           device.env | {"TANDEM_DEVICE_CC": helper})
