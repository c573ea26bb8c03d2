"""tandem_add_suite and its presets, on the real JVM with a program that speaks each kit's protocol."""

import json
import re
import shutil

import pytest

from driver import SOURCE
from java_kit import PlainProject, kit, needs_java
from project import FAILED

# It takes the place of the presets' gigabytes.
SMALL = "-Xmx64m"
SERIAL = "-XX:+UseSerialGC -XX:-UseCompressedOops"

# A VM of the days of CompileTheWorld: today's refuses both options.
OLD_VM = """#!/bin/sh
for word; do
  shift
  case $word in
    -XX:+CompileTheWorld) ;;
    -Xbootclasspath/p:*) set -- "$@" "-javaagent:${word#*:}=compile" ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec java "$@" -version
"""

# A VM that only says how it was started.
ECHO_VM = """#!/bin/sh
echo "$*" >> "$KIT_JOURNAL"
echo '===== DaCapo 9.12 fop PASSED in 5 msec ====='
"""


def suite(group, *keywords, preset=None):
    return f'tandem_add_suite({group} PRESET {preset or group} KIT "{kit()}" {" ".join(keywords)})'


@pytest.fixture(scope="module")
def presets(tmp_path_factory):
    names = ["dacapo", "scala-dacapo", "specjvm2008", "specjbb2005", "specjbb2013", "specjbb2015"]
    return PlainProject(
        tmp_path_factory.mktemp("presets"), *map(suite, names),
        suite("whole", "MEMBERS composite WARMUP_TIME 5 ITERATION_TIME 7 RESULT_GROUP SPECjvm2008",
              preset="specjvm2008"),
        suite("ctw", "LAUNCHER ${CMAKE_SOURCE_DIR}/old-vm", preset="compile-the-world"),
        f'tandem_add_suite(Bootstrap PRESET bootstrap VM_OPTIONS "-javaagent:{kit()}/jbb.jar=bootstrap")',
        files={"old-vm": OLD_VM})


@needs_java
@pytest.mark.parametrize("name, launch, scores", [
    ("dacapo:fop", f"{SERIAL} -Djava.net.preferIPv4Stack=true {SMALL} | fop -n 30",
     {"dacapo": {"fop": "300"}, "dacapo-1stRun": {"fop": "2100"}}),
    ("scala-dacapo:kiama", f"{SERIAL} {SMALL} | kiama -n 15",
     {"scala-dacapo": {"kiama": "500"}, "scala-dacapo-1stRun": {"kiama": "2100"}}),
    ("specjvm2008:derby", f"{SERIAL} {SMALL} | -ikv -wt 120 -it 120 derby",
     {"specjvm2008": {"derby": "310.5"}}),
    ("whole", f"{SERIAL} {SMALL} | -ikv -wt 5 -it 7",
     {"SPECjvm2008": {"compress": "310.5", "derby": "310.5", "composite": "200.1"}}),
    ("specjbb2005", f"{SERIAL} {SMALL} | -propfile SPECjbb.props", {"specjbb2005": {"score": "51000"}}),
    ("specjbb2013", f"{SMALL} | -m composite", {"specjbb2013": {"max": "800", "critical": "300"}}),
    ("specjbb2015", f"{SMALL} | -m composite", {"specjbb2015": {"max": "800", "critical": "300"}}),
    ("ctw", "rt.jar=compile |", {"ctw": {"CompileTime": "4000"}, "ctw-noInline": {"CompileTime": "1500"}}),
])
def test_preset_starts_its_kit_and_scores_it(presets, name, launch, scores):
    presets.launches()
    assert presets.scores(name, "--launcher-args", SMALL) == scores
    assert presets.launches()[0].endswith(launch)


@needs_java
def test_bootstrap_runs_with_a_normal_and_a_big_heap(presets):
    assert presets.scores("Bootstrap") == {
        "Bootstrap": {"BootstrapTime": "9000", "BootstrapMethods": "2500"},
        "Bootstrap-bigHeap": {"BootstrapTime": "8000", "BootstrapMethods": "2500"}}


@needs_java
def test_presets_have_their_members(presets):
    groups = [name.split(":")[0] for name in presets.listed()]
    assert {group: groups.count(group) for group in groups} == {
        "dacapo": 13, "scala-dacapo": 11, "specjvm2008": 38, "specjbb2005": 1, "whole": 1, "Bootstrap": 2}
    assert presets.listed("scimark.fft") == ["specjvm2008:scimark.fft.large", "specjvm2008:scimark.fft.small"]
    assert "ITERATIONS eclipse=" in presets.tandem("run", "dacapo:eclipse", status=2).stderr


@needs_java
def test_an_invalid_score_is_never_a_number(presets):
    options = ["--launcher-args", f"{SMALL} -Dkit.broken=critical"]
    assert presets.scores("specjbb2015", *options, status=3) == {"specjbb2015": {"max": "800"}}
    options = ["--launcher-args", f"{SMALL} -Dkit.broken=scimark.fft.large"]
    assert presets.scores("scimark.fft", *options, status=3) == {
        "specjvm2008": {"scimark.fft.small": "310.5"}}
    assert "NOT VALID" in presets.last.stdout


@needs_java
def test_harness_args_replace_the_presets(presets):
    presets.launches()
    presets.scores("dacapo:fop", "--launcher-args", SMALL, "--harness-args", "-n 2 -s small")
    assert presets.launches()[0].endswith("| fop -n 2 -s small")


@needs_java
def test_two_sets_of_vm_options_are_compared_without_git_or_a_compiler(tmp_path):
    project = PlainProject(
        tmp_path,
        f"tandem_add_variant(serial LAUNCHER java {SMALL})",
        f"tandem_add_variant(parallel LAUNCHER java {SMALL} -XX:+UseParallelGC -Dkit.slowdown=2)",
        suite("dacapo", "LEVEL fast COMPARE serial parallel"))
    project.ctest("-L", "dacapo", status=FAILED)
    assert project.verdicts("case") == {"fop": "regressed"}
    assert {tuple(re.findall(r"Use(\w+)GC", line)) for line in project.launches()} == {
        ("Serial",), ("Parallel",)}
    policy = project.results()["benchmarks"][0]["policy"]
    assert (policy["budget"], policy["timeout"]) == (2 * 11 * 90, 600 + 3 * 90)
    assert project.scores("--variant", "parallel")["dacapo"] == {"fop": "600"}


@needs_java
def test_the_number_of_bootstrap_methods_is_no_gate(tmp_path):
    project = PlainProject(
        tmp_path, "tandem_add_variant(more LAUNCHER java -Dkit.methods=9000)",
        "tandem_add_suite(bootstrap PRESET bootstrap MEMBERS normal COMPARE current more ROUNDS 5",
        f'                 VM_OPTIONS "-javaagent:{kit()}/jbb.jar=bootstrap")')
    project.ctest()
    assert project.verdicts("case") == {"BootstrapTime": "unchanged", "BootstrapMethods": "skipped"}


def echoing(tmp_path, *lines):
    return PlainProject(tmp_path, 'set(vm "${CMAKE_SOURCE_DIR}/vm")', *lines,
                        files={"vm": ECHO_VM, "k.jar": ""})


def test_levels_and_iterations(tmp_path):
    project = echoing(
        tmp_path, "tandem_add_suite(gate PRESET dacapo KIT k.jar LAUNCHER ${vm} LEVEL gate)",
        "tandem_add_suite(own PRESET dacapo KIT k.jar LAUNCHER ${vm} LEVEL gate",
        "                 ITERATIONS eclipse=2 3 fop=0)")
    project.tandem("run")
    assert [line.split(".jar ")[1] for line in project.launches()] == [
        "fop -n 8", "lusearch -n 4", "sunflow -n 2", "eclipse -n 2", "lusearch -n 3", "sunflow -n 3"]


def test_later_vm_options_win(tmp_path):
    project = echoing(
        tmp_path, "tandem_add_variant(wrapped LAUNCHER env A=1 ${vm} -Xms1g -XX:+UseG1GC)",
        'tandem_add_suite(a PRESET scala-dacapo KIT k.jar MEMBERS tmt LAUNCHER ${vm} VM_OPTIONS "-Dx=a;[b")',
        "tandem_add_suite(b PRESET scala-dacapo KIT k.jar MEMBERS tmt COMMAND ${vm} -ea NO_PRESET_VM_OPTIONS",
        "                 VM_OPTIONS -Xint ARGS -s small)")
    project.tandem("run", "--launcher-args", "-Dlast")
    project.tandem("run", "a", "--variant", "wrapped")
    jar = f"-jar {project.source}/k.jar tmt -n 12"
    assert project.launches() == [
        f"-Xms2g {SERIAL} -Dx=a;[b -Dlast {jar}", f"-Xint -ea -Dlast {jar} -s small",
        f"-Xms2g -XX:-UseCompressedOops -Dx=a;[b -Xms1g -XX:+UseG1GC {jar}"]


def test_a_vm_that_the_project_builds_is_compared_with_its_baseline(tmp_path):
    def source(time):
        return ("int puts(const char*);\n"
                f'int main(void) {{ puts("===== DaCapo 9.12 fop PASSED in {time} msec ====="); }}')

    project = PlainProject(
        tmp_path, "add_executable(vm vm.c)",
        "tandem_add_suite(dacapo PRESET dacapo KIT k.jar LEVEL fast TARGET vm)",
        languages="C", files={"vm.c": source(100), "k.jar": ""})
    project.git("init", "-q")
    project.commit()
    project.write("vm.c", source(150))
    project.ctest(status=FAILED)
    assert project.verdicts("case") == {"fop": "regressed"}
    assert project.scores("--variant", "baseline") == {"dacapo": {"fop": "100"}}


def test_ctest_does_not_compare_a_vm_with_itself(tmp_path):
    project = echoing(tmp_path, "tandem_add_suite(dacapo PRESET dacapo KIT k.jar LEVEL fast LAUNCHER ${vm})")
    assert "name two variants in COMPARE" in project.ctest("-L", "bench", "-V").stdout
    assert project.launches() == []


def test_a_missing_kit_is_a_skip_that_says_how_to_supply_it(tmp_path):
    project = echoing(tmp_path, "tandem_add_suite(dacapo PRESET dacapo LEVEL fast LAUNCHER ${vm})",
                      "tandem_add_suite(jbb PRESET specjbb2005 KIT nowhere)")
    said = project.tandem("run", status=77).stdout
    assert "-DDACAPO_CP=<path>" in said and f"is not at {project.source}/nowhere" in said
    assert "-DDACAPO_CP=<path>" in project.ctest("-L", "dacapo", "-V").stdout
    assert set(project.verdicts().values()) == {"skipped"}

    project.configure(env={"DACAPO_CP": project.source / "k.jar"})
    project.configure()
    assert project.scores() == {"dacapo": {"fop": "5"}}
    project.configure("-DDACAPO_CP=gone.jar", cwd=tmp_path)
    assert f"is not at {tmp_path}/gone.jar" in project.tandem("list").stdout


def test_a_copied_preset_registers_a_suite(tmp_path):
    project = echoing(tmp_path, "tandem_add_benchmark(other COMMAND true)")
    shutil.copy(SOURCE / "modules/presets/suites/dacapo.cmake", project.source / "mine.cmake")
    with open(project.source / "mine.cmake", "a") as preset:
        preset.write("tandem_suite_member(kafka ITERATIONS 7 OPT_IN ARGS -t 1)\n")
    project.cmake("tandem_add_suite(mine PRESET mine.cmake KIT k.jar LAUNCHER ${CMAKE_SOURCE_DIR}/vm)",
                  languages="NONE")
    project.tandem("run", "mine:kafka")
    assert project.launches()[0].endswith("kafka -n 7 -t 1")
    assert "mine:kafka" not in project.listed()


def test_a_suite_of_native_programs(tmp_path):
    preset = """tandem_suite_preset(Codecs KIT_VARIABLE CODECS COMMAND <KIT_DIR>/<NAME>
                                    SCORES "rate:MB/s=(.*) MB/s")
                tandem_suite_member(zip)
                tandem_suite_member(lz4)"""
    project = PlainProject(tmp_path, "tandem_add_suite(codecs PRESET codecs.cmake KIT bin)", files={
        "codecs.cmake": preset, "bin/zip": "#!/bin/sh\necho 30 MB/s", "bin/lz4": "#!/bin/sh\necho 700 MB/s"})
    assert project.scores() == {"codecs": {"zip": "30", "lz4": "700"}}
    tests = json.loads(project.ctest("-L", "^codecs$", "--show-only=json-v1").stdout)["tests"]
    assert {"bench.codecs:zip", "bench.codecs:lz4"} <= {test["name"] for test in tests}


@pytest.mark.parametrize("keywords, message", [
    ("PRESET dacappo", "unknown PRESET 'dacappo'; give the path of a .cmake file, or choose from: bootstrap"),
    ("PRESET gone.cmake", "which is not a file"),
    ("PRESET empty.cmake", "has no members"),
    ("PRESET dacapo LEVEL quick", "choose from: fast, gate"),
    ("PRESET bootstrap LEVEL fast", "has no levels"),
    ("PRESET bootstrap KIT x", "needs no kit"),
    ("PRESET bootstrap ITERATIONS 3", "counts no iterations"),
    ("PRESET dacapo MEMBERS fop fopp", "unknown member 'fopp'"),
    ("PRESET dacapo MEMBERS eclipse", "every member is off"),
    ("PRESET dacapo ITERATIONS fopp=1", "unknown member 'fopp'"),
    ("PRESET dacapo ITERATIONS many", "<count> or <member>=<count>"),
    ("PRESET dacapo WARMUP_TIME 3", "DaCapo has no WARMUP_TIME"),
    ("PRESET dacapo BUDGET_ROUNDS 4", "5 or more"),
    ("PRESET dacapo KIT .", "more than one file could be DaCapo"),
    ("PRESET dacapo GROUP x", "unknown keyword 'GROUP'"),
])
def test_mistakes_stop_cmake(tmp_path, keywords, message):
    files = dict.fromkeys(["empty.cmake", "dacapo-1.jar", "dacapo-2.jar"], "")
    project = PlainProject(tmp_path, f"tandem_add_suite(s {keywords})", files=files, status=1)
    assert message in project.complaint()
