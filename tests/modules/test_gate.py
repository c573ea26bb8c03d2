"""`ctest -L bench` on an ordinary checkout."""

import base64
import io
import json
import os
import signal
import subprocess
import tarfile
import time
import xml.etree.ElementTree as xml

import pytest
from driver import environment, load, script, tandem
from project import APP, FAILED, SCORE, Project, benchmark, score_program, scored_project

CASES = 'HARNESS regex SCORES "c=(?<name>[a-z]+) ([0-9]+)"'


def cases_program(**scores):
    text = "".join(f"{name} {score}\\n" for name, score in scores.items())
    return f'int puts(const char*);\nint main(void) {{ puts("{text}"); return 0; }}\n'


def listed(project, *arguments, **options):
    shown = project.ctest("--show-only=json-v1", *arguments, **options).stdout
    return {test["name"]: {p["name"]: p["value"] for p in test["properties"]}
            for test in json.loads(shown)["tests"]}


def snapshot(folder):
    return {path: (path.read_bytes(),
                   path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def wait_for(path):
    deadline = time.monotonic() + 300
    while not path.exists():
        assert time.monotonic() < deadline, f"{path} did not appear"
        time.sleep(0.02)


def start_ctest(project, **env):
    return subprocess.Popen(["ctest", "--test-dir", project.build, "-L", "bench"], stdout=subprocess.PIPE,
                            text=True,
                            env=environment(**project.env, **env), start_new_session=True)


def test_a_regression_fails_and_leaves_the_checkout_alone(tmp_path):
    project = scored_project(tmp_path)
    script(project.source / ".git/hooks/post-checkout", f"#!/bin/sh\ntouch {tmp_path}/hook-ran\n")
    project.write("main.c", score_program(150))
    (project.source / "CMakeLists.txt").touch()  # Git would like to refresh its index now.
    before = snapshot(project.source)
    project.configure()
    project.make()
    assert project.cached_builds() == []

    done = project.ctest(status=FAILED, env={"GIT_DIR": tmp_path / "elsewhere"})
    assert project.scores() == {"app": (100, 150)}
    assert project.baseline()["commit"] == project.git("rev-parse", "HEAD")
    assert "tracked files are modified" in done.stdout
    assert xml.parse(project.build / "tandem/junit.xml").find(".//failure") is not None
    assert snapshot(project.source) == before
    assert not (tmp_path / "hook-ran").exists()


def test_a_comment_is_identical_code_and_a_second_run_compiles_nothing(tmp_path):
    project = scored_project(tmp_path, "add_library(part SHARED part.c)", "target_link_libraries(app part)",
                             "add_executable(other EXCLUDE_FROM_ALL broken.c)", benchmark(),
                             score="part()[0] / 47 * 100")
    project.write("main.c", score_program("part()[0]", "const char* part(void);"))
    project.write("part.c", "const char* part(void) { return __FILE__; }\n")
    project.write("broken.c", "#error only the benchmark's targets may be built\n")
    project.commit()
    project.write("part.c", "// A comment.\n\nconst char* part(void) { return __FILE__; }\n")
    project.configure(build_type="RelWithDebInfo")
    done = project.ctest()
    assert project.verdicts() == {"app": "unchanged"}
    assert "identical" in done.stdout
    assert "differ" not in project.notes()

    objects = {path: path.stat().st_mtime_ns for path in project.build.rglob("*.o")}
    project.ctest()
    assert len(objects) == 4
    assert {path: path.stat().st_mtime_ns for path in project.build.rglob("*.o")} == objects


def test_the_baseline_can_change_without_reconfiguring(tmp_path):
    project = scored_project(tmp_path)
    project.git("tag", "v1")
    for score in (200, 200):
        project.write("main.c", score_program(score))
        project.commit()
    project.configure()
    project.ctest()
    assert "HEAD~1" in project.baseline()["reason"]
    project.ctest(status=FAILED, env={"TANDEM_BASELINE": "v1"})
    assert project.scores() == {"app": (100, 200)}

    project.configure("-DTANDEM_BASELINE=v1")
    project.ctest(status=FAILED)
    project.ctest(env={"TANDEM_BASELINE": "HEAD~1"})
    assert len(project.cached_builds()) == 2

    done = project.ctest(status=FAILED, env={"TANDEM_BASELINE": "v9"})
    assert "TANDEM_BASELINE is 'v9', which is not a commit" in done.stdout
    assert project.verdicts() == {"app": "error"}


def test_results_hold_one_run_only(tmp_path):
    project = scored_project(tmp_path, benchmark("one"), benchmark("same", "GROUP a"),
                             benchmark("same", "GROUP b"),
                             benchmark("absent", 'SKIP "no kit here"'), "add_test(NAME unit COMMAND app)")
    project.write("main.c", score_program(101))
    project.configure()
    done = project.ctest()
    assert project.verdicts() == {"one": "unchanged", "a:same": "unchanged", "b:same": "unchanged",
                                  "absent": "skipped"}
    assert "bench.absent (Skipped)" in done.stdout and "no kit here" in done.stdout
    assert project.results()["benchmarks"][0]["policy"]["false_alarm_rate"] == pytest.approx(0.01 / 3)

    project.ctest("-L", "^b$")
    assert list(project.verdicts()) == ["b:same"]
    project.ctest("-R", "one", "-FA", ".*")
    assert list(project.verdicts()) == ["one"]
    suites = xml.parse(project.build / "tandem/junit.xml").iter("testsuite")
    assert [suite.get("name") for suite in suites] == ["one"]

    assert list(listed(project, "-LE", "bench")) == ["unit"]
    assert "unchanged" not in project.ctest("-LE", "bench").stdout
    assert listed(project)["bench.one"]["RUN_SERIAL"] is True


def test_a_baseline_that_does_not_build_shows_its_log(tmp_path):
    project = scored_project(tmp_path, score="undeclared_name")
    project.write("main.c", score_program(100))
    project.configure()
    done = project.ctest(status=FAILED)
    assert "cannot build baseline" in done.stdout and "set TANDEM_BASELINE" in done.stdout
    assert "undeclared_name" in done.stdout
    assert "undeclared_name" in next(project.build.glob("tandem/variants/builds/*.log")).read_text()
    assert xml.parse(project.build / "tandem/junit.xml").find(".//error") is not None


def test_a_working_tree_that_does_not_build_is_not_measured_stale(tmp_path):
    project = scored_project(tmp_path)
    project.configure()
    project.make()
    project.write("main.c", "#error half done\n")
    assert "half done" in project.ctest(status=FAILED).stdout
    project.write("main.c", score_program(100))
    project.write("CMakeLists.txt", "this is not CMake")
    assert "Parse error" in project.ctest(status=FAILED).stdout
    assert project.verdicts() == {"app": "error"}


def test_thresholds_report_only_and_accepting(tmp_path):
    project = Project(tmp_path)
    declare = f"tandem_add_benchmark(app TARGET app {CASES} %s)"
    project.write("main.c", cases_program(fast=100, noisy=100))
    project.cmake(APP, declare % "")
    project.commit()
    project.git("checkout", "-q", "-b", "topic")
    project.write("main.c", cases_program(fast=110, noisy=140))
    project.configure()
    project.ctest(status=FAILED)

    # No reconfiguring in between: the run notices the edit.
    project.cmake(APP, declare % "THRESHOLD 25% CASE_THRESHOLDS noisy=90%")
    project.ctest()
    assert set(project.verdicts("case").values()) == {"unchanged"}
    project.cmake(APP, declare % "REPORT_ONLY")
    project.ctest()
    assert set(project.verdicts("case").values()) == {"regressed"}

    project.cmake(APP, declare % "")
    project.commit("Slow down\n\nTandem-Accept: *noisy")
    project.commit("Later")
    project.ctest(status=FAILED)
    assert "accepted" in project.ctest(env={"TANDEM_ACCEPT": "nothing\napp/c/fast"}).stdout
    assert [row["accepted"] for row in project.results()["comparisons"] if row["gated"]] == [True, True]

    # A trailer at or before the baseline has had its day.
    project.write("main.c", cases_program(fast=110, noisy=200))
    project.ctest(status=FAILED, env={"TANDEM_BASELINE": "HEAD~1"})


def test_shards_cover_each_case_once(tmp_path):
    project = scored_project(tmp_path, *(benchmark(name) for name in "abc"), benchmark("off", "SKIP why"))
    project.write("main.c", score_program(101))
    project.configure()
    measured = []
    for shard in range(1, 5):
        project.ctest(env={"TANDEM_SHARD": f"{shard}/4"})
        measured += project.verdicts()
    assert sorted(measured) == ["a", "b", "c", "off"]
    assert "TANDEM_SHARD" in project.ctest(status=FAILED, env={"TANDEM_SHARD": "5/4"}).stdout


def test_a_benchmark_split_over_several_tests_is_merged_again(tmp_path):
    project = scored_project(tmp_path, benchmark(keywords="SHARDS 2"))
    project.write("main.c", score_program(101))
    project.configure()
    assert "bench.app.2of2" in project.ctest().stdout
    assert project.verdicts() == {"app": "unchanged"}
    for shard in (1, 2):
        project.ctest(env={"TANDEM_SHARD": f"{shard}/2"})
        (project.build / "tandem/results.json").rename(tmp_path / f"{shard}.json")
    tandem("report", tmp_path / "1.json", tmp_path / "2.json", "--format", "json", "--output",
           tmp_path / "all")
    assert [row["verdict"] for row in load(tmp_path / "all")["comparisons"] if row["gated"]] == ["unchanged"]


def test_opt_in_and_on_request(tmp_path):
    project = scored_project(tmp_path, benchmark(), benchmark("long", "OPT_IN GROUP microbench"),
                             "add_test(NAME unit COMMAND app)")
    fixtures = {"bench-setup", "bench-report"}
    project.configure()
    assert set(listed(project)) == {"unit", "bench.app"} | fixtures
    assert set(listed(project, "-L", "bench")) == {"bench.app"} | fixtures
    assert "bench.microbench:long" in listed(project, "-L", "^bench$", env={"TANDEM_OPT_IN": "1"})
    project.ctest("-L", "microbench")
    assert list(project.verdicts()) == ["long"]

    project.configure("-DTANDEM_ON_REQUEST=ON")
    project.write("main.c", score_program(150))
    assert set(listed(project)) == {"unit"}
    assert set(listed(project, env={"TANDEM_BENCH": "1"})) == {"unit", "bench.app"} | fixtures
    project.ctest(status=FAILED)
    assert "bench.app" in project.ctest("--rerun-failed", status=FAILED).stdout


def test_the_bench_target_prints_the_table_and_keeps_the_users_hook(tmp_path):
    project = scored_project(tmp_path, benchmark(), 'configure_file(custom.cmake CTestCustom.cmake COPYONLY)')
    project.write("custom.cmake", 'set(CTEST_CUSTOM_POST_TEST "echo own hook")')
    project.commit()
    project.write("main.c", score_program(50))
    project.configure("-DTANDEM_SUMMARY=OFF")
    assert "improved" not in project.ctest().stdout
    printed = project.make("bench").stdout
    assert "improved" in printed and "own hook" in printed


def test_a_dashboard_gets_measurements_and_the_report(tmp_path):
    project = scored_project(tmp_path, "include(CTest)", benchmark())
    project.write("main.c", score_program(150))
    project.configure()
    assert "CTestMeasurement" not in project.ctest(status=FAILED).stdout
    project.ctest("-T", "Test", "-L", "bench", status=None)
    site = xml.parse(next(project.build.glob("Testing/*/Test.xml")))
    values = [entry.findtext("Value") for entry in site.iter("NamedMeasurement")
              if "score" in entry.get("name")]
    assert {100, 150} <= {float(value) for value in values}
    attached = base64.b64decode(site.find(".//NamedMeasurement[@type='file']").findtext("Value"))
    with tarfile.open(fileobj=io.BytesIO(attached)) as archive:
        assert b"<html" in archive.extractfile(archive.next()).read()


def test_arguments_arrive_as_written(tmp_path):
    project = Project(tmp_path, repository=False)
    script(project.source / "show.sh", '#!/bin/sh\nprintf "%s|" "$@" "$WORD" "$PWD" >seen\necho score 1\n')
    project.cmake("tandem_add_variant(again)",
                  f'tandem_add_benchmark("a name" COMMAND show.sh {SCORE} COMPARE current again ROUNDS 1',
                  r'WORKING_DIRECTORY .. ENVIRONMENT "WORD=a;b"',
                  r'ARGS "[" "x\\" "" TARGET "\"é\" \${v}" "$<CONFIG>")',
                  languages="NONE")
    project.configure()
    project.ctest()
    assert (tmp_path / "seen").read_text() == f'[|x\\||TARGET|"é" ${{v}}|Release|a;b|{tmp_path}|'


def test_parallel_ctest_and_two_runs_at_once_never_time_together(tmp_path):
    project = Project(tmp_path)
    busy = tmp_path / "busy"
    script(project.source / "run.sh",
           f"#!/bin/sh\nmkdir {busy} || exit 1\nsleep 0.01\nrmdir {busy}\necho score 1\n")
    project.write("main.c", score_program(1))
    project.cmake(APP, *(f"tandem_add_benchmark({name} COMMAND run.sh DEPENDS app {SCORE} SCHEDULE turns)"
                         for name in "abc"))
    project.commit()
    project.commit()
    project.configure()
    runs = [start_ctest(project, CTEST_PARALLEL_LEVEL=16) for _ in range(2)]
    for process in runs:
        printed = process.communicate()[0]
        assert process.returncode == 0 and "3 unchanged" in printed, printed
    assert len(project.cached_builds()) == 1
    assert len(project.results()["benchmarks"]) == 3


def test_an_interrupt_keeps_what_was_finished(tmp_path):
    project = scored_project(tmp_path, benchmark("first"), "tandem_add_variant(again)",
                             "tandem_add_benchmark(stuck COMMAND stuck.sh COMPARE current again)")
    script(project.source / "stuck.sh",
           f"#!/bin/sh\necho $$ >{tmp_path}/id\nmv {tmp_path}/id {tmp_path}/pid\n"
           "exec sleep 600\n")
    project.configure()
    process = start_ctest(project)
    wait_for(tmp_path / "pid")
    os.killpg(process.pid, signal.SIGINT)
    process.communicate()
    project.run("flock", project.env["TANDEM_LOCK"], "true")  # The driver holds it until it is done.
    assert list(project.verdicts())[0] == "first"
    project.run("tail", f"--pid={int((tmp_path / 'pid').read_text())}", "-s", "0.05", "-f", "/dev/null",
                timeout=300)


def test_a_mistake_fails_only_the_benchmark_that_it_belongs_to(tmp_path):
    project = scored_project(tmp_path, benchmark("pinned", "CORE 60000"), benchmark("fine", 'GROUP "${unset}"'),
                             'tandem_add_variant(unused ENVIRONMENT "$<$<CONFIG:Debug>:A=1>")')
    project.commit("Second")
    project.configure()
    assert "core 60000 is not available" in project.ctest(status=FAILED).stdout
    assert project.verdicts() == {"pinned": "error", "fine": "unchanged"}
