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
    "harness": BASE,
    "schema": BASE,
    "report": BASE,
    "executor": BASE | {"process"},
    "variant": BASE | {"process"},
    "pgo": BASE | {"process"},
    "profile": BASE | {"process"},
    "schedule": {"model", "stats", "sampling", "harness"},
    "launch": LAUNCH,
    "metrics": LAUNCH | {"launch", "profile"},
    "explain": LAUNCH | {"launch", "profile", "metrics"},
    "measure": LAUNCH | {"launch", "schedule", "metrics"},
}
SOURCES = sorted(path for path in (SOURCE / "src").rglob("*.?pp"))


def folder_of(path):
    return path.relative_to(SOURCE / "src").parts[0]


def includes(path, opening):
    return re.findall(rf'^#include {opening}([^">]+)', path.read_text(encoding="utf-8"), re.MULTILINE)


def test_folders_include_only_what_lies_below_them():
    assert {folder_of(path) for path in SOURCES} == set(MAY_INCLUDE) | {"cli"}
    wrong = [f"{path.name} includes {name}" for path in SOURCES if folder_of(path) != "cli"
             for name in includes(path, '"')
             if name.split("/")[0] not in MAY_INCLUDE[folder_of(path)] | {folder_of(path)}]
    assert wrong == []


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
