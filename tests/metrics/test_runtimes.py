"""Garbage collection on the real Dart VM and JVM, and their examples."""

import os
import shutil

import pytest
from driver import SOURCE, line, run, script
from metrics import TOOLS, Compared
from project import Project, prefix

DART = TOOLS / "bin" / "dart"
needs_dart = pytest.mark.skipif(not DART.exists(), reason="TANDEM_TEST_TOOLS has no Dart SDK")
needs_java = pytest.mark.skipif(not shutil.which("javac"), reason="no JDK is installed")


def example(folder, name):
    """Runs an example's benchmark for two rounds, and returns its rows by variant and metric."""
    project = Project(folder, repository=False)
    shutil.copytree(SOURCE / "examples" / name, project.source, dirs_exist_ok=True)
    lists = project.source / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("REPORT_ONLY", "REPORT_ONLY ROUNDS 2"))
    project.configure(f"-DCMAKE_PREFIX_PATH={prefix()};{TOOLS}")
    project.ctest()
    return project, {(row["new"], row["metric"]): row for row in project.results()["comparisons"]}


@pytest.fixture(scope="module")
def dart(tmp_path_factory):
    return example(tmp_path_factory.mktemp("dart"), "dart")


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    return example(tmp_path_factory.mktemp("java"), "java")


@needs_dart
def test_the_dart_example_compares_three_snapshots(dart):
    _, rows = dart
    collections = rows["concat", "gc-count"]
    assert collections["new_value"] > 3 * collections["old_value"] > 0
    assert collections["notes"][0].startswith("Scavenge (new space): current ")
    assert rows["concat", "gc-time"]["new_value"] > 0
    assert rows["concat", "file-size"]["change"] == 0 and rows["padded", "file-size"]["change"] > 0.3


@needs_dart
def test_snapshots_are_compared_from_the_command_line(dart, tmp_path):
    snapshot = dart[0].build / "table.aot"
    done = Compared(tmp_path, "--launcher", TOOLS / "bin" / "dartaotruntime", "--args", "table.csv 500",
                    "--core", max(os.sched_getaffinity(0)), "--rounds", 2, "--file-size", "table.csv",
                    "--gc-log", snapshot, snapshot)
    assert done.row("gc-count")["new_value"] > 0 and "Scavenge (new space): old " in done.text
    assert done.row("file-size")["new_value"] == (tmp_path / "table.csv").stat().st_size


@needs_java
def test_the_java_example_compares_three_sets_of_options(java):
    _, rows = java
    assert rows["boxed", "gc-count"]["new_value"] > rows["boxed", "gc-count"]["old_value"]
    notes = str(rows["boxed-g1", "gc-count"]["notes"])
    assert "Young (Allocation Failure)" in notes and "G1 Evacuation Pause" in notes


@needs_java
@pytest.mark.parametrize("collector, kind", [("Parallel", "Young ("), ("Shenandoah", "Concurrent cycle ("),
                                             ("Z", "Collection (")])
def test_every_collector_has_collections_and_pauses(java, tmp_path, collector, kind):
    jvm = ["java", "-Xmx24m", f"-XX:+Use{collector}GC"]
    if run(*jvm, "-version", status=None).returncode != 0:
        pytest.skip(f"this JVM has no {collector} collector")
    program = line(*jvm, "-Dboxed=true", "-jar", java[0].build / "histogram.jar", "counts.txt", 1000000)
    done = Compared(tmp_path, "--gc-log", "--rounds", 1, program, program)
    assert done.row("gc-count")["new_value"] >= 1 and done.row("gc-time")["new_value"] > 0
    assert kind in done.text


def fake_vm(folder):
    """Collects as often as its snapshot's name says, and records whether each run was logged."""
    return script(folder / "vm", """#!/bin/sh
[ "$1" = --verbose-gc ] || { echo plain >>runs; exit; }
echo logged >>runs
for i in $(seq "${2%.aot}"); do echo "[ main , Scavenge( new space), $i, 0.20, 1.5, 2.0, ]" >&2; done
""")


def test_collections_can_be_a_gate_and_the_timed_runs_are_not_logged(tmp_path):
    done = Compared(tmp_path, "--launcher", fake_vm(tmp_path), "--metric", "gc-time", "--rounds", 6,
                    "--schedule", "turns", "4.aot", "6.aot", status=1)
    assert (done.row("gc-time")["old_value"], done.row("gc-time")["new_value"]) == pytest.approx((6e6, 9e6))
    assert done.row("gc-count")["notes"] == ["Scavenge (new space): old 4, new 6"]
    runs = (tmp_path / "runs").read_text().split()
    assert runs.count("logged") == 12 and runs.count("plain") >= 12


def test_collections_that_are_no_gate_are_sampled_to_a_verdict_and_do_not_fail(tmp_path):
    done = Compared(tmp_path, "--launcher", fake_vm(tmp_path), "--gc-log", "--metric", "page-faults=500%",
                    "4.aot", "6.aot")
    row = done.row("gc-count")
    assert (row["verdict"], row["gated"]) == ("regressed", False) and 5 <= row["rounds"] <= 20


def test_no_log_is_an_error_for_a_gate_and_one_note_otherwise(tmp_path):
    assert "printed no GC log" in Compared(tmp_path, "--metric", "gc-count", "true", "true", status=3).text
    done = Compared(tmp_path, "--gc-log", "--rounds", 2, "true", "true")
    assert not done.rows("gc-count") and done.text.count("printed no GC log") == 1
