"""Runs the example workflows' shell steps on a pull request, with each service's checkout and variables.

The tests stand in for the services in one thing: they move the files between jobs.
"""

import os
import re
import shutil
import xml.etree.ElementTree as ElementTree

import pytest
from driver import SOURCE, load, run
from packages import package
from project import SCORE, Project, git, prefix, score_program

yaml = pytest.importorskip("yaml")

EXAMPLES = SOURCE / "examples" / "ci"
SHARDS = ["1", "2"]


@pytest.fixture(scope="module")
def archive_url(tmp_path_factory):
    return package("TGZ", tmp_path_factory.mktemp("archive")).as_uri()


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """The branch `topic` slows the program down, and `merge` is its merge into main."""
    project = Project(tmp_path_factory.mktemp("origin"))
    project.write("main.c", score_program(100))
    project.cmake("add_executable(app main.c)", f"tandem_add_benchmark(app TARGET app {SCORE})")
    project.commit()
    project.git("switch", "-qc", "topic")
    project.write("main.c", score_program(150))
    project.commit()
    project.git("switch", "-qc", "merge", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    project.git("switch", "-q", "main")
    return project


def checkout(origin, folder, branch, *options):
    git(folder.parent, "clone", "-q", "--branch", branch, *options, origin.source, folder)
    git(folder, "switch", "-q", "--detach")
    return folder


def failing_steps(scripts, folder, variables):
    """Runs every script that installs no system package, and returns the last program of each that failed."""
    ran = [(script, run("sh", "-ec", script, cwd=folder, env=variables, status=None))
           for script in scripts if "apt-get" not in script]
    print(*(done.stdout + done.stderr for _, done in ran))
    return [script.strip().splitlines()[-1].split()[0] for script, done in ran if done.returncode != 0]


def check_report(folder, origin):
    results = load(folder / "report" / "results.json")
    assert [row["verdict"] for row in results["comparisons"] if row["gated"]] == ["regressed"]
    assert [part["policy"]["shard"] for part in results["benchmarks"]] == [
        {"index": 1, "count": 2}, {"index": 2, "count": 2}]
    assert results["benchmarks"][0]["variants"][0]["commit"] == origin.git("rev-parse", "main")
    assert ElementTree.parse(folder / "report" / "junit.xml").getroot().get("failures") == "1"
    assert "Failed: 1 regressed" in (folder / "report" / "report.html").read_text()


def with_path(folder):
    return f"{folder}:{os.environ['PATH']}"


def test_github_actions(tmp_path, origin, archive_url):
    jobs = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())["jobs"]
    measure, report = ([step["run"] for step in jobs[job]["steps"] if "run" in step] for job in jobs)
    variables = origin.env | {"TANDEM_URL": archive_url, "RUNNER_TEMP": tmp_path / "temp"} | {
        name: tmp_path / name for name in ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"]}
    [cached] = {step["with"]["path"] for step in jobs["measure"]["steps"] if "cache" in step.get("uses", "")}
    work, failures, builds = tmp_path / "work", [], []
    for shard in SHARDS:
        checkout(origin, work, "merge")
        if (tmp_path / "cache").exists():
            shutil.copytree(tmp_path / "cache", work / cached, symlinks=True)
        job = {"TANDEM_SHARD": f"{shard}/2", "TANDEM_BASELINE": "HEAD^1"}
        failures += failing_steps(measure, work, variables | job)
        builds.append([path.stat().st_mtime_ns for path in (work / cached).rglob("*.c.o")])
        (tmp_path / "shards" / shard).mkdir(parents=True)
        shutil.copy(work / "build/tandem/results.json", tmp_path / "shards" / shard)
        if shard == "1":
            shutil.copytree(work / cached, tmp_path / "cache", symlinks=True)
        shutil.rmtree(work)
    assert failures == ["ctest"]
    assert builds[0] and builds[0] == builds[1], "the restored baseline was compiled again"
    assert (tmp_path / "GITHUB_OUTPUT").read_text().startswith(f"commit={origin.git('rev-parse', 'main')}")
    path = with_path(tmp_path / "temp" / "tandem" / "bin")
    assert failing_steps(report, tmp_path, variables | {"PATH": path}) == ["tandem"]
    check_report(tmp_path, origin)
    assert "**regressed**" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()


def test_gitlab(tmp_path, origin, archive_url):
    jobs = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())

    def script(job):
        return "\n".join(line for line in jobs[".tandem"]["before_script"] + jobs[job]["script"]
                         if "apt-get" not in line)

    variables = origin.env | {"TANDEM_URL": archive_url, "CI_NODE_TOTAL": jobs["measure"]["parallel"],
                              "CI_MERGE_REQUEST_DIFF_BASE_SHA": origin.git("rev-parse", "main")}
    work, failures = checkout(origin, tmp_path / "work", "topic", "--single-branch"), []
    for shard in SHARDS:
        steps = [script("measure"), *jobs["measure"]["after_script"]]
        failures += failing_steps(steps, work, variables | {"CI_NODE_INDEX": shard})
    assert failures == ["ctest"]
    assert failing_steps([script("report")], work, variables) == ["tandem"]
    check_report(work, origin)


def test_jenkins(tmp_path, origin):
    stages = (EXAMPLES / "Jenkinsfile").read_text().split("stage('Report')")
    measure, report = ([found[2] for found in re.finditer(r"\bsh ('''|')(.*?)\1", stage, re.S)]
                       for stage in stages)
    variables = origin.env | {"PATH": with_path(prefix() / "bin"), "CHANGE_TARGET": "main"}
    work, failures = checkout(origin, tmp_path / "work", "topic", "--single-branch"), []
    for shard in SHARDS:
        failures += failing_steps(measure, work, variables | {"SHARD": shard, "TANDEM_SHARD": f"{shard}/2"})
        shutil.copytree(work / "shards", tmp_path / "stash", dirs_exist_ok=True)
    assert failures == ["ctest"]
    assert failing_steps(report[:1], work, variables) == []
    shutil.copytree(tmp_path / "stash", work / "shards")
    assert failing_steps(report[1:], work, variables) == ["tandem"]
    check_report(work, origin)
