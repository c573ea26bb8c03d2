"""What each format holds, read back the way its consumers read it."""

import csv
import html
import io
import json
import os
import pty
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from driver import DATA, TANDEM, environment, run
from saved_results import (AWKWARD_NAMES, VERSION_1, benchmark, comparison, many_cases, report, save,
                           unmeasured)


@pytest.fixture
def awkward(tmp_path):
    return save(tmp_path / "awkward.json", [comparison(name, 0.2, "regressed") for name in AWKWARD_NAMES])


@pytest.mark.parametrize("form, name", [("terminal", "version-1.txt"), ("markdown", "version-1.md")])
def test_golden_reports(form, name):
    assert report(form, VERSION_1) == (DATA / "results" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("rows, outcome", [
    ([comparison("a")], "Passed, no significant change: 1 unchanged."),
    ([comparison("a", verdict="inconclusive")], "Passed, but not every case was decided: 1 inconclusive."),
    ([unmeasured("a", "added")], "Nothing was compared: 1 added."),
    ([comparison("a", 0.2, "regressed", accepted=True)],
     "Passed, with regressions that do not fail the run: 1 regressed."),
    ([comparison("a"), comparison("a", 0.2, "regressed", metric="cycles", gated=False)],
     "Passed, no significant change in a gated metric: 1 unchanged; 1 other metric moved."),
    ([unmeasured("a", "skipped")], "Nothing was measured: 1 skipped."),
    ([], "Failed: nothing was measured."),
])
def test_the_last_line_gives_the_outcome(tmp_path, rows, outcome):
    assert report("terminal", save(tmp_path / "r.json", rows)).splitlines()[-1] == outcome


@pytest.mark.parametrize("value, unit, text", [
    (999.6, "ns", "1.00 us"), (0.25, "ns", "0.25 ns"), (9.996e6, "ns", "10.0 ms"), (4e12, "ns", "4000 s"),
    (1023, "bytes", "1023 B"), (1536, "bytes", "1.50 KiB"), (0, "count", "0"), (12345678, "count", "12.3 M"),
    (-2.5, "points", "-2.50 points"),
])
def test_values_have_three_digits_and_a_fitting_unit(tmp_path, value, unit, text):
    path = save(tmp_path / "r.json", [comparison("a", old_value=value, unit=unit)])
    assert f" {text} -> {text} " in report("terminal", path)


def test_quiet_and_verbose_tables(tmp_path):
    quiet, verbose = report("terminal", VERSION_1, "--quiet"), report("terminal", VERSION_1, "--verbose")
    assert "BM_Parse/64" in quiet and "BM_Print" not in quiet and "BM_Validate" not in quiet
    assert "page-faults" in verbose and "seed 18446744073709551615" in verbose
    assert report("terminal", save(tmp_path / "r.json", [comparison("a")]), "--quiet") == ""


def test_cpu_time_shows_only_when_it_differs_from_time(tmp_path):
    rows = [comparison("echo", 0.2, "regressed"), comparison("spin")] + [
        comparison(case, 0.2, "regressed", metric="cpu-time", gated=False) for case in ("echo", "spin")]
    assert re.findall(r"(\w+) +cpu-time", report("terminal", save(tmp_path / "r.json", rows))) == ["spin"]


def test_one_failure_of_many_cases_is_printed_once(tmp_path):
    failure = {"message": "crashed", "command": "bench", "output": "".join(f"line {n}\n" for n in range(50))}
    rows = [unmeasured(name, "error", failure=failure) for name in "abc"]
    text = report("terminal", save(tmp_path / "r.json", rows))
    assert (text.count("crashed"), text.count("line 49"), text.count("line 29")) == (3, 1, 0)


@pytest.mark.parametrize("variables, coloured", [({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(tmp_path, variables, coloured):
    path = save(tmp_path / "r.json", [comparison("a", 0.2, "regressed")])
    screen, terminal = pty.openpty()
    subprocess.run([TANDEM, "report", path], stdout=terminal, env=environment(TERM="xterm", **variables))
    text = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"regressed" in text and (b"\x1b[" in text) == coloured


def test_the_geometric_mean_spans_a_group_and_leaves_out_what_was_not_compared(tmp_path):
    rows = [comparison("a", 3.0, "regressed"), comparison("b", -0.75, "improved"),
            comparison("c", 7.0, "regressed", benchmark="lexer"), comparison("d", 9.0, "skipped"),
            comparison("e", 9.0, "error"), comparison("f", -1.0, "improved"),
            comparison("a", 9.0, "regressed", benchmark="alone")]
    runs = [benchmark(name, group="core") for name in ("parser", "lexer")]
    path = save(tmp_path / "r.json", rows, benchmarks=runs)
    assert re.findall("geometric mean.*", report("terminal", path)) == [
        "geometric mean of core: time +100.0% over 3 cases, 3 left out"]


def junit_cases(path):
    """Checks the rules of Jenkins xUnit's junit-10.xsd and of other readers, then returns the cases."""
    root = ElementTree.fromstring(report("junit", path))
    assert root.tag == "testsuites" and set(root.attrib) == {"name", "tests", "failures", "errors", "time"}
    for suite in root:
        assert suite.tag == "testsuite" and suite.get("name")
        assert set(suite.attrib) <= set(root.attrib) | {"skipped", "timestamp"}
        assert {child.tag for child in suite} <= {"properties", "testcase"}
        assert suite.get("skipped") == str(len(suite.findall("testcase/skipped")))
    for element in [root, *root]:
        for total, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"):
            assert element.get(total) == str(len(list(element.iter(tag))))
    cases = list(root.iter("testcase"))
    assert all(re.fullmatch(r"\d+\.\d{3}", element.get("time")) for element in [root, *root, *cases])
    assert all(set(item.attrib) == {"name", "value"} for item in root.iter("property"))
    assert all(set(case.attrib) == {"classname", "name", "time"} and len(case) == 1 for case in cases)
    assert len({(case.get("classname"), case.get("name")) for case in cases}) == len(cases)
    return {case.get("name"): case[0] for case in cases}


def test_junit_has_one_case_for_each_comparison():
    cases = junit_cases(VERSION_1)
    assert len(cases) == 13
    assert {name: child.tag for name, child in cases.items() if child.tag != "system-out"} == {
        "BM_Parse/64": "failure", "BM_Crash": "error", "BM_Threads": "skipped", "BM_Avx512": "skipped"}
    failure = cases["BM_Parse/64"]
    assert "+10.2% [+8.2%, +12.2%]" in failure.get("message")
    for part in failure.get("message"), "src/parser.cpp:42", "reproduce: tandem compare", "1a2b3c4d5e6f":
        assert part in failure.text
    assert "| assertion failed" in cases["BM_Crash"].text


def test_junit_names_stay_text_and_distinct(tmp_path, awkward):
    assert list(junit_cases(awkward)) == AWKWARD_NAMES
    failure = {"message": "a\nb", "output": "\0\x07\uffff" + "é" * 100000 + "\x0b\ufffe"}
    rows = [unmeasured(name, "error", failure=failure) for name in ["a", "a", "a #2", "a\n", "a\x1b", ""]]
    cases = junit_cases(save(tmp_path / "r.json", rows))
    assert list(cases) == ["a", "a #2", "a #2 #2", "a\\x0a", "a\\x1b", "parser"]
    assert cases["a"].text.endswith("é\\x0b\\ufffe") and len(cases["a"].text) < 10000


def test_junit_of_an_interrupted_run_is_not_green(tmp_path):
    path = save(tmp_path / "r.json", [comparison("a")], benchmarks=[benchmark(interrupted=True)])
    assert {name: child.tag for name, child in junit_cases(path).items()} == {
        "a": "system-out", "interrupted": "error"}


def test_junit_of_nothing_is_an_error(tmp_path):
    assert junit_cases(save(tmp_path / "r.json", []))["no results"].tag == "error"


def test_bytes_that_are_not_utf_8_are_repaired_everywhere(tmp_path):
    path = tmp_path / "r.json"
    run(TANDEM, "compare", "--json", path, "--junit", tmp_path / "r.xml", "true",
        r"""sh -c "printf 'caf\351  \033[31m\001'; exit 1" """, status=3)
    assert "caf\ufffd" in ElementTree.parse(tmp_path / "r.xml").find(".//error").text
    assert "caf\ufffd" in path.read_text(encoding="utf-8")


def rendered(markdown):
    if not shutil.which("cmark-gfm"):
        pytest.skip("needs cmark-gfm, GitHub's Markdown renderer")
    return run("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", input=markdown).stdout


def test_markdown_names_stay_text(awkward):
    rows = re.findall(r"<td><code>parser</code></td>\n<td><code>(.*)</code></td>\n<td[^>]*>\+20.0%"
                      r"</td>\n<td>",
                      rendered(report("markdown", awkward)))
    assert [html.unescape(name) for name in rows] == AWKWARD_NAMES


def test_markdown_output_cannot_leave_its_block(tmp_path):
    failure = {"message": "```\n</details>\n# heading", "output": "````\n<b>"}
    path = save(tmp_path / "r.json", [unmeasured("</summary><b>", "error", failure=failure)])
    page = rendered(report("markdown", path))
    assert page.count("</details>") == page.count("</summary>") == 1
    assert "<b>" not in page and "<h1>" not in page


def test_markdown_of_many_cases_fits_a_comment_worst_first(tmp_path):
    text = report("markdown", save(tmp_path / "r.json", many_cases(2000)))
    assert 50000 < len(text.encode()) <= 64000
    assert re.search("BM_Case/[0-9]+", text)[0] == "BM_Case/1990"
    assert text.index("**regressed**") < text.index("<summary>Unchanged (1800)")
    left_out = int(re.findall(r"_(\d+) more not shown", text)[-1])
    assert text.count("| unchanged |") + left_out == 1800


def test_markdown_fits_when_every_part_overflows(tmp_path):
    long = "é|" * 400
    verdicts = ["regressed", "error", "inconclusive", "improved", "added", "unchanged"]
    rows = [comparison(f"{n}{long}", 0.2, verdict, benchmark=f"{n % 30}{long}", notes=[f"{n}{long}"], **other)
            for verdict in verdicts for n in range(60) for other in ({}, {"metric": long, "gated": False})]
    runs = [benchmark(f"{n}{long}", commit=f"{n}{long}", notes=[f"{n}{long}"]) for n in range(30)]
    text = report("markdown", save(tmp_path / "r.json", rows, benchmarks=runs))
    assert len(text.encode()) <= 64000 and "\ufffd" not in text
    assert text.count("<details>") == text.count("</details>")


def test_csv_holds_every_comparison_with_plain_numbers():
    rows = list(csv.DictReader(io.StringIO(report("csv", VERSION_1))))
    assert len(rows) == 13 and all(None not in row and None not in row.values() for row in rows)
    by_name = {row["case"]: row for row in rows if row["metric"] == "time"}
    assert by_name["BM_Escape"]["change"] == "-0.31" and by_name["BM_New"]["old_value"] == ""
    assert by_name["BM_Crash"]["fails"] == "true" and "SIGSEGV" in by_name["BM_Crash"]["notes"]


def test_csv_names_are_never_formulas(awkward):
    names = [row["case"] for row in csv.DictReader(io.StringIO(report("csv", awkward)))]
    assert names == [("'" if name.strip()[0] in "=+-@" else "") + name for name in AWKWARD_NAMES]


def test_bencher_has_the_new_side_s_values():
    metrics = json.loads(report("bencher", VERSION_1))
    assert metrics["parser/BM_Parse/64"]["latency"] == pytest.approx(
        {"value": 1333.42, "lower_value": 1309.22, "upper_value": 1357.62})
    assert metrics["zip"]["code-size"] == {"value": 82944}
    assert "parser/BM_New" not in metrics  # It had only one cold run.
    assert not {"parser/BM_Old", "parser/BM_Crash", "parser/BM_Avx512"} & set(metrics)


def test_bencher_names_stay_distinct_within_its_limits(tmp_path):
    rows = [comparison("x" * 2000 + case, metric="m" * 100 + metric) for case in "ab" for metric in "ab"]
    metrics = json.loads(report("bencher", save(tmp_path / "r.json", rows)))
    assert [(len(name) <= 1024, [len(m) <= 64 for m in measures]) for name, measures in metrics.items()] == [
        (True, [True, True])] * 2


def test_each_variant_is_a_series_and_a_test_case_of_its_own(tmp_path):
    path = save(tmp_path / "r.json", [comparison("a", new="gcc"), comparison("a", new="clang")])
    assert set(json.loads(report("bencher", path))) == {"parser/a (gcc)", "parser/a (clang)"}
    assert list(junit_cases(path)) == ["a (gcc vs baseline)", "a (clang vs baseline)"]


def test_github_benchmark_holds_one_direction():
    done = run(TANDEM, "report", VERSION_1, "-f", "github-benchmark", status=3)
    lower = {entry["name"]: entry for entry in json.loads(done.stdout)}
    assert "--better higher" in done.stderr and "zip [score]" not in lower
    entry = lower["parser/BM_Parse/64"]
    assert (entry["unit"], entry["value"], entry["range"]) == ("ns", pytest.approx(1333.42), "± 24.2")
    higher = json.loads(report("github-benchmark", VERSION_1, "--better", "higher"))
    assert [entry["name"] for entry in higher] == ["zip [score]"]
