"""Rankings, scans, and cases of one program against each other."""

import re
import shlex

import pytest
from driver import load, run, tandem
from scripted import compare, compare_suites, suite, verdicts

SCORE = ("--harness", "regex", "--score", "score=score ([0-9]+)")


def ranking(text):
    return re.findall(r"^  (\d)\. (\S+) .* ([\d.]+)x", text, re.M)


def test_named_sides_are_ranked_and_near_ones_share_a_place(tmp_path):
    names = [word for name in ("slow", "fast", "close") for word in ("--side-name", name)]
    done, _ = compare(tmp_path, *SCORE, *names, "echo score 300", "echo score 100", "echo score 102")
    expected = [("1", "fast", "1.00"), ("1", "close", "1.02"), ("3", "slow", "3.00")]
    assert ranking(done.stdout) == ranking(tandem("report", tmp_path / "results.json").stdout) == expected


def test_where_higher_is_better_the_highest_wins():
    done = tandem("compare", "--harness", "regex", "--score", "score::higher=score ([0-9]+)", "--side-name", "a",
                  "echo score 100", "echo score 200")
    assert ranking(done.stdout) == [("1", "new", "1.00"), ("2", "a", "2.00")]


@pytest.mark.parametrize("names", [("a", "a"), ("a", "b", "c"), ("new",), ("",)])
def test_names_must_tell_the_sides_apart(names):
    tandem("compare", *(f for name in names for f in ("--side-name", name)), "true", "true", status=2)


def test_a_scan_has_a_case_for_each_combination(tmp_path):
    done, rows = compare(tmp_path, *SCORE, "--parameter", "A=1,2", "--parameter", "B=0,9", "echo score {A}0",
                         "echo score {A}{B}", status=1)
    assert verdicts(rows) == {"score A=1 B=0": "unchanged", "score A=1 B=9": "regressed",
                              "score A=2 B=0": "unchanged", "score A=2 B=9": "regressed"}
    bars = [len(bar) for bar in re.findall(r"^  A=\d B=\d  new +\|(#+)", done.stdout, re.M)]
    assert len(bars) == 4 and bars == sorted(bars) and bars[0] < bars[-1]
    assert load(tmp_path / "results.json")["benchmarks"][0]["policy"]["false_alarm_rate"] == 0.0025


def test_the_values_of_one_command_are_ranked():
    done = tandem("compare", *SCORE, "--parameter", "N=30,10,20", "echo score {N}")
    assert [name for _, name, _ in ranking(done.stdout)] == ["N=10", "N=20", "N=30"]


@pytest.mark.parametrize("parameter, message", [
    ("N", "takes a name"), ("N=1,1", "different values"), ("M=1,2", "nothing uses"),
    ("N=" + ",".join(map(str, range(1001))), "limit of 1000")], ids=lambda text: text[:12])
def test_a_bad_parameter(parameter, message):
    assert message in tandem("compare", "--parameter", parameter, "echo {N}", "echo {N}", status=2).stderr


def test_cases_are_paired_by_the_rest_of_their_names(tmp_path):
    program = suite(("Sort/1", "ns", 100), ("Sort/2", "ns", 200), ("Other", "abort", 0), ("SortFast/2", "ns", 100),
                    ("SortFast/1", "ns", 150), ("SortFast/3", "ns", 100))
    rows = compare_suites(tmp_path, "--versus", "Sort", "--versus", "SortFast", program, status=1)
    assert verdicts(rows) == {"*/1": "regressed", "*/2": "improved", "*/3": "added"}
    assert (rows["*/1"]["old"], rows["*/1"]["new"]) == ("Sort", "SortFast")
    run(*shlex.split(rows["*/1"]["reproduce"]), status=1)


def test_cases_of_a_harness_that_cannot_select(tmp_path):
    _, rows = compare(tmp_path, "--harness", "regex", "--score", "a-x=a ([0-9]+)", "--score", "b-x=b ([0-9]+)",
                      "--versus", "^a", "--versus", "^b", "echo a 100 b 50")
    assert verdicts(rows) == {"*-x": "improved"}


@pytest.mark.parametrize("patterns, status, message", [
    (["A"], 2, "for each side"), (["A", ".*"], 2, "matches anything"), (["A", "Z"], 3, "correct --versus"),
    (["Z", "A"], 3, "correct --versus"), (["A", "B"], 2, "has no partner")])
def test_patterns_that_pair_nothing(patterns, status, message):
    done = tandem("compare", "--harness", "google-benchmark", *(f"--versus={p}" for p in patterns),
                  suite(("A/1", "ns", 100), ("B/2", "ns", 100)), status=status)
    assert message in done.stdout + done.stderr


@pytest.mark.parametrize("option, advice", [("--setup", "use --prepare"), ("--filter", "into the command line")])
def test_the_values_of_one_command_cannot_differ_in_what_they_share(option, advice):
    done = tandem("compare", *SCORE, "--parameter", "N=1,2", option, "echo {N}", "echo score 1", status=2)
    assert advice in done.stderr


def test_values_that_each_choose_a_case_share_a_chart():
    program = suite(("a/1", "ns", 100), ("a/2", "ns", 200))
    done = tandem("compare", "--harness", "google-benchmark", "--parameter", "N=1,2", "--filter", "a/{N}",
                  program, program)
    assert done.stdout.count("time of ") == 1 and "2 unchanged" in done.stdout
