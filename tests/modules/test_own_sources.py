"""Projects that write to their sources or their git folder, and caches that have gone stale."""

import os

import pytest
from project import APP, FAILED, Project, benchmark, newer_tools, score_program, scored_project


def slow_down(project):
    project.write("main.c", score_program(150))
    project.commit()


def files_of(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def object_times(project):
    return {path: path.stat().st_mtime_ns for path in project.build.rglob("*.o")}


@pytest.mark.parametrize("ignored", ["", "config.h"])
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_variants_that_configure_a_header_into_the_sources(tmp_path, ignored, generator):
    project = scored_project(
        tmp_path, 'set(N 10 CACHE STRING "")', "configure_file(config.h.in ${CMAKE_SOURCE_DIR}/config.h)",
        "tandem_add_variant(a CACHE N=8)", "tandem_add_variant(b AT_BASELINE CACHE N=6)",
        benchmark(keywords="COMPARE current baseline a b"))
    project.write(".gitignore", ignored)
    project.write("config.h.in", "#define N @N@\n")
    project.write("main.c", score_program("N", '#include "config.h"'))
    project.configure(generator=generator)
    project.env["TANDEM_BASELINE"] = project.commit()
    for value in (10, 20, 10):
        project.configure(f"-DN={value}", generator=generator)
        before = files_of(project.source)
        project.ctest()
        assert project.scores("new") == {"baseline": (value, value), "a": (value, 8), "b": (value, 6)}
        assert files_of(project.source) == before


@pytest.mark.parametrize("line", [
    'file(WRITE ${CMAKE_SOURCE_DIR}/stamp "${CMAKE_BINARY_DIR}")',
    "add_custom_command(TARGET app POST_BUILD COMMAND rm -f ${CMAKE_SOURCE_DIR}/stamp)",
], ids=["configure", "build"])
def test_files_that_the_build_modifies_do_not_move_the_baseline(tmp_path, line):
    project = scored_project(tmp_path, line, benchmark())
    project.write("stamp", "")
    project.commit()
    slow_down(project)
    project.configure()
    project.make()
    for _ in range(2):
        project.ctest(status=FAILED)
        assert "HEAD~1" in project.baseline()["reason"]
    project.write("main.c", score_program(149))
    assert "with modified files" in project.ctest().stdout
    assert project.scores() == {"app": (150, 149)}


def test_a_baseline_of_zeros_is_mentioned(tmp_path):
    project = scored_project(tmp_path)
    slow_down(project)
    project.configure()
    assert "all zeros" in project.ctest(status=FAILED, env={"TANDEM_BASELINE": "0" * 40}).stdout


def test_a_hook_and_a_patched_submodule_leave_the_cache_working(tmp_path):
    part = Project(tmp_path, "part")
    part.write("part.h", "")
    part.commit()
    project = scored_project(tmp_path, "file(WRITE ${CMAKE_SOURCE_DIR}/part/part.h patched)",
                             "file(CREATE_LINK /bin/true ${CMAKE_SOURCE_DIR}/.git/hooks/pre-commit SYMBOLIC)",
                             benchmark())
    project.git("submodule", "add", "-q", part.source.as_uri(), "part")
    project.commit()
    slow_down(project)
    project.configure()
    project.ctest(status=FAILED)
    before = object_times(project)
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}
    assert object_times(project) == before


def test_the_baseline_has_its_tags_where_git_prefers_reftable(tmp_path):
    project = scored_project(
        tmp_path, "execute_process(COMMAND git describe --tags WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}",
        "OUTPUT_VARIABLE tag OUTPUT_STRIP_TRAILING_WHITESPACE)",
        "target_compile_definitions(app PRIVATE TAG=${tag})", benchmark(), score="TAG")
    project.git("tag", "100")
    project.git("tag", "90", project.commit())
    (tmp_path / "config").write_text("[init]\ndefaultRefFormat = reftable\n")
    project.env |= {"PATH": f"{newer_tools()}:{os.environ['PATH']}", "GIT_CONFIG_GLOBAL": tmp_path / "config"}
    project.run("sh", "-c", "git init -q probe && test -d probe/.git/reftable", cwd=tmp_path)
    project.configure()
    project.ctest()
    assert project.scores() == {"app": (100, 90)}


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_cached_baseline_follows_an_upgraded_package(tmp_path, generator):
    def install(value):
        header.write_text(f"#define VALUE {value}\n")
        os.utime(header, (value, value))  # Packages keep the times of their own build.

    header = tmp_path / "package.h"
    project = Project(tmp_path)
    project.cmake(APP, benchmark())
    for factor in (2, 3):
        project.write("main.c", score_program(f"{factor} * VALUE", f'#include "{header}"'))
        project.commit()
    project.configure(generator=generator)
    for value in (100, 50):
        install(value)
        project.make("clean")
        project.ctest(status=FAILED)
        assert project.scores() == {"app": (2 * value, 3 * value)}


def test_a_cached_baseline_that_fails_is_built_afresh_once(tmp_path):
    project = scored_project(tmp_path, f"file(READ {tmp_path}/key key)", benchmark(),
                             'target_compile_definitions(app PRIVATE KEY="${key}")')
    for score in (100, 150):
        value = f'system("grep -q " KEY " {tmp_path}/key") ? *(volatile int*)0 : {score}'
        project.write("main.c", score_program(value, "int system(const char*);"))
        project.commit()
    for key in "ab":
        (tmp_path / "key").write_text(key)
        project.configure()
        project.ctest(status=FAILED)
        assert project.scores() == {"app": (100, 150)}

    project.write("main.c", "int main(void) { return 1; }")
    project.commit()
    slow_down(project)
    assert "bench.app (Skipped)" in project.ctest().stdout
    before = object_times(project)
    assert "Nothing was compared" in project.ctest().stdout
    assert object_times(project) == before


def test_a_commit_that_repairs_the_build_can_be_accepted(tmp_path):
    project = scored_project(tmp_path, score="undeclared")
    slow_down(project)
    project.configure()
    assert "Tandem-Accept" in project.ctest(status=FAILED).stdout
    project.git("commit", "-q", "--amend", "-m", "Repair\n\nTandem-Accept: app")
    assert "bench.app (Skipped)" in project.ctest().stdout
    project.write("main.c", "#error still broken\n")
    project.ctest(status=FAILED, env={"TANDEM_BASELINE": "HEAD~1"})


def test_a_variant_of_a_project_in_a_subfolder_generates_its_own_files(tmp_path):
    project = Project(tmp_path)
    project.write(".gitignore", "*.h")
    top, project.source = project.source, project.source / "cpp"
    project.write("main.c", score_program("A + B", '#include "../a.h"\n#include "../b.h"'))
    project.cmake('set(N 10 CACHE STRING "")', 'file(WRITE ../a.h "#define A ${N}")',
                  "set(b ${CMAKE_SOURCE_DIR}/../b.h)",
                  'add_custom_command(OUTPUT ${b} COMMAND echo "enum { B = ${N} }$<SEMICOLON>" > ${b} VERBATIM)',
                  "add_executable(app main.c ${b})", "tandem_add_variant(less CACHE N=5)",
                  benchmark(keywords="COMPARE current less"))
    project.commit()
    project.configure(generator="Unix Makefiles")
    project.make()
    before = files_of(top)
    project.ctest()
    assert project.scores() == {"app": (20, 10)}
    assert files_of(top) == before


def test_a_folder_that_becomes_a_link_keeps_its_files(tmp_path):
    project = scored_project(tmp_path, "tandem_add_variant(v FLAGS -Os)", benchmark(keywords="COMPARE current v"))
    project.write("data/precious", "")
    project.configure()
    project.ctest()
    (project.source / "data").rename(tmp_path / "disk")
    (project.source / "data").symlink_to(tmp_path / "disk")
    project.ctest()
    assert (tmp_path / "disk/precious").exists()
    assert [path for path in project.build.glob("tandem/variants/sources/*/*") if path.is_symlink()] == []


def test_the_baseline_gets_dependencies_that_git_ignores(tmp_path):
    project = scored_project(tmp_path)
    project.write(".gitignore", "deps")
    project.write("deps/unit.h", "#define UNIT 50\n")
    for factor in (2, 3):
        project.write("main.c", score_program(f"{factor} * UNIT", '#include "deps/unit.h"'))
        project.commit()
    project.configure()
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}


def make_large(folder):
    folder.mkdir(exist_ok=True)
    with (folder / "bulk").open("wb") as sparse:
        sparse.truncate(257 << 20)


@pytest.mark.parametrize("folder, large", [("out", True), ("../out", False)])
def test_a_variant_writes_neither_to_a_large_folder_nor_to_one_beside_the_repository(tmp_path, folder, large):
    project = scored_project(
        tmp_path, 'set(N 10 CACHE STRING "")', f'file(WRITE {folder}/n.h "#define N ${{N}}")',
        "tandem_add_variant(less CACHE N=5)", benchmark(keywords="COMPARE current less"))
    project.write(".gitignore", "out")
    project.write("main.c", score_program("N", f'#include "{folder}/n.h"'))
    project.commit()
    project.configure()
    if large:
        make_large(project.source / folder)
    for _ in range(2):
        project.ctest()
        assert project.scores() == {"app": (10, 5)}
        assert (project.source / folder / "n.h").read_text() == "#define N 10"
    assert list(project.build.rglob("bulk")) == []


def test_a_variant_that_needs_a_large_folder_gets_a_copy_that_follows_it(tmp_path):
    project = scored_project(tmp_path, "tandem_add_variant(v FLAGS -DV=2)", benchmark(keywords="COMPARE v current"))
    project.write(".gitignore", "deps")
    project.write("main.c", score_program("V * UNIT", '#include "deps/unit.h"\n#ifndef V\n#define V 1\n#endif'))
    project.commit()
    make_large(project.source / "deps")
    for unit in (50, 70):
        project.write("deps/unit.h", f"#define UNIT {unit}\n")
        project.configure()
        project.ctest()
        assert project.scores() == {"app": (2 * unit, unit)}
        assert ("got a copy of your deps" in project.notes()) == (unit == 50)
