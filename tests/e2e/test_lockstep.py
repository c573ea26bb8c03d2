"""The lockstep schedule on cases that do real work. Every planted change is several times the threshold."""

import contextlib
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest
from driver import SOURCE, TANDEM, by_case, environment, line, load, run, script
from scripted import compare_suites, verdicts, working

ROBUST = ("--threshold", "40%", "--budget", 600)
STEPS = 2000
CALM = ("calm", "spin", STEPS)


def compare(folder, old, new, *options, status=0):
    return compare_suites(folder, old, new, *ROBUST, *options, status=status)


def schedules(rows):
    return {name: row["schedule"] for name, row in rows.items()}


@pytest.mark.parametrize("options", [(), ("--jobs", 1), ("--schedule", "lockstep")], ids=str)
def test_each_kind_of_change_gets_its_verdict(tmp_path, options):
    names = ("slower", "far slower", "faster", "same")
    old, new = (working(*((name, "spin", STEPS * factor) for name, factor in zip(names, factors)))
                for factors in ((2, 1, 5, 1), (5, 50, 2, 1)))
    rows = compare(tmp_path, old, new, *options, status=1)
    assert verdicts(rows) == dict(zip(names, ("regressed", "regressed", "improved", "unchanged")))
    assert set(schedules(rows).values()) == {"lockstep"}


def test_three_sides_keep_in_step(tmp_path):
    compare_suites(tmp_path, *(working(("a", "spin", STEPS * n), CALM) for n in (2, 2, 5)), *ROBUST, status=1)
    rows = [row for row in load(tmp_path / "results.json")["comparisons"] if row["gated"] and row["case"] == "a"]
    assert [(row["verdict"], row["schedule"]) for row in rows] == [("unchanged", "lockstep"), ("regressed", "lockstep")]


def test_sides_that_list_their_cases_in_another_order_are_still_paired_by_name(tmp_path):
    cases = [("a", "spin", STEPS), ("b", "spin", 2 * STEPS), ("c", "spin", 4 * STEPS)]
    assert set(verdicts(compare(tmp_path, working(*cases), working(*reversed(cases)))).values()) == {"unchanged"}


@pytest.mark.parametrize("forced", [(), ("--schedule", "lockstep")], ids=["guarded", "forced"])
@pytest.mark.parametrize("behaviour, steps, said", [
    ("nap", STEPS, "waits"), ("rare-nap", STEPS, "waits"), ("thread", 100 * STEPS, "threads"),
    ("fork", 100 * STEPS, "threads"), ("deaf", 2 * STEPS, "signal"), ("allergic", 5 * STEPS, "failed")])
def test_what_lockstep_cannot_measure_takes_turns_and_is_caught(tmp_path, behaviour, steps, said, forced):
    rows = compare(tmp_path, working(CALM, ("odd", "spin", STEPS)), working(CALM, ("odd", behaviour, steps)), *forced,
                   status=1)
    assert verdicts(rows) == {"calm": "unchanged", "odd": "regressed"}
    assert schedules(rows) == {"calm": "lockstep", "odd": "turns"}
    assert said in rows["odd"]["schedule_reason"] or "waits" in rows["odd"]["schedule_reason"]


def test_blocked_signals_are_seen_where_a_span_ends_only_with_the_report(tmp_path):
    rows = compare(tmp_path, working(("odd", "spin", STEPS)), working(("odd", "deaf", 2 * STEPS)), "--together",
                   status=1)
    assert schedules(rows) == {"odd": "turns"}


@pytest.mark.parametrize("old, new", [("pause", "pause"), ("spin", "clock")])
def test_a_case_that_reads_the_clock_itself_is_measured(tmp_path, old, new):
    rows = compare(tmp_path, working(("odd", old, 4 * STEPS), CALM), working(("odd", new, 10 * STEPS), CALM), status=1)
    assert verdicts(rows) == {"odd": "regressed", "calm": "unchanged"}
    assert "same iterations" not in rows["odd"]["schedule_reason"]


def test_cases_with_declared_threads_alternate_on_wall_time_unless_they_could_collide(tmp_path):
    old, new = (working(("threaded nap", kind, STEPS), ("threaded fork", "fork", STEPS), CALM)
                for kind in ("spin", "nap"))
    rows = compare(tmp_path, old, new, "--rounds", 5, status=1)
    assert schedules(rows) == {"threaded nap/threads:2": "lockstep", "threaded fork/threads:2": "turns",
                               "calm": "lockstep"}
    assert rows["threaded nap/threads:2"]["new_value"] > 4e5


def test_threads_take_slices_together_and_the_other_sides_time_is_left_out(tmp_path):
    old, new = (working(("threaded same", "spin", STEPS), ("threaded slower", "spin", n * STEPS),
                        ("threaded pause", "pause", 20 * n * STEPS)) for n in (2, 5))
    rows = compare(tmp_path, old, new, status=1)
    assert list(verdicts(rows).values()) == ["unchanged", "regressed", "regressed"]
    assert all("400 us at a time" in row["schedule_reason"] for row in rows.values())


def test_more_threads_than_cores_take_slices_too(tmp_path):
    old, new = (working(("crowded same", "spin", STEPS), ("crowded slower", "spin", n * STEPS)) for n in (2, 5))
    rows = compare(tmp_path, old, new, status=1)
    assert list(verdicts(rows).values()) == ["unchanged", "regressed"]
    assert all("us at a time" in row["schedule_reason"] for row in rows.values())


@pytest.mark.parametrize("behaviour", ["block", "back-off"])
def test_the_time_for_which_threads_in_slices_wait_counts(tmp_path, behaviour):
    old, new = (working(("crowded a", kind, STEPS)) for kind in ("spin", behaviour))
    [row] = compare(tmp_path, old, new, "--rounds", 4, status=1).values()
    assert "us at a time" in row["schedule_reason"] and row["change"] > 10


def test_no_thread_starts_before_its_side_has_the_turn(tmp_path):
    side = working(("threaded a", "in-turn", STEPS))
    rows = compare(tmp_path, side, side, "--rounds", 5, "--report-only")
    assert schedules(rows) == {"threaded a/threads:2": "lockstep"}


@pytest.mark.parametrize("behaviour, steps", [("long-nap", 2000 * STEPS), ("deadline", 2000 * STEPS),
                                              ("clock", STEPS), ("deaf-worker", STEPS)])
def test_threads_that_slices_would_mismeasure_alternate_case_by_case(tmp_path, behaviour, steps):
    old, new = (working(("threaded a", "spin", STEPS), ("threaded odd", kind, steps), ("threaded z", "spin", STEPS))
                for kind in ("spin", behaviour))
    rows = compare(tmp_path, old, new, "--rounds", 12, "--report-only")
    assert set(schedules(rows).values()) == {"lockstep"}
    assert ["case by case" in row["schedule_reason"] for row in rows.values()] == [False, True, False]


def test_a_wait_for_a_deadline_is_not_cut_short(tmp_path):
    rows = compare_suites(tmp_path, working(("a", "spin", 200 * STEPS)), working(("a", "deadline", 200 * STEPS)),
                          "--rounds", 3, "--report-only")
    assert rows["a"]["schedule"] == "turns" and "waits" in rows["a"]["schedule_reason"]


def test_one_crash_in_the_survey_is_an_error(tmp_path):
    new = working(CALM, ("odd", "first-crash", STEPS), COUNTER=tmp_path / "counter")
    rows = compare(tmp_path, working(CALM, ("odd", "spin", STEPS)), new, status=3)
    assert verdicts(rows) == {"calm": "unchanged", "odd": "error"}


@pytest.mark.parametrize("options", [(), ("--rounds", 4)], ids=str)
def test_a_rare_cost_is_caught(tmp_path, options):
    rows = compare(tmp_path, working(("a", "spin", STEPS)), working(("a", "rare", STEPS)), *options, status=1)
    assert rows["a"]["verdict"] == "regressed"


def test_two_copies_never_hold_one_lock(tmp_path):
    side = working(CALM, ("locked", "lock", STEPS), LOCK=tmp_path / "lock")
    rows = compare(tmp_path, side, side)
    assert schedules(rows) == {"calm": "lockstep", "locked": "turns"}
    assert set(verdicts(rows).values()) == {"unchanged"}


@pytest.mark.parametrize("name, case", [("odd", "odd"), ("threaded", "threaded/threads:2")])
@pytest.mark.parametrize("behaviour, said", [("crash", "SIGABRT"), ("hang", "timed out")])
def test_a_late_fault_is_an_error_of_its_own_case_and_side(tmp_path, behaviour, said, name, case):
    old, new = (working(CALM, (name, kind, STEPS), ("last", "spin", STEPS), COUNTER=tmp_path / "counter")
                for kind in ("spin", behaviour))
    rows = compare(tmp_path, old, new, "--schedule", "lockstep", "--timeout", 3, status=3)
    assert verdicts(rows) == {"calm": "unchanged", case: "error", "last": "unchanged"}
    assert rows[case]["failure"]["message"].startswith("new") and said in rows[case]["failure"]["message"]


@pytest.mark.parametrize("behaviour", ["look-up", "need"])
def test_a_case_that_depends_on_an_earlier_one_is_found_and_can_be_reproduced(tmp_path, behaviour):
    old, new = (working(("fill", "fill", STEPS), CALM, ("later", behaviour, n * STEPS)) for n in (10, 25))
    rows = compare(tmp_path, old, new, status=1)
    assert verdicts(rows) == {"fill": "unchanged", "calm": "unchanged", "later": "regressed"}
    assert rows["later"]["after_predecessors"]
    run(*shlex.split(rows["later"]["reproduce"]), "--json", tmp_path / "again.json", status=1)
    assert {row["case"] for row in load(tmp_path / "again.json")["comparisons"] if row["gated"]} == {"later"}


def test_fail_fast_does_not_wait_for_a_slow_case(tmp_path):
    old, new = (working(("slow", "slow", STEPS), ("quick", "spin", n * STEPS)) for n in (2, 5))
    rows = compare(tmp_path, old, new, "--fail-fast", status=1)
    assert verdicts(rows) == {"slow": "inconclusive", "quick": "regressed"} and rows["slow"]["rounds"] == 0
    assert "--fail-fast" in " ".join(load(tmp_path / "results.json")["benchmarks"][0]["notes"])


def test_a_slow_case_is_measured_after_the_others(tmp_path):
    side = working(("slow", "slow", STEPS), CALM)
    rows = compare(tmp_path, side, side, "--rounds", 1, "--report-only")
    assert [(name, row["rounds"]) for name, row in rows.items()] == [("slow", 1), ("calm", 1)]


def test_a_sanitized_program_takes_turns_and_says_why(tmp_path):
    run("c++", "-std=c++20", "-O1", "-fsanitize=address", SOURCE / "tests/programs/working_benchmark.cpp", "-o",
        tmp_path / "own", "-lbenchmark", "-pthread")
    wrapper = script(tmp_path / "wrapper", f'#!/bin/sh\nexec {line(tmp_path / "own")} "$@"\n')
    for program in (tmp_path / "own", wrapper):
        row = compare(tmp_path, *(line("ASAN_OPTIONS=detect_leaks=0", program, "a", "spin", n * STEPS) for n in (1, 5)),
                      status=1)["a"]
        assert row["schedule"] == "turns" and "does not load" in row["schedule_reason"]


def test_each_process_gets_its_own_pages_of_code_unless_turns_are_asked_for(tmp_path):
    side = working(("a", "own-code", STEPS))
    for schedule, private in ("auto", 1), ("turns", 0):
        compare(tmp_path, side, side, "--schedule", schedule, "--rounds", 5, "--report-only")
        assert by_case(load(tmp_path / "results.json"), "private")["a"]["new_value"] == private


def test_the_programs_own_preload_stays(tmp_path):
    (tmp_path / "own.c").write_text("""
        #include <stdlib.h>
        __attribute__((constructor)) static void mark(void) { setenv("PRELOADED", "1", 1); }""")
    run("cc", "-shared", "-fPIC", tmp_path / "own.c", "-o", tmp_path / "own.so")
    side = working(("a", "preloaded", STEPS), LD_PRELOAD=tmp_path / "own.so")
    row = compare(tmp_path, side, side)["a"]
    assert (row["verdict"], row["schedule"]) == ("unchanged", "lockstep")


def command_lines_with(word):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found.append(file.read_text(errors="replace"))
    return [words for words in found if word in words]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_nothing_running_on_any_lane(tmp_path, number):
    name = f"case-{os.getpid()}-{number}"
    side = working((name, "spin", STEPS), CALM)
    driver = subprocess.Popen([TANDEM, "compare", "--harness", "google-benchmark", "--rounds", "100000", "--json",
                               tmp_path / "r.json", side, side], env=environment(TMPDIR=tmp_path))
    deadline = time.monotonic() + 120
    while not any("/dev/fd/199" in words for words in command_lines_with(name)):
        assert time.monotonic() < deadline
    # As `timeout` does.
    driver.send_signal(number)
    driver.send_signal(number)
    assert driver.wait() == -number
    while command_lines_with(name):
        assert time.monotonic() < deadline
    assert (tmp_path / "r.json").exists() == (number == signal.SIGTERM)
