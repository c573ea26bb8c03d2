"""Dependencies that are downloaded, generated or checked out beside the project's own code."""

import pytest
from project import APP, FAILED, Project, benchmark, score_program, scored_project


def dependency(tmp_path, value=100):
    """A repository with one header."""
    made = Project(tmp_path, "dependency")
    made.write("dep.h", f"#define VALUE {value}\n")
    made.git("tag", "v1", made.commit())
    return made


def fetching_project(tmp_path, *lines, place=""):
    project = Project(tmp_path)
    project.write("main.c", score_program("VALUE", '#include "dep.h"'))
    project.cmake("include(FetchContent)",
                  f"FetchContent_Declare(dep GIT_REPOSITORY {dependency(tmp_path).source.as_uri()} GIT_TAG v1 {place})",
                  "FetchContent_MakeAvailable(dep)", APP, "target_include_directories(app PRIVATE ${dep_SOURCE_DIR})",
                  benchmark(), *lines)
    project.commit()
    return project


def patch_in_a_new_commit(project, line):
    project.write("patched.h", "#define VALUE 150\n")
    with (project.source / "CMakeLists.txt").open("a") as code:
        code.write(line + "\n")
    project.commit()


PATCH = "configure_file(patched.h ${dep_SOURCE_DIR}/dep.h COPYONLY)"


@pytest.mark.parametrize("line", [
    PATCH,
    "execute_process(COMMAND cp ${CMAKE_SOURCE_DIR}/patched.h dep.h "
    "WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/_deps/dep-src)",
    "set(place ${dep_SOURCE_DIR})\nfile(COPY_FILE ${CMAKE_SOURCE_DIR}/patched.h ${place}/dep.h)",
], ids=["by-variable", "by-path", "indirectly"])
def test_a_commit_that_patches_a_download_does_not_patch_the_baselines(tmp_path, line):
    project = fetching_project(tmp_path)
    patch_in_a_new_commit(project, line)
    project.configure()
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}


def test_a_cache_of_downloads_that_the_project_patches_is_not_shared(tmp_path):
    cache = tmp_path / "cache"
    project = fetching_project(tmp_path, PATCH, place="SOURCE_DIR ${CPM_SOURCE_CACHE}/dep")
    for value in (120, 150):
        project.write("patched.h", f"#define VALUE {value}\n")
        project.commit()
    project.configure(f"-DCPM_SOURCE_CACHE:PATH={cache}")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (120, 150)}
    assert "150" in (cache / "dep/dep.h").read_text()


def test_a_cache_of_downloads_among_the_sources_is_copied(tmp_path):
    project = scored_project(tmp_path, "target_include_directories(app PRIVATE ${CPM_SOURCE_CACHE})", benchmark(),
                             'file(WRITE ${CPM_SOURCE_CACHE}/user "${CMAKE_BINARY_DIR}")')
    project.write(".gitignore", "cache")
    project.write("cache/dep.h", "#define UNIT 50\n")
    for factor in (2, 3):
        project.write("main.c", score_program(f"{factor} * UNIT", '#include "dep.h"'))
        project.commit()
    project.configure(f"-DCPM_SOURCE_CACHE:PATH={project.source}/cache")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}
    assert (project.source / "cache/user").read_text() == str(project.build)


@pytest.mark.parametrize("score, header", [("VALUE", '#include "made/value.h"'), ('size("made/value.h")', "")],
                         ids=["compiled", "read"])
def test_what_a_script_makes_outside_the_build_is_reported_once_its_input_changes(tmp_path, score, header):
    project = scored_project(tmp_path, benchmark(keywords="WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}"))
    project.write(".gitignore", "made")
    project.write("prepare.sh", 'mkdir -p made; echo "#define VALUE $(cat value.txt)" > made/value.h\n')
    project.write("main.c", score_program(score, f'{header}\nint open(const char*, int), read(int, void*, long);\n'
                                          "int size(char* f) { char b[99]; int n = read(open(f, 0), b, 99); "
                                          "return n < 0 ? *(volatile int*)0 : n; }"))
    for value in (100, 1500):
        project.write("value.txt", str(value))
        project.commit()
    project.run("sh", "prepare.sh", cwd=project.source)
    project.configure()
    assert "not everything was compared" in project.ctest().stdout
    assert "prepare.sh may make from value.txt" in project.results()["benchmarks"][0]["uncompared"][0]
    project.write("README.md", "")
    project.commit()
    project.ctest()
    assert project.results()["benchmarks"][0]["uncompared"] == []


def test_a_submodule_that_a_pull_left_behind_is_no_change_of_the_users(tmp_path):
    part = dependency(tmp_path, 50)
    project = scored_project(tmp_path)
    project.git("submodule", "add", "-q", part.source.as_uri(), "part")
    project.write("main.c", score_program("2 * VALUE", '#include "part/dep.h"'))
    project.commit()
    part.commit()
    project.git("-C", "part", "pull", "-q")
    project.write("main.c", score_program("3 * VALUE", '#include "part/dep.h"'))
    project.commit()
    project.git("-C", "part", "checkout", "-q", "v1")
    project.configure()
    assert "git submodule update" in project.ctest(status=FAILED).stdout
    assert project.scores() == {"app": (100, 150)}
