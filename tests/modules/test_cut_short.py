"""Runs that are killed, stopped or kept waiting."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
import xml.etree.ElementTree as xml

import pytest
from driver import TANDEM, environment, run, script, tandem
from project import FAILED, benchmark, score_program, scored_project


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def hanging(folder, command, **env):
    """Yields the process once it has started the script `hang`."""
    script(folder / "hang", f"#!/bin/sh\ntouch {folder}/started\nexec sleep 600\n")
    process = subprocess.Popen([str(word) for word in command], env=environment(**env), start_new_session=True,
                               stdout=subprocess.DEVNULL)
    try:
        wait_until((folder / "started").exists)
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.mark.parametrize("kill, ending", [(os.killpg, signal.SIGKILL), (os.kill, signal.SIGTERM)])
def test_a_killed_run_keeps_its_results_and_does_not_pass(tmp_path, kill, ending):
    project = scored_project(tmp_path, *(benchmark(name) for name in "abcde"),
                             f"tandem_add_benchmark(stuck COMMAND {tmp_path}/hang)")
    project.commit()
    project.configure()
    with hanging(tmp_path, ["ctest", "--test-dir", project.build, "-L", "bench"], **project.env) as ctest:
        kill(ctest.pid, ending)
        project.run("flock", project.env["TANDEM_LOCK"], "true", timeout=300)
    last = tandem("report", project.build, status=3).stdout.splitlines()[-1]
    assert last.startswith("Interrupted") and "5 unchanged" in last
    assert xml.parse(project.build / "tandem/junit.xml").find(".//error") is not None


def test_stopping_at_a_failure_still_writes_the_page(tmp_path):
    project = scored_project(tmp_path, benchmark("a"), benchmark("b"))
    project.write("main.c", score_program(150))
    project.configure("-DTANDEM_SUMMARY=OFF")
    project.ctest("-L", "bench", "--stop-on-failure", status=FAILED)
    assert (project.build / "tandem/report.html").exists()
    tandem("report", project.build, status=1)


def test_a_deleted_tandem_folder_comes_back(tmp_path):
    project = scored_project(tmp_path)
    project.write("main.c", score_program(150))
    project.configure()
    shutil.rmtree(project.build / "tandem")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}


def test_excluding_a_label_asks_for_no_opt_in_test(tmp_path):
    project = scored_project(tmp_path, benchmark(keywords="OPT_IN"), "add_test(NAME unit COMMAND true)")
    project.configure()
    assert "bench" not in project.ctest("-N", "-LE", "bench").stdout


def test_a_wait_for_the_lock_is_bounded_and_names_the_holder(tmp_path):
    lock = {"TANDEM_LOCK": tmp_path / "lock"}
    with hanging(tmp_path, [TANDEM, "compare", "true", tmp_path / "hang"], **lock) as holder:
        said = tandem("compare", "true", "true", env=lock | {"TANDEM_LOCK_TIMEOUT": "1.5"}, status=3).stderr
        assert f"waiting for process {holder.pid}" in said and "raise TANDEM_LOCK_TIMEOUT" in said
        holder.send_signal(signal.SIGSTOP)
        assert "is stopped" in tandem("compare", "true", "true", env=lock, status=3).stderr


def test_the_lock_is_open_to_all_and_lets_a_nested_driver_through(tmp_path):
    nested = f"{TANDEM} compare --rounds 1 --report-only true true"
    run(TANDEM, "compare", "--rounds=1", "--report-only", "--schedule=turns", nested, nested, umask=0o077,
        env={"TANDEM_LOCK": tmp_path / "lock"})
    assert (tmp_path / "lock").stat().st_mode & 0o777 == 0o666


def test_the_next_driver_removes_only_a_killed_ones_folders(tmp_path):
    folder = tmp_path / "tmp"
    (folder / "tandem-theirs").mkdir(parents=True)

    def left_after_another_run():
        tandem("compare", "--rounds=1", "--report-only", "true", "true", env={"TMPDIR": folder})
        return sorted(path.name for path in folder.iterdir())

    with hanging(tmp_path, [TANDEM, "compare", "true", tmp_path / "hang"], TMPDIR=folder):
        assert len(left_after_another_run()) > 1
    assert left_after_another_run() == ["tandem-theirs"]
