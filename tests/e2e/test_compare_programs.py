"""`tandem compare` on whole programs. Every planted change is several times the size of any noise."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from driver import SANITIZED, TANDEM, environment, load, run, tandem
from scripted import compare, compare_programs, program, suite
from terminal import Terminal

PATIENT = ("--budget", 600)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_busy_program_shares_a_core(tmp_path):
    row = compare_programs(tmp_path, program("work", 40), program("work", 100), *PATIENT, status=1)
    assert (row["verdict"], row["schedule"]) == ("regressed", "shared")


@pytest.mark.parametrize("old, new, verdict", [
    (("work", 5), ("work", 5, "nap", 150), "regressed"),
    (("threads", 30), ("nap", 120), "regressed"),
    (("nap", 120), ("threads", 30), "improved"),
    (("child", 3), ("child", 60), "regressed")], ids=["wait", "lost threads", "gained threads", "child"])
def test_what_cpu_time_cannot_see_is_compared_on_wall_time(tmp_path, old, new, verdict):
    row = compare_programs(tmp_path, program(*old), program(*new), *PATIENT, status=int(verdict == "regressed"))
    assert (row["verdict"], row["schedule"]) == (verdict, "turns")


@pytest.mark.parametrize("action", ["hold", "socket"])
def test_programs_that_could_collide_take_turns(tmp_path, action):
    side = program(action, tmp_path / "lock", "work", 40)
    row = compare_programs(tmp_path, side, side, "--rounds", 2)
    assert (row["verdict"], row["schedule"], row["rounds"]) == ("inconclusive", "turns", 2)


def test_a_chosen_core_holds_for_every_run(tmp_path):
    core = max(os.sched_getaffinity(0))
    side = program("cores", tmp_path / "log")
    compare(tmp_path, side, side, "--core", core, "--rounds", 3, "--schedule", "turns")
    assert (tmp_path / "log").read_text().splitlines() == [f"1 {core}"] * 8


def test_a_failure_shows_the_command_and_the_tail_of_its_output(tmp_path):
    done, _ = compare(tmp_path, "true", program("print", 1, "say", "last words", "exit", 7), status=3)
    assert "exited with status 7" in done.stdout and "last words" in done.stdout and "exit 7" in done.stdout


def test_a_mistyped_old_program_is_no_pass(tmp_path):
    row = compare_programs(tmp_path, "./no-such-program", "true", status=3)
    assert "could not be started" in row["failure"]["message"]


@pytest.mark.parametrize("action, options, said", [("crash-fourth", (), "SIGABRT"),
                                                   ("hang-fourth", ("--timeout", 3), "timed out")])
def test_a_fault_in_a_late_round_is_an_error(tmp_path, action, options, said):
    row = compare_programs(tmp_path, "true", program(action, tmp_path / "count"), *options, status=3)
    assert "round 3" in row["failure"]["message"] and said in row["failure"]["message"]


def test_the_budget_is_hard_and_kills_grandchildren(tmp_path):
    row = compare_programs(tmp_path, "true", program("daemon", tmp_path / "pids", "nap", 600000), "--budget", 3,
                           status=3)
    assert "budget" in row["failure"]["message"]
    assert not is_running(int((tmp_path / "pids").read_text()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_partial_file(tmp_path, number):
    pids = tmp_path / "pids"
    out = tmp_path / "out"
    driver = subprocess.Popen([TANDEM, "compare", "--json", out / "r.json", "true",
                               program("daemon", pids, "nap", 600000)], env=environment(TMPDIR=tmp_path))
    wait_until(lambda: pids.exists() and pids.read_text().endswith("\n"))
    driver.send_signal(number)
    assert driver.wait() == -number
    wait_until(lambda: not is_running(int(pids.read_text())))
    assert [path.name for path in out.iterdir()] == ([] if number == signal.SIGKILL else ["r.json"])


def test_an_interrupt_keeps_finished_results(tmp_path):
    counter = tmp_path / "counter"
    sides = [suite(("done", "ns", 9000), ("open", "ns", 9000)),
             suite(("done", "ns", 18000), ("open", "noisy", 9000), COUNTER=counter)]
    driver = subprocess.Popen([TANDEM, "compare", "--harness", "google-benchmark", "--budget", "600", "--json",
                               tmp_path / "r.json", "--case-threshold", "open=0.001%", *sides], env=environment())
    wait_until(lambda: counter.exists() and counter.stat().st_size > 80)
    driver.send_signal(signal.SIGINT)
    assert driver.wait() == -signal.SIGINT
    results = load(tmp_path / "r.json")
    assert [row["verdict"] for row in results["comparisons"] if row["gated"]] == ["regressed", "inconclusive"]
    assert results["benchmarks"][0]["interrupted"]


@pytest.mark.skipif(SANITIZED, reason="a sanitizer multiplies memory")
def test_the_driver_stays_small_however_much_is_printed():
    side = program("print", 300)
    driver = subprocess.Popen([TANDEM, "compare", "--rounds", "1", side, side], env=environment())
    _, status, usage = os.wait4(driver.pid, 0)
    assert status == 0 and usage.ru_maxrss < max(30 * 1024, own_peak_kilobytes() + 1024)


def own_peak_kilobytes():
    """A child's peak starts at its parent's."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def on_terminal(**variables):
    with Terminal(TANDEM, "compare", "true", "false", **variables) as terminal:
        terminal.finish()
    return terminal.shown.decode()


def test_colour_and_progress_appear_only_on_a_terminal():
    assert "\x1b[0m" in on_terminal() and "decided" in on_terminal()
    assert "\x1b[0m" not in on_terminal(NO_COLOR="1")
    plain = tandem("compare", "true", "false", status=3)
    assert "\x1b" not in plain.stdout + plain.stderr and plain.stdout.startswith("error")


def test_a_terminal_shows_a_verdict_at_once_and_ctrl_c_puts_the_table_in_its_place(tmp_path):
    sides = [suite(("done", "ns", 9000), ("open", "ns", 9000)),
             suite(("done", "ns", 18000), ("open", "noisy", 9000), COUNTER=tmp_path / "counter")]
    with Terminal(TANDEM, "compare", "--harness", "google-benchmark", "--budget", "600",
                  "--case-threshold", "open=0.001%", *sides, NO_COLOR="1") as terminal:
        terminal.wait_for(rb"regressed +\+100.0% +done.*\nmeasuring .* so far +open.*\n.*1 of 2 decided")
        terminal.process.send_signal(signal.SIGINT)
        status, table = terminal.finish()
    assert status == -signal.SIGINT
    assert table.startswith(b"regressed") and b"interrupted" in table and b"measuring  " not in table


@pytest.mark.skipif(SANITIZED, reason="a sanitizer multiplies memory")
def test_a_gated_peak_is_the_programs_own_even_when_it_is_tiny(tmp_path):
    row = compare_programs(tmp_path, "true", "true", "--metric", "max-rss", "--rounds", 5, "--report-only")
    assert row["new_value"] < 2.5 * 2**20


def test_closed_standard_streams_do_no_harm():
    run("sh", "-c", '"$0" compare --rounds 1 true true <&- >&-', TANDEM)
