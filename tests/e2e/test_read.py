"""`tandem read`: every harness's output, however it was saved, and what is wrong with a bad one."""

import json
import re
import resource

import pytest
from driver import DATA, TANDEM, tandem

OUTPUTS = DATA / "harness"
SCORES = ["--score", r"load:ms=loaded in (\S+) ms", "--score", r"query:req/s=query (?<name>\w+): (\S+)",
          "--success", "checks passed", "--failure", "FATAL"]
ODD = 'insert "a|b" `c` d\\e'
CATCH = 'odd, "name" [x] ~ a\\b/small/spin'

# Every case of each file, with its times in nanoseconds, or the unit and values of its score.
EXPECTED = {
    "google-benchmark/1.9.5.json": {"twin/manual_time": [2e5], "twin/manual_time #2": [3e5],
                                    "counted/manual_time": [4e5], "summarised/repeats:3/manual_time": [5e5]},
    "google-benchmark/1.9.5.txt": {"twin/manual_time": [2e5, 3e5], "counted/manual_time": [4e5],
                                   "summarised/repeats:3/manual_time": [5e5]},
    "catch2/2.13.10.xml": {CATCH: [26717], "twins/spin": [1147.45], "twins/spin #2": [2030.39]},
    "catch2/3.16.0.xml": {CATCH: [1971.63], "twins/spin": [1743.99], "twins/spin #2": [2362.66]},
    "nanobench/4.6.0.txt": {ODD: [1472.91], "maps/find": [0.66], "sort/10": [20], "sort/1000": [1890],
                            "benchmark/find": [2.52]},
    "nanobench/4.6.0-json.txt": {ODD: [1767.7425, 1377.517, 1367.266], "find": [0.581565, 2.914844, 0.579419],
                                 "sort/10": [21.43224, 22.7205, 23.11002],
                                 "sort/1000": [2258.504, 1907.712, 9291.1875]},
    "nanobench/own-columns.txt": {"push/threads:4": [361.14], "push/threads:8": [354.67], "pop": [376.67],
                                  "peek": [1e9 / 2685183.32], "swap": [371.76]},
    "nanobench/results.csv": {"insert; sorted": [31.25], "find": [25]},
    "jmh/results.json": {"demo.Maps.insert:kind=tree,size=10": [41250, 41750, 41000, 42000],
                         "demo.Maps.find (thrpt)": ("ops/ms", [520, 521]),
                         "demo.Maps.find (sample)": [1900.5]},
    "dacapo/9.12-and-23.11.txt": {"fop": [8e8], "h2": [3.1e9]},
    "specjvm2008/console.txt": {"derby": ("ops/m", [310.5]), "scimark.fft.small": ("ops/m", [1290.75]),
                                "composite": ("ops/m", [633.07])},
    "specjvm2008/report.txt": {"compress": ("ops/m", [120.5]), "scimark.large": ("ops/m", [48.25]),
                               "composite": ("ops/m", [76.25])},
    "specjbb/2005.txt": {"score": ("bops", [51000])},
    "specjbb/2015.txt": {"max": ("jOPS", [800]), "critical": ("jOPS", [300])},
    "swift/2016.txt": {"Ackermann": [17e5], "Walsh": [3e5, 3.2e5]},
    "swift/2018.txt": {"Set.insert.Int?": [120e3, 122e3, 131e3], "Flat.for-in": [0, 1e3, 9e3]},
    "swift/2018-deltas.txt": {"Set.insert": [120e3, 120e3, 122e3, 122e3, 131e3], "Empty": [0, 0, 0, 0, 1e3]},
    "swift/2022.txt": {"Set.insert": [120250, 122000, 131500]},
    "swift/2022-json.txt": {"Set.insert": [120250, 122000, 131500]},
    "regex/server.txt": {"load": [12.5e6, 13.5e6], "query/users": ("req/s", [1500.25]),
                         "query/orders": ("req/s", [90.5])},
}
HARNESSES = sorted({name.split("/")[0] for name in EXPECTED})

CHATTER = ('[INFO] starting {\nint main() {\n{"level": "info", "context": [1, 2]}\n{"cut": \n'
           "3 of 4 done\n12,a b,3\n<Catching up> [\n| a | b |\n")


def each_line(change):
    return lambda text: "".join(change(n, line) + "\n" for n, line in enumerate(text.splitlines())).encode()


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": lambda text: text.rstrip().encode(),
    "colours": each_line(lambda n, line: "\x1b[0;32m" + line.replace(" ", "\x1b[m ", 1) + "\x1b[0m"),
    "time stamps": each_line(lambda n, line: f"2026-01-05T10:00:{n % 60:02}.{n}Z {line}"),
    "logger": each_line(lambda n, line: f"[{n * 37:6} ms] [INFO] {line}"),
    "ctest": each_line(lambda n, line: f"12: {line}"),
    "compose": each_line(lambda n, line: f"bench-1  | {line}"),
    "chatter": lambda text: b"\xff\xe9\0\n" + (CHATTER + text + "\ndone [100%]\n").encode(),
}


def text_of(name):
    return (OUTPUTS / name).read_text(encoding="utf-8")


def options(name):
    harness = name.split("/")[0]
    return ["--harness", harness, *(SCORES if harness == "regex" else [])]


def read(name, status=0):
    return json.loads(tandem("read", *options(name), OUTPUTS / name, status=status).stdout)


@pytest.fixture
def read_saved(tmp_path):
    def read_bytes(name, content, *more, status=0):
        (tmp_path / "saved.log").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tandem("read", *options(name), *more, "saved.log", status=status, cwd=tmp_path)
    return read_bytes


def metrics_of(document, case):
    samples = [sample for sample in document["samples"] if sample["case"] == case]
    return {s["metric"]: (s["unit"], s["better"], s["values"]) for s in samples}


@pytest.mark.parametrize("name", EXPECTED)
def test_values(name):
    document = read(name)
    assert (document["format"], document["version"], document["errors"]) == ("tandem-samples", 1, [])
    assert {sample["case"] for sample in document["samples"]} == EXPECTED[name].keys()
    for case, expected in EXPECTED[name].items():
        main = next(iter(metrics_of(document, case).items()))
        if isinstance(expected, tuple):
            assert main == ("score", (expected[0], "higher", pytest.approx(expected[1])))
        else:
            assert main == ("time", ("ns", "lower", pytest.approx(expected, rel=1e-5)))


def test_further_metrics():
    counted = metrics_of(read("google-benchmark/1.9.5.json"), "counted/manual_time")
    assert list(counted) == ["time", "cpu-time", "items_per_second", "threads #2"]
    assert counted["items_per_second"] == ("items/s", "higher", [pytest.approx(2500)])
    insert = metrics_of(read("jmh/results.json"), "demo.Maps.insert:kind=tree,size=10")
    assert list(insert.items())[1:] == [("gc.alloc.rate.norm", ("bytes", "lower", [96]))]
    h2 = metrics_of(read("dacapo/9.12-and-23.11.txt"), "h2")
    assert {metric: values for metric, (_, _, values) in h2.items()} == {
        "time": [3.1e9], "first-run-time": [5.2e9], "simple-latency-p50": [7e4],
        "simple-latency-p99.9": [4e5], "simple-latency-max": [9e6]}
    swift = read("swift/2018.txt")
    assert metrics_of(swift, "Set.insert.Int?")["max-rss"] == ("bytes", "lower", [40960])
    assert [skip["case"] for skip in swift["skipped"]] == ["Bridge.as!.ObjC"]


@pytest.mark.parametrize("name", EXPECTED)
def test_however_it_was_saved(name, read_saved):
    clean = read(name)
    for way, save in SAVED_AS.items():
        assert json.loads(read_saved(name, save(text_of(name))).stdout) == clean, way


@pytest.mark.parametrize("name", [
    "google-benchmark/1.9.5.json", "google-benchmark/1.9.5.txt", "catch2/3.16.0.xml", "nanobench/4.6.0.txt",
    "nanobench/4.6.0-json.txt", "nanobench/results.csv", "dacapo/9.12-and-23.11.txt",
    "specjvm2008/console.txt", "specjvm2008/report.txt", "swift/2022.txt", "regex/server.txt"])
def test_decimal_commas(name, read_saved):
    swap = str.maketrans(".,", ",.")
    text = re.sub(r"(?<=[ \";|])\d[\d,]*\.\d+(?![\d.])", lambda m: m[0].translate(swap), text_of(name))
    assert text != text_of(name)
    assert json.loads(read_saved(name, text).stdout) == read(name)


@pytest.mark.parametrize("name", EXPECTED)
def test_runs_in_one_file_add_values_to_the_same_cases(name, read_saved):
    once = read(name)["samples"]
    twice = json.loads(read_saved(name, text_of(name) * 2).stdout)["samples"]
    assert [(s["case"], s["metric"], s["values"]) for s in twice] == [
        (s["case"], s["metric"], s["values"] * 2) for s in once]


@pytest.mark.parametrize("harness", HARNESSES)
def test_the_wrong_harness_names_the_file_and_the_line(harness):
    for name in EXPECTED:
        if not name.startswith(harness):
            done = tandem("read", *options(harness), OUTPUTS / name, status=3)
            assert re.search(re.escape(name) + r":\d+", done.stderr) and done.stdout == "", name


@pytest.mark.parametrize("name, cut_after", [
    ("google-benchmark/1.9.5.json", '"real_time": 3'), ("google-benchmark/1.9.5.json", '"num_cpus"'),
    ("google-benchmark/1.9.5.txt", "300000 ns"), ("catch2/2.13.10.xml", "</TestCase>\n"),
    ("nanobench/4.6.0.txt", "0.66"), ("nanobench/4.6.0-json.txt", '"sort"'),
    ("nanobench/results.csv", "2.5e"),
    ("jmh/results.json", "520.5"), ("dacapo/9.12-and-23.11.txt", "PASSED in 31"),
    ("dacapo/9.12-and-23.11.txt", "h2 starting =====\n"), ("specjvm2008/console.txt", "small: 129"),
    ("specjvm2008/console.txt", "result: 1290.75 ops/m\n"), ("specjvm2008/report.txt", "48."),
    ("specjbb/2015.txt", "max-jOPS = 80"), ("swift/2016.txt", "2,Walsh,2,30"), ("swift/2016.txt", "14,32"),
    ("swift/2022.txt", "122.000  13"), ("swift/2022.txt", "4 Set.ins"), ("swift/2022-json.txt", "122.0"),
])
def test_a_truncated_file_names_its_last_line(name, cut_after, read_saved):
    text = text_of(name).partition(cut_after)[0] + cut_after
    done = read_saved(name, text, status=3)
    assert f"saved.log:{len(text.splitlines())}:" in done.stderr and "truncated" in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("name, good, bad, failed", [
    ("google-benchmark/1.9.5.json", r'"real_time": [^,]+', '"real_time": NaN', ["twin/manual_time"]),
    ("google-benchmark/1.9.5.json", '"iterations"', '"error_occurred": true, "iterations"',
     ["twin/manual_time"]),
    ("google-benchmark/1.9.5.txt", r"0\.400 ms.*", "ERROR OCCURRED: 'no'", ["counted/manual_time"]),
    ("catch2/3.16.0.xml", "<mean ", '<failed message="no"/><other ', [CATCH]),
    ("catch2/3.16.0.xml", 'OverallResult success="true"', 'OverallResult success="false"', [CATCH]),
    ("nanobench/4.6.0.txt", r"2\.52 .*", "- | - | - | - | :boom: `find` (overflow)", ["benchmark/find"]),
    ("jmh/results.json", "520.5", '"NaN"', ["demo.Maps.find (thrpt)"]),
    ("dacapo/9.12-and-23.11.txt", "PASSED in 800 msec", "FAILED", ["fop"]),
    ("dacapo/9.12-and-23.11.txt", "completed warmup 2 in 950 msec", "FAILED warmup", ["fop"]),
    ("dacapo/9.12-and-23.11.txt", ".*PASSED in 800.*", "java.lang.OutOfMemoryError", ["fop"]),
    ("dacapo/9.12-and-23.11.txt", "\n", "\nException occurred in scope: a\n", ["fop", "h2"]),
    ("specjvm2008/console.txt", "derby: 310.50 ops/m", "derby:  **NOT VALID**", ["derby", "composite"]),
    ("specjvm2008/console.txt", "Score on derby", "Errors in benchmark: derby\nScore on derby",
     ["derby", "composite"]),
    ("specjvm2008/report.txt", r"48\.25", "not valid", ["scimark.large", "composite"]),
    ("specjbb/2005.txt", "Valid run,", "INVALID Run;", ["score"]),
    ("specjbb/2005.txt", "\n", "\nVALIDATION ERROR\n", ["score"]),
    ("specjbb/2015.txt", "= 300", "= N/A", ["critical"]),
    ("swift/2016.txt", "2,300", "2,nan", ["Walsh"]),
    ("swift/2016.txt", "2,Walsh", "2x,Walsh", ["Walsh"]),
    ("swift/2016.txt", "2,Walsh", ",Walsh", ["Walsh"]),
    ("swift/2018-deltas.txt", "6,Empty", "loading, please wait6,Empty", ["Empty"]),
    ("swift/2022.txt", "4 Set", "Set", ["Set.insert"]),
    ("regex/server.txt", "90.5", "n/a", ["query/orders"]),
    ("regex/server.txt", "all checks passed", "", ["load", "query/users", "query/orders"]),
    ("regex/server.txt", "\n", "\nFATAL\n", ["load", "query/users", "query/orders"]),
    ("regex/server.txt", "(?s)query.*req/s", "", ["query"]),
])
def test_a_failed_score_is_an_error_and_never_a_number(name, good, bad, failed, read_saved):
    done = read_saved(name, re.sub(good, bad, text_of(name), count=1), status=3)
    document = json.loads(done.stdout)
    assert [error["case"] for error in document["errors"]] == failed
    others = {case for case in EXPECTED[name] if case not in failed and case.split("/")[0] not in failed}
    assert {sample["case"] for sample in document["samples"]} == others
    assert f"saved.log: {failed[0]} failed" in done.stderr


def test_a_swift_table_from_a_spreadsheet(read_saved):
    table = '"#";"TEST";"SAMPLES";"MIN(us)";"MAX(us)";"remarks"\n1;"a b";2;5;7;checked\n'
    assert metrics_of(json.loads(read_saved("swift", table).stdout), "a b")["time"][2] == [5e3, 7e3]


def test_a_comma_in_doubt_is_settled_by_the_pattern(tmp_path):
    (tmp_path / "log").write_text("took 1,250 ms\ntook 2 s\n")

    def values(group, status=0):
        done = tandem("read", "--harness", "regex", "--score", rf"t=took (?<{group}>\S+) (?<unit>\w+)",
                      tmp_path / "log", status=status)
        return done.stderr if status else json.loads(done.stdout)["samples"][0]["values"]

    assert "'1,250' on line 1" in values("value", status=3)
    assert values("decimal") == [1.25e6, 2e9]
    assert values("thousands") == [1.25e9, 2e9]


@pytest.mark.parametrize("harness, content, limit", [
    ("google-benchmark", '{"benchmarks": ' + "[" * 100000, "64 levels"),
    ("jmh", "[" * 100000, "64 levels"),
    ("catch2", "<Catch><TestCase>" + "<Section>" * 9999 + "</Section>" * 9999 + "</TestCase></Catch>",
     "64 levels"),
    ("dacapo", "x" * (17 << 20), "16 MiB"),
], ids=["objects", "lists", "sections", "line"])
def test_limits_are_stated(harness, content, limit, read_saved):
    assert f"limit of {limit}" in read_saved(harness, content, status=3).stderr


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "sparse", "wb") as sparse:
        sparse.truncate(1 << 40)
    assert "limit of 1024 MiB" in tandem("read", "--harness", "swift", tmp_path / "sparse", status=3).stderr


def test_a_long_log_is_not_held_in_memory():
    if b"libasan" in TANDEM.read_bytes():
        pytest.skip("AddressSanitizer reserves more memory than any limit allows")
    log = ("." * 999 + "\n") * 100000 + text_of("specjbb/2005.txt")
    limit = 40 << 20
    done = tandem("read", "--harness", "specjbb", "-", input=log,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))
    assert json.loads(done.stdout)["samples"][0]["values"] == [51000]


def test_filter_and_empty_files(read_saved):
    name = "dacapo/9.12-and-23.11.txt"
    samples = json.loads(read_saved(name, text_of(name), "--filter", "^h").stdout)["samples"]
    assert {sample["case"] for sample in samples} == {"h2"}
    assert "matches the filter 'x'" in read_saved(name, text_of(name), "--filter", "x", status=3).stderr
    for harness in HARNESSES:
        assert "saved.log" in read_saved(harness, "", status=3).stderr


@pytest.mark.parametrize("arguments, advice", [
    (["log"], "--harness is required"),
    (["--harness", "catch", "log"], "choose from: catch2,"),
    (["--harness", "command", "log"], "use --harness regex"),
    (["--harness", "jmh"], "one file is needed"),
    (["--harness", "jmh", "missing.json"], "missing.json does not exist"),
    (["--harness", "jmh", "--filter", "(", "log"], "not a valid regular expression"),
    (["--harness", "jmh", "--success", "ok", "log"], "belong to the harness 'regex'"),
    (["--harness", "regex", "log"], "needs a score"),
    (["--harness", "regex", "--score", r"a=(?<name>\w+)", "log"], "no group for the number"),
])
def test_wrong_usage(arguments, advice):
    assert advice in tandem("read", *arguments, status=2).stderr
