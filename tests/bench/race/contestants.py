"""Each contestant judges a heat, and returns "regressed", "improved", "unchanged" or "inconclusive" by case."""

import importlib
import json
import os
import statistics
import sys
from pathlib import Path
from typing import Any

from track import Heat

Verdicts = dict[str, str]
TANDEM = os.environ["RACE_TANDEM"]


def by_threshold(heat: Heat, change: float, significant: bool = True) -> str:
    if not significant or abs(change) < heat.threshold:
        return "unchanged"
    return "regressed" if change > 0 else "improved"


def only(cases: list[str]) -> str:
    return f"^({'|'.join(cases)})$"


def scratch(heat: Heat) -> Path:
    path = heat.old.with_name("result.json")
    path.unlink(missing_ok=True)
    return path


def tandem(heat: Heat, *arguments: str | Path) -> list[dict[str, Any]]:
    out = scratch(heat)
    heat.run(TANDEM, "compare", "--threshold", str(heat.percent), "--json", out, *arguments)
    return [row for row in json.loads(out.read_text())["comparisons"] if row["gated"]]


def tandem_on_suite(heat: Heat) -> Verdicts:
    rows = tandem(heat, "--harness", "google-benchmark", "--filter", only(heat.cases), heat.old, heat.new)
    return {row["case"]: row["verdict"] for row in rows}


def tandem_on_programs(heat: Heat) -> Verdicts:
    return {case: tandem(heat, f"{heat.old} {case}", f"{heat.new} {case}")[0]["verdict"] for case in heat.cases}


def compare_py(heat: Heat) -> Verdicts:
    """Google Benchmark's own tool at 9 repetitions: its U test at 5%, and the median past the threshold."""
    out = scratch(heat)
    heat.run(sys.executable, os.environ["RACE_COMPARE_PY"], "--dump_to_json", out, "benchmarks", heat.old, heat.new,
             "--benchmark_repetitions=9", f"--benchmark_filter={only(heat.cases)}")
    rows = {row["name"]: row for row in json.loads(out.read_text())}
    return {case: by_threshold(heat, rows[f"{case}_median"]["measurements"][0]["cpu"],
                               rows[case]["utest"]["cpu_pvalue"] < 0.05) for case in heat.cases}


def hyperfine(heat: Heat) -> Verdicts:
    """At its defaults. It gives no verdict, so its means are held against the threshold."""
    verdicts = {}
    for case in heat.cases:
        out = scratch(heat)
        heat.run("hyperfine", "--export-json", out, f"{heat.old} {case}", f"{heat.new} {case}")
        old, new = json.loads(out.read_text())["results"]
        verdicts[case] = by_threshold(heat, new["mean"] / old["mean"] - 1)
    return verdicts


def sample(heat: Heat, program: Path, cases: list[str], seconds: float, repetitions: int) -> dict[str, list[float]]:
    printed = heat.run(program, "--benchmark_format=json", f"--benchmark_filter={only(cases)}",
                       f"--benchmark_min_time={seconds}", f"--benchmark_repetitions={repetitions}")
    rows = [row for row in json.loads(printed)["benchmarks"] if row["run_type"] == "iteration"]
    return {case: [row["cpu_time"] for row in rows if row["name"] == case] for case in cases}


def five_plus_five(heat: Heat) -> Verdicts:
    """Five 50 ms runs of old, then five of new: Welch's t-test at 5%, and the mean past the threshold."""
    t_test = importlib.import_module("scipy.stats").ttest_ind
    old, new = ([sample(heat, side, heat.cases, 0.05, 1) for _ in range(5)] for side in (heat.old, heat.new))
    verdicts = {}
    for case in heat.cases:
        before, after = ([run[case][0] for run in runs] for runs in (old, new))
        verdicts[case] = by_threshold(heat, statistics.mean(after) / statistics.mean(before) - 1,
                                      t_test(before, after, equal_var=False).pvalue < 0.05)
    return verdicts


def rerun_minima(heat: Heat) -> Verdicts:
    """Minima of three 2.5 ms samples; cases that differ are rerun until five reruns in a row change nothing."""
    least = {side: dict.fromkeys(heat.cases, float("inf")) for side in (heat.old, heat.new)}
    differing, calm = heat.cases, 0
    verdicts: Verdicts = {}
    while differing and calm < 5:
        for side, minima in least.items():
            for case, times in sample(heat, side, differing, 0.0025, 3).items():
                minima[case] = min(minima[case], *times)
        verdicts |= {case: by_threshold(heat, least[heat.new][case] / least[heat.old][case] - 1) for case in differing}
        still = [case for case in differing if verdicts[case] != "unchanged"]
        differing, calm = still, calm + 1 if still == differing else 0
    return verdicts
