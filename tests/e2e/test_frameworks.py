"""Harnesses in `compare`. Google Benchmark and Catch2 are real, from the system and $TANDEM_TEST_TOOLS."""

import json
import os
from pathlib import Path

import pytest
from driver import SOURCE, by_case, line, load, run, script, tandem

PROGRAMS = Path(__file__).parent / "programs"
SCALED = "scaled<int, (a|b)*>[0]+\\$/manual_time"
ODD = 'odd, "name" [x] ~ a\\b/small/spin'


def newer_library(header):
    prefix = Path(os.environ.get("TANDEM_TEST_TOOLS", "/nonexistent"))
    if not (prefix / "include" / header).exists():
        pytest.skip(f"$TANDEM_TEST_TOOLS has no include/{header}")
    return ["-isystem", prefix / "include", "-L", prefix / "lib", f"-Wl,-rpath,{prefix / 'lib'}"]


def compiled(folders, source, *flags):
    program = folders.mktemp("program") / "cases"
    run("c++", "-std=c++17", PROGRAMS / source, *flags, "-o", program)
    return program


@pytest.fixture(scope="module", params=["system", "current"])
def google_flags(request):
    return [*(newer_library("benchmark/benchmark.h") if request.param == "current" else []), "-lbenchmark", "-pthread"]


@pytest.fixture(scope="module")
def google(google_flags, tmp_path_factory):
    return compiled(tmp_path_factory, "google_cases.cpp", *google_flags)


@pytest.fixture(scope="module", params=["v2", "v3"])
def catch2(request, tmp_path_factory):
    if request.param == "v3":
        flags = ["-DWITH_CATCH2_V3", *newer_library("catch2/catch_test_macros.hpp")]
        return compiled(tmp_path_factory, "catch2_cases.cpp", *flags, "-lCatch2Main", "-lCatch2")
    if not Path("/usr/include/catch2/catch.hpp").exists():
        pytest.skip("Catch2 v2 is not installed")
    return compiled(tmp_path_factory, "catch2_cases.cpp")


def compare(folder, harness, old, new, *options, **how):
    tandem("compare", "--harness", harness, *options, old, new, "--json", "results.json", cwd=folder, **how)
    return by_case(load(folder / "results.json"))


def test_google_benchmark_with_awkward_cases(google, tmp_path):
    rows = compare(tmp_path, "google-benchmark", google, f"SCALE=2 {google}", status=3)
    assert {case: row["verdict"] for case, row in rows.items()} == {
        SCALED: "regressed", "twin/manual_time": "unchanged", "twin/manual_time #2": "regressed",
        "counted/manual_time": "unchanged", "summarised/repeats:3/manual_time": "unchanged",
        "broken/manual_time": "error"}
    assert "paired by position" in rows["twin/manual_time"]["notes"][-1]
    assert rows["counted/manual_time"]["new_value"] == pytest.approx(4e5)


def test_google_benchmark_with_the_users_own_flags_and_variables(google, tmp_path):
    (tmp_path / "mine.csv").write_text("kept")
    program = line(google, "--benchmark_filter=twin|scaled", "--benchmark_repetitions=50",
                   "--benchmark_format=csv", "--benchmark_min_time=100s", "--benchmark_out=mine.csv",
                   "--benchmark_out_format=csv")
    inherited = {"BENCHMARK_LIST_TESTS": "true", "BENCHMARK_DRY_RUN": "true", "BENCHMARK_FILTER": "none"}
    rows = compare(tmp_path, "google-benchmark", program, program, "--filter", "^[cs]", env=inherited)
    assert {case: row["verdict"] for case, row in rows.items()} == {SCALED: "unchanged"}
    assert (tmp_path / "mine.csv").read_text() == "kept"


@pytest.fixture(scope="module")
def quirks(google_flags, tmp_path_factory):
    program = compiled(tmp_path_factory, "google_quirks.cpp", "-O1", *google_flags)
    return program, f"SCALE=2 {program}"


def test_manual_time_survives_a_shared_core_and_a_negative_counter_rises(quirks, tmp_path):
    rows = compare(tmp_path, "google-benchmark", *quirks, "--filter=manual", "--schedule=shared", status=1)
    assert rows["manual/manual_time"]["change"] == pytest.approx(1)
    assert by_case(load(tmp_path / "results.json"), "balance")["manual/manual_time"]["change"] == 0.5


def test_a_shard_need_not_have_a_case_with_the_gated_counter(quirks, tmp_path):
    statuses = {tandem("compare", "--harness=google-benchmark", "--filter=manual|plain", "--metric=balance",
                       f"--shard={shard}/2", *quirks, status=None).returncode for shard in (1, 2)}
    assert statuses == {0, 1}


def test_a_family_whose_chosen_cases_all_skip_does_not_crash(quirks, tmp_path):
    rows = compare(tmp_path, "google-benchmark", *quirks, "--filter=family/[34]", status=3)
    assert [row["failure"]["message"] for row in rows.values()] == ["new reported: too large"] * 2


def test_aggregates_do_not_disturb_instructions(quirks, tmp_path):
    compare(tmp_path, "google-benchmark", *quirks, "--filter=summary|repeated|plain", "--metric=instructions",
            env={"TANDEM_SIMULATE": "1"}, status=1)
    counts = {case: row["old_value"] for case, row in by_case(load(tmp_path / "results.json"), "instructions").items()}
    assert counts == dict.fromkeys(["summary", "repeated/repeats:3", "plain"], pytest.approx(counts["plain"], rel=0.05))


def test_catch2_may_skip_a_section_and_both_sides_get_one_seed(tmp_path_factory, tmp_path):
    program = compiled(tmp_path_factory, "catch2_quirks.cpp", *newer_library("catch2/catch_test_macros.hpp"),
                       "-lCatch2Main", "-lCatch2")
    rows = compare(tmp_path, "catch2", program, program, "--rounds=2", "--schedule=turns", "--report-only",
                   "--metric=time", "--metric=max-rss")
    assert {case: row["rounds"] for case, row in rows.items()} == {"partly/works/seed": 2, "seeded/1": 2}


def test_catch2_runs_hidden_benchmarks_and_selects_them_again(catch2, tmp_path):
    program = line(catch2, "-r", "console", "--benchmark-samples", "20")
    rows = compare(tmp_path, "catch2", program, f"SCALE=1000 {program}", "--rounds=1", "--schedule=turns",
                   status=1)
    assert {case for case, row in rows.items() if row["rounds"] == 1} == {ODD, "twins/spin", "twins/spin #2"}
    assert rows[ODD]["change"] > 1


def test_catch2_runs_in_lockstep(catch2, tmp_path):
    rows = compare(tmp_path, "catch2", catch2, f"SCALE=3 {catch2}", "--threshold=40%", "--budget=600", status=1)
    assert {case: (row["verdict"], row["schedule"]) for case, row in rows.items()} == {
        ODD: ("regressed", "lockstep"), "twins/spin": ("unchanged", "lockstep"),
        "twins/spin #2": ("unchanged", "lockstep")}


def test_catch2_is_told_a_faster_clock_but_its_results_are_true_times(catch2, tmp_path):
    program = line(catch2, "[known]")
    rows = compare(tmp_path, "catch2", program, program, "--rounds=9", "--report-only")
    assert len(rows) == 2
    for row in rows.values():
        # Times that were not divided again would look inflated, and get longer slices.
        assert "200 us at a time" in row["schedule_reason"] and 4e4 < row["new_value"] < 3e5


def test_google_benchmark_runs_in_lockstep(google_flags, tmp_path):
    program = tmp_path / "working"
    run("c++", "-std=c++20", "-O1", SOURCE / "tests/programs/working_benchmark.cpp", *google_flags, "-o", program)
    sides = [line(program, "a", "spin", steps, "b", "spin", 2000) for steps in (2000, 5000)]
    rows = compare(tmp_path, "google-benchmark", *sides, "--threshold=40%", "--budget=600", status=1)
    assert [(row["verdict"], row["schedule"]) for row in rows.values()] == [
        ("regressed", "lockstep"), ("unchanged", "lockstep")]


def test_nanobench_runs_in_lockstep_unless_it_waits(tmp_path_factory, tmp_path):
    program = compiled(tmp_path_factory, "nanobench_cases.cpp", "-O1")
    rows = compare(tmp_path, "nanobench", program, f"SCALE=3 {program}", "--threshold=40%", "--budget=600", status=1)
    assert {case: (row["verdict"], row["schedule"]) for case, row in rows.items()} == {
        "scaled": ("regressed", "lockstep"), "plain": ("unchanged", "lockstep"), "nap": ("unchanged", "lockstep")}
    row = compare(tmp_path, "nanobench", program, f"NAP=1 {program}", "--rounds=3", status=1)["nap"]
    assert row["schedule"] == "turns" and row["new_value"] > 2e6


def test_a_static_program_takes_turns_and_says_why(tmp_path_factory, tmp_path):
    program = compiled(tmp_path_factory, "nanobench_cases.cpp", "-O1", "-static")
    row = compare(tmp_path, "nanobench", program, f"SCALE=5 {program}", "--rounds=5", status=1)["scaled"]
    assert row["schedule"] == "turns" and "does not load" in row["schedule_reason"]


def test_catch2_reports_a_benchmark_that_throws(catch2, tmp_path):
    run(catch2, "[broken]", "-r", "xml", "-o", tmp_path / "out.xml", status=None)
    document = json.loads(tandem("read", "--harness", "catch2", tmp_path / "out.xml", status=3).stdout)
    assert document["samples"] == []
    assert document["errors"] == [{"case": "throws/spin", "message": "no input"}]


@pytest.mark.parametrize("harness, options, printed, metric", [
    ("nanobench", [], "| ns/op | op/s | err% | total | t\n| $1.00 | 1 | 0.1% | 0.01 | \\`case\\`", "time"),
    ("dacapo", [], "===== DaCapo 9.12 case PASSED in $1 msec =====", "time"),
    ("specjvm2008", [], "Score on case: $((300 - $1)),5 ops/m", "score"),
    ("regex", ["--score", r"case:MB/s=speed (\d+)"], "speed $((300 - $1))", "score"),
])
def test_a_printed_score_is_gated_in_its_own_direction(harness, options, printed, metric, tmp_path):
    program = script(tmp_path / "print", f'#!/bin/sh\necho "{printed}" >&2\n')
    for old, new, verdict, status in ((100, 150, "regressed", 1), (150, 100, "improved", 0)):
        compare(tmp_path, harness, line(program, old), line(program, new), *options, status=status)
        assert by_case(load(tmp_path / "results.json"), metric)["case"]["verdict"] == verdict


def test_jmh_is_listed_and_read_from_its_result_file(tmp_path):
    program = script(tmp_path / "jmh", """#!/bin/sh
for last; do :; done
if [ "$last" = -l ]; then printf 'Benchmarks: \\ndemo.Maps.insert\\n'; exit; fi
echo '[{"benchmark": "demo.Maps.insert", "mode": "avgt",
        "primaryMetric": {"score": '"$1"', "scoreUnit": "s/op"}}]' >"$last"
""")
    row = compare(tmp_path, "jmh", line(program, "1e-6"), line(program, "2e-6"), status=1)["demo.Maps.insert"]
    assert (row["verdict"], row["new_value"]) == ("regressed", pytest.approx(2000))
