"""Checkouts as CI really has them, and the cache of their builds."""

import re
import shutil

import pytest
from driver import script
from project import APP, FAILED, Project, benchmark, git, newer_tools, prefix, score_program, scored_project


def slow_down(project, score=150, message="Slow down"):
    project.write("main.c", score_program(score))
    return project.commit(message)


def clone(tmp_path, origin, *options):
    git(tmp_path, "clone", "-q", *options, origin.source.as_uri(), "clone")
    return Project(tmp_path, "clone", repository=False)


def expect(project, old, new, **options):
    project.ctest(status=FAILED if new > old else 0, **options)
    assert project.scores() == {"app": (old, new)}


def follow_advice(project, **options):
    """Fails, runs the very command that the failure gives, and returns it."""
    project.ctest(status=FAILED, **options)
    message = project.results()["comparisons"][0]["failure"]["message"]
    command = re.search("run: (git .*)$", message).group(1)
    project.run("sh", "-c", command, cwd=project.source, env={"GIT_ALLOW_PROTOCOL": "file"})
    return command


def pull_request(tmp_path):
    """main has moved on to 110 since topic left it at 100, and topic has two commits."""
    origin = scored_project(tmp_path, name="origin")
    origin.git("checkout", "-q", "-b", "topic")
    slow_down(origin)
    origin.commit("More")
    origin.git("checkout", "-q", "main")
    slow_down(origin, 110)
    return origin


def test_the_commit_that_adopts_tandem(tmp_path):
    project = Project(tmp_path)
    project.write("main.c", score_program(100))
    project.write("CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.5)\nset(CMAKE_PROJECT_TOP_LEVEL_INCLUDES own.cmake)\n"
                  f"project(old C)\n{APP}\n")
    project.write("own.cmake", "")
    project.commit()
    project.write("main.c", score_program(90))
    project.cmake(APP, benchmark(), "add_executable(fresh main.c)",
                  benchmark("fresh").replace("app", "fresh"))
    project.configure()
    project.ctest()
    assert project.verdicts() == {"app": "improved", "fresh": "added"}


def test_a_first_commit_has_only_added_cases(tmp_path):
    project = scored_project(tmp_path)
    project.configure()
    assert "first commit" in project.ctest().stdout
    assert project.verdicts() == {"app": "added"}


def test_a_branch_is_compared_with_its_merge_base(tmp_path):
    project = clone(tmp_path, pull_request(tmp_path), "--branch", "topic")
    project.configure()
    expect(project, 100, 150)
    assert project.baseline()["reason"] == "the merge base with main"
    expect(project, 110, 150, env={"TANDEM_BASELINE": "main"})
    project.git("checkout", "-q", "--detach", "origin/main")
    expect(project, 100, 110, env={"TANDEM_BASELINE": "0" * 40})


def test_a_shallow_clone_says_what_to_fetch(tmp_path):
    origin = pull_request(tmp_path)
    project = clone(tmp_path, origin, "--depth=1")
    project.configure()
    assert follow_advice(project) == f"git fetch --depth=1 origin {origin.git('rev-parse', 'HEAD~1')}"
    expect(project, 100, 110)
    follow_advice(project, env={"TANDEM_BASELINE": "topic"})
    expect(project, 150, 110, env={"TANDEM_BASELINE": "topic"})


def test_a_shallow_clone_of_a_branch_says_what_to_fetch(tmp_path):
    project = clone(tmp_path, pull_request(tmp_path), "--depth=1", "--branch", "topic")
    project.configure()
    assert "--unshallow" in follow_advice(project)
    expect(project, 100, 150)


def test_a_detached_pull_request_merge(tmp_path):
    origin = pull_request(tmp_path)
    origin.git("checkout", "-q", "--detach")
    origin.git("merge", "-q", "-X", "theirs", "topic", "-m", "Merge")
    origin.git("update-ref", "refs/pull/1/merge", "HEAD")
    project = Project(tmp_path)
    project.git("remote", "add", "origin", origin.source.as_uri())
    project.git("fetch", "-q", "--depth=2", "origin", "refs/pull/1/merge:refs/remotes/pull/1/merge")
    project.git("checkout", "-q", "refs/remotes/pull/1/merge")
    project.configure()
    expect(project, 110, 150)
    project.git("fetch", "-q", "--unshallow", "origin")
    expect(project, 110, 150)


def test_a_blobless_clone(tmp_path):
    origin = pull_request(tmp_path)
    origin.git("config", "uploadpack.allowFilter", "true")
    project = clone(tmp_path, origin, "--filter=blob:none")
    assert "?" in project.git("rev-list", "--objects", "--missing=print", "HEAD~1")
    project.configure()
    origin.source.rename(tmp_path / "away")
    assert "partial clone cannot download" in project.ctest(status=FAILED).stdout
    (tmp_path / "away").rename(origin.source)
    expect(project, 100, 110)


def test_nested_submodules_are_at_their_old_commits(tmp_path):
    inner, outer = Project(tmp_path, "inner"), Project(tmp_path, "outer")
    inner.write("value.h", "#define VALUE 100\n")
    inner.commit()
    outer.git("submodule", "add", "-q", inner.source.as_uri(), "in ner")
    outer.commit()
    origin = scored_project(tmp_path, name="origin")
    origin.git("submodule", "add", "-q", "--name", "a.name", outer.source.as_uri(), "lib")
    origin.write("main.c", score_program("VALUE", '#include "lib/in ner/value.h"'))
    origin.commit()
    inner.write("value.h", "#define VALUE 150\n")
    inner.commit()
    for parent, path in ((outer, "in ner"), (origin, "lib")):
        git(parent.source / path, "pull", "-q")
        parent.commit("Update")

    project = clone(tmp_path, origin, "--recurse-submodules", "--shallow-submodules")
    project.configure()
    assert "/lib fetch" in follow_advice(project)
    assert "in ner" in follow_advice(project)
    expect(project, 100, 150)


def test_a_subfolder_of_a_linked_worktree_with_awkward_paths(tmp_path):
    main = Project(tmp_path, "main")
    main.write("common/value.h", "#define VALUE 100\n")
    main.write(".gitattributes", "common export-ignore\n")
    main.write(".gitignore", "build*\n")
    before = main.commit()
    main.source /= "sub dir"
    main.write("main.c", score_program('VALUE + 0 * puts(__FILE__)',
                                       '#include "../common/value.h"\nint puts(const char*);'))
    main.cmake(APP, benchmark())
    main.commit()
    main.git("worktree", "add", "-q", "-b", "topic", tmp_path / "größe é")

    project = Project(tmp_path / "größe é", "sub dir", repository=False)
    project.env, project.build = main.env, project.source / "build (ü)"
    project.configure()
    assert "identical" in project.ctest().stdout
    project.write("../common/value.h", "#define VALUE 150\n")
    expect(project, 100, 150)
    project.ctest(env={"TANDEM_BASELINE": before})
    assert project.verdicts() == {"app": "added"}
    assert project.git("status", "--porcelain") == "M common/value.h"
    assert len(project.git("worktree", "list").splitlines()) == 2


def test_git_describe_sees_the_old_commit(tmp_path):
    project = scored_project(
        tmp_path, "execute_process(COMMAND git describe --tags WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}",
        "OUTPUT_VARIABLE tag OUTPUT_STRIP_TRAILING_WHITESPACE)",
        "target_compile_definitions(app PRIVATE TAG=${tag})", benchmark(), score="TAG")
    project.git("tag", "-a", "-m", "Old", "100")
    project.git("tag", "90", project.commit())
    project.build = project.source / "build"
    project.configure()
    expect(project, 100, 90)


def test_no_git(tmp_path):
    project = scored_project(tmp_path, repository=False)
    shutil.copytree(project.source, tmp_path / "old")
    project.write("main.c", score_program(150))
    project.configure()
    assert "is not a git checkout" in project.ctest(status=FAILED).stdout
    assert project.verdicts() == {"app": "error"}

    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("ctest", "as", "ld", "sh"):
        (tools / name).symlink_to(shutil.which(name))
    assert "git is needed" in project.ctest(status=FAILED, env={"PATH": tools}).stdout
    expect(project, 100, 150, env={"PATH": tools, "TANDEM_BASELINE": tmp_path / "old"})


@pytest.mark.parametrize("tools", [str, newer_tools], ids=["system", "cmake-4"])
def test_a_dependency_is_fetched_once_and_a_bump_is_seen(tmp_path, tools):
    def declare(tag):
        project.cmake("include(FetchContent)",
                      f"FetchContent_Declare(dep GIT_REPOSITORY {url} GIT_TAG {tag})",
                      "FetchContent_MakeAvailable(dep)", APP, "target_link_libraries(app dep)", benchmark())

    dependency = Project(tmp_path, "dependency")
    dependency.write("CMakeLists.txt", "add_library(dep dep.c)\n")
    for tag, score in (("v1", 100), ("v2", 150)):
        dependency.write("dep.c", f"int dep(void) {{ return {score}; }}\n")
        dependency.git("tag", tag, dependency.commit())
    url = dependency.source.as_uri()
    project = Project(tmp_path)
    project.tools = tools()
    project.write("main.c", score_program("dep()", "int dep(void);"))
    declare("v1")
    project.commit()
    project.commit()
    project.configure()
    dependency.source.rename(tmp_path / "away")
    assert "identical" in project.ctest().stdout
    (tmp_path / "away").rename(dependency.source)

    declare("v2")
    expect(project, 100, 150, env={"TANDEM_BASELINE": "HEAD~1"})
    assert project.run(project.build / "app").stdout == "score 150\n"


def test_cmake_4_builds_a_commit_from_before_3_5_and_runs_opt_in_tests(tmp_path):
    project = scored_project(tmp_path)
    project.tools = newer_tools()
    project.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 2.8)\nproject(old C)\n{APP}\n")
    project.commit()
    project.cmake(APP, benchmark(keywords="OPT_IN"))
    project.write("main.c", score_program(150))
    assert project.configure(generator="Ninja Multi-Config").stderr == ""
    assert "regressed" in project.ctest("-C", "Release", "-L", "opt-in", status=FAILED).stdout
    assert project.scores() == {"app": (100, 150)}


def test_a_damaged_cache_is_repaired(tmp_path):
    project = scored_project(tmp_path)
    slow_down(project)
    project.configure()
    expect(project, 100, 150)
    build = project.cached_builds()[0] / project.build.name
    source = next(path for path in project.build.glob("tandem/variants/sources/*/project"))
    status = project.git("status", "--porcelain")
    for damaged in (build / "app", build / "build.ninja", build / "CMakeCache.txt", source / "main.c",
                    source / ".git/HEAD"):
        damaged.write_text("damaged")
        expect(project, 100, 150)
    assert project.git("status", "--porcelain") == status


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_a_build_that_was_killed_is_not_trusted(tmp_path, generator):
    project = scored_project(tmp_path)
    slow_down(project)
    # Once, it leaves half an object file and kills the driver, whose id the test's wrapper has saved.
    launcher = script(tmp_path / "launcher", f"""#!/bin/sh
        if [ -e {tmp_path}/driver ]; then
          echo half >CMakeFiles/app.dir/main.c.o
          kill -KILL "$(cat {tmp_path}/driver; rm {tmp_path}/driver)"
          exec sleep 600
        fi
        exec "$@"
        """)
    project.configure(f"-DCMAKE_C_COMPILER_LAUNCHER={launcher}", generator=generator)
    project.run("sh", "-c", f'echo $$ >{tmp_path}/driver; exec "$@"', "sh", prefix() / "bin/tandem",
                "ctest-benchmark", "-B", project.build, "--benchmark", "app", status=-9)
    expect(project, 100, 150)


def test_old_builds_are_pruned(tmp_path):
    project = scored_project(tmp_path)
    project.configure()
    cache = tmp_path / "cache"
    for score in range(99, 94, -1):
        slow_down(project, score)
        expect(project, score + 1, score, env={"TANDEM_CACHE_DIR": cache})
    for kind in ("builds", "sources"):
        assert len([path for path in (cache / kind).iterdir() if path.is_dir()]) == 3
