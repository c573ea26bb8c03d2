"""Runs the executor contract on this machine, with the build's back end."""

from contract import CONTRACT, prepare
from driver import run


def test_local(tmp_path):
    run(CONTRACT, cwd=prepare(tmp_path, "cc"))
