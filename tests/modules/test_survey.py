"""A case that meets no change gets a brief look, and every way in which a change can reach a case is seen.

The cases report times of their own, so no verdict owes anything to the machine."""

import pytest
from metrics import TOOLS
from project import APP, FAILED, Project, benchmark, google_benchmark_project, score_program

BRIEF = "it runs no changed code and reads no changed data, so it got only a brief look"

CASES = """#include <benchmark/benchmark.h>
#include <cstdlib>
extern "C" { int first(), second(), third(), after_start(), lazy(), in_library(), in_plugin(), in_file(), rare(); }
template <int (*cost)()> void run(benchmark::State& state) {
  double sum = 0;
  for (auto _ : state) { sum += cost(); state.SetIterationTime(1e-6); }
  state.counters["cost"] = sum / state.iterations();
}
int in_helper() { static int status = std::system(HELPER) >> 8; return status; }
#define CASE(name, cost) BENCHMARK(run<cost>)->Name(name)->UseManualTime()
CASE("first", first); CASE("lazy", lazy); CASE("second", second); CASE("lazy_too", lazy); CASE("third", third);
CASE("start", after_start); CASE("library", in_library); CASE("plugin", in_plugin); CASE("file", in_file);
CASE("helper", in_helper); CASE("rare", rare);
BENCHMARK_MAIN();
"""

WORK = """#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noipa))
int first(void) { return 100; }
int second(void) { return 101; }
int third(void) { return 102; }
static int at_start;
APART int start_value(void) { return 103; }
__attribute__((constructor)) static void initialise(void) { at_start = start_value(); }
int after_start(void) { return at_start; }
APART int make_shared(void) { return 104; }
int lazy(void) { static int shared; return shared ? shared : (shared = make_shared()); }
int in_plugin(void) {
  static int (*found)(void);
  return (found ? found : (found = dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "plugged")))();
}
int in_file(void) {
  static int value;
  if (!value) { FILE* file = fopen("cost.txt", "r"); value = fscanf(file, "%d", &value) * value; fclose(file); }
  return value;
}
APART int seldom(void) { return 108; }
int rare(void) { static int calls; return ++calls == 5000 ? seldom() : 108; }
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("suite"))
    project.write("cases.cpp", CASES)
    project.write("work.c", WORK)
    project.write("library.c", "static int table[2] = {105, 1}; static int* volatile chosen = table;\n"
                               "int in_library(void) { return *chosen; }\n")
    project.write("plugin.c", "int plugged(void) { return 106; }\n")
    project.write("helper.c", "int main(void) { return 50; }\n")
    project.write("cost.txt", "107\n")
    project.cmake(
        "find_package(benchmark REQUIRED)", "add_library(own SHARED library.c)", "add_library(plugin MODULE plugin.c)",
        "add_executable(helper helper.c)", "add_executable(app cases.cpp work.c)",
        "target_link_libraries(app own benchmark::benchmark)",
        'target_compile_definitions(app PRIVATE [[HELPER=std::getenv("HELPER")]])',
        "tandem_add_benchmark(app TARGET app HARNESS google-benchmark METRICS cost DEPENDS plugin helper ${MORE}",
        "  ENVIRONMENT PLUGIN=$<TARGET_FILE:plugin> HELPER=$<TARGET_FILE:helper>",
        "  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})", languages="C CXX")
    project.commit()
    project.configure()
    return project


def after_edit(project, name, old, new, status):
    """The cases that regressed, and those that were measured in full."""
    project.git("checkout", "--", ".")
    project.write(name, (project.source / name).read_text().replace(old, new))
    project.ctest(status=status)
    rows = {row["case"].split("/")[0]: row for row in project.results()["comparisons"] if row["gated"]}
    assert len(rows) == 11 and {row["verdict"] for row in rows.values()} <= {"regressed", "unchanged"}
    return ({name for name, row in rows.items() if row["verdict"] == "regressed"},
            {name for name, row in rows.items() if BRIEF not in row["notes"]})


@pytest.mark.parametrize("name, old, new, reached", [
    ("work.c", "101", "202", {"second"}),
    ("work.c", "104", "208", {"lazy", "lazy_too"}),
    ("library.c", "105", "210", {"library"}),
    ("plugin.c", "106", "212", {"plugin"}),
    ("helper.c", "50", "100", {"helper"}),
])
def test_only_the_cases_that_run_a_change_are_measured_in_full(suite, name, old, new, reached):
    assert after_edit(suite, name, old, new, FAILED) == (reached, reached)


def test_a_path_that_a_short_sample_never_takes_is_seen(suite):
    assert after_edit(suite, "work.c", "return 108;", "return 109;", 0) == (set(), {"rare"})


def test_start_up_and_data_files_reach_every_case(suite):
    regressed, measured = after_edit(suite, "work.c", "103", "206", FAILED)
    assert regressed == {"start"} and len(measured) == 11
    regressed, measured = after_edit(suite, "cost.txt", "107", "214", FAILED)
    assert regressed == {"file"} and len(measured) == 11
    assert "because the program reads cost.txt" in suite.notes()


def test_unused_code_reaches_no_case_unless_all_are_asked_for(suite):
    unused = ("work.c", "int first(", 'const char* unused(int i) { return "unused" + i; }\nint first(', 0)
    assert after_edit(suite, *unused) == (set(), set())
    assert {row["rounds"] for row in suite.results()["comparisons"]} <= {1, 2, 3}
    suite.configure("-DMORE=ALL_CASES")
    try:
        assert len(after_edit(suite, *unused)[1]) == 11
        assert min(row["rounds"] for row in suite.results()["comparisons"] if row["gated"]) >= 5
    finally:
        suite.configure("-DMORE=")


MANY = """#include <benchmark/benchmark.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cstdlib>
__attribute__((noipa)) int changed() { return 100; }
void run(benchmark::State& state) {
  const char* lock = state.range(0) % 4 == 0 ? std::getenv("LOCK") : nullptr;
  if (lock && mkdir(lock, 0700) != 0) { mkdir("collided", 0700); }
  for (auto _ : state) { benchmark::ClobberMemory(); }
  if (lock) { rmdir(lock); }
  state.counters["cost"] = state.range(0) % 30 == 7 ? changed() : 100;
}
BENCHMARK(run)->DenseRange(0, 59);
BENCHMARK_MAIN();
"""


def test_cases_are_watched_on_several_cores_but_two_copies_never_collide(tmp_path):
    project = google_benchmark_project(tmp_path, MANY, "METRICS cost ${MORE}")
    project.write("cases.cpp", MANY.replace("return 100", "return 200"))
    for more in "", "LAUNCHER;env", "ENVIRONMENT;LOCK=held":
        project.configure(f"-DMORE={more}")
        project.ctest(status=FAILED)
        rows = [row for row in project.results()["comparisons"] if row["gated"]]
        assert {row["case"] for row in rows if BRIEF not in row["notes"]} == {"run/7", "run/37"}
        assert not list(project.build.rglob("collided"))


def with_more_changes(source, count):
    """The survey itself is traced only if few functions have changed."""
    return source + "".join(f"int spare{index}() {{ return {index} * changed(); }}\n" for index in range(count))


@pytest.fixture
def recent_library():
    """The settings for a Google Benchmark that can be told its iterations."""
    if not (TOOLS / "lib" / "libbenchmark.so").exists():
        pytest.skip("TANDEM_TEST_TOOLS has no recent Google Benchmark")
    return f"-DCMAKE_CXX_FLAGS=-I{TOOLS}/include", f"-DCMAKE_EXE_LINKER_FLAGS=-L{TOOLS}/lib -Wl,-rpath,{TOOLS}/lib"


def reached_in(tmp_path, source, status=FAILED, settings=()):
    """The project, and the numbers of the cases that are measured in full once `changed` costs twice as much."""
    project = google_benchmark_project(tmp_path, source, "METRICS cost")
    project.write("cases.cpp", source.replace("return 100", "return 200").replace("* changed()", "- changed()"))
    project.configure(*settings)
    project.ctest(status=status)
    rows = [row for row in project.results()["comparisons"] if row["gated"]]
    return project, {int(row["case"].split("/")[1]) for row in rows if BRIEF not in row["notes"]}


COST = "state.range(0) % 30 == 7 ? changed() : 100;"


@pytest.mark.parametrize("more", [0, 40])
def test_a_change_that_a_case_runs_only_after_a_far_earlier_case_is_seen(tmp_path, more):
    source = MANY.replace(COST, """100; static bool is_filled; is_filled |= state.range(0) == 1;
                                   if (is_filled && state.range(0) == 58) { benchmark::DoNotOptimize(changed()); }""")
    assert reached_in(tmp_path, with_more_changes(source, more), 0)[1] == {58}


def test_a_rare_path_is_seen_when_cases_are_told_their_iterations(tmp_path, recent_library):
    """A step is a chain of 1,000 multiplications, so the survey's millisecond ends before the 5,000th."""
    source = MANY.replace(COST, "100;").replace("for (auto _ : state) { benchmark::ClobberMemory(); }", """
        unsigned long count = 0, chain = 3;
        for (auto _ : state) {
          for (int i = 0; i < 1000; ++i) { chain *= chain; benchmark::DoNotOptimize(chain); }
          if (++count == 5000 && state.range(0) == 7) { changed(); }
        }""").replace("DenseRange(0, 59)", "DenseRange(5, 9)")
    assert reached_in(tmp_path, source, 0, recent_library)[1] == {7}


def test_a_case_that_crashes_without_an_earlier_one_does_not_make_all_meet_the_change(tmp_path, recent_library):
    """The two differ too much in speed to be told the same number of iterations."""
    source = MANY.replace("for (auto _ : state) { benchmark::ClobberMemory(); }", """
        static bool is_filled; is_filled |= state.range(0) == 5;
        if (state.range(0) == 6 && !is_filled) { std::abort(); }
        const int steps = state.range(0) == 6 ? 100 : 1;
        for (auto _ : state) { for (int i = steps; i > 0; --i) { benchmark::DoNotOptimize(i); } }
        """).replace("DenseRange(0, 59)", "DenseRange(5, 7)")
    project, reached = reached_in(tmp_path, source, FAILED, recent_library)
    assert reached - {6} == {7} and "breakpoints" not in project.notes()


@pytest.mark.parametrize("handler", ["SIG_DFL", "[](int) { _exit(0); }"])
def test_a_suite_that_does_not_bear_breakpoints_is_surveyed_without_them(tmp_path, handler):
    source = MANY.replace(COST, "100; if (state.range(0) == 7) { changed(); }").replace("(0, 59)", "(6, 8)")
    source += f"#include <csignal>\nauto before = std::signal(SIGTRAP, {handler});\n"
    project, reached = reached_in(tmp_path, source, 0)
    assert reached == {6, 7, 8} and "does not run with breakpoints" in project.notes()


def test_one_crash_of_a_survey_with_breakpoints_is_an_error(tmp_path):
    source = MANY.replace("(0, 59)", "(6, 8)").replace(COST, f"""100; const char* mark = "{tmp_path}/crashed";
        if (state.range(0) == 7 && changed() > 100 && access(mark, F_OK) != 0) {{ mkdir(mark, 0700); abort(); }}""")
    project, _ = reached_in(tmp_path, source)
    assert project.verdicts("case")["run/7"] == "error" and "breakpoints" not in project.notes()


def test_the_survey_is_the_first_watch_of_a_small_change_and_the_next_needs_one_try(tmp_path, recent_library):
    """Each launch with breakpoints notes the length that it was asked for."""
    source = MANY.replace("BENCHMARK_MAIN();", f"""#include <fstream>
        int main(int count, char** words) {{
          for (int i = 0; std::getenv("LD_AUDIT") && i < count; ++i) {{
            std::ofstream("{tmp_path}/watched", std::ios::app) << words[i] << '\\n';
          }}
          benchmark::Initialize(&count, words);
          benchmark::RunSpecifiedBenchmarks();
        }}""").replace("{ benchmark::ClobberMemory(); }", "{ benchmark::DoNotOptimize(lock); }")
    assert reached_in(tmp_path, source, FAILED, recent_library)[1] == {7, 37}
    lengths = [word.split("=")[1] for word in (tmp_path / "watched").read_text().split() if "_min_time=" in word]
    assert lengths[0] == "0.001s" and "0.001s" not in lengths[1:] and any(word.endswith("x") for word in lengths)


def test_code_that_is_made_for_some_cases_and_freed_before_the_end_is_seen(tmp_path):
    source = "#include <sys/mman.h>\n" + MANY.replace("  const char* lock =", """
      static void* code = mmap(nullptr, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      static int at_exit = std::atexit([] { munmap(code, 4096); });
      const char* lock =""").replace("DenseRange(0, 59)", "DenseRange(6, 8)")
    project = google_benchmark_project(tmp_path, source, "METRICS cost")
    project.write("cases.cpp", source.replace("return 100", "return 200"))
    project.configure()
    project.ctest(status=FAILED)
    assert "as a JIT compiler does" in project.notes()
    assert not [row for row in project.results()["comparisons"] if BRIEF in row["notes"]]


UNUSED = "int unused(int i) { return i * 3; }"


def edited(tmp_path, old, new, *lines):
    project = Project(tmp_path)
    project.write("main.c", old)
    project.cmake(APP, *(lines or [benchmark()]))
    project.commit()
    project.write("main.c", new)
    return project


@pytest.mark.parametrize("flags, handler, reason", [
    ("-s", "", "app is stripped"),
    ("-static", "", "it is static"),
    ("", "void* signal(int, void*); __attribute__((constructor)) void own(void) { signal(5, 0); }",
     "does not run with breakpoints"),
    ("", "void* mmap(void*, long, int, int, int, long);"
         "__attribute__((constructor)) void jit(void) { mmap(0, 4096, 7, 0x22, -1, 0); }", "as a JIT compiler does"),
])
def test_what_cannot_be_accounted_for_counts_as_changed(tmp_path, flags, handler, reason):
    old = score_program("(on ? unused(1) : 100)", f"volatile int on; __attribute__((noipa)) {UNUSED} {handler}")
    project = edited(tmp_path, old, old.replace("* 3", "* 5"))
    project.configure(f"-DCMAKE_EXE_LINKER_FLAGS={flags}")
    project.ctest()
    (row,) = [row for row in project.results()["comparisons"] if row["gated"]]
    assert reason in project.notes() and BRIEF not in row["notes"] and row["rounds"] >= 5


def test_a_change_that_a_library_calls_at_exit_is_seen(tmp_path):
    old = score_program("(hook = last, 100)", "extern int (*hook)(void); int last(void) { return 1; }")
    project = edited(tmp_path, old, old.replace("return 1;", "return 2;"), "add_library(own SHARED own.c)",
                     "target_link_libraries(app own)", benchmark())
    project.write("own.c", "int (*hook)(void); __attribute__((destructor)) static void end(void) { hook(); }")
    project.git("add", "own.c")
    project.git("commit", "-m", "Add the library")
    project.configure()
    project.ctest()
    (row,) = [row for row in project.results()["comparisons"] if row["gated"]]
    assert "breakpoints" not in project.notes() and row["verdict"] == "unchanged"


def test_a_look_that_surprises_is_followed_up(tmp_path):
    """The program's cost follows from its own path, which no comparison of the programs can see."""
    cost = """char* strstr(const char*, const char*); unsigned long getauxval(unsigned long);
              int cost(void) { return strstr((char*)getauxval(31), "variants") ? 100 : 300; }"""
    project = edited(tmp_path, score_program("cost()", cost), score_program("cost()", UNUSED + cost))
    project.configure()
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 300)}


def test_an_exact_gate_is_measured_although_no_case_meets_the_change(tmp_path):
    filling = 'void unused(void) { __asm__(".zero 20000, 0x90"); }'
    project = edited(tmp_path, score_program(100), score_program(100, filling),
                     benchmark(keywords="METRICS score code-size"))
    project.configure()
    project.ctest(status=FAILED)
    assert project.verdicts("metric") == {"score": "unchanged", "code-size": "regressed"}


def test_a_case_that_the_machine_supports_on_neither_side_is_skipped(tmp_path):
    source = """#include <benchmark/benchmark.h>
        void wide(benchmark::State& state) { state.SkipWithError("CPU does not support avx9"); }
        void newly(benchmark::State& state) { state.SkipWithError("this CPU does not support the old format"); }
        void lost(benchmark::State& state) { state.SkipWithError("unsupported input format"); }
        BENCHMARK(wide); BENCHMARK(newly); BENCHMARK(lost);
        BENCHMARK_MAIN();"""
    project = google_benchmark_project(tmp_path, source)
    project.write("cases.cpp", source.replace("old format", "new format"))
    project.configure()
    project.ctest(status=FAILED)
    assert project.verdicts("case") == {"wide": "skipped", "newly": "error", "lost": "error"}
