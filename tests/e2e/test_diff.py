"""`tandem diff`: saved outputs compared as unpaired samples."""

import json
import random

import pytest
from driver import DATA, by_case, load, tandem

STEADY = [99, 100, 101, 99, 100, 101, 100, 100]


def times(values, factor):
    return [value * factor for value in values]


def google(**cases):
    """Each case is a list of times, or the other keys of its one row."""
    rows = []
    for name, given in cases.items():
        extras = [given] if isinstance(given, dict) else [{"real_time": t, "cpu_time": 50} for t in given]
        rows += [{"name": name, "time_unit": "ns", **extra} for extra in extras]
    return json.dumps({"benchmarks": rows})


def jmh(unit, values):
    metric = {"score": values[0], "scoreUnit": unit, "rawData": [values]}
    return json.dumps([{"benchmark": "a.b", "mode": "thrpt", "primaryMetric": metric}])


@pytest.fixture
def diff(tmp_path):
    def compare(old, new, *options, harness="google-benchmark", status=0):
        (tmp_path / "old").write_text(old, encoding="utf-8")
        (tmp_path / "new").write_text(new, encoding="utf-8")
        done = tandem("diff", "--harness", harness, *options, "old", "new", "--json", "results.json",
                      status=status, cwd=tmp_path)
        return done.stderr if status == 2 else load(tmp_path / "results.json")
    return compare


def verdicts(results, metric="time"):
    return {case: row["verdict"] for case, row in by_case(results, metric).items()}


def test_every_verdict(diff):
    old = google(slower=STEADY, faster=STEADY, same=STEADY, noisy=[60, 100, 140], lone=[100], gone=STEADY,
                 mended={"error_occurred": True}, off=STEADY, zero=[0, 0], grown=[0, 0])
    new = google(slower=times(STEADY, 1.1), faster=times(STEADY, 0.9), same=times(STEADY, 1.01),
                 noisy=[80, 120, 160], lone=[200], fresh=STEADY, mended=STEADY, off={"skipped": True},
                 zero=[0, 0], grown=[5, 5])
    assert verdicts(diff(old, new, status=1)) == {
        "slower": "regressed", "faster": "improved", "same": "unchanged", "noisy": "inconclusive",
        "lone": "inconclusive", "gone": "removed", "fresh": "added", "mended": "error", "off": "skipped",
        "zero": "unchanged", "grown": "regressed"}


def test_the_interval_is_welchs(diff):
    row = by_case(diff(google(a=[100] * 9), google(a=[117, 117, 117, 121]), status=1))["a"]
    # The standard error is 1, with three degrees of freedom.
    assert row["change"] == pytest.approx(0.18)
    assert row["interval"] == pytest.approx([0.18 - 0.03182446, 0.18 + 0.03182446])


def test_it_says_why_the_evidence_is_weaker():
    saved = DATA / "harness/jmh/results.json"
    printed = tandem("diff", "--harness", "jmh", saved, saved).stdout
    assert "weaker evidence" in printed and "drift" in printed


def test_options_decide_what_fails(diff):
    old, new = google(a=STEADY), google(a=times(STEADY, 1.1))
    assert verdicts(diff(old, new, "--threshold", "20%")) == {"a": "unchanged"}
    assert verdicts(diff(old, new, "--report-only")) == {"a": "regressed"}
    assert not by_case(diff(old, new, "--metric", "cpu-time"))["a"]["gated"]
    assert "choose from: cpu-time" in diff(old, new, "--metric", "cputime", status=2)
    diff(google(a=[1]), google(a=[1]), "--fail-inconclusive", status=1)
    diff(old, google(a={"error_occurred": True}), status=3)


def test_a_gate_that_only_the_new_side_has_is_added(diff):
    old, new = google(a={"real_time": 1, "cpu_time": 1}), google(a={"real_time": 1, "cpu_time": 1, "hits": 5})
    assert verdicts(diff(old, new, "--metric", "hits"), "hits") == {"a": "added"}


def test_rates_are_better_higher_in_any_unit(diff):
    results = diff(jmh("ops/ms", STEADY), jmh("ops/s", times(STEADY, 800)), harness="jmh", status=1)
    assert by_case(results, "score")["a.b"]["change"] == pytest.approx(-0.2)


def test_a_mean_with_its_deviation_is_enough(diff):
    catch2 = (DATA / "harness/catch2/3.16.0.xml").read_text(encoding="utf-8")
    slower = diff(catch2, catch2.replace('value="1743.99"', 'value="2000"'), harness="catch2", status=1)
    assert verdicts(slower)["twins/spin"] == "regressed"
    swift = "#,TEST,SAMPLES,MIN(us),MAX(us),MEAN(us),SD(us),MEDIAN(us)\n1,a,50,95,900,{0},8,{0}\n"
    row = by_case(diff(swift.format(100), swift.format(120), harness="swift", status=1))["a"]
    assert row["change"] == pytest.approx(0.2)


def test_many_noisy_cases_raise_no_false_alarm(diff):
    draw = random.Random(6)

    def noise():
        return google(**{f"c{i}": [draw.gauss(100, 15) for _ in range(5)] for i in range(300)})

    rows = by_case(diff(noise(), noise())).values()
    assert any(row["interval"][0] > 0.025 for row in rows), "the data would fool an uncorrected test"
