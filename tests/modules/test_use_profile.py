"""tandem_use_profile: the ordinary build uses a checked-in profile."""

import shutil

import pytest
from driver import SOURCE, run
from pgo_project import COMPILERS, MAIN, STALE_STEP, STEP, configure, copy, home, profile, said
from project import FAILED, SCORE, Project

USE = "tandem_use_profile(app PROFILE saved)"


def write_project(folder, *lines, name="project", **options):
    """The library's source lies outside the project, so its object's name holds the whole path."""
    project = Project(folder / name, "top")
    project.write("main.c", MAIN)
    project.write("../step.c", STEP)
    project.write("lib/CMakeLists.txt", "add_library(step STATIC ../../step.c)\n")
    declare(project, *lines, **options)
    return project


def declare(project, *lines, **options):
    project.cmake("add_compile_options(-Wall -Werror -Wno-builtin-declaration-mismatch -Wno-unknown-warning-option)",
                  "add_subdirectory(lib)", "add_executable(app main.c)", *lines,
                  "target_link_libraries(app step)", **options)


def is_profiled(project, config=""):
    """Both compilers put a function that never ran into a section of its own."""
    [compiled] = (project.build / "lib/CMakeFiles/step.dir" / config).rglob("step.c.o")
    return ".text.unlikely" in run("readelf", "-SW", compiled).stdout


def flat(done):
    return " ".join(said(done).split())


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    """For each compiler, a profile in which `unused` never ran, and one in which it did."""
    made = {}
    for compiler in COMPILERS:
        project = write_project(tmp_path_factory.mktemp("trained"), "tandem_add_pgo(fast TRAIN a)",
                                f"tandem_add_benchmark(a TARGET app OPT_IN {SCORE} ARGS 100000)", USE)
        configure(project, compiler)
        project.make("fast-merge")
        made[compiler] = copy(profile(home(project), compiler), project.build / "first")
        project.write("main.c", MAIN.replace("step(int);", "step(int), unused(int);")
                      .replace("sum += step(i)", "sum += step(i) + unused(i)"))
        project.make("fast-merge")
        made[compiler, "all"] = profile(home(project), compiler)
    return made


def replace_profile(project, new):
    saved = project.source / "saved"
    shutil.rmtree(saved) if saved.is_dir() else saved.unlink(missing_ok=True)
    run("cp", "-r", new, saved)


@pytest.mark.parametrize("compiler,generator", [("gcc", "Unix Makefiles"), ("gcc", "Ninja"), ("clang", "Ninja")])
def test_another_checkout_uses_it_and_follows_its_changes(tmp_path, profiles, compiler, generator):
    project = write_project(tmp_path, USE, name="other place")
    project.env["CCACHE_DIR"] = tmp_path / "ccache"
    replace_profile(project, profiles[compiler])
    assert configure(project, compiler, "-DCMAKE_C_COMPILER_LAUNCHER=ccache", generator=generator).stderr == ""
    built = project.make("all")
    assert is_profiled(project) and "warning" not in said(built)
    assert "bin/tandem" not in "".join(path.read_text() for path in project.build.rglob("build.*"))
    assert "Building" not in project.make().stdout

    replace_profile(project, profiles[compiler, "all"])
    project.make()
    assert not is_profiled(project)
    replace_profile(project, profiles[compiler])
    project.make()
    assert is_profiled(project)
    counts = dict(line.split() for line in project.run("ccache", "--print-stats").stdout.splitlines())
    assert int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]) >= 2

    project.write("../step.c", STEP + "void warns(void) { int idle; }\n")
    assert "idle" in said(project.make(status=None)) and project.make(status=None).returncode != 0


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_stale_profile_still_builds_and_the_test_says_how_stale(tmp_path, profiles, compiler):
    project = write_project(tmp_path, USE)
    replace_profile(project, profiles[compiler])
    configure(project, compiler)
    printed = project.ctest("-L", "profile", "-V").stdout
    assert "app: 0% of the profile" in printed and "applied to 3 functions in 2 files" in printed

    project.write("../step.c", STALE_STEP)
    assert "warning" not in said(project.make())
    printed = project.ctest("-L", "profile", "-V").stdout
    assert "app: 33.3% of the profile" in printed and "stale: step (" in printed
    declare(project, USE.replace(")", " MAX_STALE 30%)"))
    assert "is stale: 33.3%" in project.ctest("-L", "profile", status=FAILED).stdout


def test_only_optimised_configurations_use_it(tmp_path, profiles):
    project = write_project(tmp_path, USE)
    replace_profile(project, profiles["gcc"])
    configure(project, "gcc", generator="Ninja Multi-Config")
    for config in "Release", "Debug":
        project.run("cmake", "--build", project.build, "--config", config)
    assert is_profiled(project, "Release")
    assert [path.parent.name for path in (project.build / "CMakeFiles").rglob("*.gcda")] == ["Release"]
    assert "Skipped" in project.ctest("-C", "Debug", "-L", "profile").stdout


def test_a_profile_that_does_not_fit_is_named_and_the_build_goes_on(tmp_path, profiles):
    project = write_project(tmp_path, USE)
    assert "saved does not exist. Train one" in flat(configure(project, "gcc"))
    assert "does not exist" in project.ctest("-L", "profile", status=FAILED).stdout
    replace_profile(project, profiles["gcc"])
    project.make()
    assert is_profiled(project)

    file = sorted((project.source / "saved").iterdir())[0]
    whole = file.read_bytes()
    for damaged, message in [(whole[:-6], "is truncated"), (b"version https://git-lfs", "is not a GCC profile"),
                             (whole[:5] + b"9" + whole[6:], ".9, and this build uses GCC")]:
        file.write_bytes(damaged)
        assert message in flat(configure(project, "gcc"))
    replace_profile(project, profiles["clang"])
    assert "is from Clang, and this build uses GCC" in flat(configure(project, "gcc"))
    project.make()
    assert not is_profiled(project)
    assert "Skipped" in project.ctest("-L", "profile").stdout
    assert "is REQUIRED" in flat(configure(project, "gcc", "-DTANDEM_USE_PROFILE=REQUIRED", status=1))


def test_clang_takes_the_first_profile_that_fits(tmp_path, profiles):
    project = write_project(tmp_path, f"tandem_use_profile(app PROFILE {profiles['gcc']} saved)")
    whole = profiles["clang"].read_bytes()
    for damaged, message in [(whole[:-4], "is truncated"), (whole[:8] + b"\x63" + whole[9:], "a newer Clang")]:
        (project.source / "saved").write_bytes(damaged)
        printed = flat(configure(project, "clang"))
        assert message in printed and "is from GCC" in printed
    (project.source / "saved").write_bytes(whole)
    assert configure(project, "clang").stderr == ""


def test_aliases_linters_and_shared_headers_go_on_working(tmp_path, profiles):
    project = write_project(tmp_path)
    project.write("lib/CMakeLists.txt", "add_library(step OBJECT ../../step.c)\nadd_library(my::step ALIAS step)\n")
    project.write("other.c", "int main(void) { return 0; }\n")
    project.cmake("add_compile_options(-Werror)", "add_subdirectory(lib)",
                  "add_executable(app other.c $<TARGET_OBJECTS:my::step>)", "add_executable(other other.c)",
                  'set_target_properties(step PROPERTIES C_CLANG_TIDY "clang-tidy;-checks=-*,cert-msc30-c")',
                  "target_precompile_headers(app PRIVATE <stddef.h>)",
                  "target_precompile_headers(other REUSE_FROM app)", USE)
    replace_profile(project, profiles["gcc"])
    configure(project, "gcc")
    project.make()
    assert is_profiled(project)
    project.cmake("add_executable(renamed other.c)", "tandem_use_profile(renamed PROFILE saved)")
    assert "is of other targets (app, step)" in flat(configure(project, "gcc"))


@pytest.mark.parametrize("compiler", COMPILERS)
def test_only_functions_that_are_gone_count_as_not_met(tmp_path, compiler):
    """The shared function is inlined in two objects after it got its counters, so GCC's profile has it twice."""
    project = Project(tmp_path / "project", "top")
    steps = "".join(f"if (n % {k}) n += n / {k}; else n ^= {k};" for k in (3, 5, 7, 11))
    shared = f"inline int shared(int n) {{ {steps} return n; }}\n"
    project.write("main.cpp", shared + "int other(int), last(int);\n"
                  "int main(int n, char**) { return shared(n) + other(n) + last(n) < 0; }\n")
    project.write("other.cpp", shared + "int other(int n) { return shared(n + 1); }\n")
    project.write("last.cpp", "int last(int n) { return n; }\n")
    lines = ["add_executable(app main.cpp other.cpp last.cpp)", "tandem_add_benchmark(a TARGET app OPT_IN)",
             "tandem_add_pgo(fast TRAIN a)", USE]
    project.cmake(*lines, languages="C CXX")
    configure(project, compiler, "-DCMAKE_CXX_COMPILER=" + {"gcc": "g++", "clang": "clang++"}[compiler])
    project.make("fast-merge")
    replace_profile(project, profile(home(project), compiler))

    def report():
        configure(project, compiler)
        return flat(project.run("ctest", "--test-dir", project.build, "-L", "profile", "-V"))

    assert "not met" not in report()
    project.write("last.cpp", "")
    project.write("main.cpp", (project.source / "main.cpp").read_text().replace("+ last(n)", ""))
    assert "and 1 of its" in report()


def test_a_build_with_a_profile_is_not_taken_for_plain(tmp_path, profiles):
    gain = f"tandem_add_benchmark({{}} TARGET app COMPARE {{}} fast {SCORE} ARGS 7)"
    project = write_project(tmp_path, USE, "tandem_add_pgo(fast TRAIN a)", gain.format("a", "current"),
                            gain.format("b", "plain"), "tandem_add_variant(plain CACHE TANDEM_USE_PROFILE=OFF)")
    replace_profile(project, profiles["gcc"])
    configure(project, "gcc")
    project.ctest()
    assert [run["ladder"] for run in project.results()["benchmarks"]] == [[], ["plain", "fast"]]
    assert "current has a profile already" in project.notes()


@pytest.mark.parametrize("call,message", [
    ("app", "say which profile"), ("app NOPE PROFILE saved", "'NOPE' is no program"),
    ("app PROFILE saved)\ntandem_use_profile(step app PROFILE other", "has a profile already")])
def test_mistakes_stop_the_configure_step(tmp_path, call, message):
    assert message in flat(configure(write_project(tmp_path, f"tandem_use_profile({call})"), "gcc", status=1))


@pytest.mark.parametrize("setting", ["ON", "OFF"])
def test_the_baseline_is_built_as_the_working_tree_is(tmp_path, profiles, setting):
    project = write_project(tmp_path, USE, f"tandem_add_benchmark(a TARGET app {SCORE} ARGS 7)",
                            tandem="include(GetTandem.cmake)")
    project.write("lib/CMakeLists.txt", "add_library(step STATIC step.c)\n")
    project.write("lib/step.c", STEP)
    shutil.copy(SOURCE / "modules" / "GetTandem.cmake", project.source)
    replace_profile(project, profiles["gcc"])
    project.commit()
    project.write("main.c", MAIN + "// A comment.\n")
    configure(project, "gcc", f"-DTANDEM_USE_PROFILE={setting}")
    project.ctest()
    [old] = (project.build / "tandem/variants").rglob("step.c.o")
    assert old.read_bytes() == (project.build / "lib/CMakeFiles/step.dir/step.c.o").read_bytes()
    assert is_profiled(project) == (setting == "ON")
