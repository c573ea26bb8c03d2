"""tandem_add_variant, COMPARE and CONFIGS, and what a variant takes from the user's build."""

import shutil

import pytest
from driver import script
from project import APP, FAILED, SCORE, Project, benchmark, score_program, scored_project

FACTS = """
char* getenv(const char*);
#ifndef EXTRA
#define EXTRA 0
#endif
#ifdef __clang__
#define COMPILER 1
#else
#define COMPILER 0
#endif
#if !defined(__OPTIMIZE__)
#define LEVEL 20
#elif defined(__OPTIMIZE_SIZE__)
#define LEVEL 10
#else
#define LEVEL 0
#endif
extern char linked __attribute__((weak));
"""


def telling_program(base):
    """Its score tells how it was built and started."""
    return score_program(f'{base} + EXTRA + COMPILER + LEVEL + (getenv("MORE") ? 2 : 0) + (&linked ? 4 : 0)',
                         FACTS)


def library_project(tmp_path, *lines):
    project = scored_project(tmp_path, "add_subdirectory(lib)", "target_link_libraries(app sample::part)",
                             *(lines or [benchmark()]))
    project.write("lib/CMakeLists.txt",
                  "add_library(part SHARED part.c)\nadd_library(sample::part ALIAS part)\n"
                  "set_target_properties(part PROPERTIES VERSION 1.2 SOVERSION 1)\n")
    project.write("main.c", score_program("part()", "int part(void);"))
    project.write("lib/part.c", "int part(void) { return 100; }\n")
    project.commit()
    return project


def test_every_kind_of_variant_in_the_same_rounds(tmp_path):
    variants = {
        "tag": ("GIT_REF v1", 500),
        "folder": ("SOURCE_DIR ../copy", 700),
        "debug": ("BUILD_TYPE Debug", 1020),
        "clang": ("C_COMPILER clang", 1001),
        "flags": ('FLAGS "-Os -DEXTRA=30" LINK_FLAGS -Wl,--defsym=linked=main', 1044),
        "cache": ("CACHE WIDE=ON", 1050),
        "launcher": ("LAUNCHER env MORE=1", 1002),
        "environment": ("ENVIRONMENT MORE=1", 1002),
        "derived": ("FROM tag ENVIRONMENT MORE=1", 502),
    }
    project = scored_project(
        tmp_path, 'option(WIDE "" OFF)',
        "target_compile_definitions(app PRIVATE $<$<BOOL:${WIDE}>:EXTRA=50>)",
        benchmark(keywords=f"THRESHOLD 20% COMPARE current {' '.join(variants)}"),
        *(f"tandem_add_variant({name} {keywords})" for name, (keywords, _) in variants.items()))
    project.write("main.c", telling_program(500))
    project.git("tag", "v1", project.commit())
    project.write("main.c", telling_program(700))
    shutil.copytree(project.source, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    project.write("main.c", telling_program(1000))
    project.configure()
    project.ctest()
    assert project.scores("new") == {name: (1000, score) for name, (_, score) in variants.items()}
    notes = project.notes()
    for difference in ("debug differ in: build type Release -> Debug", "-> Clang", "flags (none) -> -Os",
                       "WIDE OFF -> ON", "launcher (none) -> env"):
        assert difference in notes
    assert "tag differ" not in notes and "not optimised" not in notes
    assert len(project.cached_builds()) == 6


def test_a_variant_that_does_not_build_leaves_the_others(tmp_path):
    project = scored_project(tmp_path, "tandem_add_variant(broken FLAGS --no-such-flag)",
                             "tandem_add_variant(nowhere SOURCE_DIR missing)", "tandem_add_variant(same)",
                             benchmark(keywords="COMPARE current broken nowhere same"))
    project.configure()
    printed = project.ctest(status=FAILED).stdout
    assert project.verdicts("new") == {"broken": "error", "nowhere": "error", "same": "unchanged"}
    assert "--no-such-flag" in printed and "the whole log is" in printed
    assert "has no CMakeLists.txt" in printed


def test_configs_repeat_the_comparison_and_an_unasked_debug_build_is_a_warning(tmp_path):
    project = scored_project(tmp_path, benchmark("levels", "CONFIGS Release MinSizeRel Debug"),
                             benchmark("plain"))
    project.write("main.c", telling_program(200))
    project.commit()
    project.write("main.c", telling_program(100))
    project.configure(build_type="Debug")
    project.ctest()
    assert project.scores() == {"levels.Release": (200, 100), "levels.MinSizeRel": (210, 110),
                                "levels.Debug": (220, 120), "plain": (220, 120)}
    warned = [run["name"] for run in project.results()["benchmarks"]
              if "not optimised" in "".join(run["notes"])]
    assert warned == ["plain"]


@pytest.mark.parametrize("generator, ctest",
                         [("Unix Makefiles", []), ("Ninja Multi-Config", ["-C", "MinSizeRel"])])
def test_generators(tmp_path, generator, ctest):
    project = scored_project(tmp_path, benchmark(), benchmark("debug", "CONFIGS Debug"))
    project.write("main.c", telling_program(100))
    project.commit()
    project.write("main.c", telling_program(200))
    project.configure("-DCMAKE_CONFIGURATION_TYPES=Debug;MinSizeRel", generator=generator,
                      build_type="MinSizeRel")
    project.ctest("-L", "bench", *ctest, status=FAILED)
    assert project.scores() == {"app": (110, 210), "debug.Debug": (120, 220)}


def test_each_side_loads_its_own_library(tmp_path):
    project = library_project(tmp_path)
    project.write("lib/part.c", "int part(void) { return 150; }\n")
    project.configure()
    project.ctest(status=FAILED, env={"LD_LIBRARY_PATH": project.build / "lib"})
    assert project.scores() == {"app": (100, 150)}


def test_a_prebuilt_folder_is_used_as_it_is(tmp_path):
    project = library_project(tmp_path, "tandem_add_variant(release BUILD_DIR ../release)",
                              benchmark(keywords="COMPARE release current"))
    project.configure()
    assert "does not exist" in project.ctest(status=FAILED).stdout
    project.make()
    shutil.copytree(project.build, tmp_path / "release", symlinks=True)
    project.write("lib/part.c", "int part(void) { return 150; }\n")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}

    # Like an installation: no CMake files, and another layout.
    shutil.rmtree(tmp_path / "release/tandem")
    (tmp_path / "release/CMakeCache.txt").unlink()
    (tmp_path / "release/bin").mkdir()
    (tmp_path / "release/app").rename(tmp_path / "release/bin/app")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}

    # DT_RPATH beats every variable.
    project.run("cc", project.source / "main.c", "-o", tmp_path / "release/bin/app", f"-L{project.build}/lib",
                "-lpart", f"-Wl,--disable-new-dtags,-rpath,{project.build}/lib")
    assert "instead of its own" in project.ctest(status=FAILED).stdout
    (tmp_path / "release/bin/app").unlink()
    assert "has no file called app" in project.ctest(status=FAILED).stdout


def test_a_command_follows_the_variant_and_its_arguments_do_not(tmp_path):
    project = scored_project(
        tmp_path, f"tandem_add_benchmark(script COMMAND run.sh {SCORE} ARGS ${{CMAKE_SOURCE_DIR}}/input)",
        f"tandem_add_benchmark(wrapped COMMAND env $<TARGET_FILE:app> {SCORE})",
        f"tandem_add_benchmark(argument COMMAND env DEPENDS app {SCORE} ARGS $<TARGET_FILE:app>)",
        "add_custom_target(made COMMAND cp ${CMAKE_SOURCE_DIR}/input made.txt)",
        'tandem_add_benchmark(made COMMAND sed "s/^/score /" ${CMAKE_BINARY_DIR}/made.txt',
        f"DEPENDS made {SCORE})",
        f"tandem_add_benchmark(outside COMMAND echo score 1 {SCORE})")
    script(project.source / "run.sh", '#!/bin/sh\necho score $((10 * $(cat "$1")))\n')
    project.write("input", "7\n")
    project.commit()
    script(project.source / "run.sh", '#!/bin/sh\necho score $((5 * $(cat "$1")))\n')
    project.write("input", "3\n")
    project.write("main.c", score_program(50))
    project.configure()
    project.ctest()
    assert project.scores() == {"script": (30, 15), "wrapped": (100, 50), "argument": (100, 50),
                                "made": (7, 3),
                                "outside": (1, 1)}
    assert project.notes().count("run the very same command") == 1


def test_the_projects_program_follows_the_variant_wherever_it_is_named(tmp_path):
    declarations = {
        "launcher": "LAUNCHER $<TARGET_FILE:app> COMMAND run.sh",
        "launcher-name": "LAUNCHER app -x COMMAND run.sh",
        "first-word": "COMMAND app input",
        "argument": "COMMAND run.sh ARGS $<TARGET_FILE:app>",
        "variable": "COMMAND run.sh ENVIRONMENT APP=$<TARGET_FILE:app>",
        "helper": "TARGET starter",
        "relative": "COMMAND run.sh DEPENDS app ARGS ./app",
    }
    project = scored_project(
        tmp_path, "add_executable(starter starter.c)", "add_dependencies(starter app)",
        *(f"tandem_add_benchmark({name} {SCORE} ROUNDS 1 {words})" for name, words in declarations.items()))
    script(project.source / "run.sh", '#!/bin/sh\nexec "${1:-$APP}"\n')
    project.write("starter.c", """int execl(const char*, const char*, ...);
int main(int count, char** words) {
  return execl("/bin/sh", "sh", "-c", "exec $(dirname $(readlink -f $0))/app", words[0], (char*)0);
}
""")
    project.commit()
    project.write("main.c", score_program(50))
    project.configure()
    project.ctest()
    assert project.scores() == dict.fromkeys(declarations, (100, 50))


def test_a_preset_with_a_toolchain_file_and_ccache_reaches_the_baseline(tmp_path):
    project = scored_project(tmp_path, "target_compile_definitions(app PRIVATE EXTRA=${AMOUNT})", benchmark())
    project.write("main.c", telling_program(100))
    project.commit()
    project.write("main.c", telling_program(200))
    project.write("toolchain.cmake", 'set(CMAKE_C_COMPILER clang)\n')
    project.write("CMakePresets.json", """{"version": 3, "configurePresets": [{
        "name": "ci", "toolchainFile": "${sourceDir}/toolchain.cmake",
        "cacheVariables": {"AMOUNT": "30", "CMAKE_C_COMPILER_LAUNCHER": "ccache"}}]}""")
    project.env |= {"CCACHE_DIR": tmp_path / "ccache", "CCACHE_LOGFILE": tmp_path / "ccache.log"}
    project.configure("--preset", "ci")
    project.ctest(status=FAILED, env={"CC": "gcc", "CFLAGS": "-Os"})
    assert project.scores() == {"app": (131, 231)}
    assert "tandem/variants/sources" in (tmp_path / "ccache.log").read_text()

    project.cmake(APP, "tandem_add_variant(gcc C_COMPILER gcc)", benchmark(keywords="COMPARE current gcc"))
    assert "toolchain file sets" in project.ctest(status=FAILED).stdout


def test_a_changed_default_is_part_of_the_change_and_a_users_choice_is_not(tmp_path):
    def declare(default):
        project.cmake(APP, f'option(SLOW "Slow (very)" {default})', 'option(CHOSEN "" OFF)', benchmark(),
                      "target_compile_definitions(app PRIVATE SLOW=$<BOOL:${SLOW}> CHOSEN=$<BOOL:${CHOSEN}>)")

    project = Project(tmp_path)
    project.write("main.c", score_program("100 + 50 * SLOW + CHOSEN"))
    declare("OFF")
    project.commit()
    declare("ON")
    project.configure("-DCHOSEN=ON")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (101, 151)}
    assert "SLOW OFF -> ON" in project.notes()
    project.configure("-DTANDEM_NOT_FORWARDED=CHOSEN")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 151)}


@pytest.mark.parametrize("in_cache", [True, False])
def test_a_variant_never_overwrites_the_users_programs(tmp_path, in_cache):
    project = Project(tmp_path)
    project.write("main.c", telling_program(100))
    project.cmake("" if in_cache else "set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)", APP,
                  "tandem_add_variant(small FLAGS -Os)", benchmark(keywords="COMPARE small current baseline"))
    project.commit()
    project.write("main.c", telling_program(50))
    project.configure(*[f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY={project.source}/bin"] * in_cache)
    project.ctest(status=FAILED)
    assert project.scores("new") == {"current": (60, 50), "baseline": (60, 100)}
    assert project.run(project.source / "bin/app").stdout == "score 50\n"


def test_a_variant_of_the_working_tree_follows_its_edits(tmp_path):
    project = scored_project(tmp_path, 'tandem_add_variant(small FLAGS -Os "-DTEXT=a b")',
                             benchmark(keywords="COMPARE small current"), name="a b")
    project.write("main.c", telling_program(100))
    project.configure()
    project.ctest()
    project.write("main.c", telling_program(300))
    project.write("CMakeLists.txt", (project.source / "CMakeLists.txt").read_text().replace("app", "renamed"))
    project.configure()
    project.ctest()
    assert project.scores() == {"renamed": (310, 300)}
    assert len(project.cached_builds()) == 1
