"""Fixtures for real devices: OpenSSH, adbd, one-node Slurm and qemu-user.

Use them with `pytest_plugins = ["device_servers"]`. Give `device.url` to Tandem and `device.env` to whatever
runs it. A device cannot see pytest's temporary folders; `device.inside.sh(...)` looks around on it.

PYTEST_DONT_REWRITE: tests also import it directly.
"""

import os
import signal
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pytest

from driver import line, run
from namespace import Namespace, require, wait_until

FOLDER = "/run/device"
EMULATOR = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


@dataclass
class Device:
    address: str  # a URL without a folder
    env: dict[str, str]
    inside: Namespace
    server: Any = None

    @property
    def url(self):
        return self.address + FOLDER

    def kill_server(self):
        os.killpg(self.server.pid, signal.SIGKILL)


def new_key(path):
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path)
    return path.with_suffix(".pub").read_text(encoding="utf-8")


def start_sshd(inside):
    """The host "board" exists only in the client's configuration, and its login script prints chatter."""
    sshd, files = require("sshd", "ssh", "ssh-keygen"), inside.shared
    (files / "known_hosts").write_text("[127.0.0.1]:2222 " + new_key(files / "host_key"), encoding="utf-8")
    new_key(files / "key")
    (files / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:2222
        HostKey {files}/host_key
        AuthorizedKeysFile {files}/key.pub
        PidFile none
        StrictModes no
        UsePAM no
        PasswordAuthentication no
        KexAlgorithms curve25519-sha256
        AcceptEnv DEVICE_PATH
        SetEnv HOME=/run/home
        """, encoding="utf-8")
    (files / "ssh_config").write_text(f"""
        Host board
            HostName 127.0.0.1
            Port 2222
        Host *
            IdentityFile {files}/key
            IdentitiesOnly yes
            IdentityAgent none
            UserKnownHostsFile {files}/known_hosts
        """, encoding="utf-8")
    inside.sh("echo 'printf Welcome; PATH=${DEVICE_PATH:-$PATH}' >/run/home/.bashrc")
    server = inside.start(sshd, "-D", "-e", "-f", files / "sshd_config")
    inside.wait_for_port(2222)
    ssh = inside.client_line("ssh", "-F", files / "ssh_config")
    return Device("ssh://board", {"TANDEM_SSH": ssh}, inside, server)


def with_only_a_shell(device, path):
    """The environment for an ssh device that gets no helper, and finds `sh` and all else on that PATH."""
    return {"TANDEM_SSH": f"{device.env['TANDEM_SSH']} -oSetEnv=DEVICE_PATH={path}",
            "TANDEM_DEVICE_CC": "none"}


def start_adbd(inside):
    """adbd is a shell without a password, so it only ever starts here: in a namespace, and kept off vsock."""
    unpacked = Path(os.environ.get("TANDEM_TEST_TOOLS", "$TANDEM_TEST_TOOLS")) / "adbd"
    adbd = require(unpacked / "usr/lib/android-sdk/platform-tools/adbd", "adb")
    if find_spec("seccomp") is None:
        pytest.skip("python3-seccomp is not installed")
    libraries = ":".join(f"{folder}:{folder}/android" for folder in unpacked.glob("usr/lib/*-linux-gnu"))
    server = inside.start(sys.executable, Path(__file__).with_name("without_vsock.py"), "env",
                          f"LD_LIBRARY_PATH={libraries}", adbd, ADBD_PORT="7555")
    inside.start("adb", "nodaemon", "server")
    inside.wait_for_port(7555)
    inside.wait_for_port(5037)
    inside.sh("adb connect 127.0.0.1:7555 && timeout 120 adb -s 127.0.0.1:7555 wait-for-device")
    return Device("adb://127.0.0.1:7555", {"TANDEM_ADB": inside.client_line("adb")}, inside, server)


def start_slurm(inside):
    """One node with room for two jobs. The partition "main" runs them, and "closed" keeps them waiting."""
    require("slurmctld", "slurmd", "srun", "munged", "mungekey")
    files = inside.shared
    settings = files / "slurm.conf"
    settings.write_text(f"""
        ClusterName=test
        SlurmctldHost=localhost(127.0.0.1)
        SlurmUser=root
        AuthInfo=socket={files}/munge
        ProctrackType=proctrack/linuxproc
        TaskPlugin=task/none
        MpiDefault=none
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        SchedulerParameters=sched_interval=1
        SlurmdParameters=config_overrides
        ReturnToService=2
        StateSaveLocation=/run/slurmctld
        SlurmdSpoolDir=/run/slurmd
        NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
        PartitionName=main Nodes=localhost Default=YES State=UP
        PartitionName=closed Nodes=localhost State=DOWN
        """, encoding="utf-8")
    files.chmod(0o755)
    inside.sh("mkdir /run/slurmctld /run/slurmd && mungekey -c -k /run/munge.key")
    inside.start("munged", "-F", "--key-file=/run/munge.key", f"--socket={files}/munge",
                 "--pid-file=/run/munge.pid", "--seed-file=/run/munge.seed")
    wait_until((files / "munge").exists, "munged listens")
    server = inside.start("slurmctld", "-D", SLURM_CONF=str(settings))
    inside.wait_for_port(6817)
    inside.start("slurmd", "-D", "-N", "localhost", SLURM_CONF=str(settings))
    device = Device("slurm://main", {"TANDEM_SRUN": inside.client_line("srun"), "SLURM_CONF": str(settings)},
                    inside, server)
    wait_until(lambda: "idle" in slurm(device, "sinfo", "-h", "-o", "%t"), "the node is idle")
    return device


def slurm(device, *words):
    """What one of Slurm's commands prints."""
    return device.inside.sh(line("env", f"SLURM_CONF={device.env['SLURM_CONF']}", *words), status=None)


@pytest.fixture
def namespace(tmp_path_factory):
    """For a test that starts, and breaks, a server of its own."""
    with Namespace(tmp_path_factory.getbasetemp()) as inside:
        yield inside


@pytest.fixture(scope="session")
def servers_namespace(tmp_path_factory):
    with Namespace(tmp_path_factory.getbasetemp()) as inside:
        yield inside


@pytest.fixture(scope="session")
def ssh_device(servers_namespace):
    return start_sshd(servers_namespace)


@pytest.fixture(scope="session")
def adb_device(servers_namespace):
    return start_adbd(servers_namespace)


@pytest.fixture(scope="session")
def slurm_device(servers_namespace):
    return start_slurm(servers_namespace)


@pytest.fixture(scope="session")
def aarch64_toolchain(tmp_path_factory):
    """A CMake toolchain file for aarch64, with qemu-user as its emulator."""
    require("aarch64-linux-gnu-g++", "qemu-aarch64")
    path = tmp_path_factory.mktemp("toolchain") / "aarch64.cmake"
    path.write_text(f"""
        set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_SYSTEM_PROCESSOR aarch64)
        set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
        set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
        set(CMAKE_CROSSCOMPILING_EMULATOR {" ".join(EMULATOR)})
        """, encoding="utf-8")
    return path
