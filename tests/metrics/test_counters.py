"""Counters from the kernel, from a stand-in for the processor, and from Valgrind."""

import os
import shutil

import pytest
from driver import SANITIZED, line, script, tandem
from metrics import Compared, compiled, counters, loops, needs_valgrind, work

GOOGLE = ("--harness", "google-benchmark")


@pytest.fixture(scope="module")
def perf_works(tmp_path_factory):
    folder = tmp_path_factory.mktemp("perf")
    done = Compared(folder, "--metric", "cycles", "--rounds", 1, "true", "true", env=counters("faults"),
                    status=None)
    if done.row("cycles")["verdict"] == "error":
        pytest.skip("perf_event_open is not allowed here")


def simulated(folder, *arguments, **options):
    return Compared(folder, *arguments, env=counters("none"), **options)


def test_an_unknown_metric_lists_the_known_ones():
    done = tandem("compare", "--metric", "instrucions", "true", "true", status=2)
    assert "choose from: instructions, " in done.stderr and "gc-time" in done.stderr


def test_an_unknown_metric_lists_the_harnesss_own_too():
    done = tandem("compare", *GOOGLE, "--filter", "Hash", "--metric", "step", loops(9), loops(9), status=2)
    assert "steps" in done.stderr and "max-rss" in done.stderr


@pytest.mark.skipif(SANITIZED, reason="a sanitizer multiplies memory")
def test_memory_and_faults_are_the_programs_own(tmp_path):
    done = Compared(tmp_path, "--metric", "max-rss=50%", "--metric", "page-faults", "--rounds", 8,
                    work("pages", 1000), work("pages", 4000), status=1)
    memory, faults = done.row("max-rss"), done.row("page-faults")
    assert memory["verdict"] == faults["verdict"] == "regressed"
    assert (memory["threshold"], faults["threshold"]) == (0.5, 0.05)
    assert 1000 * os.sysconf("SC_PAGESIZE") < memory["old_value"] < memory["new_value"] / 2
    assert faults["new_value"] - faults["old_value"] == pytest.approx(3000, abs=100)
    assert not done.row("time")["gated"]


def test_context_switches_are_counted(tmp_path):
    row = Compared(tmp_path, "--metric", "context-switches", "--rounds", 6, "--report-only",
                   work("sleep", 1), work("sleep", 60)).row("context-switches")
    assert row["new_value"] > 50 and row["new_value"] > 2 * row["old_value"]


def test_migrations_that_the_kernel_refuses_are_an_error_not_zero(tmp_path):
    done = Compared(tmp_path, "--metric", "cpu-migrations", "--rounds", 2, "true", "true",
                    env=counters("refused"), status=3)
    assert done.row("cpu-migrations")["old_value"] is None
    assert "perf_event_paranoid=1" in done.text


def test_a_pinned_run_that_was_disturbed_says_so(tmp_path):
    crowd = script(tmp_path / "crowd",
                   f"#!/bin/sh\n{work('hash', 20000000)} &\nexec {work('hash', 10000000)}\n")
    done = Compared(tmp_path, "--core", min(os.sched_getaffinity(0)), "--rounds", 2, "--schedule", "turns",
                    crowd, crowd)
    assert "context switches disturbed" in done.text


@pytest.mark.skipif(SANITIZED, reason="a sanitizer multiplies memory")
def test_memory_of_a_harness_is_measured_case_by_case(tmp_path):
    done = Compared(tmp_path, *GOOGLE, "--filter", "Pages|Steady$", "--metric", "max-rss=50%", "--rounds", 6,
                    loops(100), loops(8000), status=1)
    assert done.row("max-rss", "BM_Pages")["verdict"] == "regressed"
    assert abs(done.row("max-rss", "BM_Steady")["change"]) < 0.25


def test_a_harnesss_counters_are_gates_in_their_own_direction(tmp_path):
    done = Compared(tmp_path, *GOOGLE, "--filter", "Hash", "--metric", "keys_per_second", "--metric", "steps",
                    "--rounds", 6, loops(1000), loops(2000), status=1)
    rate, count = done.row("keys_per_second"), done.row("steps")
    assert rate["verdict"] == count["verdict"] == "regressed"
    assert (rate["change"], count["change"]) == pytest.approx((-0.5, 1))


@pytest.mark.usefixtures("perf_works")
class TestHardware:
    def test_groups_of_three_run_in_separate_rounds(self, tmp_path):
        log = tmp_path / "opened"
        done = Compared(tmp_path, "--cache", "--metric", "instructions", "--rounds", 6, work("pages", 500),
                        work("pages", 1000), env=counters("faults") | {"FAKE_COUNTERS_LOG": log}, status=1)
        for metric in ("instructions", "cycles", "branch-misses", "l1i-misses", "llc-loads", "llc-misses"):
            row = done.row(metric)
            assert row["new_value"] - row["old_value"] == pytest.approx(500, abs=20)
            assert row["gated"] == (metric == "instructions") and "simulated" not in str(row["notes"])
        assert max(map(int, log.read_text().split())) == 3

    def test_they_come_unasked_with_the_timed_rounds(self, tmp_path):
        done = Compared(tmp_path, "--rounds", 2, "--schedule", "turns", "--report-only", work("pages", 500),
                        work("pages", 1000), env=counters("faults"))
        assert done.row("cycles")["change"] > 0.5 and not done.rows("llc-misses")

    def test_sides_that_share_a_core_are_not_counted_together(self, tmp_path):
        done = Compared(tmp_path, "--rounds", 2, "--schedule", "shared", "--report-only", work("pages", 500),
                        work("pages", 1000), env=counters("faults"))
        assert done.row("time")["schedule"] == "shared" and not done.rows("cycles")

    def test_a_group_that_does_not_fit_is_split(self, tmp_path):
        done = Compared(tmp_path, "--metric", "instructions", "--metric", "cycles", "--rounds", 6,
                        work("pages", 500), work("pages", 1000), env=counters("one"), status=1)
        assert done.row("cycles")["verdict"] == "regressed" and "scaled" not in done.text

    def test_a_scaled_count_is_shown_and_is_no_gate(self, tmp_path):
        done = Compared(tmp_path, "--metric", "cycles", "--rounds", 2, "true", "true", env=counters("scaled"),
                        status=3)
        gate, shown = done.rows("cycles")
        assert gate["verdict"] == "error" and "nmi_watchdog" in done.text
        assert (shown["gated"], shown["new_value"]) == (False, pytest.approx(2000))
        assert "scaled" in shown["notes"][0]

    def test_a_harness_case_is_counted_for_each_iteration(self, tmp_path):
        row = Compared(tmp_path, *GOOGLE, "--filter", "Pages", "--metric", "cycles", "--rounds", 6,
                       loops(200, "recent"), loops(300, "recent"), env=counters("faults"),
                       status=1).row("cycles")
        assert (row["old_value"], row["new_value"]) == pytest.approx((200, 300), rel=0.05)


def test_cycles_cannot_be_simulated(tmp_path):
    done = simulated(tmp_path, "--metric", "cycles", "true", "true", status=3)
    assert "cannot measure cycles" in done.text and "virtual PMU" in done.text


def test_counters_that_are_not_gates_are_one_note(tmp_path):
    done = simulated(tmp_path, "--cache", "--rounds", 2, "true", "true")
    (note,) = [note for note in done.notes if "not measured" in note]
    assert "llc-misses" in note and not done.rows("llc-misses")


def test_without_valgrind_a_gate_says_what_to_install(tmp_path):
    true = shutil.which("true")
    done = Compared(tmp_path, "--metric", "instructions", true, true,
                    env=counters("none") | {"PATH": tmp_path}, status=3)
    assert "install valgrind" in done.text


@needs_valgrind
class TestSimulated:
    def test_one_percent_is_resolved_in_two_rounds(self, tmp_path):
        done = simulated(tmp_path, "--metric", "instructions=1%", work("hash", 1000000),
                         work("hash", 1015000), status=1)
        row = done.row("instructions")
        assert (row["verdict"], row["rounds"]) == ("regressed", 2)
        assert 0.014 < row["change"] < 0.015 and "simulated by Cachegrind" in done.text

    def test_equal_sides_need_one_round(self, tmp_path):
        row = Compared(tmp_path, "--metric", "instructions=1%", "--metric", "llc-misses",
                       work("hash", 100000), work("hash", 100000),
                       env={"TANDEM_SIMULATE": 1}).row("instructions")
        assert (row["verdict"], row["rounds"]) == ("unchanged", 1)

    def test_branch_misses_move_and_stray_cache_misses_do_not(self, tmp_path):
        done = simulated(tmp_path, "--metric", "branch-misses", "--metric", "l1i-misses=0%",
                         work("hash", 100000), work("branch", 100000), status=1)
        branches = done.row("branch-misses")
        assert branches["new_value"] - branches["old_value"] == pytest.approx(50000, rel=0.2)
        assert done.row("l1i-misses")["verdict"] == "unchanged"

    def test_a_forked_child_does_not_count_its_parent_again(self, tmp_path):
        row = simulated(tmp_path, "--metric", "instructions", work("hash", 1000000, "hash", 100000),
                        work("hash", 1000000, "fork", 100000)).row("instructions")
        assert abs(row["change"]) < 0.01

    def test_a_program_that_varies_is_not_judged_on_two_runs(self, tmp_path):
        (tmp_path / "count").write_text("0")
        rising = script(tmp_path / "rising", "#!/bin/sh\nread n <count; echo $((n + 100000)) >count\n"
                        f"exec {work('hash')} $n\n")
        row = simulated(tmp_path, "--metric", "instructions", "--rounds", 2, rising,
                        rising).row("instructions")
        assert row["verdict"] == "inconclusive" and "varies from run to run" in str(row["notes"])

    def test_a_failure_under_valgrind_is_an_error(self, tmp_path):
        shy = script(tmp_path / "shy", '#!/bin/sh\ncase $LD_PRELOAD in *valgrind*) exit 9;; esac\n')
        done = simulated(tmp_path, "--metric", "instructions", shy, shy, status=3)
        assert "under valgrind, exited with status 9" in done.text

    def test_a_budget_that_ends_first_is_never_green(self, tmp_path):
        slow = script(tmp_path / "slow", '#!/bin/sh\ncase $LD_PRELOAD in *valgrind*) sleep 60;; esac\n')
        done = simulated(tmp_path, "--metric", "instructions", "--budget", 2, slow, slow, status=3)
        assert "raise BUDGET" in done.text

    @pytest.mark.parametrize("version", ["system", "recent"])
    def test_a_harness_case_is_counted_for_each_iteration_without_set_up(self, tmp_path, version):
        done = simulated(tmp_path, *GOOGLE, "--filter", "Hash|Steady/", "--metric", "instructions=1%",
                         loops(1000, version), loops(1020, version), status=1)
        hashed = done.row("instructions", "BM_Hash")
        threaded = done.row("instructions", "BM_Steady/threads:2")
        each_step = (hashed["new_value"] - hashed["old_value"]) / 20
        assert hashed["verdict"] == "regressed" and 3 < each_step < 12
        assert hashed["old_value"] == pytest.approx(1000 * each_step, rel=0.02)
        assert threaded["verdict"] == "unchanged"
        assert threaded["old_value"] == pytest.approx(hashed["old_value"], rel=0.02)

    def test_without_a_timed_loop_two_lengths_of_run_are_subtracted(self, tmp_path):
        swift = compiled("swift", "gcc", "swift_driver.c")
        row = simulated(tmp_path, "--harness", "swift", "--metric", "instructions", line("STEPS=1000", swift),
                        line("STEPS=1500", swift), status=1).row("instructions")
        assert row["change"] == pytest.approx(0.5, abs=0.01) and row["old_value"] < 12000

    def test_a_harness_that_chooses_its_own_work_is_refused(self, tmp_path):
        done = simulated(tmp_path, "--harness", "regex", "--score", "t:ms=took (\\d+)", "--metric",
                         "instructions", "echo took 5", "echo took 5", status=3)
        assert "fixed work" in done.text
