"""Each side is configured as its own commit would be, and keeps the user's choices."""

import json

import pytest
from project import APP, FAILED, Project, benchmark, newer_tools, score_program

FACTS = "".join(f"#ifndef {name}\n#define {name} 0\n#endif\n" for name in ("MINE", "THEIRS", "__OPTIMIZE__"))


def two_commits(tmp_path, write, before, after):
    """The score is 100, plus MINE and THEIRS, plus 1000 without optimisation."""
    project = Project(tmp_path)
    project.write("main.c", score_program("100 + MINE + THEIRS + 1000 * !__OPTIMIZE__", FACTS))
    project.cmake(APP, benchmark())
    for value in (before, after):
        write(project, value)
        project.commit()
    return project


def uncompared(project):
    return "\n".join(project.results()["benchmarks"][0]["uncompared"])


DEFINE = "target_compile_definitions(app PRIVATE THEIRS=${LEVEL})"


@pytest.mark.parametrize("code", [
    'set(CMAKE_C_FLAGS_RELEASE "-O2 -DTHEIRS=@" CACHE STRING "" FORCE)',
    'set(CMAKE_C_FLAGS "${CMAKE_C_FLAGS} -DTHEIRS=@" CACHE STRING "" FORCE)',
    f'set(x @)\nset(LEVEL ${{x}} CACHE STRING "")\n{DEFINE}',
    f'if(NOT DEFINED LEVEL)\nmath(EXPR x "@")\nset(LEVEL ${{x}} CACHE STRING "" FORCE)\nendif()\n{DEFINE}',
    f'option(WIDE "" OFF)\nif(WIDE)\nset(x @)\nset(LEVEL ${{x}} CACHE STRING "")\n{DEFINE}\nendif()',
    "find_path(DEP dep.h PATHS ${CMAKE_SOURCE_DIR}/../dep@)\ntarget_compile_options(app PRIVATE -include ${DEP}/dep.h)",
], ids=["forced", "appended", "computed", "first-time", "under-a-choice", "found"])
def test_what_the_new_commit_computes_stays_out_of_the_baseline(tmp_path, code):
    for value in (10, 50):
        (tmp_path / f"dep{value}").mkdir()
        (tmp_path / f"dep{value}/dep.h").write_text(f"#define THEIRS {value}\n")
    project = two_commits(tmp_path, lambda p, v: p.cmake(APP, code.replace("@", v), benchmark()), "10", "50")
    project.configure("-DCMAKE_C_FLAGS=-DMINE=1", "-DWIDE=ON")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (111, 151)}


def test_a_package_that_git_ignores_is_still_found(tmp_path):
    def declare(project, value):
        project.write(".gitignore", "/vendor")
        project.write("vendor/dep.h", "#define MINE 1\n")
        project.cmake(APP, "find_path(DEP dep.h REQUIRED PATHS ${CMAKE_SOURCE_DIR}/vendor)", benchmark(),
                      f"target_compile_options(app PRIVATE -include ${{DEP}}/dep.h -DTHEIRS={value})")

    project = two_commits(tmp_path, declare, 10, 50)
    project.configure()
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (111, 151)}


def test_a_default_build_type_is_part_of_the_commit_and_a_chosen_one_is_not(tmp_path):
    code = 'if(NOT CMAKE_BUILD_TYPE)\nset(CMAKE_BUILD_TYPE %s CACHE STRING "" FORCE)\nendif()'
    project = two_commits(tmp_path, lambda p, v: p.cmake(code % v, APP, benchmark()), "Release", "Debug")
    project.configure(build_type="")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 1100)}
    project.configure("--fresh", build_type="Debug")
    project.ctest()
    assert project.scores() == {"app": (1100, 1100)}


def test_a_build_folder_that_keeps_an_old_default_is_reported(tmp_path):
    def declare(project, value):
        project.cmake(APP, f'set(LEVEL {value} CACHE STRING "")', DEFINE, benchmark())

    project = two_commits(tmp_path, declare, 10, 10)
    project.configure()
    declare(project, 50)
    assert "not everything was compared" in project.ctest().stdout
    assert "-ULEVEL" in uncompared(project)


def test_a_toolchain_file_is_part_of_the_commit(tmp_path):
    def write(project, value):
        project.write("toolchain.cmake", "include(${CMAKE_CURRENT_LIST_DIR}/flags.cmake)\n")
        project.write("flags.cmake", f"set(CMAKE_C_FLAGS_INIT -DTHEIRS={value})\n")

    project = two_commits(tmp_path, write, 10, 50)
    project.configure("--toolchain", project.source / "toolchain.cmake")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (110, 150)}
    assert uncompared(project) == ""
    write(project, 90)
    project.configure()
    project.ctest()
    assert "first value of CMAKE_C_FLAGS has changed" in uncompared(project)


def test_two_presets_that_have_become_alike_are_told_apart_by_the_folders_name(tmp_path):
    def write(project, value):
        presets = [{"name": name, "cacheVariables": {"CMAKE_C_FLAGS": f"-DTHEIRS={theirs}"}}
                   for name, theirs in (("dev", 50), ("release", value))]
        project.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": presets}))

    project = two_commits(tmp_path, write, 10, 50)
    project.configure("--preset", "release")
    project.ctest()
    assert "fits the presets dev and release" in uncompared(project)
    project.build = tmp_path / "release"
    project.configure("--preset", "release")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (110, 150)}


def test_old_presets_that_cmake_rejects_are_noted(tmp_path):
    def write(project, version):
        preset = {"name": "ci", "cacheVariables": {"CMAKE_C_FLAGS": "-DTHEIRS=10"}}
        project.write("CMakePresets.json", json.dumps({"version": version, "configurePresets": [preset]}))

    project = two_commits(tmp_path, write, 99, 3)
    project.configure("--preset", "ci")
    project.ctest()
    assert "the presets have changed, but none that both commits have" in str(project.notes())


@pytest.mark.parametrize("tools", [str, newer_tools], ids=["system", "cmake-4"])
def test_a_preset_is_part_of_the_commit(tmp_path, tools):
    def write(project, value, environment="1"):
        base = {"name": "base", "hidden": True, "cacheVariables": {"CMAKE_C_FLAGS": f"-DTHEIRS={value}"}}
        ci = {"name": "ci", "inherits": "base", "cacheVariables": {"A": "1"}, "environment": {"E": environment}}
        other = {"name": "other", "cacheVariables": {"CMAKE_C_FLAGS": "-DTHEIRS=7"}}
        project.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": [base, other, ci]}))

    project = two_commits(tmp_path, write, 10, 50)
    project.tools = tools()
    project.configure("--preset", "ci")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (110, 150)}
    assert project.git("status", "--porcelain", "--ignored") == ""
    write(project, 50, "2")
    project.ctest()
    assert "environment of the preset ci" in uncompared(project)
    write(project, 90)
    project.ctest()
    assert "has its old values" in uncompared(project)


def test_a_package_manager_installs_for_each_side(tmp_path):
    (tmp_path / "manager.cmake").write_text("""
        set(PACKAGES_ROOT "${CMAKE_BINARY_DIR}/installed" CACHE PATH "")
        if(EXISTS ${CMAKE_SOURCE_DIR}/versions)
          file(READ ${CMAKE_SOURCE_DIR}/versions version)
          file(CONFIGURE OUTPUT ${PACKAGES_ROOT}/dep.h CONTENT "#define THEIRS @version@")
          add_compile_options(-include ${PACKAGES_ROOT}/dep.h)
        endif()""")
    project = two_commits(tmp_path, lambda p, v: p.write("versions", v), "10", "50")
    project.configure("--toolchain", tmp_path / "manager.cmake")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (110, 150)}
    assert "50" in (project.build / "installed/dep.h").read_text()


def test_a_manifest_that_was_installed_beforehand_is_reported(tmp_path):
    project = two_commits(tmp_path, lambda p, v: p.write("conanfile.txt", v), "zlib/1.2", "zlib/1.3")
    project.configure()
    assert "not everything was compared" in project.ctest().stdout
    assert "conanfile.txt" in (project.build / "tandem/junit.xml").read_text()
    project.cmake(APP, benchmark(keywords="FAIL_UNCOMPARED"))
    project.ctest(status=FAILED, env={"TANDEM_BASELINE": "HEAD~1"})
    project.ctest(env={"TANDEM_BASELINE": "HEAD~1", "TANDEM_ACCEPT": "app"})


def test_a_default_that_is_read_from_a_header(tmp_path):
    def write(project, value):
        project.write("tune.h", value)
        project.cmake(APP, "file(STRINGS tune.h x)", 'set(LEVEL ${x} CACHE STRING "")', DEFINE, benchmark())

    project = two_commits(tmp_path, write, "10", "50")
    project.configure()
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (110, 150)}


def test_a_script_of_initial_settings_is_part_of_the_commit(tmp_path):
    code = 'set(CMAKE_C_FLAGS -DTHEIRS=%s CACHE STRING "")'
    project = two_commits(tmp_path, lambda p, v: p.write("ci.cmake", code % v), 10, 50)
    project.configure("-C", project.source / "ci.cmake")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (110, 150)}


def test_a_renamed_toolchain_file_and_an_overwritten_choice_are_reported(tmp_path):
    def write(project, value):
        project.write(f"{value}.cmake", "")
        project.cmake(APP, 'option(FAST "" OFF)', 'set(FAST OFF CACHE BOOL "" FORCE)' * (value == "new"),
                      benchmark())

    project = two_commits(tmp_path, write, "old", "new")
    project.configure("--toolchain", project.source / "new.cmake", "-DFAST=ON")
    project.ctest()
    assert "names new.cmake" in uncompared(project) and "forces FAST" in uncompared(project)


def test_a_fetched_dependency_that_writes_to_its_sources(tmp_path):
    dependency = Project(tmp_path, "dependency")
    dependency.write("CMakeLists.txt", 'file(WRITE dep.h "#define THEIRS ${LEVEL}")')
    dependency.commit()

    def write(project, value):
        project.cmake(f"set(LEVEL {value})", "include(FetchContent)", APP, benchmark(),
                      f"FetchContent_Declare(dep GIT_REPOSITORY {dependency.source.as_uri()} GIT_TAG main)",
                      "FetchContent_MakeAvailable(dep)",
                      "target_compile_options(app PRIVATE -include ${dep_SOURCE_DIR}/dep.h)")

    project = two_commits(tmp_path, write, 10, 50)
    project.configure()
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (110, 150)}
