"""tandem compare and tandem history on a declared benchmark, and narrowing a CTest run."""

import json
import re
from pathlib import Path
import shlex
import shutil

import pytest
from driver import load
from project import FAILED, Project, benchmark, google_benchmark_project, prefix, score_program, scored_project
from terminal import Terminal

TWO = 'tandem_add_benchmark(two TARGET app HARNESS regex SCORES "a=score ([0-9]+)" "b=score ([0-9])")'


def started(tmp_path, *lines, scores=()):
    project = scored_project(tmp_path, *lines)
    for score in scores:
        project.write("main.c", score_program(score))
        project.commit(f"Score {score}")
    project.configure()
    return project


def compared(project, *arguments, status=0, command="compare"):
    file = project.build / "out.json"
    project.tandem(command, *arguments, "--json", file, status=status)
    return [(row["case"], row["old_value"], row["new_value"]) for row in load(file)["comparisons"] if row["gated"]]


def test_one_case_of_the_working_tree_and_all_of_them(tmp_path):
    project = started(tmp_path, benchmark(), TWO)
    project.write("main.c", score_program(150))
    assert compared(project, "two", "a", status=1) == compared(project, "two/a", status=1) == [("a", 100, 150)]
    assert compared(project, "two", "b") == [("b", 1, 1)]
    assert len(compared(project, "--threshold", "60%")) == 3
    assert "choose from: a, b" in project.tandem("compare", "two", "c", status=2).stderr


def test_a_name_may_lack_its_fixture_unless_a_case_starts_with_it(tmp_path):
    names = ["Sum/Plain/1", "Sum/Plain/2", "Sum/Plainer", "Sum/Wide", "Wide/1"]
    project = google_benchmark_project(
        tmp_path, "#include <benchmark/benchmark.h>\nBENCHMARK_MAIN();\n"
        "void run(benchmark::State& s) { for (auto _ : s) { s.SetIterationTime(1e-3); } }\n"
        + "".join(f'BENCHMARK(run)->Name("{name}")->UseManualTime();\n' for name in names))
    project.configure()
    for given, found in ("Plain", names[:2]), ("Wide", ["Wide/1"]):
        assert [row[0] for row in compared(project, "app", given, "--old", "HEAD")] == [
            name + "/manual_time" for name in found]


def test_a_new_baseline_is_announced_and_is_kept_when_tandem_moves(tmp_path):
    project = scored_project(tmp_path)
    project.write("main.c", score_program(101))
    announced, objects = [], set()
    for place in tmp_path / "first", tmp_path / "second":
        shutil.copytree(prefix(), place, symlinks=True)
        (project.build / "CMakeCache.txt").unlink(missing_ok=True)
        project.run("cmake", "-S", project.source, "-B", project.build, "-GNinja", "-DCMAKE_BUILD_TYPE=Release",
                    f"-DCMAKE_PREFIX_PATH={place}")
        done = project.run(place / "bin/tandem", "compare", "-B", project.build)
        assert "1 unchanged" in done.stdout
        announced.append("building baseline (" in done.stderr)
        objects |= {(path, path.stat().st_mtime_ns) for path in project.build.glob("tandem/variants/**/main.c.o")}
        shutil.rmtree(place)
    assert announced == [True, False] and len(objects) == 1


def test_a_terminal_counts_the_seconds_while_a_baseline_builds(tmp_path):
    hold = tmp_path / "hold"
    project = started(tmp_path, benchmark(), f'while(EXISTS "{hold}")', "execute_process(COMMAND sleep 0.1)",
                      "endwhile()")
    project.write("main.c", score_program(101))
    hold.touch()
    with Terminal(prefix() / "bin/tandem", "compare", "-B", project.build, **project.env) as terminal:
        terminal.wait_for(rb"(?s)(\d s  building baseline.*){2}")
        hold.unlink()
        status, table = terminal.finish()
    assert status == 0 and b"1 unchanged" in table
    assert terminal.shown.rsplit(b"building baseline", 1)[1].startswith(b"\r\r\x1b[J")


def test_a_mistyped_case_is_refused_before_the_baseline_is_built(tmp_path):
    project = started(tmp_path, "tandem_add_benchmark(whole TARGET app)")
    assert "unknown case" in project.tandem("compare", "whole", "typo", status=2).stderr
    assert project.cached_builds() == []


def test_any_two_commits_leave_the_checkout_alone(tmp_path):
    project = started(tmp_path, "tandem_add_variant(o1 FLAGS -O1)", benchmark(),
                      benchmark("flags", "COMPARE current o1"), scores=(150, 50))
    project.write("main.c", "Work in progress")
    state = {path: path.read_bytes() for path in project.source.rglob("*") if path.is_file()}
    for name in "app", "flags":
        assert compared(project, name, "--old", "HEAD~1", "--new", "HEAD~2") == [("score", 150, 100)]
    assert compared(project, "app", "--new", "HEAD~1", status=1) == [("score", 50, 150)]
    assert "--old is 'nope'" in project.tandem("compare", "--old", "nope", status=2).stderr
    assert {path: path.read_bytes() for path in project.source.rglob("*") if path.is_file()} == state


def test_the_reproduce_line_is_short_and_keeps_the_baseline(tmp_path):
    project = started(tmp_path, TWO, scores=(150, 151))
    printed = project.ctest(env={"TANDEM_BASELINE": "HEAD~2"}, status=FAILED).stdout
    [words] = [shlex.split(found) for found in re.findall("reproduce: (.*)", printed)]
    old = project.git("rev-parse", "HEAD~2")[:12]
    assert words[1:] == ["compare", "-B", str(project.build), "--old", old, "two", "a"]
    assert "100 -> 151" in project.run(*words, status=1).stdout


@pytest.mark.parametrize("options", [(), ("--output-on-failure",), ("-V",), ("--preset", "loud")])
def test_each_row_is_printed_once(tmp_path, options):
    project = started(tmp_path, benchmark(), benchmark("calm", "THRESHOLD 90%"), scores=(150,))
    project.write("CMakeUserPresets.json", json.dumps({
        "version": 3, "configurePresets": [{"name": "c", "binaryDir": str(project.build)}],
        "testPresets": [{"name": "base", "hidden": True, "output": {"outputOnFailure": True}},
                        {"name": "loud", "inherits": "base", "configurePreset": "c"}]}))
    place = () if "loud" in options else ("--test-dir", project.build)
    printed = project.run("ctest", *place, *options, cwd=project.source, status=FAILED).stdout
    assert [len(re.findall(rf"{row} +score", printed)) for row in ("regressed +app", "unchanged +calm")] == [1, 1]
    assert printed.count("Failed: 1 regressed, 1 unchanged") == 1


def test_a_filter_narrows_a_ctest_run_and_must_find_something(tmp_path):
    project = started(tmp_path, benchmark(), TWO, "tandem_add_benchmark(whole TARGET app)", scores=(150,))
    project.ctest("-R", "whole", env={"TANDEM_FILTER": "two"}, status=FAILED)
    assert project.cached_builds() == []
    project.ctest(env={"TANDEM_FILTER": "^two/b"})
    assert project.verdicts("case") == {"app": "skipped", "whole": "skipped", "b": "unchanged"}
    assert "nothing was measured" in project.ctest(env={"TANDEM_FILTER": "typo"}, status=FAILED).stdout
    assert "TANDEM_FILTER" in project.ctest(env={"TANDEM_FILTER": "("}, status=FAILED).stdout


def test_a_filter_is_judged_over_all_shards(tmp_path):
    project = started(tmp_path, benchmark(keywords="SHARDS 2"),
                      "tandem_add_benchmark(whole TARGET app ROUNDS 2 REPORT_ONLY)", scores=(101,))
    assert "nothing was measured" in project.ctest(env={"TANDEM_FILTER": "typo"}, status=FAILED).stdout
    for shard in "1/2", "2/2":
        project.ctest(env={"TANDEM_FILTER": "whole", "TANDEM_SHARD": shard})


def test_a_shard_without_cases_builds_no_baseline(tmp_path):
    project = started(tmp_path, scores=(101,))
    built = {}
    for shard in "1/2", "2/2":
        project.env |= {"TANDEM_SHARD": shard, "TANDEM_CACHE_DIR": tmp_path / shard}
        project.ctest()
        built[bool(project.verdicts())] = (tmp_path / shard / "builds").exists()
    assert built == {True: True, False: False}


def test_declared_steps_use_each_sides_own_tools(tmp_path):
    project = Project(tmp_path)
    project.write("main.c", '#include <stdio.h>\nint main(void) { int a, b; FILE* made = fopen("made", "r");\n'
                  'if (!fopen("out", "wx") || scanf("%d", &a) + fscanf(made, "%d", &b) != 2) return 9;\n'
                  'printf("score %d", a + b); return 1; }')
    maker = '#include <stdio.h>\nint main(void) { fputs("100", fopen("made", "w")); }'
    project.write("maker.c", maker)
    project.write("input", "7")
    project.cmake("add_executable(app main.c)", "add_executable(maker maker.c)",
                  benchmark(keywords="SETUP maker CLEANUP rm out INPUT input EXIT_STATUS 1 2"))
    project.commit()
    project.write("maker.c", maker.replace("100", "200"))
    project.configure()
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (107, 207)}


def test_the_only_benchmark_need_not_be_named(tmp_path):
    project = started(tmp_path, scores=(101,))
    assert compared(project, "HEAD~1..", "score", command="history") == [("score", 100, 101)]


def test_history_shows_creep_in_commit_order(tmp_path):
    project = started(tmp_path, scores=(102, 104, "broken", 106, 109))
    done = project.tandem("history", "HEAD~5..", "--html", tmp_path / "page.html")
    printed = done.stdout + done.stderr
    assert "not in the cache" in printed
    lines = re.findall(r"^  \w{12} Score (\w+) +\|(#*) +(.*)", printed, re.M)
    assert [score for score, _, _ in lines] == ["102", "104", "broken", "106", "109"]
    assert [len(bar) for _, bar, _ in lines] == [5, 11, 0, 16, 24]
    assert "cannot build commit " in lines[2][2] and lines[4][2].endswith("regressed")
    assert '"view":"history"' in (tmp_path / "page.html").read_text().replace(" ", "")
    logs = re.findall(r"log is (\S+\.log)", printed)
    assert logs and all(Path(log).exists() for log in logs)
    again = project.tandem("history", "HEAD~5..HEAD~3")
    assert "not in the cache" not in again.stdout + again.stderr
    assert compared(project, "HEAD~5..HEAD", "app", "--steps", 2, command="history") == [
        ("score", 100, 104), ("score", 100, 109)]


@pytest.mark.parametrize("arguments, message", [
    (["HEAD"], "is no range"), (["HEAD..HEAD~1"], "older one first"), (["x..HEAD"], "not a commit"),
    (["HEAD~1..", "app", "scor"], "unknown case")])
def test_history_of_nothing(tmp_path, arguments, message):
    assert message in started(tmp_path, scores=(101,)).tandem("history", *arguments, status=2).stderr
