"""tandem_add_stress and tandem stress."""

import json
import re

import pytest

from driver import TANDEM
from java_kit import PlainProject, kit, needs_java
from project import FAILED

FLAKY = """#!/bin/sh
echo "$1" >> "$KIT_JOURNAL"
echo "first line"
seq 5000
echo "seed $1"
test "$1" != 3
"""

# It reads a block after freeing it, which goes unnoticed under the usual allocator.
DANGLING = """void* malloc(unsigned long); void free(void*);
int main(void) {
  volatile int* volatile block = malloc(256);
  block[20] = 42;
  free((void*)block);
  return block[20] != 42;
}"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return PlainProject(
        tmp_path_factory.mktemp("stress"),
        "tandem_add_variant(loud ENVIRONMENT NOISE=1)",
        "tandem_add_stress(flaky COMMAND ./flaky REPEAT 5 LONG LABELS nightly ARGS <ITERATION>)",
        "tandem_add_stress(steady COMMAND ./flaky REPEAT 4 SUCCESS_PATTERNS ^first ARGS 0)",
        'tandem_add_stress(warns COMMAND ./flaky FAILURE_PATTERNS "^first" OPT_IN ARGS 0)',
        'tandem_add_stress(mute COMMAND true SUCCESS_PATTERNS "done" OPT_IN)',
        "tandem_add_stress(hangs COMMAND sleep 600 TIMEOUT 0.2 OPT_IN)",
        'tandem_add_stress(quiet COMMAND sh -c "test -z $NOISE" VARIANT loud OPT_IN)',
        'tandem_add_stress(own COMMAND sh -c "echo $FILL >> $KIT_JOURNAL" PRESET own.cmake REPEAT 2 OPT_IN)',
        "tandem_add_stress(kitless BENCHMARK dacapo:fop OPT_IN)",
        "tandem_add_suite(dacapo PRESET dacapo LEVEL fast OPT_IN)",
        files={"flaky": FLAKY, "own.cmake": "tandem_stress_preset(own ENVIRONMENT FILL=<BYTE>)"})


def test_it_stops_at_the_first_failure_and_says_how_to_reproduce_it(project):
    project.launches()
    said = project.ctest("-R", "stress.flaky", status=FAILED).stdout
    assert project.launches() == ["1", "2", "3"]
    assert "iteration 3 of 5: exited with status 1" in said and "| seed 3" in said
    with open(re.search("full output: (.*)", said)[1]) as log:
        assert log.readline() == "first line\n"

    project.run("sh", "-c", re.search("command: (.*)", said)[1], status=1)
    project.run("sh", "-c", f"{TANDEM} " + re.search("reproduce: tandem (.*)", said)[1], status=3)
    assert project.launches() == ["3", "3"]


def test_it_repeats(project):
    project.launches()
    project.ctest("-R", "stress.steady")
    assert len(project.launches()) == 4
    assert project.tandem("stress", "flaky", "--repeat", "2").stdout == "passed  flaky  2 iterations\n"


def test_labels(project):
    def labels(*selection):
        tests = json.loads(project.ctest(*selection, "--show-only=json-v1").stdout)["tests"]
        return {test["name"]: next(p["value"] for p in test["properties"] if p["name"] == "LABELS")
                for test in tests}

    assert labels() == {"stress.flaky": ["long", "nightly", "stress"], "stress.steady": ["stress"]}
    assert len(labels("-L", "stress")) == 8
    assert labels("-L", "bench") == {}
    assert project.listed("--opt-in") == ["dacapo:fop"]


@pytest.mark.parametrize("name, status, message", [
    ("warns", 3, "line 1 matches a failure pattern"), ("mute", 3, "no line matches the success pattern"),
    ("hangs", 3, "timed out"), ("quiet", 3, "NOISE=1"), ("kitless", 77, "-DDACAPO_CP="),
    ("flakey", 2, "choose from: flaky,")])
def test_outcomes(project, name, status, message):
    done = project.tandem("stress", name, status=status)
    assert message in done.stdout + done.stderr


def test_a_preset_of_the_users_own(project):
    project.launches()
    project.tandem("stress", "own")
    project.tandem("stress", "own", "--iteration", "92")
    assert project.launches() == ["165", "166", "1"]


def test_another_harness_than_the_benchmarks(tmp_path):
    project = PlainProject(tmp_path, 'tandem_add_benchmark(b COMMAND true SCORES "s=score (.*)")',
                           "tandem_add_stress(scored BENCHMARK b)",
                           "tandem_add_stress(plain BENCHMARK b HARNESS command)")
    project.tandem("stress", "scored", status=3)
    project.tandem("stress", "plain")


def test_allocator_perturbation_finds_a_use_after_free(tmp_path):
    project = PlainProject(
        tmp_path, "add_executable(app app.c)", "tandem_add_stress(plain TARGET app REPEAT 3)",
        "tandem_add_stress(perturbed TARGET app PRESET malloc-perturb REPEAT 3)",
        languages="C", files={"app.c": DANGLING})
    project.ctest("-R", "plain")
    assert "MALLOC_PERTURB_=165" in project.ctest("-R", "perturbed", status=FAILED).stdout


@needs_java
def test_a_suite_member_runs_on_a_stressed_vm(tmp_path):
    project = PlainProject(
        tmp_path, f'tandem_add_suite(dacapo PRESET dacapo KIT "{kit()}" LEVEL fast)',
        "tandem_add_stress(heap BENCHMARK dacapo:fop PRESET jvm-verify-heap jvm-tiny-heap REPEAT 2",
        "                  ARGS -n 1)",
        "tandem_add_stress(broken BENCHMARK dacapo:fop VM_OPTIONS -Xmx64m -Dkit.broken=fop REPEAT 2)",
        "tandem_add_stress(deopt COMMAND java -version PRESET jvm-deoptimize",
        '                  VM_OPTIONS -XX:+PrintCompilation SUCCESS_PATTERNS "made not entrant")',
        "tandem_add_stress(verify COMMAND java -version PRESET jvm-verify-heap)")
    project.ctest("-R", "stress.(heap|deopt|verify)")
    first, second = project.launches()
    assert first == second and "-Xms2g" not in first
    assert first.endswith("-XX:+VerifyAfterGC -XX:+VerifyBeforeExit -Xmx48m | fop -n 1")
    assert "Validation FAILED" in project.tandem("stress", "broken", status=3).stdout


@pytest.mark.parametrize("keywords, message", [
    ("REPEAT 2", "say what to run"), ("COMMAND true REPEAT 0", "above zero"),
    ("COMMAND true LABELS microbench", "ctest -L bench"), ("BENCHMARK gone", "unknown benchmark 'gone'"),
    ("BENCHMARK a COMMAND true", "remove TARGET or COMMAND"),
    ("COMMAND true VARIANT gone", "unknown variant"), ("COMMAND true PRESET malloc", "malloc-perturb")])
def test_mistakes_stop_cmake(tmp_path, keywords, message):
    assert message in PlainProject(tmp_path, f"tandem_add_stress(s {keywords})", status=1).complaint()
