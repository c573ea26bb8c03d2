"""`tandem report` as a reader: saved files, their versions, and merging."""

import copy
import json
import random

import pytest
from driver import SOURCE, load, tandem
from saved_results import FORMATS, VERSION_1, benchmark, comparison, leaves, report, save, unmeasured

ODD_VALUES = [None, -1, 0, 1e308, -1e308, 1e-320, "", "\0\x1b", "x" * 70000, [], {}, True]


def merged(*paths, status=0):
    return json.loads(tandem("report", "--format", "json", *paths, status=status).stdout)


def test_a_version_1_file_loses_nothing():
    before, after = load(VERSION_1), merged(VERSION_1, status=3)
    del before["tandem"]
    kept = dict(leaves(after))
    assert [path for path, value in leaves(before) if kept.get(path, "lost") != value] == []


def closed(schema):
    """The schema with unlisted fields forbidden, so that a field missing from it is noticed."""
    if not isinstance(schema, dict):
        return schema
    strict = {key: closed(value) for key, value in schema.items()}
    return strict | {"additionalProperties": False} if "properties" in schema else strict


def test_the_schema_describes_every_field(tmp_path):
    jsonschema = pytest.importorskip("jsonschema")
    schema = load(SOURCE / "docs" / "results.schema.json")
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(closed(schema))
    tandem("compare", "--rounds", 6, "--report-only", "--json", tmp_path / "real.json", "true", "true")
    for document in load(VERSION_1), merged(VERSION_1, status=3), load(tmp_path / "real.json"):
        validator.validate(document)
    assert not validator.is_valid(load(VERSION_1) | {"comparisons": [comparison("a", verdict="fine")]})


def test_doubles_and_seeds_are_exact(tmp_path):
    draw = random.Random(1)
    values = [draw.random() * 10 ** draw.randint(-300, 300) for _ in range(500)] + [5e-324, 2.0 ** 64, 0.1]
    row = comparison("a", raw_rounds={"old": values, "new": values, "old_first": [True] * len(values)})
    run = benchmark(policy={"seed": str(2 ** 64 - 1)})
    result = merged(save(tmp_path / "r.json", [row], benchmarks=[run]))
    assert result["comparisons"][0]["raw_rounds"]["old"] == values
    assert result["benchmarks"][0]["policy"]["seed"] == str(2 ** 64 - 1)


def test_only_the_documented_fields_are_needed_and_unknown_ones_are_ignored(tmp_path):
    row = {"benchmark": "b", "case": "c", "verdict": "regressed", "rounds": 7, "later": {"field": 1}}
    row = merged(save(tmp_path / "r.json", [row], later=[]), status=1)["comparisons"][0]
    assert (row["fails"], row["rounds"]) == (True, 7)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "r.json").write_bytes(VERSION_1.read_text().replace("\n", "\r\n").encode(encoding))
    assert report("json", tmp_path / "r.json") == report("json", VERSION_1)


@pytest.mark.parametrize("fields, message", [
    ({"version": 2, "comparisons": "anything"}, "version 2 is newer than version 1"),
    ({"version": "1"}, "version must be a number"),
    ({"format": "tandem-samples"}, 'not in the format "tandem-results"'),
    ({"comparisons": None}, "comparisons must be a list"),
    ({"comparisons": [comparison("a", verdict="fine")]}, "comparisons[0].verdict must be one of regressed"),
    ({"comparisons": [comparison("a", interval=[1])]}, "comparisons[0].interval must be [low, high]"),
    ({"comparisons": [comparison("a", new_value=float("nan"))]}, "new_value must be a finite number"),
    ({"comparisons": [comparison("a", raw_rounds={"old": [1], "new": [], "old_first": []})]}, "one length"),
    ({"benchmarks": [benchmark(shard=(3, 2))]}, "benchmarks[0].policy.shard must have"),
])
def test_a_wrong_file_is_refused_and_the_old_report_kept(tmp_path, fields, message):
    (tmp_path / "r.json").write_text(json.dumps(load(VERSION_1) | fields))
    (tmp_path / "out.md").write_text("earlier")
    error = tandem("report", tmp_path / "r.json", "--exit-zero", "-o", tmp_path / "out.md", status=2).stderr
    assert message in error and "r.json" in error
    assert (tmp_path / "out.md").read_text() == "earlier"


def test_an_unreadable_file_is_named(tmp_path):
    (tmp_path / "cut.json").write_text(VERSION_1.read_text()[:2000])
    (tmp_path / "empty.json").touch()
    for name in "cut.json", "empty.json", "absent.json":
        assert name in tandem("report", tmp_path / name, status=2).stderr


def test_any_odd_value_is_reported_or_refused(tmp_path):
    draw = random.Random(2)
    original = load(VERSION_1)
    paths = [path for path, _ in leaves(original) if "raw_rounds" not in path]
    statuses = set()
    for attempt in range(120):
        document = place = copy.deepcopy(original)
        *parents, last = draw.choice(paths)
        for key in parents:
            place = place[key]
        place[last] = draw.choice(ODD_VALUES)
        (tmp_path / "r.json").write_text(json.dumps(document))
        done = tandem("report", tmp_path / "r.json", "-f", FORMATS[attempt % 8], "--exit-zero", status=None)
        assert done.returncode == 0 or (done.returncode == 2 and "r.json" in done.stderr), (parents, last)
        statuses.add(done.returncode)
    assert statuses == {0, 2}


@pytest.mark.parametrize("rows, status", [
    ([comparison("a")], 0),
    ([comparison("a", 0.2, "regressed")], 1),
    ([comparison("a", 0.2, "regressed", fails=False)], 0),
    ([comparison("a", 0.2, "regressed"), unmeasured("b", "error")], 3),
    ([], 3),
    ([unmeasured("a", "skipped")], 77),
])
def test_the_exit_status_is_the_run_s(tmp_path, rows, status):
    path = save(tmp_path / "r.json", rows)
    for form in FORMATS:
        assert tandem("report", path, "-f", form, status=status).stdout
    tandem("report", path, "--exit-zero")


def test_an_interrupted_run_does_not_pass(tmp_path):
    path = save(tmp_path / "r.json", [comparison("a")], benchmarks=[benchmark(interrupted=True)])
    assert "Interrupted: 1 unchanged." in tandem("report", path, status=3).stdout


def test_the_output_s_name_gives_the_format_and_a_build_folder_its_results(tmp_path):
    (tmp_path / "tandem").mkdir()
    path = save(tmp_path / "tandem" / "results.json", [comparison("a")])
    tandem("report", tmp_path, "--output", tmp_path / "new" / "page.html")
    assert (tmp_path / "new" / "page.html").read_text() == report("html", path)
    for name, form in ("page.htm", "html"), ("TABLE.CSV", "csv"), ("summary.markdown", "markdown"):
        tandem("report", tmp_path / "tandem", "--output", tmp_path / name)
        assert (tmp_path / name).read_text() == report(form, path)


def test_a_run_that_measured_nothing_fails_among_other_runs(tmp_path):
    good, empty = save(tmp_path / "good.json", [comparison("a")]), save(tmp_path / "empty.json", [])
    rows = merged(good, empty, status=3)["comparisons"]
    assert [(row["benchmark"], row["verdict"]) for row in rows] == [
        ("parser", "unchanged"), (str(empty), "error")]


def test_wrong_usage(tmp_path):
    path = save(tmp_path / "r.json", [comparison("a")])
    assert "choose from: markdown" in tandem("report", path, "-f", "markdwn", status=2).stderr
    assert "choose from: time" in tandem("report", path, "--metric", "tim", status=2).stderr
    assert "results file" in tandem("report", status=2).stderr
    assert "would replace" in tandem("report", path, "-f", "bencher", "-o", path, status=2).stderr
    assert load(path)["format"] == "tandem-results"
    assert "/dev/full" in tandem("report", path, "-o", "/dev/full", status=3).stderr


def test_choosing_metrics_never_hides_a_failure():
    rows = json.loads(report("json", VERSION_1, "--metric", "max-rss"))["comparisons"]
    assert [(row["metric"], row["fails"]) for row in rows] == [
        ("time", True), ("max-rss", False), ("time", True)]


def shard(folder, index, count, cases, **fields):
    return save(folder / f"{index}-of-{count}.json", [comparison(case) for case in cases],
                benchmarks=[benchmark(shard=(index, count), **fields)], run=f"job {index}")


def test_shards_merge_even_when_one_has_no_cases(tmp_path):
    parts = [shard(tmp_path, 1, 3, ["a"]), shard(tmp_path, 3, 3, []), shard(tmp_path, 2, 3, ["b"])]
    assert [row["case"] for row in merged(*parts)["comparisons"]] == ["a", "b"]
    assert "No case fell to this shard" in tandem("report", parts[1], "--partial").stdout
    assert "<skipped" in tandem("report", parts[1], "--partial", "-f", "junit").stdout


def test_shards_that_all_have_no_cases_measured_nothing(tmp_path):
    parts = [shard(tmp_path, 1, 2, []), shard(tmp_path, 2, 2, [])]
    assert "nothing was measured" in tandem("report", *parts, status=3).stdout


def test_a_missing_shard_fails_until_it_is_merged_in(tmp_path):
    first, second, third = (shard(tmp_path, index, 3, [f"case {index}"]) for index in (1, 2, 3))
    assert "shards 2/3, 3/3 are missing" in tandem("report", first, status=3).stdout
    assert "<error" in report("junit", first, third)
    tandem("report", first, "--partial")
    whole = tmp_path / "whole.json"
    assert "shard 2/3 is missing" in tandem("report", first, third, "-o", whole, status=3).stderr
    assert len(merged(whole, status=3)["comparisons"]) == 3
    assert [row["verdict"] for row in merged(whole, second)["comparisons"]] == ["unchanged"] * 3


def test_a_repeated_shard_fails_and_counts_once(tmp_path):
    first, second = shard(tmp_path, 1, 2, ["a"]), shard(tmp_path, 2, 2, ["b"])
    rows = merged(first, second, second, status=3)["comparisons"]
    assert [row["case"] for row in rows] == ["a", "b", "repeated shard 2/2"]


def test_shards_of_another_split_or_commit_fail(tmp_path):
    first = shard(tmp_path, 1, 2, ["a"])
    assert "same N" in tandem("report", first, shard(tmp_path, 2, 3, ["b"]), status=3).stdout
    other_commit = shard(tmp_path, 2, 2, ["b"], commit="b" * 40)
    assert "different commits" in tandem("report", first, other_commit, status=3).stdout


def test_separate_runs_of_one_benchmark_are_both_kept(tmp_path):
    parts = [save(tmp_path / f"{run}.json", [comparison("a")], benchmarks=[benchmark()], run=run,
                  machine={"host": run}) for run in ("x", "y")]
    result = merged(*parts)
    assert [row["benchmark"] for row in result["comparisons"]] == ["parser", "parser #2"]
    assert result["machine"] == {"host": "x; y"}
