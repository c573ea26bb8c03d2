"""tandem bisect."""

from driver import load
from project import score_program, scored_project


def history(project, *scores):
    """One commit for each score; a name in place of a number does not compile."""
    commits = []
    for score in scores:
        project.write("main.c", score_program(score))
        commits.append(project.commit(f"Score {score}"))
    return commits


def started(tmp_path, *lines):
    project = scored_project(tmp_path, *lines)
    project.git("checkout", "-q", "-b", "topic")
    project.configure()
    return project


def test_it_steps_over_a_broken_commit_and_reuses_its_builds(tmp_path):
    project = started(tmp_path)
    commits = history(project, 100, 101, 150, "broken", 151, 150, 152)
    project.write("main.c", "Work in progress")
    state = {path: path.read_bytes() for path in project.source.rglob("*") if path.is_file()}

    printed = project.tandem("bisect", "app", "score", "--json", tmp_path / "found.json").stdout
    assert f"confirmed against its parent:\n{commits[2]} Score 150" in printed
    assert "does not build" in printed
    sides = load(tmp_path / "found.json")["benchmarks"][0]["variants"]
    assert [side["commit"] for side in sides] == commits[1:3]
    assert {path: path.read_bytes() for path in project.source.rglob("*") if path.is_file()} == state

    objects = {path: path.stat().st_mtime_ns for path in project.build.rglob("*.o")}
    assert commits[2] in project.tandem("bisect").stdout
    assert {path: path.stat().st_mtime_ns for path in project.build.rglob("*.o")} == objects
    assert "unknown case 'scor'" in project.tandem("bisect", "app/scor", status=2).stderr


def test_it_looks_inside_a_merge(tmp_path):
    project = started(tmp_path)
    culprit = history(project, 150, 151)[0]
    project.git("checkout", "-q", "main")
    project.git("tag", "good", project.commit("Unrelated"))
    project.git("merge", "-q", "--no-ff", "topic", "-m", "Merge")
    assert f"{culprit} Score 150" in project.tandem("bisect", "--good", "good").stdout


def test_it_names_no_commit_that_it_cannot_confirm(tmp_path):
    project = started(tmp_path)
    assert "no commit lies between" in project.tandem("bisect", status=2).stderr
    commits = history(project, 103, 106, 110)
    assert "nothing to bisect" in project.tandem("bisect", "--bad", commits[0], status=3).stderr
    assert "spread over several commits" in project.tandem("bisect", "--threshold", "8", status=3).stderr

    suspects = history(project, "broken", 200)
    printed = project.tandem("bisect", "--good", commits[-1], status=3).stdout
    assert printed.split("is in one of these")[1].count("Score") == 2
    assert all(commit[:12] in printed for commit in suspects)
