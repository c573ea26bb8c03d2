"""What happens to cases that only one side can run, and to an old side that fails by chance."""

import pytest
from driver import line, load, script, tandem

CASES = ["--harness=regex", "--score=c=(?<name>[a-z]+) ([0-9]+)"]


def compare(folder, old, new, *options, status):
    sides = [script(folder / name, f"#!/bin/sh\n{code}\n") for name, code in (("old", old), ("new", new))]
    done = tandem("compare", *CASES, "--json=r.json", *options, *map(line, sides), status=status, cwd=folder)
    return done.stdout, load(folder / "r.json")["comparisons"]


@pytest.mark.parametrize("old, new, status", [("echo a 1; echo b 1", "echo a 1", 1), ("exit 1", "echo a 1", 3)],
                         ids=["removed", "broken"])
def test_a_case_that_is_not_compared_fails_only_on_request(tmp_path, old, new, status):
    compare(tmp_path, old, new, status=0)
    compare(tmp_path, old, new, "--fail-uncompared", status=status)
    assert "accepted" in compare(tmp_path, old, new, "--fail-uncompared", "--accept=new/", status=0)[0]


@pytest.mark.parametrize("failing_run", [1, 4])
def test_one_failure_of_the_old_side_hides_no_regression(tmp_path, failing_run):
    flaky = f"echo >>runs; [ $(wc -l <runs) != {failing_run} ] && echo a 100"
    compare(tmp_path, flaky, "echo a 200", status=1)


def test_the_rounds_before_the_old_side_broke_still_count(tmp_path):
    rows = compare(tmp_path, "echo >>runs; [ $(wc -l <runs) -le 5 ] && echo a 100", "echo a 900", status=1)[1]
    assert "the rounds ended early" in rows[0]["notes"][-1]


def test_an_old_side_that_the_budget_ended_is_not_forgiven(tmp_path):
    assert "raise BUDGET" in compare(tmp_path, "sleep 600", "echo a 1", "--budget=2", status=3)[0]
