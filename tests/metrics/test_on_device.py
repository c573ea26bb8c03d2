"""Metrics that need more of a device than its clock."""

import pytest
from driver import line
from metrics import Compared, needs_valgrind, work

pytest_plugins = ["device_servers"]


@needs_valgrind
def test_instructions_are_simulated_on_the_device(ssh_device, tmp_path):
    row = Compared(tmp_path, "--device", ssh_device.url, "--metric", "instructions", work("hash", 1000000),
                   work("hash", 2000000), env=ssh_device.env | {"TANDEM_SIMULATE": 1},
                   status=1).row("instructions")
    assert row["change"] == pytest.approx(1, abs=0.1) and "simulated" in row["notes"][0]


def test_a_file_is_measured_on_the_device(ssh_device, tmp_path):
    done = Compared(tmp_path, "--device", ssh_device.url, "--file-size", "out.bin", "--metric", "file-size",
                    line("sh", "-c", "printf abcd >>out.bin"), line("sh", "-c", "printf abcdef >>out.bin"),
                    env=ssh_device.env, status=1)
    assert (done.row("file-size")["old_value"], done.row("file-size")["new_value"]) == (4, 6)
    assert not (tmp_path / "out.bin").exists()
