"""tandem explain, and the functions in a failing CTest gate."""

import shutil

import pytest
from driver import line, run, script, tandem
from metrics import SOURCES, Compared, compiled, loops, needs_valgrind, work
from project import FAILED, Project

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
    done = explained(tmp_path, line(program, "hash", 1), line(program, "hash", 100000))
    assert "compile with -g" in done.text


@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
def test_debug_information_that_valgrind_cannot_read_is_no_obstacle(tmp_path):
    # Valgrind 3.19 gives up on Clang's DWARF 5 once there is a second source file.
    (tmp_path / "second.c").write_text("int second(int x) { return x + 1; }\n")
    (tmp_path / "third.c").write_text("int third(int x) { return x + 2; }\n")
    run("clang", "-gdwarf-5", "-shared", "-fPIC", "second.c", "third.c", "-o", "libmore.so", cwd=tmp_path)
    program = compiled("dwarf5", "clang", "work.c", "-gdwarf-5", tmp_path / "second.c", f"-L{tmp_path}",
                       "-Wl,--no-as-needed", "-lmore", f"-Wl,-rpath,{tmp_path}")
    done = explained(tmp_path, line(program, "hash", 1), line(program, "hash", 100000))
    assert done.row("time")["functions"][0]["function"] == "hash"


def test_without_valgrind_it_says_what_to_install(tmp_path):
    true = shutil.which("true")
    assert "install valgrind" in tandem("explain", true, true, env={"PATH": tmp_path}, status=3).stderr


def test_a_broken_side_is_an_error():
    assert "exited with status 1" in tandem("explain", "true", "false", status=3).stdout


def test_a_failure_under_valgrind_shows_the_output(tmp_path):
    shy = script(tmp_path / "shy",
                 "#!/bin/sh\ncase $LD_PRELOAD in *valgrind*) echo no thanks; exit 9;; esac\n")
    assert "no thanks" in tandem("explain", "--rounds", 1, shy, shy, status=3).stderr


def test_operands_are_checked():
    assert "two command lines" in tandem("explain", status=2).stderr


@pytest.fixture(scope="module")
def regressed(tmp_path_factory):
    """A project whose working tree does four times the work of its last commit, in one function."""
    project = Project(tmp_path_factory.mktemp("gate"))
    program = ("volatile int sink;\n__attribute__((noinline)) void tokenise(void) {\n"
               "  for (int i = 0; i < %d; ++i) sink += i;\n}\nint main(void) { tokenise(); }\n")
    project.write("main.c", program % 100000)
    project.cmake("add_executable(app main.c)", "tandem_add_benchmark(app TARGET app METRICS instructions)")
    project.commit()
    project.write("main.c", program % 400000)
    project.configure(build_type="RelWithDebInfo")
    project.env["TANDEM_SIMULATE"] = 1
    return project


def test_a_failing_gate_names_the_function_in_its_text_and_in_junit(regressed):
    text = regressed.ctest(status=FAILED, env={"TANDEM_EXPLAIN": ""}).stdout
    for report in text, (regressed.build / "tandem" / "junit.xml").read_text():
        assert "tokenise" in report and "main.c:3" in report


def test_the_switch_turns_that_off(regressed):
    assert "tokenise" not in regressed.ctest(status=FAILED, env={"TANDEM_EXPLAIN": "OFF"}).stdout


def test_profiling_that_takes_too_long_leaves_the_verdict(regressed):
    assert "not profiled within" in regressed.ctest(status=FAILED, env={"TANDEM_EXPLAIN": "0.01"}).stdout
    assert regressed.verdicts() == {"app": "regressed"}


def test_a_declared_benchmark_is_explained_by_name(regressed):
    assert "main.c:3" in regressed.tandem("explain", "app").stdout
