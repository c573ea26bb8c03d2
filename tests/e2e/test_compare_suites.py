"""`tandem compare` on a real Google Benchmark program that reports chosen times."""

import re
import shlex

import pytest
from driver import load, run, tandem
from scripted import compare, compare_suites, suite, verdicts


def test_each_kind_of_change_gets_its_verdict(tmp_path):
    old = suite(("slower", "ns", 1000), ("faster", "ns", 1000), ("same", "ns", 1000), ("gone", "ns", 1000))
    new = suite(("slower", "ns", 1100), ("faster", "ns", 900), ("same", "ns", 1020), ("fresh", "ns", 1000))
    rows = compare_suites(tmp_path, old, new, status=1)
    assert verdicts(rows) == {"slower": "regressed", "faster": "improved", "same": "unchanged",
                              "gone": "removed", "fresh": "added"}
    assert rows["slower"]["change"] == pytest.approx(0.1)
    assert (rows["slower"]["old_value"], rows["slower"]["new_value"]) == pytest.approx((1000, 1100))


def test_the_reproduce_command_repeats_just_the_failing_case(tmp_path):
    rows = compare_suites(tmp_path, suite(("a(b", "ns", 1000), ("c", "ns", 1000)),
                          suite(("a(b", "ns", 2000), ("c", "ns", 1000)), "--samples", 2, status=1)
    assert "--samples 2" in rows["a(b"]["reproduce"]
    run(*shlex.split(rows["a(b"]["reproduce"]), "--json", tmp_path / "again.json", status=1)
    assert {row["case"] for row in load(tmp_path / "again.json")["comparisons"] if row["gated"]} == {"a(b/manual_time"}


def test_odd_repeated_and_prefix_names_stay_apart(tmp_path):
    names = ["a", "ab", "a", "f<int, x*>(a|b) [1] $^ \\ \"q\" é", "-x"]
    old = suite(*((name, "ns", 1000) for name in names))
    new = suite(*((name, "ns", 2000 if place == 2 else 1000) for place, name in enumerate(names)))
    assert verdicts(compare_suites(tmp_path, old, new, status=1)) == {
        "a": "unchanged", "ab": "unchanged", "a #2": "regressed", names[3]: "unchanged", "-x": "unchanged"}


def test_units_may_differ_and_counters_may_be_nan(tmp_path):
    rows = compare_suites(tmp_path, suite(("a", "ms", 1000), ("b", "nan", 1000)),
                          suite(("a", "ns", 1000), ("b", "nan", 1000)))
    assert verdicts(rows) == {"a": "unchanged", "b": "unchanged"}


def test_rounds_go_to_undecided_cases(tmp_path):
    old = suite(("calm", "ns", 9000), ("wild", "ns", 9000))
    new = suite(("calm", "ns", 9000), ("wild", "noisy", 9000), COUNTER=tmp_path / "counter")
    rows = compare_suites(tmp_path, old, new, "--budget", 600)
    assert rows["calm"]["rounds"] == 16 < rows["wild"]["rounds"]


def test_the_budget_ends_an_undecided_case_and_an_option_fails_it(tmp_path):
    sides = suite(("wild", "ns", 9000)), suite(("wild", "noisy", 9000), COUNTER=tmp_path / "counter")
    row = compare_suites(tmp_path, *sides, "--threshold", "0.01%", "--budget", 3)["wild"]
    assert row["verdict"] == "inconclusive" and "budget" in " ".join(row["notes"])
    compare_suites(tmp_path, *sides, "--threshold", "0.01%", "--rounds", 6, "--fail-inconclusive", status=1)


def test_what_stays_undecided_gets_one_piece_of_advice(tmp_path):
    old = suite(("a", "ns", 9000), ("b", "ns", 9000))
    new = suite(("a", "noisy", 8600), ("b", "noisy", 8600), COUNTER=tmp_path / "counter")
    done, _ = compare(tmp_path, "--harness", "google-benchmark", "--together", "--rounds", 40, old, new)
    assert len(re.findall(r"2 comparisons are undecided; about \d+ ROUNDS", done.stdout)) == 1


def test_an_undecided_row_says_which_way_it_leans(tmp_path):
    done, _ = compare(tmp_path, "--harness", "google-benchmark", "--rounds", 3, suite(("a", "ns", 10000)),
                      suite(("a", "ns", 9600)))
    assert "faster, by 4%" in done.stdout


def test_a_plain_slowdown_fails_in_fewer_than_five_rounds(tmp_path):
    sides = [suite(*((f"c{i}", "ns", time) for i in range(100))) for time in (10000, 1000000)]
    assert set(verdicts(compare_suites(tmp_path, *sides, "--rounds", 2, status=1)).values()) == {"regressed"}


def test_a_case_with_much_untimed_work_gets_the_short_samples_that_its_user_asked_for(tmp_path):
    sides = [suite(("a", "untimed", time)) for time in (10, 30)]
    rows = compare_suites(tmp_path, *sides, "--args=--benchmark_min_time=0.0000002", status=1)
    assert rows["a"]["verdict"] == "regressed"


def test_a_seed_fixes_a_balanced_order(tmp_path):
    side = suite(("a", "ns", 9000))

    def order(seed):
        row = compare_suites(tmp_path, side, side, "--rounds", 24, "--seed", seed)["a"]
        assert row["rounds"] == 24
        return row["raw_rounds"]["old_first"]
    first = order(5)
    assert first == order(5) != order(6)
    assert sum(first) == 12


def test_thresholds_by_case_acceptance_and_report_only(tmp_path):
    sides = [suite(("a", "ns", time), ("b", "ns", time)) for time in (1000, 1200)]
    rows = compare_suites(tmp_path, *sides, "--case-threshold", "^a=50%", "--accept", "^b")
    assert verdicts(rows) == {"a": "unchanged", "b": "regressed"} and rows["b"]["accepted"]
    assert verdicts(compare_suites(tmp_path, *sides, "--report-only")) == {"a": "regressed", "b": "regressed"}


def test_more_sides_are_each_compared_with_the_first(tmp_path):
    sides = [suite(("a", kind, time)) for kind, time in (("ns", 1000), ("ns", 500), ("abort", 0), ("ns", 2000))]
    compare_suites(tmp_path, *sides, status=3)
    rows = [row for row in load(tmp_path / "results.json")["comparisons"] if row["gated"]]
    assert [(row["new"], row["verdict"]) for row in rows] == [
        ("new", "improved"), ("new2", "error"), ("new3", "regressed")]


@pytest.mark.parametrize("behaviour, said", [("abort", "SIGABRT"), ("error", "the fixture is missing"),
                                             ("hang", "timed out")])
def test_a_broken_case_is_an_error_and_the_others_keep_their_results(tmp_path, behaviour, said):
    old = suite(("a", "ns", 1000), ("b", "ns", 1000), ("c", "ns", 1000))
    new = suite(("a", "ns", 1000), ("b", behaviour, 0), ("c", "ns", 2000))
    rows = compare_suites(tmp_path, old, new, "--timeout", 3, status=3)
    assert verdicts(rows) == {"a": "unchanged", "b": "error", "c": "regressed"}
    assert said in rows["b"]["failure"]["message"] and "scripted_benchmark" in rows["b"]["failure"]["command"]


def test_one_crash_in_a_late_round_blames_its_own_case(tmp_path):
    old = suite(("a", "ns", 1000), ("b", "ns", 1000), ("c", "ns", 1000))
    new = suite(("a", "ns", 1000), ("b", "crash", 5), ("c", "ns", 1000), COUNTER=tmp_path / "counter")
    assert verdicts(compare_suites(tmp_path, old, new, status=3)) == {
        "a": "unchanged", "b": "error", "c": "unchanged"}


def test_repairing_a_broken_case_does_not_fail(tmp_path):
    rows = compare_suites(tmp_path, suite(("a", "abort", 0)), suite(("a", "ns", 1000)))
    assert rows["a"]["verdict"] == "error" and not rows["a"]["fails"]


@pytest.mark.parametrize("new, options", [(suite(("a", "ns", 1000)), ["--filter", "nothing"]), (suite(), []),
                                          ("true", []), ("echo chatter", [])])
def test_nothing_measured_is_never_a_pass(tmp_path, new, options):
    rows = compare_suites(tmp_path, suite(("a", "ns", 1000)), new, *options, status=3)
    assert "error" in verdicts(rows).values()


def test_a_cost_paid_every_few_thousand_iterations_is_caught(tmp_path):
    rows = compare_suites(tmp_path, suite(("a", "ns", 5000)), suite(("a", "rare", 5000)), status=1)
    assert rows["a"]["change"] > 0.3 and "long samples" in " ".join(rows["a"]["notes"])


def test_one_slow_run_in_five_is_caught(tmp_path):
    new = suite(("a", "fifth", 9000), COUNTER=tmp_path / "counter")
    rows = compare_suites(tmp_path, suite(("a", "ns", 9000)), new, "--budget", 600, status=1)
    assert rows["a"]["verdict"] == "regressed"


def test_a_one_off_cost_on_first_use_is_no_regression(tmp_path):
    rows = compare_suites(tmp_path, suite(("a", "ns", 5000)), suite(("a", "lazy", 5000)))
    assert rows["a"]["verdict"] == "unchanged"


def test_an_added_wait_is_caught_although_cpu_time_hardly_moves(tmp_path):
    rows = compare_suites(tmp_path, suite(("a", "spin", 20000)), suite(("a", "nap", 20000)), status=1)
    assert rows["a"]["verdict"] == "regressed" and rows["a"]["new_value"] > 1e6


def test_a_slow_start_is_paid_once_a_round_and_not_once_a_case(tmp_path):
    side = suite(*((f"c{i}", "ns", 90000) for i in range(20)), SLOW_START=tmp_path / "launches")
    rows = compare_suites(tmp_path, side, side, "--rounds", 5)
    assert set(verdicts(rows).values()) == {"unchanged"}
    assert (tmp_path / "launches").stat().st_size < 2 * 20 * 5 / 3


@pytest.mark.parametrize("arguments, said", [
    (["true"], "two command lines"), (["true", "'open"], "unclosed"), (["true", ""], "empty"),
    (["--treshold", "1", "true", "true"], "--threshold"), (["--threshold", "lots", "true", "true"], "percentage"),
    (["--harness", "gbench", "true", "true"], "google-benchmark"), (["--core", "999", "true", "true"], "core 999"),
    (["--shard", "3/2", "true", "true"], "from 1 to 2"), (["--accept", "(", "true", "true"], "pattern"),
    (["--json", "/dev/null/x", "true", "true"], "cannot write"), (["--budget", "-1", "true", "true"], "budget"),
    (["--jobs", "0", "true", "true"], "--jobs"), (["--jobs", "2", "--core", "0", "true", "true"], "one pair")])
def test_wrong_usage_exits_2_and_names_the_cause(arguments, said):
    assert said in tandem("compare", *arguments, status=2).stderr
