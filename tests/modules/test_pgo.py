"""tandem_add_pgo with both compilers: the cycle, what it redoes, and the projects that it must cope with."""

import shutil

import pytest
from driver import SOURCE, run
from pgo_project import STALE_STEP, STEP, calls, configure, declare, home, profile, said, sample
from project import SCORE, Project

FAST = "tandem_add_pgo(fast TRAIN a b=3 HOT_BLOCKS 1)"
WEIGHTED = {"main": 4, "step": 1060, "rare": 106}


def times(folder):
    return {path: path.stat().st_mtime_ns
            for pattern in ("*.o", "app", "*.gcda", "*.profdata", "*optimized.txt")
            for path in folder.rglob(pattern)}


@pytest.mark.parametrize("compiler,generator", [("gcc", "Unix Makefiles"), ("clang", "Ninja")])
def test_the_cycle_redoes_only_what_changed(tmp_path, compiler, generator):
    project = sample(tmp_path, "install(TARGETS app)", FAST, name="my project")
    configure(project, compiler, f"-DCMAKE_INSTALL_PREFIX={project.build}/shipped", generator=generator)
    project.make()
    assert not home(project).exists()

    printed = project.make("fast").stdout
    assert "profile applied to 3 functions in 2 files; stale: 0 functions" in printed
    assert "never trained: unused" in printed
    assert "if (i % 10 == 0) indirect(i);" in printed
    assert calls(home(project)) == WEIGHTED
    assert (home(project) / "optimized.txt").read_text().startswith("10")
    assert not (home(project) / "raw").exists()

    before = times(home(project))
    again = project.make("fast-install").stdout
    assert "training" not in again and "applied to 3 functions" in again
    assert times(home(project)) == before
    shipped = (project.build / "shipped" / "bin" / "app").read_bytes()
    assert shipped == (home(project) / "optimized" / "app").read_bytes()
    assert shipped != (project.build / "app").read_bytes()

    project.write("step.c", STEP.replace("i % 10", "i % 5"))
    assert "training on a" in project.make("fast").stdout
    assert calls(home(project))["rare"] == 212

    # No source changes here, so only the profile can cause the rebuild.
    declare(project, FAST.replace("b=3", "b=5"))
    project.make("fast")
    assert calls(home(project)) == {"main": 6, "step": 1100, "rare": 220}


def test_each_phase_is_a_target(tmp_path):
    project = sample(tmp_path, "tandem_add_pgo(fast TRAIN a OUTPUT_DIR out)")
    configure(project, "gcc", build_type="")
    made = {"instrument": home(project) / "instrumented" / "app",
            "train": home(project) / "raw" / "written-1",
            "collect": home(project) / "raw" / "profile-1", "merge": profile(project.build / "out", "gcc"),
            "optimize": home(project) / "optimized" / "app"}
    printed = ""
    for phase, product in made.items():
        assert not product.exists()
        printed += project.make(f"fast-{phase}").stdout
        assert product.exists()
    assert printed.count("training on a") == 1
    assert "applied to 3 functions" in printed and "add BUILD_TYPE Release" in printed
    assert not list(home(project).rglob("*.o.profile"))


@pytest.mark.parametrize("compiler", ["gcc", "gcc-11"])
def test_a_weight_is_the_same_as_running_that_often(tmp_path, compiler):
    """GCC's own run-time library, adding up three runs, is the reference for the merge."""
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    project = sample(tmp_path, "tandem_add_pgo(fast TRAIN a b=2)")
    configure(project, compiler)
    assert "applied to 3 functions" in project.make("fast").stdout
    for count in 1000, 20, 20:
        run(home(project) / "instrumented" / "app", count,
            env={"GCOV_PREFIX": tmp_path / "runs", "GCOV_PREFIX_STRIP": 99})

    def counters(file):
        lines = run(compiler.replace("gcc", "gcov-dump"), "-l", file).stdout.splitlines()
        return [line.split(":", 1)[1] for line in lines
                if not any(word in line for word in ("stamp", "COUNTERS"))]

    for name in "main.c.gcda", "step.c.gcda":
        merged = profile(home(project), "gcc") / f"CMakeFiles#app.dir#{name}"
        assert counters(merged) == counters(tmp_path / "runs" / name)


HARD_MAIN = """\
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int step(int), shared(int), generated(int);
__attribute__((noinline)) static void in_child(void) { shared(-1); }
static void* work(void* none) {
  for (int i = 0; i < 300000; ++i) step(shared(generated(i)));
  return none;
}
int main(void) {
  if (fork() == 0) { in_child(); exit(0); }
  wait(0);
  pthread_t other;
  pthread_create(&other, 0, work, 0);
  work(0);
  return pthread_join(other, 0);
}
"""

GENERATOR = r"""
int puts(const char*);
int main(void) {
  puts("volatile int seen; __attribute__((noinline)) static int hidden(int i) { seen = i; return i; }\n"
       "int generated(int i) { return hidden(i); }");
  return 0;
}
"""


@pytest.mark.parametrize("compiler,generator", [("gcc", "Ninja"), ("clang", "Unix Makefiles")])
def test_libraries_generated_code_threads_forks_lto_werror_and_ccache(tmp_path, compiler, generator):
    project = Project(tmp_path)
    project.write("main.c", HARD_MAIN)
    project.write("generator.c", GENERATOR)
    project.write("sub-dir/step.c", STEP)
    project.write("sub-dir/never_linked.c", "int never_linked(int i) { return i + 1; }\n")
    project.write("sub-dir/shared.c", "volatile int last; int shared(int i) { last = i; return i; }\n")
    project.write("sub-dir/CMakeLists.txt", "add_library(my-static STATIC step.c never_linked.c)\n"
                                            "add_library(my-shared SHARED shared.c)\n")
    project.cmake("set(CMAKE_C_COMPILER_LAUNCHER ccache)", "set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)",
                  "add_compile_options(-Wall -Wextra -Werror)", "add_link_options(-Werror)",
                  "add_subdirectory(sub-dir)", "add_executable(generator generator.c)",
                  "add_custom_command(OUTPUT generated.c DEPENDS generator",
                  "                   WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}",
                  "                   COMMAND generator > ${CMAKE_BINARY_DIR}/generated.c)",
                  "add_executable(app main.c generated.c)",
                  "target_link_libraries(app my-static my-shared pthread)",
                  "target_precompile_headers(app PRIVATE <unistd.h>)",
                  "tandem_add_benchmark(app TARGET app)", "tandem_add_pgo(fast TRAIN app HOT_BLOCKS 1)")
    project.commit()
    project.env["CCACHE_DIR"] = tmp_path / "cache"
    configure(project, compiler, generator=generator)
    printed = project.make("fast").stdout
    counted = calls(home(project))
    assert {name: counted[name] for name in ("step", "shared", "hidden", "in_child")} == {
        "step": 600000, "shared": 600001, "hidden": 600000, "in_child": 1}
    assert "stale: 0 functions" in printed and "never trained file: sub-dir/never_linked.c" in printed
    assert "cmake_pch" not in printed
    assert "step.c:5" in (home(project) / "optimized.txt").read_text()
    assert project.git("status", "--porcelain") == ""

    shutil.rmtree(home(project))  # and again from a warm cache
    project.make("fast")
    assert calls(home(project)) == counted


def test_it_is_a_variant_at_any_commit_and_with_any_compiler(tmp_path):
    project = sample(tmp_path, FAST.replace(")", " OUTPUT_DIR out)"),
                     "tandem_add_variant(old FROM fast AT_BASELINE)",
                     "tandem_add_pgo(other TRAIN a C_COMPILER clang)",
                     f"tandem_add_benchmark(gain TARGET app COMPARE current fast other {SCORE} ARGS 7)",
                     f"tandem_add_benchmark(commits TARGET app COMPARE old fast {SCORE} ARGS 7)")
    project.commit()
    project.write("step.c", STALE_STEP.replace("i % 10", "i % 5"))
    configure(project, "gcc")
    assert "fast: profile applied to 3 functions" in project.ctest("-L", "bench", "-V").stdout
    results = project.results()
    assert {(row["old"], row["new"], row["verdict"]) for row in results["comparisons"] if row["gated"]} == {
        ("current", "fast", "unchanged"), ("current", "other", "unchanged"), ("old", "fast", "unchanged")}
    proofs = {proof["variant"]: proof for proof in results["pgo"]}
    assert {name: proof["functions_applied"] for name, proof in proofs.items()} == {"fast": 3, "old": 3,
                                                                                    "other": 3}
    assert proofs["fast"]["hot_blocks"][0]["count"] >= 1060
    assert proofs["other"]["profile"].endswith("other.profdata")
    assert (calls(project.build / "out")["rare"], calls(home(project, "old"))["rare"]) == (212, 106)


def test_a_changed_input_file_retrains_in_a_multi_config_build(tmp_path):
    project = sample(tmp_path, "tandem_add_benchmark(script COMMAND sh DEPENDS app",
                     "                     ARGS ${CMAKE_SOURCE_DIR}/train.sh $<TARGET_FILE:app>)",
                     "tandem_add_pgo(fast TRAIN script HOT_BLOCKS 1 OUTPUT_DIR out)")
    configure(project, "clang", generator="Ninja Multi-Config")
    for count in 30, 50:
        project.write("train.sh", f'"$1" {count}; "$1" 1\n')
        project.run("cmake", "--build", project.build, "--config", "Release", "--target", "fast")
        assert calls(project.build / "out")["step"] == count + 1


def test_configurations_that_share_an_output_dir_each_use_their_own_profile(tmp_path):
    project = sample(tmp_path, "tandem_add_benchmark(c TARGET app ARGS $<IF:$<CONFIG:Release>,30,50>)",
                     "tandem_add_pgo(fast TRAIN c HOT_BLOCKS 1 OUTPUT_DIR out)")
    configure(project, "gcc", generator="Ninja Multi-Config")
    for config, count in ("Release", 30), ("RelWithDebInfo", 50), ("Release", 30):
        project.run("cmake", "--build", project.build, "--config", config, "--target", "fast")
        assert calls(project.build / "out")["step"] == count


def test_hot_blocks_leave_clangs_debug_information_whole(tmp_path):
    project = sample(tmp_path, "tandem_add_pgo(fast TRAIN a HOT_BLOCKS 1 FLAGS -gdwarf-4)")
    configure(project, "clang")
    project.make("fast")
    assert "DW_TAG_variable" in run("readelf", "--debug-dump=info", home(project) / "optimized/app").stdout


def test_google_benchmark_trains_the_cases_that_pass_the_filter(tmp_path):
    project = Project(tmp_path)
    project.write("step.c", STEP)
    project.write("bench.cpp", '#include <benchmark/benchmark.h>\nextern "C" int step(int), unused(int);\n'
                  "static void a(benchmark::State& state) { for (auto _ : state) step(1); }\n"
                  "static void b(benchmark::State& state) { for (auto _ : state) unused(1); }\n"
                  "BENCHMARK(a)->Iterations(123); BENCHMARK(b)->Iterations(5); BENCHMARK_MAIN();\n")
    project.cmake("add_executable(app bench.cpp step.c)", "target_link_libraries(app benchmark)",
                  "tandem_add_benchmark(app TARGET app HARNESS google-benchmark FILTER ^a)",
                  "tandem_add_pgo(fast TRAIN app HOT_BLOCKS 1)", languages="C CXX")
    project.configure()
    project.make("fast")
    assert calls(home(project))["step"] == 123 and "unused" not in calls(home(project))


def test_the_example_computes_the_same_when_optimised(tmp_path):
    project = Project(tmp_path, repository=False)
    project.source = SOURCE / "examples" / "pgo"
    project.configure("-DCMAKE_CXX_COMPILER=clang++")
    assert "in 3 files; stale: 0" in project.make("fast").stdout
    assert "interpreter.cpp" in (home(project) / "pre_optimized.txt").read_text().splitlines()[0]
    for script, answer in ("primes", "primes: 2262\n"), ("collatz", "3711 takes 237 steps\n"):
        assert run(home(project) / "optimized" / "tiny",
                   project.source / "scripts" / f"{script}.tiny").stdout == answer


@pytest.mark.parametrize("call,message", [
    ("fast", "TRAIN <benchmark>... or PROFILE"), ("fast TRAIN a=0.5", "positive whole number"),
    ("fast TRAIN c", "unknown benchmark 'c'"), ("fast TRAIN a HOT_BLOCKS many", "least count"),
    ("app TRAIN a", "which is taken"), ("current TRAIN a", "already a variant")])
def test_a_wrong_declaration_stops_the_configure_step(tmp_path, call, message):
    project = Project(tmp_path)
    project.cmake("add_custom_target(app)", "tandem_add_benchmark(a COMMAND true)", f"tandem_add_pgo({call})",
                  languages="NONE")
    assert message in " ".join(said(project.configure(status=1)).split())
