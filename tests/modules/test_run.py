"""tandem list and tandem run."""

import shlex
import signal
import subprocess
import time

import pytest

from driver import TANDEM, environment, load
from java_kit import PlainProject

pytest_plugins = ["device_servers"]

FILES = {
    "say": '#!/bin/sh\necho "$*" >> "$KIT_JOURNAL"\necho "took $1 ms"\n',
    "vm": '#!/bin/sh\necho "vm $*" >> "$KIT_JOURNAL"\necho "took 1 ms"\n',
    "crash": "#!/bin/sh\necho last words\nexit 7\n",
    "hang": '#!/bin/sh\ntouch "$KIT_JOURNAL.hanging"\nexec sleep 600\n',
    "vary": '#!/bin/sh\necho >> "$KIT_JOURNAL"\nn=$(wc -l < "$KIT_JOURNAL")\necho "took $((n * n)) ms"\n',
}


def timed(name, program, keywords=""):
    return f'tandem_add_benchmark({name} COMMAND {program} SCORES "t:ms=took ([0-9.]+) ms" {keywords})'


@pytest.fixture(scope="module")
def declared(tmp_path_factory):
    return PlainProject(
        tmp_path_factory.mktemp("run"),
        'tandem_add_variant(other LAUNCHER "${CMAKE_SOURCE_DIR}/vm" -other)',
        timed("fft.small", "./say 2.3", "GROUP math"), timed("fft.large", "./say 10", "GROUP math"),
        timed("fftw", "./say 3", "GROUP math"), timed("slow", "./say 4", "GROUP math OPT_IN"),
        timed("fft.small", "./say 5", 'GROUP vm LAUNCHER "${CMAKE_SOURCE_DIR}/vm" -own'),
        timed("alone", "./say 6"),
        timed("crash", "./crash", "GROUP bad OPT_IN"), timed("silent", "true", "GROUP bad OPT_IN"),
        timed("absent", "./nowhere", "GROUP bad OPT_IN"), timed("hang", "./hang", "OPT_IN"),
        timed("vary", "./vary", "OPT_IN"), timed("later", "./say 1", 'OPT_IN SKIP "not yet"'),
        'tandem_add_benchmark(odd COMMAND printf "%s\\\\n" "=SUM(1) 1" "a;b\\" 2" GROUP text OPT_IN',
        '                     SCORES "@x=(?<name>.*) ([0-9])")',
        "tandem_add_benchmark(process COMMAND true OPT_IN)",
        files=FILES)


@pytest.fixture
def project(declared):
    declared.launches()
    return declared


@pytest.mark.parametrize("operands, selected", [
    ([], ["math:fft.small", "math:fft.large", "math:fftw", "vm:fft.small", "alone"]),
    (["all", "math:slow"], ["math:fft.small", "math:fft.large", "math:fftw", "vm:fft.small", "alone",
                            "math:slow"]),
    (["math"], ["math:fft.small", "math:fft.large", "math:fftw", "math:slow"]),
    (["math:fft"], ["math:fft.small", "math:fft.large"]),
    (["fft"], ["math:fft.small", "math:fft.large", "vm:fft.small"]),
    (["alone", "vm:fft.small", "vm"], ["alone", "vm:fft.small"]),
])
def test_selection(project, operands, selected):
    assert project.listed(*operands) == selected


def test_list_describes_and_runs_nothing(project):
    assert "9 opt-in benchmarks left out" in project.tandem("list").stderr
    lines = [line.split() for line in project.tandem("list", "--opt-in").stdout.splitlines()]
    assert "later regex opt-in skipped: not yet".split() in lines and len(lines) == 14
    assert project.launches() == []


@pytest.mark.parametrize("command", ["list", "run"])
@pytest.mark.parametrize("typo, nearest", [
    ("mathh", "math"), ("math:fft.smal", "math:fft.small"), ("fft.", "fft")])
def test_an_unknown_name_lists_the_nearest_first(project, command, typo, nearest):
    assert f"choose from: {nearest}," in project.tandem(command, "alone", typo, status=2).stderr
    assert project.launches() == []


@pytest.mark.parametrize("option, value", [
    ("--variant", "none"), ("--device", "none"), ("--timeout", "soon"), ("--repeat", "0"), ("--filter", "("),
    ("--launcher", " "), ("--launcher-args", "-Xint"), ("--harness-args", "'open"),
    ("--result-csv", "/dev/null/scores.csv")])
def test_a_bad_option_is_refused_before_anything_runs(project, option, value):
    assert project.tandem("run", "alone", option, value, status=2).stdout == ""
    assert project.launches() == []


def test_result_files(project, tmp_path):
    assert project.scores("--result-csv", tmp_path / "scores.csv") == {
        "math": {"fft.large": "10", "fft.small": "2.3", "fftw": "3"}, "vm": {"fft.small": "1"},
        "alone": {"alone": "6"}}
    assert (tmp_path / "scores.csv").read_text() == (
        "alone;\nalone; 6;\nmath;\nfft.large; 10;\nfft.small; 2.3;\nfftw; 3;\nvm;\nfft.small; 1;\n")


def test_names_stay_text_and_a_pipe_is_written_once(project):
    printed = project.tandem("run", "text", "alone", "-q", "--result-csv", "/dev/stdout").stdout
    assert printed == 'alone;\nalone; 6;\ntext;\nodd/@x/=SUM(1); 1;\n"odd/@x/a;b"""; 2;\n'


def test_launcher_and_harness_get_their_own_options(project):
    project.tandem("run", "vm", "alone", "--launcher-args", "-Xint '-Da=b c'", "--harness-args", "--size 3")
    project.tandem("run", "vm", "--variant", "other")
    project.tandem("run", "alone", "--launcher", "./vm -third", cwd=project.source)
    say = project.source / "say"
    assert project.launches() == [f"vm -own -Xint -Da=b c {say} 5 --size 3", "6 --size 3",
                                  f"vm -other {say} 5", f"vm -third {say} 6"]


def test_failures_do_not_stop_the_rest_and_are_listed_at_the_end(project):
    assert project.scores("bad", "hang", "alone", "--timeout", "3", status=3) == {"alone": {"alone": "6"}}
    body, summary = project.last.stdout.split("1 scored, 0 skipped, 4 failed:")
    assert "| last words" in body
    assert [line.split()[0] for line in summary.splitlines()[1::2]] == [
        "bad:crash:", "bad:silent:", "bad:absent:", "hang:"]
    again = shlex.split(summary.splitlines()[2].split("reproduce: ")[1])
    assert "exited with status 7" in project.run(TANDEM, *again[1:], status=3).stdout


def test_repeats_give_the_median(project):
    assert project.scores("vary", "--repeat", "3") == {"vary": {"vary": "4"}}


def test_a_plain_command_is_timed(project):
    assert float(project.scores("process")["process"]["process"]) > 0


def test_nothing_measured_is_not_a_pass(project, tmp_path):
    assert project.scores("later", status=77) == {}
    only_opt_in = PlainProject(tmp_path, "tandem_add_benchmark(a COMMAND true OPT_IN)")
    assert "--opt-in" in only_opt_in.tandem("run", status=3).stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_finished_scores_outlive_the_driver(project, tmp_path, ending):
    hanging = project.journal.with_suffix(".hanging")
    hanging.unlink(missing_ok=True)
    command = [TANDEM, "run", "-B", project.build, "alone", "hang", "math",
               "--result-file", tmp_path / "s.json"]
    with subprocess.Popen(command, env=environment(**project.env), stdout=subprocess.DEVNULL) as driver:
        while not hanging.exists() and driver.poll() is None:
            time.sleep(0.02)
        driver.send_signal(ending)
        assert driver.wait() == -ending
    assert load(tmp_path / "s.json") == {"alone": {"alone": "6"}}


def test_google_benchmark_cases_are_scored_one_by_one(tmp_path):
    source = """#include <benchmark/benchmark.h>
        static void Crash(benchmark::State&) { __builtin_trap(); }
        static void Fixed(benchmark::State& state) { for (auto _ : state) state.SetIterationTime(0.25); }
        static void Refuses(benchmark::State& state) { state.SkipWithError("no input"); }
        BENCHMARK(Refuses);
        BENCHMARK(Crash);
        BENCHMARK(Fixed)->UseManualTime();
        BENCHMARK_MAIN();"""
    project = PlainProject(
        tmp_path, "add_executable(micro micro.cpp)", "target_link_libraries(micro benchmark pthread)",
        "tandem_add_benchmark(micro TARGET micro HARNESS google-benchmark)",
        "tandem_add_stress(micro BENCHMARK micro REPEAT 2)", languages="CXX", files={"micro.cpp": source})
    assert project.scores(status=3) == {"micro": {"Fixed/manual_time": "250000000"}}
    assert "micro  Crash: was killed by" in project.last.stdout
    assert "Refuses: no input" in project.tandem("stress", "micro", status=3).stdout
    project.tandem("stress", "micro", "--filter", "Fixed")


def test_scoring_and_stress_on_a_device(tmp_path, ssh_device):
    preset = """tandem_suite_preset(Kit KIT_VARIABLE KIT KIT_FILE kit.sh SCORES "s=score (.*)" LAUNCHER sh
                                    ARGS -e <KIT> <NAME>)
                tandem_suite_member(7)"""
    project = PlainProject(
        tmp_path, f"tandem_add_device(board {ssh_device.url})", "tandem_add_suite(s PRESET s.cmake KIT .)",
        "tandem_add_stress(s BENCHMARK s:7 DEVICE board REPEAT 3 FAILURE_PATTERNS two ARGS <ITERATION>)",
        files={"s.cmake": preset,
               "kit.sh": 'test "$SSH_CONNECTION"; echo score $1; test "$2" != 2 || echo two'})
    project.env |= ssh_device.env
    assert project.scores("--device", "board") == {"s": {"7": "7"}}
    assert "iteration 2 of 3" in project.tandem("stress", "s", status=3).stdout


def test_an_empty_device_does_not_mean_this_machine(project):
    assert "--device is empty" in project.tandem("run", "--device", "", "alone", status=2).stderr
    assert project.launches() == []
