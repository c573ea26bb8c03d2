"""The directions in which folders may include each other; docs/architecture.md gives the reasons."""

import re

from driver import SOURCE

BASE = {"model", "text"}
LAUNCH = BASE | {"agent", "sampling", "process", "harness", "executor"}
MAY_INCLUDE = {
    "model": set(),
    "stats": set(),
    "text": {"model"},
    "agent": set(),
    "sampling": BASE | {"stats"},
    "process": BASE,
    "binary": BASE,
    "harness": BASE,
    "schema": BASE,
    "report": BASE,
    "executor": BASE | {"process", "binary"},
    "variant": BASE | {"process", "binary"},
    "pgo": BASE | {"process", "binary"},
    "profile": BASE | {"process", "binary"},
    "schedule": {"model", "stats", "sampling", "harness"},
    "launch": LAUNCH,
    "metrics": LAUNCH | {"launch", "profile", "binary"},
    "explain": LAUNCH | {"launch", "profile", "metrics"},
    "measure": LAUNCH | {"launch", "schedule", "metrics", "binary"},
    "project": BASE | {"process", "harness", "executor", "variant"},
    "workflow": LAUNCH | {"stats", "launch", "measure", "explain", "project", "variant", "pgo", "schema", "report"},
    "cli": BASE | {"process", "sampling", "schema", "report", "variant", "pgo", "project", "workflow"},
}
SOURCES = sorted(path for path in (SOURCE / "src").rglob("*.?pp"))


def folder_of(path):
    return path.relative_to(SOURCE / "src").parts[0]


def includes(path, opening):
    return re.findall(rf'^#include {opening}([^">]+)', path.read_text(encoding="utf-8"), re.MULTILINE)


def test_folders_include_only_what_lies_below_them():
    assert {folder_of(path) for path in SOURCES} == set(MAY_INCLUDE)
    wrong = [f"{path.name} includes {name}" for path in SOURCES for name in includes(path, '"')
             if name.split("/")[0] not in MAY_INCLUDE[folder_of(path)] | {folder_of(path)}]
    assert wrong == []


def test_the_command_line_stays_thin():
    lines = sum(path.read_text(encoding="utf-8").count("\n") for path in SOURCES if folder_of(path) == "cli")
    assert lines < 2200, "move the work into workflow/ or project/"


def test_only_harnesses_know_their_names():
    assert [path.name for path in SOURCES if folder_of(path) != "harness"
            and re.search(r'(harness|harness\.name) [!=]= "', path.read_text(encoding="utf-8"))] == []


def test_headers_include_no_heavy_library():
    wrong = [f"{path.name} includes {name}" for path in SOURCES if path.suffix == ".hpp"
             for name in includes(path, "<") if re.match(r"boost/|CLI/|pugixml|regex$", name)]
    assert wrong == []


def test_system_headers_stay_in_the_process_folder():
    wrong = [f"{path.name} includes {name}" for path in SOURCES if folder_of(path) not in ("process", "agent")
             for name in includes(path, "<") if re.match(r"sys/|linux/|unistd|fcntl|poll|sched", name)]
    assert wrong == []


def test_shipped_modules_never_reach_into_the_build_system():
    shipped = list((SOURCE / "modules").rglob("*.cmake"))
    assert shipped and [path.name for path in shipped if "../cmake/" in path.read_text(encoding="utf-8")] == []
