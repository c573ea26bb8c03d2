"""Runs the example workflows' shell steps on a pull request, with each service's checkout and variables.

The tests stand in for the services in one thing: they move the files between jobs.
"""

import json
import os
import re
import shutil
import xml.etree.ElementTree as ElementTree

import pytest
from driver import SOURCE, load, run, script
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


def check_report(folder, origin, shards=1):
    results = load(folder / "results.json")
    assert [row["verdict"] for row in results["comparisons"] if row["gated"]] == ["regressed"]
    assert sorted(part["policy"]["shard"]["index"] for part in results["benchmarks"]) == [1, 2][:shards]
    assert {part["variants"][0]["commit"] for part in results["benchmarks"]} - {""} == {origin.git("rev-parse", "main")}
    assert ElementTree.parse(folder / "junit.xml").getroot().get("failures") == "1"
    assert "Failed: 1 regressed" in (folder / "report.html").read_text()


def with_path(folder):
    return f"{folder}:{os.environ['PATH']}"


class Runner:
    """Runs action.yml as GitHub would, with folders for its caches and artifacts, and a script for `gh`."""

    def __init__(self, folder, origin, archive_url):
        self.folder, self.origin, self.archive_url = folder, origin, archive_url
        self.work, self.temp = folder / "work", folder / "temp"
        self.printed = ""
        (folder / "comments").write_text("[]")
        script(folder / "gh", f'#!/bin/sh\necho "$@" >>{folder}/calls\ncat {folder}/comments\n')

    def value(self, text):
        def evaluate(expression):
            known = re.sub(r"\b[a-z]+(\.[\w-]+)+", lambda name: repr(self.context.get(name[0], "")), expression)
            return str(eval(known.replace("&&", "and").replace("||", "or"), {"startsWith": str.startswith}))

        return re.sub(r"\$\{\{(.*?)\}\}", lambda found: evaluate(found[1]), str(text))

    def job(self, branch, event, **inputs):
        """Returns the names of the steps that failed."""
        action = yaml.safe_load((SOURCE / "action.yml").read_text())
        for folder in self.work, self.temp:
            shutil.rmtree(folder, ignore_errors=True)
        self.temp.mkdir()
        git(self.folder, "clone", "-q", "--depth=1", "--branch", branch, self.origin.source.as_uri(), self.work)
        git(self.work, "switch", "-q", "--detach")
        git(self.work, "submodule", "update", "-q", "--init", "--depth=1")
        (self.temp / "event").write_text(json.dumps(event | {"repository": {"default_branch": "main"}}))
        inputs = {name: spec["default"] for name, spec in action["inputs"].items()} | inputs
        inputs["archive"] = self.archive_url
        self.context = {f"inputs.{name}": value for name, value in inputs.items()} | {"runner.temp": str(self.temp)}
        for step in action["runs"]["steps"]:
            if self.value("${{" + step.get("if", "True") + "}}") != "True":
                continue
            given = {name: self.value(value) for name, value in step.get("with", step.get("env", {})).items()}
            outputs = self.shell(step, given, branch) if "run" in step else self.service(step["uses"], given)
            if outputs is None:
                return [step["name"]]
            self.context |= {f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()}
        return []

    def shell(self, step, variables, branch):
        (self.temp / "output").write_text("")
        done = run("bash", "-c", step["run"], cwd=self.work, status=None, env=self.origin.env | variables | {
            "PATH": with_path(f"{self.folder}:{self.temp}/tandem/bin"), "RUNNER_TEMP": self.temp,
            "GITHUB_ACTION_PATH": SOURCE, "GITHUB_EVENT_PATH": self.temp / "event",
            "GITHUB_REF": f"refs/heads/{branch}",
            "GITHUB_OUTPUT": self.temp / "output", "GITHUB_PATH": self.temp / "path", "GITHUB_REPOSITORY": "a/b",
            "GITHUB_STEP_SUMMARY": self.temp / "summary"})
        print(done.stdout, done.stderr)
        self.printed += done.stdout
        return None if done.returncode else dict(line.split("=") for line in (self.temp / "output").read_text().split())

    def service(self, name, given):
        place = self.work / given["path"]
        if "upload" in name or "save" in name:
            if place.exists():
                shutil.copytree(place, self.folder / given.get("name", given.get("key")),
                                symlinks=True, dirs_exist_ok=True)
        elif "download" in name:
            for artifact in self.folder.glob(given["pattern"]):
                shutil.copytree(artifact, place / artifact.name)
        elif (self.folder / given["key"]).exists():
            shutil.copytree(self.folder / given["key"], place, symlinks=True)
            return {"cache-hit": "true"}
        return {"cache-primary-key": given.get("key")}


PULL_REQUEST = {"pull_request": {"number": 7, "base": {"ref": "main"}}}


def test_the_action_on_a_push_and_then_on_pull_requests(tmp_path, origin, archive_url):
    runner = Runner(tmp_path, origin, archive_url)
    inputs = {"cmake-args": "'-DCMAKE_UNUSED=a b'"}
    assert runner.job("main", {"before": origin.git("rev-parse", "main~1")}, **inputs) == []
    [cache] = tmp_path.glob("tandem-*")
    objects = {path.relative_to(cache): path.stat().st_mtime_ns for path in cache.rglob("*.c.o")}

    for call in "POST repos/a/b/issues/7/comments", "PATCH repos/a/b/issues/comments/2":
        assert runner.job("merge", PULL_REQUEST, **inputs) == ["Give the verdict"]
        assert call in (tmp_path / "calls").read_text().splitlines()[-1]
        body = (runner.temp / "tandem-comment.md").read_text()
        (tmp_path / "comments").write_text(json.dumps([{"id": 1, "body": "Nice"}, {"id": 2, "body": body}]))
    restored = runner.work / "build/tandem/variants"
    assert objects
    assert {path.relative_to(restored): path.stat().st_mtime_ns for path in restored.rglob("*.c.o")} == objects
    summary = (runner.temp / "summary").read_text()
    assert "**regressed**" in summary and re.search(r"compare -B \w", summary)
    check_report(tmp_path / "benchmarks", origin)

    assert runner.job("merge", {"merge_group": {"base_sha": origin.git("rev-parse", "topic")}}) == []
    assert runner.job("merge", PULL_REQUEST, **{"cmake-args": "-DA='b"}) == ["Measure"]


@pytest.mark.parametrize("protocol", ["always", "never"])
def test_the_action_with_a_submodule(tmp_path, archive_url, protocol):
    """The branch `topic` moves the submodule to a slower commit, and `other` leaves it alone."""
    library, project = Project(tmp_path, "library"), Project(tmp_path)
    library.write("main.c", score_program(100))
    library.commit()
    project.git("submodule", "add", "-q", library.source.as_uri(), "library")
    project.cmake("add_executable(app library/main.c)", f"tandem_add_benchmark(app TARGET app {SCORE})")
    project.commit()
    project.git("switch", "-qc", "other")
    project.commit()
    library.write("main.c", score_program(150))
    library.commit()
    project.git("switch", "-qc", "topic")
    project.git("submodule", "update", "-q", "--remote")
    project.commit()
    runner = Runner(tmp_path, project, archive_url)
    project.env |= {"GIT_ALLOW_PROTOCOL": "file"} if protocol == "always" else {}
    assert runner.job("other", PULL_REQUEST) == []
    assert ("::warning::The history of the submodule library" in runner.printed) == (protocol == "never")
    assert runner.job("topic", PULL_REQUEST) == ["Give the verdict"]
    verdicts = [row["verdict"] for row in load(tmp_path / "benchmarks/results.json")["comparisons"] if row["gated"]]
    assert verdicts == ["regressed" if protocol == "always" else "error"]


def test_the_action_in_shards_and_without_leave_to_comment(tmp_path, origin, archive_url):
    runner = Runner(tmp_path, origin, archive_url)
    script(tmp_path / "gh", "#!/bin/sh\nexit 1\n")
    failures = [runner.job("merge", PULL_REQUEST, shard=shard) for shard in ("1/2", "2/2", "merge")]
    assert sorted(failures[:2]) == [[], ["Give the verdict"]] and failures[2] == ["Give the verdict"]
    check_report(tmp_path / "benchmarks", origin, shards=2)


def test_gitlab_in_one_job(tmp_path, origin, archive_url):
    job = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())["benchmarks"]
    variables = origin.env | {"TANDEM_URL": archive_url,
                              "CI_MERGE_REQUEST_DIFF_BASE_SHA": origin.git("rev-parse", "main")}
    work = checkout(origin, tmp_path / "work", "topic", "--single-branch")
    assert failing_steps(["\n".join(job["script"][1:]), *job["after_script"]], work, variables) == ["ctest"]
    assert all((work / path).exists()
               for path in [*job["artifacts"]["paths"], *job["artifacts"]["reports"].values()])
    check_report(work / "build" / "tandem", origin)


def test_jenkins_on_one_agent(tmp_path, origin):
    steps = re.findall(r"\bsh '''(.*?)'''", (EXAMPLES / "Jenkinsfile").read_text(), re.S)
    work = checkout(origin, tmp_path / "work", "topic", "--single-branch")
    variables = origin.env | {"PATH": with_path(prefix() / "bin"), "CHANGE_TARGET": "main"}
    assert failing_steps(steps, work, variables) == ["ctest"]
    check_report(work / "build" / "tandem", origin)


def test_gitlab_in_shards(tmp_path, origin, archive_url):
    jobs = yaml.safe_load((EXAMPLES / "gitlab-ci-sharded.yml").read_text())

    def script_of(job):
        return "\n".join(line for line in jobs[".tandem"]["before_script"] + jobs[job]["script"]
                         if "apt-get" not in line)

    variables = origin.env | {"TANDEM_URL": archive_url, "CI_NODE_TOTAL": jobs["measure"]["parallel"],
                              "CI_MERGE_REQUEST_DIFF_BASE_SHA": origin.git("rev-parse", "main")}
    work, failures = checkout(origin, tmp_path / "work", "topic", "--single-branch"), []
    for shard in SHARDS:
        steps = [script_of("measure"), *jobs["measure"]["after_script"]]
        failures += failing_steps(steps, work, variables | {"CI_NODE_INDEX": shard})
    assert failures == ["ctest"]
    assert failing_steps([script_of("report")], work, variables) == ["tandem"]
    check_report(work / "report", origin, shards=2)


def test_jenkins_in_shards(tmp_path, origin):
    stages = (EXAMPLES / "Jenkinsfile-sharded").read_text().split("stage('Report')")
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
    check_report(work / "report", origin, shards=2)
