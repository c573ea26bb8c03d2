"""tandem compare and tandem report, with each back end."""

import subprocess
import time
import xml.etree.ElementTree as ElementTree

import pytest
from driver import BACKEND, TANDEM, WINE, environment, line, tandem
from subjects import compare, place_subject

SCORE = ["--harness", "regex", "--score", r"score=score (\d+)"]
AWKWARD = ["", " ", "a b", "it's", '"q"', "dir with\\", "\\\\", 'a\\"b', "a\tb", "a\nb", "*", "%PATH%", "$HOME",
           "a&b|c^", "größe", "日本語"]


def has_stopped_beating(folder):
    size = (folder / "beats").stat().st_size
    time.sleep(1)
    return (folder / "beats").stat().st_size == size


def test_a_planted_slowdown_fails_and_is_reported(tmp_path):
    subject = place_subject(tmp_path)
    _, rows = compare(tmp_path, f"{subject} sleep 10", f"{subject} sleep 400", status=1)
    assert (rows[0]["metric"], rows[0]["verdict"]) == ("time", "regressed")
    assert rows[0]["new_value"] > 3e8
    assert "regressed" in tandem("report", "results.json", status=None, cwd=tmp_path).stdout
    for kind, file in ("junit", "junit.xml"), ("html", "page.html"):
        tandem("report", "results.json", "--format", kind, "--output", file, status=None, cwd=tmp_path)
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")) == 1
    assert "regressed" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_program_that_prints_much_is_read_whole(tmp_path):
    subject = place_subject(tmp_path)
    _, rows = compare(tmp_path, *SCORE, "--rounds", 1, f"{subject} print 3000 100", f"{subject} print 0 100")
    assert rows[0]["old_value"] == 100


def test_awkward_arguments_variables_and_input_arrive_as_written(tmp_path):
    (tmp_path / "input").write_bytes(b"given")
    command = "WORDS='größe \"=' " + line(place_subject(tmp_path), "record", *AWKWARD)
    compare(tmp_path, "--rounds", 1, "--report-only", "--input", "input", command, command)
    assert (tmp_path / "words").read_bytes().decode().split("\0") == [*AWKWARD, 'größe "=', "given"]


def test_paths_need_not_be_ascii(tmp_path):
    folder = tmp_path / "größe 日本"
    old, new = (place_subject(folder, f"{name}/программа") for name in ("älter", "新しい"))
    (folder / "временный").mkdir()
    compare(folder, *SCORE, "--html", "結果/ü.html", line(old, "print", 0, 100), line(new, "print", 0, 200), status=1,
            env={} if WINE else {"TMPDIR": "временный"})  # Wine itself would move there
    assert "программа" in (folder / "結果/ü.html").read_text(encoding="utf-8")
    assert list((folder / "временный").iterdir()) == []


@pytest.mark.parametrize("action, said", [("crash", "an access violation" if BACKEND == "windows" else "SIGSEGV"),
                                          ("7", "exited with status 7")])
def test_a_failure_is_an_error_that_names_it(tmp_path, action, said):
    subject = place_subject(tmp_path)
    text, rows = compare(tmp_path, f"{subject} 0", f"{subject} {action}", status=3)
    assert rows[0]["verdict"] == "error" and said in text


def test_a_missing_program_does_not_start(tmp_path):
    text, _ = compare(tmp_path, f"{place_subject(tmp_path)} 0", "./absent", status=3)
    assert "could not be started: No such file" in text


def test_a_hang_ends_with_its_grandchild(tmp_path):
    subject = place_subject(tmp_path)
    for timeout in 2, 20:  # a slow machine may not get as far as the grandchild
        text, _ = compare(tmp_path, "--timeout", timeout, f"{subject} 0", f"{subject} hang", status=3)
        if (tmp_path / "beats").exists():
            break
    assert "timed out" in text and has_stopped_beating(tmp_path)


def test_a_killed_driver_leaves_nothing_running(tmp_path):
    command = f"{place_subject(tmp_path)} hang"
    with subprocess.Popen([*WINE, TANDEM, "compare", command, command], cwd=tmp_path, env=environment()) as driver:
        while not (tmp_path / "beats").exists():
            assert driver.poll() is None
            time.sleep(0.05)
        driver.kill()
    assert any(has_stopped_beating(tmp_path) for _ in range(30))


def test_a_step_is_a_line_for_the_systems_shell(tmp_path):
    command = f"{place_subject(tmp_path)} 0"
    compare(tmp_path, "--rounds", 1, "--report-only", "--setup", 'echo one>"a b"&& echo two>c', command, command)
    assert [(tmp_path / name).read_text().strip() for name in ("a b", "c")] == ["one", "two"]


def test_code_size_is_read_from_this_systems_programs(tmp_path):
    old, new = (f"{place_subject(tmp_path, name)} 0" for name in ("old", "new"))
    _, rows = compare(tmp_path, "--metric", "code-size", old, new)
    assert [row["old_value"] == row["new_value"] > 1000 for row in rows if row["metric"] == "code-size"] == [True]


def test_saved_output_may_come_from_standard_input():
    assert '"values"' in tandem("read", *SCORE, "-", input="score 12\n").stdout


def test_a_second_driver_waits_for_the_machine(tmp_path):
    subject = place_subject(tmp_path)
    shared = {"TANDEM_LOCK": "lock", "TANDEM_LOCK_TIMEOUT": "0.2"}
    with subprocess.Popen([*WINE, TANDEM, "compare", f"{subject} beat", f"{subject} beat"], cwd=tmp_path,
                          env=environment(**shared)) as first:
        try:
            while not (tmp_path / "beats").exists():
                assert first.poll() is None
                time.sleep(0.05)
            text, _ = compare(tmp_path, f"{subject} 0", f"{subject} 0", status=3, env=shared)
        finally:
            first.kill()
    assert "still holds lock" in text


def test_a_driver_that_a_benchmark_starts_does_not_wait_for_its_starter(tmp_path):
    command = f"{place_subject(tmp_path)} 0"
    once = ["--rounds", 1, "--report-only"]
    inner = line(TANDEM.as_posix(), "compare", *once, command, command)
    _, rows = compare(tmp_path, *once, inner, inner, env={"TANDEM_LOCK_TIMEOUT": "1"})
    assert rows[0]["verdict"] != "error"
