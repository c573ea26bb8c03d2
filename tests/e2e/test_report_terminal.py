"""A long run in the terminal."""

from driver import tandem
from saved_results import benchmark, comparison, many_cases, report, save


def test_a_passing_run_is_a_few_lines(tmp_path):
    rows = [comparison(f"BM/{n}", notes=[f"advice {n}"]) for n in range(122)]
    rows += [comparison(f"Open/{n}", verdict="inconclusive", cause="the reason", notes=["the reason"])
             for n in range(9)]
    file = save(tmp_path / "r.json", rows, benchmarks=[benchmark()])
    text = report("terminal", file)
    assert len(text.splitlines()) <= 9 and "advice" not in text and "129 more rows" in text
    assert text.count("    the reason; within the limit") == 1 and "9 inconclusive, 122 unchanged" in text
    assert report("terminal", file, "--verbose").count("advice") == 122


def test_every_failure_is_listed_with_one_way_to_reproduce(tmp_path):
    text = tandem("report", save(tmp_path / "r.json", many_cases(200)), status=1).stdout
    assert text.count("limit 5%") == 20 and "unchanged  " not in text
    assert [line for line in text.splitlines() if "reproduce" in line] == ["reproduce: compare 190"]
