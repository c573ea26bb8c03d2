"""A run that is split into shards and merged again says what the whole run would have said."""

import shutil

import pytest

from driver import line, load, run, tandem
from project import FAILED, SCORE, Project

pytest_plugins = ["device_servers"]

# Reports chosen times. With SLOW set, case 3 takes twice as long, case 0 is gone and case 5 is new.
SOURCE = """
#include <benchmark/benchmark.h>
#include <cstdlib>
static const int slow = std::getenv("SLOW") != nullptr;
static void step(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(slow && state.range(0) == 3 ? 2e-3 : 1e-3);
}
BENCHMARK(step)->DenseRange(slow, 4 + slow)->UseManualTime();
BENCHMARK_MAIN();
"""
WHOLE = sorted((f"step/{number}/manual_time", verdict) for number, verdict in
               enumerate(["removed", "unchanged", "unchanged", "regressed", "unchanged", "added"]))


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("sharded") / "steps"
    run("c++", "-o", path, "-xc++", "-", "-lbenchmark", "-pthread", input=SOURCE)
    return path


def run_shards(program, folder, count, *options):
    """Returns each shard's results file and exit status."""
    shards = {}
    for index in range(1, count + 1):
        path = folder / f"shard-{index}.json"
        shards[path] = tandem("compare", "--harness", "google-benchmark", "--shard", f"{index}/{count}",
                              "--json", path, *options, line(program), "SLOW=1 " + line(program),
                              status=None).returncode
    return shards


def merge(folder, *files, status):
    tandem("report", *files, "--format", "json", "--output", folder / "merged.json", status=status)
    return load(folder / "merged.json")


def verdicts(results):
    return sorted((row["case"], row["verdict"]) for row in results["comparisons"] if row["gated"])


@pytest.mark.parametrize("count", [1, 2, 4, 9])
def test_each_case_is_measured_exactly_once(program, tmp_path, count):
    shards = run_shards(program, tmp_path, count)
    assert sorted(shards.values()) == [0] * (count - 1) + [1]
    sizes = [sum(verdict != "removed" for _, verdict in verdicts(load(path))) for path in shards]
    assert max(sizes) - min(sizes) <= 1
    assert verdicts(merge(tmp_path, *shards, status=1)) == WHOLE


def test_a_missing_or_repeated_shard_fails_the_merge_even_if_it_was_empty(program, tmp_path):
    files = list(run_shards(program, tmp_path, 7, "--report-only"))
    empty = next(path for path in files if not verdicts(load(path)))
    label = f"shard {files.index(empty) + 1}/7"
    tandem("report", *files)
    assert f"{label} is missing" in tandem("report", *set(files) - {empty}, status=3).stdout
    assert f"{label} is repeated" in tandem("report", *files, empty, status=3).stdout


@pytest.mark.parametrize("shard", ["0/3", "4/3", "2", "1/0", "a/b"])
def test_an_impossible_shard_is_refused(shard):
    assert "--shard" in tandem("compare", "--shard", shard, "true", "true", status=2).stderr
    assert "TANDEM_SHARD" in tandem("compare", "true", "true", env={"TANDEM_SHARD": shard}, status=2).stderr


def test_each_shard_is_one_slurm_job(program, tmp_path, slurm_device):
    project = Project(tmp_path)
    project.cmake("tandem_add_variant(slow ENVIRONMENT SLOW=1)",
                  f"tandem_add_benchmark(steps COMMAND {program} HARNESS google-benchmark"
                  f" COMPARE current slow DEVICE {slurm_device.url} DATA {program} SHARDS 2)",
                  languages="NONE")
    project.commit()
    project.configure()
    project.ctest("-L", "bench", "-j", "2", env=slurm_device.env, status=FAILED)
    merged = merge(tmp_path, project.build, status=1)
    assert verdicts(merged) == WHOLE
    notes = {note for shard in merged["benchmarks"] for note in shard["notes"]}
    assert sum("Slurm job" in note for note in notes) == 2


def test_a_ci_matrix_splits_a_ctest_run(program, tmp_path):
    project = Project(tmp_path)
    project.cmake("tandem_add_variant(slow ENVIRONMENT SLOW=1)",
                  f"tandem_add_benchmark(steps COMMAND {program} HARNESS google-benchmark"
                  " COMPARE current slow)",
                  f"tandem_add_benchmark(single COMMAND echo {SCORE} COMPARE current slow ARGS score 1)",
                  languages="NONE")
    project.commit()
    project.configure()
    files, failures = [], 0
    for index in range(1, 9):
        failures += project.ctest(env={"TANDEM_SHARD": f"{index}/8"}, status=None).returncode != 0
        files.append(shutil.copy(project.build / "tandem/results.json", tmp_path / f"shard-{index}.json"))
    assert failures == 1
    assert verdicts(merge(tmp_path, *files, status=1)) == sorted([*WHOLE, ("score", "unchanged")])
