"""Runs the one executor contract over this machine and every real server."""

import os
from pathlib import Path

import pytest

from device_servers import EMULATOR, FOLDER, with_only_a_shell
from driver import BUILD, line, run
from namespace import require

pytest_plugins = ["device_servers"]

CONTRACT = BUILD / "tests" / "contract" / "executor_contract"


def prepare(folder, compiler):
    """Two sides whose libraries have one name, and some data."""
    run(compiler, "-c", Path(__file__).with_name("subject.c"), "-o", folder / "subject.o")
    for side, program in [("old", folder / "old/subject"), ("new", folder / "the new/subject's twin")]:
        library = program.parent / "lib/libside.so.1.2"
        library.parent.mkdir(parents=True)
        library.with_name("libside.so.1").symlink_to(library.name)
        run(compiler, "-shared", "-fPIC", "-Wl,-soname,libside.so.1", "-o", library, "-xc", "-",
            input=f'const char* side_name(void) {{ return "{side}"; }}')
        run(compiler, folder / "subject.o", library, f"-Wl,-rpath,{library.parent}", "-o", program)
    for name, content in [("work dir/it's here", b"near"), ("inputs/empty", b""),
                          ("inputs/deep/all bytes", bytes(range(256)) * 2)]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("native"), "cc")


def check_device(folder, url, device, **env):
    run(CONTRACT, cwd=folder, env=device.env | env | {"CONTRACT_DEVICE": url})
    assert device.inside.sh("find /run -path '*/tandem/runs/*'") == ""


def test_local(native):
    run(CONTRACT, cwd=native)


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
