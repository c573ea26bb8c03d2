"""Untimed steps, standard input and exit statuses."""

import shlex
import signal
import subprocess
import time

import pytest
from driver import TANDEM, environment, run, script, tandem
from scripted import compare, compare_programs, suite

SCORE = ("--harness", "regex", "--score", "score=score ([0-9]+)")


def logger(folder, name, score=100):
    return script(folder / name, f"#!/bin/sh\necho {name} >>log\necho score {score}\n")


def test_each_run_lies_between_its_own_steps_and_nothing_overlaps(tmp_path):
    steps = [word for step in ("setup", "prepare", "cleanup") for side in "ab"
             for word in (f"--{step}", f"echo {step}-{side} >>log")]
    row = compare_programs(tmp_path, *steps, "--rounds", 5, "--schedule", "shared", "--report-only",
                           logger(tmp_path, "a"), logger(tmp_path, "b"), cwd=tmp_path)
    log = (tmp_path / "log").read_text().split()
    assert row["schedule"] == "turns"
    for side in "ab":
        assert log.count(f"setup-{side}") == 1 and log.index(f"setup-{side}") < log.index(f"prepare-{side}")
        log.remove(f"setup-{side}")
    assert len(log) >= 30
    assert log == [step for side in log[1::3] for step in (f"prepare-{side}", side, f"cleanup-{side}")]


def test_steps_are_not_timed(tmp_path):
    row = compare_programs(tmp_path, "--prepare", "", "--prepare", "sleep 0.2", "--metric", "cpu-time=1000%",
                           "--rounds", 2, "true", "true")
    assert row["new_value"] < 1e8


@pytest.mark.parametrize("step", ["setup", "prepare", "cleanup"])
@pytest.mark.parametrize("lines", [("echo why; exit 7", "true"), ("true", "echo why; exit 7")])
@pytest.mark.parametrize("harness", ["command", "google-benchmark"])
def test_a_failed_step_is_an_error_on_either_side(tmp_path, step, lines, harness):
    program = suite(("a", "ns", 100))
    done = tandem("compare", "--harness", harness, f"--{step}", lines[0], f"--{step}", lines[1], program, program,
                  status=3)
    assert f"failed in {step.upper()}" in done.stdout and "status 7" in done.stdout and "| why" in done.stdout


def test_a_step_is_given_once_or_once_for_each_side():
    assert "3 times for 2 sides" in tandem("compare", *["--setup", "true"] * 3, "true", "true", status=2).stderr


def test_the_size_of_a_file_is_taken_before_it_is_cleaned_up(tmp_path):
    _, rows = compare(tmp_path, "--metric", "file-size", "--file-size", "out", "--cleanup", "rm out",
                      "sh -c 'echo a >out'", "sh -c 'echo abc >out'", cwd=tmp_path, status=1)
    assert [(row["old_value"], row["new_value"]) for row in rows.values()] == [(2, 4)]


def test_an_interrupt_still_cleans_up(tmp_path):
    program = "sh -c 'touch mess; sleep 60'"
    with subprocess.Popen([TANDEM, "compare", "--cleanup", "rm mess", program, program], cwd=tmp_path,
                          env=environment(), stdout=subprocess.DEVNULL) as driver:
        while not (tmp_path / "mess").exists() and driver.poll() is None:
            time.sleep(0.01)
        driver.send_signal(signal.SIGINT)
    assert driver.returncode == -signal.SIGINT and not (tmp_path / "mess").exists()


def test_every_run_reads_the_whole_input_that_setup_made(tmp_path):
    row = compare_programs(tmp_path, *SCORE, "--setup", "echo score 100 >'in put'", "--input", "in put",
                           "cat", "sed s/100/150/", cwd=tmp_path, status=1)
    assert (row["old_value"], row["new_value"]) == (100, 150)
    run(*shlex.split(row["reproduce"]), cwd=tmp_path, status=1)


@pytest.mark.parametrize("name, problem", [("none", "missing"), (".", "not a plain file")])
def test_input_that_cannot_be_read(tmp_path, name, problem):
    assert problem in tandem("compare", "--input", name, "cat", "cat", cwd=tmp_path, status=3).stdout


def test_exit_statuses_replace_zero():
    quick = ("compare", "--report-only", "--rounds", 2)
    assert "EXIT_STATUS" in tandem(*quick, "false", "false", status=3).stdout
    tandem(*quick, "--exit-status", 1, "false", "false")
    tandem(*quick, "--exit-status", 1, "false", "true", status=3)
    tandem(*quick, "--exit-status", 0, "--exit-status", 1, "false", "true")
    tandem(*quick, "--exit-status", 256, "false", "true", status=2)


def test_a_long_setup_leaves_the_default_budget_whole(tmp_path):
    program = suite(("a", "ns", 100))
    _, rows = compare(tmp_path, "--harness", "google-benchmark", "--setup", "sleep 31", program, program)
    assert rows["a"]["verdict"] == "unchanged"
