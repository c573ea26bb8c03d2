"""Tandem's packages, made from the build under test."""

import tempfile
from pathlib import Path

from driver import BUILD, run


def package(generator, folder):
    """Runs CPack and returns the one file that it made."""
    output = Path(tempfile.mkdtemp(dir=folder))
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", output)
    [made] = [path for path in output.glob("tandem*") if path.suffix != ".sha256"]
    return made
