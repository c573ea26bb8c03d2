"""What needs Linux is left out, or is an error that says so if it was asked for."""

import pytest
from driver import BACKEND, WINE, tandem
from subjects import compare, place_subject


@pytest.mark.parametrize("options, status, said", [
    (["--metric", "instructions"], 3, "needs Linux"),
    (["--metric", "cycles"], 3, "counters need Linux"),
    (["--device", "ssh://nowhere.invalid"], 2, "only be reached from Linux"),
    (["--schedule", "shared", "--report-only"], 0, "sharing a core needs Linux"),
    (["--metric", "max-rss", "--report-only"], *((3, "this system does not report it") if WINE else (0, "max-rss"))),
    (["--core", 0, "--report-only"], *((0, "time") if BACKEND == "windows" else (2, "cannot pin"))),
])
def test_what_was_asked_for(tmp_path, options, status, said):
    command = f"{place_subject(tmp_path)} 0"
    text, _ = compare(tmp_path, "--rounds", 2, "--verbose", *options, command, command, status=status)
    assert said in text


def test_the_sides_take_turns(tmp_path):
    command = f"{place_subject(tmp_path)} sleep 30"
    _, rows = compare(tmp_path, "--rounds", 2, "--report-only", "--jobs", 2, command, command)
    assert rows[0]["schedule"] == "turns"


def test_the_doctor_says_what_the_system_cannot_do():
    assert "tell waiting from working" in tandem("doctor").stdout
