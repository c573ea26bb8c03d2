"""Projects with no compiler and no git, and a folder that stands in for every Java benchmark kit."""

import atexit
import functools
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest

from driver import DATA, load, run
from project import Project

JARS = ["dacapo-9.12-bach.jar", "scala-benchmark-suite.jar", "SPECjvm2008.jar", "jbb.jar", "specjbb2013.jar",
        "specjbb2015.jar", "jre/lib/rt.jar"]
KIT_VARIABLES = ["DACAPO_CP", "DACAPO_SCALA_CP", "SPECJVM2008", "SPECJBB2005", "SPECJBB2013", "SPECJBB2015",
                 "JAVA_HOME"]

needs_java = pytest.mark.skipif(not shutil.which("javac"), reason="no JDK")


@functools.cache
def kit():
    """Compiles tests/data/kit, once for each process."""
    root = Path(tempfile.mkdtemp(prefix="tandem-kit-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    classes, folder = root / "classes", root / "the kit"
    run("javac", "-J-XX:TieredStopAtLevel=1", "-d", classes, *(DATA / "kit").rglob("*.java"))
    (folder / "jre" / "lib").mkdir(parents=True)
    (folder / "SPECjbb.props").touch()
    for name in JARS:
        with zipfile.ZipFile(folder / name, "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", "Main-Class: Kit\nPremain-Class: Kit\n")
            for path in classes.rglob("*.class"):
                jar.write(path, path.relative_to(classes))
    return folder


class PlainProject(Project):
    """Configured from the given lines of CMake."""

    def __init__(self, folder, *lines, languages="NONE", files=None, status=0, env=None):
        super().__init__(folder, repository=False)
        self.journal = Path(folder) / "journal"
        self.env |= dict.fromkeys(KIT_VARIABLES, "") | {"KIT_JOURNAL": self.journal}
        for name, text in (files or {}).items():
            self.write(name, text).chmod(0o755)
        self.cmake(*lines, languages=languages)
        self.configured = self.configure(status=status, env=env)

    def complaint(self):
        """What CMake said, unwrapped."""
        return " ".join(self.configured.stderr.split())

    def launches(self):
        """Takes the lines that the programs have added to the journal."""
        lines = self.journal.read_text().splitlines() if self.journal.exists() else []
        self.journal.unlink(missing_ok=True)
        return lines

    def listed(self, *operands):
        return self.tandem("list", "-q", *operands).stdout.splitlines()

    def scores(self, *arguments, **options):
        """The result file of a `tandem run`, whose process is left in `last`."""
        path = self.build / "scores.json"
        path.unlink(missing_ok=True)
        self.last = self.tandem("run", "--result-file", path, *arguments, **options)
        return load(path)
