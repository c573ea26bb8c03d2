"""`tandem compare` when something goes unmeasured: it must be said, and must never pass for a result."""

import os
import shlex
import shutil

import pytest
from driver import line, load, run, script, tandem
from scripted import compare, compare_programs, compare_suites, suite, verdicts


@pytest.mark.parametrize("sleep", ["sleep", shutil.which("sleep")], ids=["on PATH", "with a code size"])
def test_a_budget_that_allows_no_round_is_an_error(tmp_path, sleep):
    row = compare_programs(tmp_path, line(sleep, 0.7), line(sleep, 0.7), "--budget", 2, status=3)
    assert row["metric"] == "time" and "budget" in row["failure"]["message"]


def test_a_hang_counts_although_the_budget_ends_while_its_case_is_sought(tmp_path):
    cases = [(name, "ns", 9000) for name in "abc"]
    hangs_later = script(tmp_path / "hangs-later", f"""#!/bin/sh
        echo >> {line(tmp_path / "launches")}
        [ "$(wc -l < {line(tmp_path / "launches")})" -lt 6 ] || exec sleep 600
        exec {suite(*cases)} "$@"
        """)
    rows = compare_suites(tmp_path, suite(*cases), line(hangs_later), "--timeout", 4, "--budget", 5, status=3)
    assert all("budget" in row["failure"]["message"] or "timed out" in row["failure"]["message"]
               for row in rows.values() if row["verdict"] == "error")


def test_an_old_program_that_the_launcher_cannot_find_is_no_pass(tmp_path):
    row = compare_programs(tmp_path, "--launcher", "env", "./no-such-program", "true", status=3)
    assert "status 127" in row["failure"]["message"]


def test_a_filter_that_misses_a_whole_program_is_an_error(tmp_path):
    row = compare_programs(tmp_path, "--filter", "BM_Sort", "true", "true", status=3)
    assert "--harness" in row["failure"]["message"]
    assert compare_programs(tmp_path, "--filter", "^true$", "--rounds", 1, "true", "true")["rounds"] == 1


def test_a_shell_operator_is_refused_unless_it_is_quoted():
    for words in ("&& false", "< in", "<in", "2>/dev/null", "| cat", "; true", "&", "a>out", "a<in", "a; b"):
        assert "sh -c" in tandem("compare", "true", f"true {words}", status=2).stderr
    tandem("compare", "--rounds", 1, "--report-only", "true", r"""true '<' "a | b" \; BM<int> <html> a|b""")
    assert "no shell" not in tandem("compare", "--rounds", 1, "true '|'", "sh -c 'true && true'").stdout


def test_a_gated_counter_that_appears_or_vanishes(tmp_path):
    def gate(old, new, status):
        sides = [suite(("kept", "counts", 9000), ("moved", kind, 9000), ("plain", "ns", 9000))
                 for kind in (old, new)]
        return verdicts(compare_suites(tmp_path, *sides, "--metric", "odd", "--rounds", 5, status=status))
    assert gate("ns", "counts", 0) == {"kept": "unchanged", "moved": "added", "plain": "skipped"}
    assert gate("counts", "nan", 3) == {"kept": "unchanged", "moved": "error", "plain": "skipped"}


def test_a_counter_and_its_gate_can_arrive_together(tmp_path):
    rows = compare_suites(tmp_path, suite(("a", "ns", 9000)), suite(("a", "counts", 9000)), "--metric", "odd")
    assert verdicts(rows) == {"a": "added"}


def test_a_name_that_is_not_utf8_is_measured(tmp_path):
    name = os.fsdecode(b"caf\xe9 noir")
    rows = compare_suites(tmp_path, suite((name, "ns", 1000)), suite((name, "ns", 2000)), status=1)
    assert list(verdicts(rows).values()) == ["regressed"]


def test_a_name_that_cannot_be_selected_is_not_dropped_in_silence(tmp_path):
    side = suite(("two\nlines", "ns", 9000), ("b", "ns", 9000))
    done, _ = compare(tmp_path, "--harness", "google-benchmark", "--rounds", 1, side, side)
    assert "'two'" in done.stdout and "line break" in done.stdout


@pytest.mark.parametrize("command", ["compare", "explain"])
def test_a_name_may_end_like_the_mark_of_a_repeat(tmp_path, command):
    if command == "explain" and not shutil.which("valgrind"):
        pytest.skip("needs valgrind")
    sides = [suite(("Bug #12", "spin", steps)) for steps in (1000, 20000)]
    tandem(command, "--harness", "google-benchmark", "--json", tmp_path / "r.json", *sides,
           status=int(command == "compare"))
    row = load(tmp_path / "r.json")["comparisons"][0]
    if command == "compare":
        assert "Bug #12" in run(*shlex.split(row["reproduce"]), status=1).stdout
    else:
        assert row["functions"]
