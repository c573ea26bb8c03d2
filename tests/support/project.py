"""Throwaway git and CMake projects that use an installed copy of Tandem.

    project = Project(tmp_path)
    project.write("main.c", score_program(100))
    project.cmake('add_executable(app main.c)', f'tandem_add_benchmark(app TARGET app {SCORE})')
    project.commit()
    project.write("main.c", score_program(150))
    project.configure()
    project.ctest(status=FAILED)
    assert project.verdicts() == {"app": "regressed"}
"""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from driver import BUILD, load, run

FAILED = 8  # ctest's exit status when a test fails

# Keywords for a benchmark whose program prints "score <number>": its verdict owes nothing to the machine.
SCORE = 'HARNESS regex SCORES "score=score ([0-9.]+)"'

GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.org",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.org",
}


@functools.cache
def prefix():
    """Installs the build under test, once for each process."""
    folder = Path(tempfile.mkdtemp(prefix="tandem-prefix-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def newer_tools():
    """The folder with conda-forge's CMake and git."""
    tools = Path(os.environ.get("TANDEM_TEST_TOOLS", "/nonexistent"), "bin")
    if not (tools / "cmake").exists():
        pytest.skip("conda-forge's cmake is not in $TANDEM_TEST_TOOLS")
    assert int(run(tools / "cmake", "--version").stdout.split()[2].split(".")[0]) >= 4
    return tools


def score_program(score, declarations=""):
    """A C program, with no header to parse, that prints the value of a C expression."""
    return (f'int printf(const char*, ...);\n{declarations}\n'
            f'int main(void) {{ printf("score %d\\n", (int)({score})); return 0; }}\n')


def git(folder, *arguments, **options):
    command = ["git", "-C", folder, "-c", "protocol.file.allow=always", "-c", "init.defaultBranch=main"]
    return run(*command, *arguments, env=GIT_ENVIRONMENT, **options).stdout.strip()


class Project:
    """A source folder, and a build folder beside it. Tests may set either attribute."""

    def __init__(self, folder, name="project", repository=True):
        self.source = Path(folder) / name
        self.build = Path(folder) / f"{name}-build"
        self.tools = ""  # A folder with another cmake and ctest.
        # A lock of its own, so that tests can run side by side; and no profiling of every planted regression.
        self.env = {"TANDEM_LOCK": Path(folder) / "machine.lock", "TANDEM_EXPLAIN": "OFF"} | GIT_ENVIRONMENT
        self.source.mkdir(parents=True, exist_ok=True)
        if repository:
            self.git("init", "-q")

    def write(self, name, text):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def cmake(self, *lines, languages="C", tandem="find_package(Tandem REQUIRED)"):
        """Writes the top-level CMakeLists.txt."""
        head = ["cmake_minimum_required(VERSION 3.22)", f"project(sample {languages})", "enable_testing()",
                tandem]
        self.write("CMakeLists.txt", "\n".join([*head, *lines, ""]))

    def git(self, *arguments, **options):
        return git(self.source, *arguments, **options)

    def commit(self, message="Change"):
        """Commits everything and returns the hash."""
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *argv, env=None, **options):
        return run(*argv, env=self.env | (env or {}), **options)

    def configure(self, *arguments, generator="Ninja", build_type="Release", **options):
        return self.run(Path(self.tools, "cmake"), "-S", self.source, "-B", self.build, "-G", generator,
                        f"-DCMAKE_PREFIX_PATH={prefix()}", f"-DCMAKE_BUILD_TYPE={build_type}", *arguments,
                        **options)

    def make(self, *targets, **options):
        """Builds the targets, or all."""
        selection = ["--target", *targets] if targets else []
        return self.run(Path(self.tools, "cmake"), "--build", self.build, *selection, **options)

    def ctest(self, *arguments, **options):
        """Runs `ctest -L bench`, or ctest with the arguments. The tests build what they need."""
        return self.run(Path(self.tools, "ctest"), "--test-dir", self.build, "--output-on-failure",
                        *(arguments or ["-L", "bench"]), **options)

    def tandem(self, command, *arguments, **options):
        """Runs a command of the installed driver on the build folder."""
        return self.run(prefix() / "bin" / "tandem", command, "-B", self.build, *arguments, **options)

    def results(self):
        return load(self.build / "tandem" / "results.json")

    def verdicts(self, key="benchmark"):
        """The verdict of each gated row of the last ctest run, by one of the row's fields."""
        return {row[key]: row["verdict"] for row in self.results()["comparisons"] if row["gated"]}

    def scores(self, key="benchmark"):
        """The old and new value of each gated row."""
        return {row[key]: (row["old_value"], row["new_value"]) for row in self.results()["comparisons"]
                if row["gated"]}

    def baseline(self):
        """What the last run says about the first variant of its first benchmark."""
        return self.results()["benchmarks"][0]["variants"][0]

    def notes(self):
        return "\n".join(note for run in self.results()["benchmarks"] for note in run["notes"])

    def cached_builds(self):
        return sorted(path for path in (self.build / "tandem/variants/builds").glob("*") if path.is_dir())


APP = "add_executable(app main.c)"


def benchmark(name="app", keywords=""):
    return f"tandem_add_benchmark({name} TARGET app {SCORE} {keywords})"


def google_benchmark_project(folder, source, keywords=""):
    """A committed project whose `app` is this source, saved as cases.cpp."""
    project = Project(folder)
    project.write("cases.cpp", source)
    project.cmake("add_executable(app cases.cpp)", "target_link_libraries(app benchmark pthread)",
                  f"tandem_add_benchmark(app TARGET app HARNESS google-benchmark {keywords})", languages="CXX")
    project.commit()
    return project


def scored_project(folder, *lines, score=100, **options):
    """A committed project whose `app` prints the score. The lines replace its one benchmark."""
    project = Project(folder, **options)
    project.write("main.c", score_program(score))
    project.cmake(APP, *(lines or [benchmark()]))
    if options.get("repository", True):
        project.commit("First")
    return project
