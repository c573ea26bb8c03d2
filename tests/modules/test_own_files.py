"""Each side runs with its own build products and data, and shares only what the user names."""

import json

import pytest
from project import APP, FAILED, SCORE, Project, benchmark, prefix

READER = """#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
char* in(const char* folder, const char* name) {
  char* path = malloc(4096); sprintf(path, "%%s/%%s", folder, name); return path;
}
char* beside(const char* file, const char* name) { return in(dirname(strdup(file)), name); }
int number(const char* path) {
  int n = 0; FILE* f = fopen(path, "r"); if (!f || fscanf(f, "%%d", &n) != 1) exit(1); return n;
}
int maybe(const char* path) { return fopen(path, "r") ? number(path) : 150; }
int plugin(const char* path) {
  void* p = dlopen(path, RTLD_NOW); if (!p) exit(1); return ((int (*)(void))dlsym(p, "f"))();
}
int plugins(const char* pattern) {
  glob_t found = {0}; int sum = 0; glob(pattern, 0, 0, &found);
  for (size_t i = 0; i < found.gl_pathc; ++i) sum += plugin(found.gl_pathv[i]);
  return sum;
}
int main(int argc, char** argv) { printf("score %%d\\n", %s); }
"""
SOURCES = "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}"
PLUGIN = ("add_library(plug MODULE plug.c)", "set_target_properties(plug PROPERTIES LIBRARY_OUTPUT_DIRECTORY plugins)")


def slowed_project(tmp_path, score, *lines, generator="Ninja"):
    """Its data file and its plugin go from 100 to 150. The build folder is inside the sources."""
    project = Project(tmp_path)
    project.build = project.source / "build"
    project.write(".gitignore", "/build\n/big\n/bin/app\n")
    project.write("main.c", READER % score)
    project.cmake(APP, "target_link_libraries(app dl)", *lines)
    for value in (100, 150):
        project.write("data/n", str(value))
        project.write("plug.c", f"int f(void) {{ return {value}; }}")
        project.commit()
    project.configure(generator=generator)
    project.make()
    return project


def expect_regression(project):
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}
    assert project.results()["benchmarks"][0]["uncompared"] == []
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("score, keywords", [
    ('plugin("plugins/libplug.so")', "DEPENDS plug"),
    ('plugin("plugins/libplug.so")', ""),
    ('plugin(beside(argv[0], "plugins/libplug.so"))', ""),
    ('plugin(in(getenv("DIR"), "libplug.so"))', "ENVIRONMENT DIR=$<TARGET_FILE_DIR:plug>"),
    ('plugin(in(getenv("DIR"), "libplug.so"))', "ENVIRONMENT DIR=${CMAKE_BINARY_DIR}/plugins"),
    ("plugin(argv[1])", "ARGS $<TARGET_FILE:plug>"),
    ("plugin(argv[1])", "ARGS ${CMAKE_BINARY_DIR}/plugins/libplug.so"),
    ("plugin(argv[1])", "ARGS plugins/libplug.so"),
])
def test_a_plugin_is_each_sides_own(tmp_path, score, keywords):
    project = slowed_project(tmp_path, score, *PLUGIN, benchmark(keywords=keywords))
    expect_regression(project)
    project.write("plug.c", "int f(void) { return 300; }")  # The user does not build it.
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (150, 300)}


def staging(command, folder):
    return (f"file(MAKE_DIRECTORY {folder})",
            f"add_custom_command(TARGET plug POST_BUILD COMMAND {command} $<TARGET_FILE:plug> {folder})")


@pytest.mark.parametrize("score, argument",
                         [("plugin(argv[1])", "/libplug.so"), ('plugin(in(argv[1], "libplug.so"))', "")])
@pytest.mark.parametrize("declared", ["DEPENDS plug", ""])
def test_a_copy_of_a_plugin_in_the_build_folder_is_each_sides_own(tmp_path, score, argument, declared):
    stage = "${CMAKE_BINARY_DIR}/stage"
    expect_regression(slowed_project(tmp_path, score, *PLUGIN, *staging("${CMAKE_COMMAND} -E copy", stage),
                                     benchmark(keywords=f"{declared} ARGS {stage}{argument}")))


@pytest.mark.parametrize("command, generator",
                         [("${CMAKE_COMMAND} -E copy_if_different", "Ninja"), ("cp", "Unix Makefiles")])
def test_the_baseline_does_not_install_its_plugin_over_the_users(tmp_path, command, generator):
    installed = tmp_path / "home/libplug.so"
    project = slowed_project(tmp_path, f'plugin("{installed}")', *PLUGIN, *staging(command, installed.parent),
                             benchmark(keywords="DEPENDS plug"), generator=generator)
    before = installed.read_bytes()
    assert "not everything was compared" in project.ctest().stdout
    assert installed.read_bytes() == before


def test_a_program_that_scans_for_plugins_finds_those_of_its_commit(tmp_path):
    def declare(*lines):
        project.cmake(APP, "target_link_libraries(app dl)", *PLUGIN, benchmark(keywords="DEPENDS plug"), *lines)
        project.commit()
        project.configure()

    project = slowed_project(tmp_path, 'plugins("plugins/*.so")', *PLUGIN, benchmark(keywords="DEPENDS plug"))
    declare(*(line.replace("(plug ", "(more ") for line in PLUGIN))
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (150, 300)}
    declare()
    project.ctest()
    assert project.scores() == {"app": (300, 150)}
    assert "libmore.so; delete that file" in project.notes()


@pytest.mark.parametrize("changed", ["data/n", "plug.c"])
def test_a_program_among_the_sources_works_in_equally_long_paths(tmp_path, changed):
    project = slowed_project(tmp_path, 'number("data/n") + strlen(getcwd(0, 0))', benchmark(keywords=SOURCES))
    project.write(changed, (project.source / changed).read_text() + "\n")
    project.ctest()
    assert len(set(project.scores()["app"])) == 1


@pytest.mark.parametrize("score, line, keywords", [
    ('number(beside(__FILE__, "data/n"))', "", ""),
    ('number("data/n")', "", SOURCES),
    ('number("../data/n")', "", ""),
    ('number(beside(argv[0], "../data/n"))', "", ""),
    ('number(beside(argv[0], "n"))', "configure_file(data/n n COPYONLY)", ""),
    ('number("big")', "add_custom_target(copy ALL cp data/n big WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})", SOURCES),
    ('number("n")', "add_custom_target(copy ALL cp ${CMAKE_SOURCE_DIR}/data/n n)", ""),
    ('number(beside(argv[0], "../data/n"))',
     "set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)", ""),
])
def test_the_projects_data_is_each_sides_own_although_the_code_is_identical(tmp_path, score, line, keywords):
    project = slowed_project(tmp_path, score, line, benchmark(keywords=keywords))
    expect_regression(project)
    expect_regression(project)
    project.write("data/n", "300")  # The user does not build.
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (150, 300)}


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize("line", [
    "add_custom_command(TARGET app POST_BUILD COMMAND cp -r ${CMAKE_SOURCE_DIR}/data .)",
    "file(COPY data DESTINATION .)",
    "add_custom_command(OUTPUT made COMMAND sh ${CMAKE_SOURCE_DIR}/make.sh)\ntarget_sources(app PRIVATE made)",
], ids=["copied", "configured", "generated"])
def test_an_input_that_the_users_build_does_not_follow(tmp_path, line, generator):
    project = slowed_project(tmp_path, 'number("data/n")', benchmark(), generator=generator)
    project.write("make.sh", 'mkdir -p data; cp "$(dirname "$0")/data/n" data/; touch made')
    project.cmake(APP, "target_link_libraries(app dl)", line, benchmark())
    project.commit()
    project.make()
    for value in (300, 400):
        project.write("data/n", str(value))
        project.ctest(status=FAILED)
        assert project.scores() == {"app": (150, value)}
    assert "is older than data/n" in project.notes()


def test_a_file_or_a_link_that_the_commit_adds_beside_the_source(tmp_path):
    project = slowed_project(tmp_path, '250 - maybe(beside(__FILE__, "data/link"))', benchmark())
    project.write("data/other", "50")
    project.commit()
    for target, scores in (("other", (100, 200)), ("n", (200, 100))):
        (project.source / "data/link").unlink(missing_ok=True)
        (project.source / "data/link").symlink_to(target)
        project.commit()
        project.ctest(status=None)
        assert project.scores() == {"app": scores}


def test_a_program_that_reads_what_it_wrote_last_time_is_surveyed_only_so_often(tmp_path):
    project = slowed_project(tmp_path, '(system("cat log* >/dev/null 2>&1; echo >log$$"), 100)', benchmark())
    project.ctest(timeout=300)
    assert project.verdicts() == {"app": "unchanged"}


def test_a_word_that_is_also_a_folder_reaches_both_sides_as_it_is(tmp_path):
    project = slowed_project(tmp_path, 'strcmp(argv[1], "data") ? 1 : number("data/n")',
                             benchmark(keywords=f"{SOURCES} ARGS data"))
    project.ctest()
    assert project.scores() == {"app": (150, 150)}


def test_a_deleted_data_file_is_seen(tmp_path):
    project = slowed_project(tmp_path, 'maybe("data/cache")', benchmark(keywords=SOURCES))
    project.write("data/cache", "100")
    project.commit()
    project.git("rm", "-q", "data/cache")
    project.commit()
    expect_regression(project)


@pytest.mark.parametrize("argument", ["data/n", "${CMAKE_SOURCE_DIR}/data/n"])
def test_an_input_that_the_user_names_is_shared(tmp_path, argument):
    project = slowed_project(tmp_path, "number(argv[1])", benchmark(keywords=f"{SOURCES} ARGS {argument}"))
    project.ctest()
    assert project.scores() == {"app": (150, 150)}
    assert "names it as an input" in project.notes()


def test_untracked_inputs_are_lent_to_the_baseline(tmp_path):
    project = slowed_project(tmp_path, 'number("data/n") + number("big/n")', benchmark(keywords=SOURCES))
    project.write("big/n", "0")
    expect_regression(project)
    assert (project.source / "big/n").read_text() == "0"


def test_what_cannot_be_kept_apart_is_reported(tmp_path):
    project = slowed_project(tmp_path, f'number("{tmp_path}/project/data/n")', benchmark())
    assert "not everything was compared" in project.ctest().stdout
    assert "data/n instead of its own" in project.results()["benchmarks"][0]["uncompared"][0]


def test_bisect_gives_each_commit_its_own_plugin(tmp_path):
    project = slowed_project(tmp_path, 'plugin("plugins/libplug.so")', *PLUGIN, benchmark(keywords="DEPENDS plug"))
    assert project.git("rev-parse", "HEAD") in project.tandem("bisect", status=None).stdout


def test_identical_sides_get_a_brief_look_that_can_surprise(tmp_path):
    project = slowed_project(tmp_path, 'getenv("ODD") && !strstr(argv[0], "variants") ? 150 : 100',
                             benchmark(), f"tandem_add_benchmark(fresh COMMAND new.sh {SCORE})")
    project.write("new.sh", "#!/bin/sh\necho score 1\n").chmod(0o755)
    printed = project.ctest().stdout
    assert "identical" in printed and "bench.fresh (Skipped)" in printed
    assert project.results()["comparisons"][0]["rounds"] == 3
    exported = project.run(prefix() / "bin/tandem", "report", project.build, "--format=github-benchmark").stdout
    assert [(entry["value"], entry.get("range")) for entry in json.loads(exported)] == [(100, None)]
    project.ctest(status=FAILED, env={"ODD": "1"})
    assert project.verdicts()["app"] == "regressed"
