"""Runs the one executor contract over an emulator and every real server."""

import os

import pytest

from contract import CONTRACT, prepare
from device_servers import EMULATOR, FOLDER, with_only_a_shell
from driver import line, run
from namespace import require

pytest_plugins = ["device_servers"]


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("native"), "cc")


def check_device(folder, url, device, **env):
    run(CONTRACT, cwd=folder, env=device.env | env | {"CONTRACT_DEVICE": url})
    assert device.inside.sh("find /run -path '*/tandem/runs/*'") == ""


def test_emulator(tmp_path):
    compiler = require("aarch64-linux-gnu-gcc", EMULATOR[0])
    run(CONTRACT, cwd=prepare(tmp_path, compiler), env={"CONTRACT_EMULATOR": line(*EMULATOR)})


def test_ssh(native, ssh_device):
    check_device(native, ssh_device.url + "/it's a \"$(folder)\" 100%25", ssh_device)


def test_adb(native, adb_device):
    check_device(native, adb_device.url, adb_device)


def test_adb_through_ssh_and_a_named_server(native, adb_device, ssh_device):
    check_device(native, f"adb://{FOLDER}?ssh=board&server=127.0.0.1:5037", ssh_device)


def test_slurm(native, slurm_device):
    check_device(native, slurm_device.url, slurm_device)


@pytest.mark.parametrize("shell", ["dash", "bash", "mksh", "busybox"])
def test_ssh_with_only_a_shell(native, ssh_device, shell):
    """mksh is Android's shell. It and BusyBox's get BusyBox's utilities."""
    tools = ssh_device.inside.shared / shell
    tools.mkdir()
    (tools / "sh").symlink_to(require(shell))
    path = f"{tools}:{os.defpath}"
    if shell in ("mksh", "busybox"):
        run(require("busybox"), "--install", "-s", tools)
        path = str(tools)
    env = with_only_a_shell(ssh_device, path)
    assert run("sh", "-c", env["TANDEM_SSH"] + " board command -v sh").stdout.endswith(f"{tools}/sh\n")
    check_device(native, ssh_device.url, ssh_device, **env)
