"""The .tar.gz and the .deb, unpacked outside the checkout and used by an ordinary user."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from driver import SOURCE, run
from packages import package

CONTENTS = [
    "bin/tandem", "share/cmake/Tandem/TandemConfig.cmake", "share/man/man1/tandem.1",
    "share/bash-completion/completions/tandem", "share/zsh/vendor-completions/_tandem",
    "share/fish/vendor_completions.d/tandem.fish", "share/doc/tandem/LICENSE",
    "share/doc/tandem/reference.md", "share/doc/tandem/results.schema.json",
]
NOBODY = 65534


@pytest.fixture
def folder():
    """Unlike pytest's own folders, another user can enter it."""
    with tempfile.TemporaryDirectory(prefix="tandem release ") as name:
        os.chmod(name, 0o755)
        yield Path(name)


def check_installation(prefix, folder):
    assert [name for name in CONTENTS if not (prefix / name).is_file()] == []
    example = shutil.copytree(SOURCE / "examples" / "quickstart", folder / "example")
    home = folder / "home"
    home.mkdir()
    user = {}
    if os.geteuid() == 0:
        os.chown(home, NOBODY, NOBODY)
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    variables = {"HOME": home, "TMPDIR": home, "TANDEM_LOCK": home / "lock", "TANDEM_EXPLAIN": "OFF"}
    run(example / "demo.sh", prefix, home / "demo", cwd=home, env=variables, **user)
    table = run(prefix / "bin" / "tandem", "report", home / "demo" / "build", status=1, **user).stdout
    assert table.startswith("regressed")


def test_the_archive_needs_only_the_c_and_cxx_runtimes(folder):
    prefix = folder / "prefix"
    prefix.mkdir()
    run("tar", "-xf", package("TGZ", folder), "--strip-components=1", "-C", prefix)
    libraries = re.findall(r"(\S+) => (.*) \(", run("ldd", prefix / "bin" / "tandem").stdout)
    from_system = {name.split(".")[0] for name, path in libraries if not path.startswith(str(prefix))}
    assert "libc" in from_system
    assert from_system <= {"libc", "libm", "libgcc_s", "libstdc++", "libasan", "libubsan"}
    check_installation(prefix, folder)


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_deb_depends_on_the_system_s_libraries(folder):
    deb = package("DEB", folder)
    depends = run("dpkg-deb", "--field", deb, "Depends").stdout
    assert "libfmt" in depends and "-dev" not in depends
    run("dpkg-deb", "--extract", deb, folder / "root")
    assert not (folder / "root" / "usr" / "lib").exists()
    check_installation(folder / "root" / "usr", folder)
