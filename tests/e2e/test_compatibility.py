"""Results that the first release stored open whole. Those files were written by that release; never edit them."""

import json

import pytest
from driver import DATA, load, tandem
from saved_results import FORMATS, leaves, report

RELEASED = DATA / "release-1"
STATUSES = {"gate.json": 3, "compare.json": 1, "diff.json": 1, "shard-1.json": 3, "shard-2.json": 3}


@pytest.mark.parametrize("name", STATUSES)
def test_nothing_is_lost(name):
    before = load(RELEASED / name)
    del before["tandem"]
    kept = dict(leaves(json.loads(report("json", "--partial", RELEASED / name))))
    assert [path for path, value in leaves(before) if kept.get(path, "lost") != value] == []


@pytest.mark.parametrize("name, status", STATUSES.items())
def test_every_format_is_written_with_the_runs_status(name, status):
    for form in FORMATS:
        assert tandem("report", "--format", form, RELEASED / name, status=status).stdout


def test_its_shards_still_merge():
    merged = tandem("report", "--format", "json", RELEASED / "shard-1.json", RELEASED / "shard-2.json")
    assert {row["case"] for row in json.loads(merged.stdout)["comparisons"]} == {"BM_Add", "BM_Search", "BM_SplitWords"}
