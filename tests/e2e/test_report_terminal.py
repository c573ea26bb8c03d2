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


def test_a_shortened_table_names_each_suspect_once_and_says_what_it_left_out(tmp_path):
    rows = [comparison(f"BM/{n}", 0.9 - n / 100, "regressed", fails=True,
                       functions=[{"function": "parse" if n < 12 else "lex", "file": "a.cpp", "line": 7}])
            for n in range(14)]
    text = tandem("report", save(tmp_path / "r.json", rows, benchmarks=[benchmark()]), status=1).stdout
    assert text.count("  parse  a.cpp:7") == 3 and text.count("look first at") == 1
    assert "look first at lex  a.cpp:7" in text.split("BM/12")[1].splitlines()[1]
    assert "\nthe details of 11 failures not shown; see them with" in text
