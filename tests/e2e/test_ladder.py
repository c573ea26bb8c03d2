"""Which step of the ladder the reports call worth shipping."""

import json

import pytest
from driver import load
from saved_results import ladder_results, report


@pytest.mark.parametrize("climb,advice", [
    ((-0.03, -0.06, -0.03), "Ship PGO + BOLT: it gains 6.0% over plain, and 3.0% over PGO alone."),
    ((-0.03, -0.04, -0.01), "Ship PGO: it gains 3.0% over plain, and no further gain was shown for BOLT."),
    ((-0.10, -0.07, 0.03), "Ship PGO: it gains 10.0%"),
    ((-0.015, -0.03, -0.015), "Ship PGO + BOLT: it gains 3.0% over plain."),
    ((0.04, 0.01, -0.03), "Ship the plain build: no gain was shown for PGO, with or without BOLT.")])
def test_the_highest_step_that_gains_is_named(tmp_path, climb, advice):
    results = ladder_results(tmp_path / "r.json", climb)
    for form in "terminal", "markdown":
        printed = report(form, results)
        assert advice in printed
        assert ("no significant change" in printed) == ("plain build" in advice)


def test_a_gain_follows_the_metrics_direction(tmp_path):
    printed = report("terminal", ladder_results(tmp_path / "r.json", (0.03, -0.03, -0.06), better="higher"))
    assert "+3.0% [+1.0%, +5.0%] gain" in printed and "-3.0% [-5.0%, -1.0%] loss" in printed
    assert "Ship PGO:" in printed


def test_benchmarks_add_up_to_a_narrower_interval_and_a_half_measured_one_is_left_out(tmp_path):
    printed = report("terminal", ladder_results(tmp_path / "r.json", *[(-0.1, -0.1135, -0.015)] * 4, (-0.9,)))
    assert "geometric mean of 4 cases, 1 left out" in printed
    assert "-1.5% [-2.5%, -0.5%] gain" in printed and "Ship PGO + BOLT" in printed


def test_a_program_that_stays_identical_counts_as_no_change(tmp_path):
    results = ladder_results(tmp_path / "r.json", (-0.19, -0.19, 0), (0.3, 0.3, 0.3))
    document = load(results)
    for row in document["comparisons"][3:]:
        row["interval"] = None
    results.write_text(json.dumps(document))
    assert "Ship PGO: it gains 10.0%" in report("terminal", results)
