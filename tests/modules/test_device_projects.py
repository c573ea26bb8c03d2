"""tandem_add_device, DEVICE and CMAKE_CROSSCOMPILING_EMULATOR in real projects."""

import json

import pytest

from device_servers import slurm
from driver import load, run, script
from project import FAILED, SCORE, Project, score_program

pytest_plugins = ["device_servers"]

LIBRARY_AND_APP = ["add_library(work SHARED work.c)",
                   "set_target_properties(work PROPERTIES VERSION 1.2.3 SOVERSION 1)",
                   "add_executable(app main.c)", "target_link_libraries(app PRIVATE work)"]


def regress_in_library(project, *lines):
    project.write("work.c", "int work(void) { return 100; }")
    project.write("main.c", score_program("work()", "int work(void);"))
    project.cmake(*LIBRARY_AND_APP, *lines)
    project.commit()
    project.write("work.c", "int work(void) { return 150; }")


def scripted_project(tmp_path, body, *lines):
    """Each benchmark runs the shell commands, with its name as $0, so nothing needs building."""
    project = Project(tmp_path)
    run_it = f"{SCORE} ROUNDS 5 DEVICE place COMMAND sh ARGS -c [[{body}]]"
    project.cmake(*lines, *[f"tandem_add_benchmark({name} {run_it} {name})" for name in "abc"],
                  languages="NONE")
    project.commit()
    project.commit()
    project.configure()
    return project


def properties_of(project):
    listing = json.loads(project.ctest("--show-only=json-v1").stdout)
    return {test["name"]: {p["name"]: p["value"] for p in test["properties"]} for test in listing["tests"]}


def meet(folder, count):
    """Shell commands that wait until that many benchmarks have started."""
    return (f"mkdir -p {folder}; touch {folder}/$0; "
            f"until test $(ls {folder} | wc -l) -ge {count}; do sleep 0.1; done")


def test_a_gate_runs_on_a_device_with_its_libraries_and_data(tmp_path, ssh_device, adb_device):
    project = Project(tmp_path)
    project.write("inputs/score", "score 70\n")
    regress_in_library(
        project, f"tandem_add_benchmark(app TARGET app {SCORE} DEVICE board)",
        f"tandem_add_device(board {ssh_device.url}/gate)",
        f"tandem_add_benchmark(data COMMAND cat {SCORE} DEVICE {adb_device.url}/gate DATA inputs"
        " ARGS ${CMAKE_SOURCE_DIR}/inputs/score)")
    project.configure()
    project.env |= ssh_device.env | adb_device.env
    project.ctest(status=FAILED)
    assert project.verdicts() == {"app": "regressed", "data": "unchanged"}

    regressed = next(row for row in project.results()["comparisons"] if row["verdict"] == "regressed")
    assert "regressed" in project.run("sh", "-c", regressed["reproduce"], status=1).stdout

    scored = project.tandem("run", "app", "--device", "board")
    assert "150" in scored.stdout


def test_a_cross_build_runs_under_its_emulator_and_says_so(tmp_path, aarch64_toolchain):
    project = Project(tmp_path)
    regress_in_library(project, f"tandem_add_benchmark(app TARGET app {SCORE} ROUNDS 5)")
    project.configure(f"-DCMAKE_TOOLCHAIN_FILE={aarch64_toolchain}")
    assert "emulated time is not the target's time" in project.ctest(status=FAILED).stdout
    assert project.verdicts() == {"app": "regressed"}


def test_a_wrong_emulator_is_named(tmp_path, aarch64_toolchain):
    emulators = {"other": "qemu-arm", "rootless": "qemu-aarch64", "absent": "no-such-emulator"}
    project = Project(tmp_path)
    project.write("main.c", score_program(100))
    project.cmake("add_link_options(-Wl,--dynamic-linker=/lib/its-own)", *[f"""
        add_executable({name} main.c)
        set_property(TARGET {name} PROPERTY CROSSCOMPILING_EMULATOR {emulator})
        tandem_add_benchmark({name} TARGET {name} {SCORE})""" for name, emulator in emulators.items()])
    project.commit()
    project.commit()
    project.configure(f"-DCMAKE_TOOLCHAIN_FILE={aarch64_toolchain}")
    project.ctest(status=FAILED)
    said = {row["benchmark"]: row["failure"]["message"] for row in project.results()["comparisons"]}
    assert "wrong architecture" in said["other"]
    assert "-L <sysroot>" in said["rootless"]
    assert "cannot find the emulator" in said["absent"]


def test_the_helper_is_built_with_the_projects_toolchain(tmp_path, ssh_device):
    compiler = script(tmp_path / "project-cc", f'#!/bin/sh\necho "$@" >>{tmp_path}/calls\nexec cc "$@"\n')
    project = Project(tmp_path)
    project.cmake(f"tandem_add_device(board {ssh_device.url}/toolchain)",
                  f"tandem_add_benchmark(a COMMAND echo {SCORE} DEVICE board ARGS score 1)")
    project.commit()
    project.commit()
    project.configure(f"-DCMAKE_C_COMPILER={compiler}", "-DCMAKE_C_FLAGS=-mtune=generic -Werror --coverage")
    project.ctest(env=ssh_device.env)
    calls = run("grep", "-F", "helper.c", tmp_path / "calls").stdout.splitlines()
    assert len(calls) == 1 and "-mtune=generic" in calls[0] and "--coverage" not in calls[0]


def test_a_pool_runs_benchmarks_side_by_side_and_one_on_each_device(tmp_path, ssh_device):
    alone = "mkdir ${PWD%%/tandem/*}/busy && sleep 0.02 && rmdir ${PWD%%/tandem/*}/busy && echo score 1"
    members = [f"{ssh_device.url}/pool-{number}" for number in (1, 2)]
    project = scripted_project(tmp_path, f"{meet('/run/device/pool', 2)}; {alone}",
                               f"tandem_add_device(place POOL {' '.join(members)})")
    project.ctest("-L", "bench", "-j", "8", env=ssh_device.env)
    assert project.verdicts() == dict.fromkeys("abc", "unchanged")
    assert {benchmark["device"] for benchmark in project.results()["benchmarks"]} == set(members)


def test_ctest_fans_out_over_slurm_with_one_job_each(tmp_path, slurm_device):
    project = scripted_project(tmp_path, f"{meet('/run/device/jobs', 2)}; echo score $SLURM_JOB_ID",
                               f"tandem_add_device(place {slurm_device.url})")
    project.ctest("-L", "bench", "-j", "8", env=slurm_device.env)
    rows = [row for row in project.results()["comparisons"] if row["gated"]]
    assert [row["interval"] for row in rows] == [[0, 0]] * 3
    assert len({row["old_value"] for row in rows}) == 3
    assert slurm(slurm_device, "squeue", "-h", "-t", "pending,running") == ""


def test_tests_on_one_device_exclude_each_other_only(tmp_path):
    project = scripted_project(tmp_path, "true", "tandem_add_device(place ssh://one/a)",
                               "tandem_add_benchmark(same COMMAND true DEVICE ssh://one/b)",
                               "tandem_add_benchmark(other COMMAND true DEVICE ssh://two)")
    tests = properties_of(project)
    a, same, other = (tests[f"bench.{name}"] for name in ("a", "same", "other"))
    assert a["RESOURCE_LOCK"] == same["RESOURCE_LOCK"] != other["RESOURCE_LOCK"]
    assert "RUN_SERIAL" not in a


def test_a_pool_joins_the_projects_own_resources(tmp_path):
    own = tmp_path / "gpus.json"
    own.write_text('{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}]}]}',
                   encoding="utf-8")
    project = scripted_project(tmp_path, "true", f"set(CTEST_RESOURCE_SPEC_FILE {own})",
                               "tandem_add_device(place POOL adb://one adb://two)", "add_test(gpu true)",
                               "set_tests_properties(gpu PROPERTIES RESOURCE_GROUPS gpus:1)")
    assert set(load(project.build / "tandem/resources.json")["local"][0]) == {"gpus", "tandem_place"}
    run("ctest", "--test-dir", project.build, "-R", "gpu", "--no-tests=error")


@pytest.mark.parametrize("lines, said", [
    (["tandem_add_device(board)"], "give a name and then a URL"),
    (["tandem_add_device(ssh://board)"], "give a name and then a URL"),
    (["tandem_add_device(board user@host)"], "is not a device URL"),
    (["tandem_add_device(board adb://a adb://b)"], "POOL"),
    (["tandem_add_device(board POOL adb://a adb://a)"], "lists adb://a twice"),
    (["tandem_add_device(board adb://a)", "tandem_add_device(board adb://b)"], "already a device"),
    (["tandem_add_benchmark(a COMMAND true DEVICE bord)"], "unknown device 'bord'"),
    (["tandem_add_benchmark(a COMMAND true DEVICE nodes)", "tandem_add_device(nodes slurm://)"],
     "declare it before"),
])
def test_a_wrong_declaration_stops_the_configure_step(tmp_path, lines, said):
    project = Project(tmp_path, repository=False)
    project.cmake(*lines, languages="NONE")
    assert said in " ".join(project.configure(status=1).stderr.split())
