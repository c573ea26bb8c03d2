"""A private machine for a server: its own loopback network, processes and mounts."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from driver import environment, line, run

# /run/device is roomy, /run/small fills up, and nothing can be started from /run/noexec. The first process
# waits for its input to end, so the namespace and all in it die with the tests, however those end.
SET_UP = """set -e
ip link set lo up
ip addr add 127.0.0.2/8 dev lo
hostname localhost
mount -t tmpfs tmpfs "$1"
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/sshd /run/home /run/device /run/small /run/noexec
mount -t tmpfs -o size=2m tmpfs /run/small
mount -t tmpfs -o noexec tmpfs /run/noexec
echo ready
cat
exit
"""
SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"


def require(*programs):
    """Skips the test unless all are installed, and returns the path of the first."""
    paths = [shutil.which(str(program), path=SEARCH_PATH) for program in programs]
    for program, path in zip(programs, paths):
        if path is None:
            pytest.skip(f"{program} is not installed")
    return paths[0]


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)


class Namespace:
    """Inside it, the folder `hidden` is empty, so that nothing is found there unless it was sent."""

    def __init__(self, hidden):
        require("unshare", "nsenter", "ip", "mount")
        if os.geteuid() != 0:
            pytest.skip("the servers need root")
        self._first = subprocess.Popen(
            ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c",
             SET_UP, "sh", hidden],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            env=environment(PATH=SEARCH_PATH))
        assert self._first.stdout
        if (said := self._first.stdout.readline()) != "ready\n":
            pytest.skip(f"cannot create a namespace: {said}")
        # Seen from both sides, and short enough for a socket's name.
        self.shared = Path(tempfile.mkdtemp(prefix="tandem-server-", dir="/tmp"))
        self._servers = []
        handles = f"/proc/{self._first.pid}/ns"
        self.client = ["nsenter", f"--net={handles}/net", f"--uts={handles}/uts"]
        self._inside = [*self.client, f"--mount={handles}/mnt", f"--pid={handles}/pid_for_children"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._first.communicate()
        for server in self._servers:
            server.wait()
        shutil.rmtree(self.shared)

    def client_line(self, *words):
        """A command line for a client that sees this machine's files and the namespace's network."""
        return line(*self.client, *words)

    def start(self, *argv, **env):
        """Starts a server in a process group of its own."""
        with open(self.shared / "servers.log", "ab") as log:
            self._servers.append(subprocess.Popen(
                [*self._inside, *map(str, argv)], stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                env={"PATH": SEARCH_PATH, "HOME": "/run/home"} | env, start_new_session=True))
        return self._servers[-1]

    def sh(self, script, status=0):
        """Runs shell commands inside and returns what they print."""
        return run(*self._inside, "sh", "-c", script, status=status, env={"PATH": SEARCH_PATH}).stdout

    def wait_for_port(self, port):
        wait_until(lambda: self.sh(f"ss -Hltn sport = :{port}"), f"port {port} is open")

    def is_running(self, name):
        return name in self.sh("ps -e -o comm=").split()
