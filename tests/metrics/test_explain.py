"""tandem explain, and the functions in a failing CTest gate."""

import shutil

import pytest
from driver import line, script, tandem
from metrics import SOURCES, Compared, compiled, loops, needs_valgrind, work

pytestmark = needs_valgrind


def explained(folder, *arguments, **options):
    return Compared(folder, "--rounds", 6, *arguments, command="explain", **options)


def source_line(function):
    return (SOURCES / function["file"]).read_text().splitlines()[function["line"] - 1]


def test_functions_that_moved_appeared_and_vanished(tmp_path):
    done = explained(tmp_path, work("hash", 100000, "pages", 3000), work("hash", 300000, "branch", 20000))
    moved, appeared, vanished = done.row("time")["functions"][:3]
    assert moved["function"] == "hash" and "sink * 31" in source_line(moved)
    assert moved["new_instructions"] == pytest.approx(3 * moved["old_instructions"], rel=0.001)
    assert (appeared["function"], appeared["old_instructions"]) == ("branch", None)
    assert vanished["new_instructions"] is None or vanished["new_instructions"] < vanished["old_instructions"]
    assert f"work.c:{moved['line']}" in done.text and "appeared" in done.text


def test_time_without_instructions_points_elsewhere(tmp_path):
    done = explained(tmp_path, work("hash", 1000000, "sleep", 1), work("hash", 1000000, "sleep", 200))
    assert "memory behaviour, waiting or code layout is the likely cause" in done.text


@pytest.mark.parametrize("version", ["system", "recent"])
def test_a_harness_case_is_explained_for_each_iteration(tmp_path, version):
    done = explained(tmp_path, "--harness", "google-benchmark", "--filter", "Hash", loops(1000, version),
                     loops(4000, version))
    (function,) = done.row("time")["functions"]
    assert "hash_steps" in function["function"] and function["file"].endswith("loops.cpp")
    assert 3000 < function["old_instructions"] < 12000
    assert function["new_instructions"] == pytest.approx(4 * function["old_instructions"], rel=0.01)
    assert "likely cause" not in done.text


def test_without_debug_information_it_says_how_to_get_lines(tmp_path):
    program = compiled("plain", "gcc", "work.c")
    assert "compile with -g" in explained(tmp_path, line(program, "hash", 1), line(program, "hash", 100000)).text


def test_without_valgrind_it_says_what_to_install(tmp_path):
    true = shutil.which("true")
    assert "install valgrind" in tandem("explain", true, true, env={"PATH": tmp_path}, status=3).stderr


def test_a_broken_side_is_an_error():
    assert "exited with status 1" in tandem("explain", "true", "false", status=3).stdout


def test_a_failure_under_valgrind_shows_the_output(tmp_path):
    shy = script(tmp_path / "shy", "#!/bin/sh\ncase $LD_PRELOAD in *valgrind*) echo no thanks; exit 9;; esac\n")
    assert "no thanks" in tandem("explain", "--rounds", 1, shy, shy, status=3).stderr


def test_operands_are_checked():
    assert "two command lines" in tandem("explain", status=2).stderr
