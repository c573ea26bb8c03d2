"""Mistakes in tandem_add_* calls name the cause and the next step."""

import pytest
from project import FAILED, Project

COMMAND = "tandem_add_benchmark(b COMMAND true %s)"


def configure(tmp_path, *lines, **options):
    project = Project(tmp_path, repository=False)
    project.cmake(*lines, languages="NONE")
    return project, " ".join(project.configure(**options).stderr.split())


@pytest.mark.parametrize("code, message", [
    ("tandem_add_benchmark(b TARGET t THRESHLD 5)", "unknown keyword 'THRESHLD'; choose from: ALL_CASES, ARGS, BUDGET"),
    (COMMAND % "THRESHLD 5", "unknown keyword 'THRESHLD'"),
    (COMMAND % "METRICS time REPORTONLY", "unknown keyword 'REPORTONLY'"),
    (COMMAND % "THRESHOLD", "THRESHOLD needs a value"),
    (COMMAND % "THRESHOLD fast", "THRESHOLD takes a percentage such as 5%, not 'fast'"),
    (COMMAND % "BUDGET 1 BUDGET 2", "BUDGET is given twice"),
    (COMMAND % "ENVIRONMENT a", "ENVIRONMENT takes <name>=<value>"),
    (COMMAND % "COMPARE current", "COMPARE needs two variants"),
    (COMMAND % "COMPARE current current", "the same one twice"),
    (COMMAND % "COMPARE current fsat", "unknown variant 'fsat'; declare it with tandem_add_variant"),
    (COMMAND % "TARGET t", "TARGET or COMMAND, not both"),
    (COMMAND % "" + "\n" + COMMAND % "", "already a benchmark called 'b'"),
    ("tandem_add_benchmark(b)", "say what to run"),
    ("tandem_add_benchmark(TARGET t)", "the first argument must be a name"),
    ('tandem_add_benchmark("a;b" COMMAND true)', "a name or GROUP cannot hold"),
    ("tandem_add_benchmark(b TARGET t)", "TARGET names 't', which is not a target"),
    ("add_custom_target(t)\ntandem_add_benchmark(b TARGET t)", "'t' is not an executable"),
    ("tandem_add_variant(baseline)", "already a variant called 'baseline'"),
    ("tandem_add_variant(v GIT_REF a SOURCE_DIR b)", "GIT_REF and SOURCE_DIR each say where"),
    ("tandem_add_variant(v BUILD_DIR a FLAGS -g)", "FLAGS cannot change a BUILD_DIR"),
    ("tandem_add_variant(v CACHE a)", "CACHE takes <name>=<value>"),
])
def test_a_mistake_stops_the_configure_step(tmp_path, code, message):
    assert message in configure(tmp_path, code, status=1)[1]


@pytest.mark.parametrize("variant, keywords, message", [
    ("", "HARNESS google-benchmrk", "unknown harness 'google-benchmrk'; choose from: google-benchmark"),
    ("", "BUDGET soon", "BUDGET"),
    ("FROM v", "", "derives FROM itself"),
])
def test_a_mistake_that_only_the_driver_sees_fails_the_test(tmp_path, variant, keywords, message):
    project, _ = configure(tmp_path, f"tandem_add_variant(v {variant})",
                           COMMAND % f"COMPARE current v {keywords}")
    assert message in project.ctest(status=FAILED).stdout
    assert project.verdicts() == {"b": "error"}


def test_forgetting_enable_testing_is_a_warning(tmp_path):
    project = Project(tmp_path, repository=False)
    project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(old NONE)\n"
                                    f"find_package(Tandem 1.0 REQUIRED)\n{COMMAND % ''}\n")
    assert "call enable_testing()" in " ".join(project.configure().stderr.split())


def test_a_keyword_after_the_arguments_is_a_warning(tmp_path):
    warning = configure(tmp_path, COMMAND % "ARGS input FAIL_UNCOMPARED")[1]
    assert "FAIL_UNCOMPARED comes after ARGS" in " ".join(warning.split())
    assert configure(tmp_path / "meant", COMMAND % "ARGS input $<1:FAIL_UNCOMPARED>")[1] == ""


def test_a_correct_project_configures_silently_beside_its_own_bench_target(tmp_path):
    assert configure(tmp_path, COMMAND % "OPT_IN", "add_custom_target(bench)",
                     "find_package(Tandem)")[1] == ""


def test_a_plan_of_another_version_or_cut_short_is_refused(tmp_path):
    project, _ = configure(tmp_path, COMMAND % "")
    plan = project.build / "tandem/plan/project"
    text = plan.read_bytes()
    plan.write_bytes(text.replace(b"tandem-plan\x1e1", b"tandem-plan\x1e2"))
    assert "plan version 2" in project.tandem("bisect", status=2).stderr
    plan.write_bytes(text[:-20])
    assert "run cmake again" in project.tandem("bisect", status=2).stderr
    plan.unlink()
    assert "run cmake again" in project.tandem("bisect", status=2).stderr
    (project.build / "CMakeCache.txt").unlink()
    assert "not the build folder" in project.tandem("bisect", status=2).stderr
