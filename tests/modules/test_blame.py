"""A failing gate names the project's changed functions and lines, in every report."""

import json

import pytest
from driver import tandem
from metrics import needs_valgrind
from project import APP, FAILED, Project, benchmark

EXPLAIN = {"TANDEM_EXPLAIN": "120"}

STORE = """#include <stdlib.h>
#include <string.h>

enum { copies = 1 };

static int never_run(int number) {
  return number + 1;
}

int (*elsewhere)(int) = never_run;

int search(int size)
{
  int sum = 0;
  for (int copy = 0; copy < copies; ++copy) {
    char* volatile bytes = malloc(size);
    memset(bytes, 1, size);
    sum += bytes[7];
    free(bytes);
  }
  return sum;
}
"""

MAIN = """#include <stdio.h>
int search(int);
int main(void) { int sum = 0; for (int i = 0; i < 100; ++i) sum += search(9000); printf("score %d\\n", sum); }
"""

NAME = "lib, 100%/störe.c"


def store(tmp_path, old, new, flags=""):
    project = Project(tmp_path)
    project.write("main.c", MAIN)
    project.write(NAME, STORE)
    project.cmake(APP, f'target_sources(app PRIVATE "{NAME}")', benchmark())
    project.commit()
    project.write(NAME, STORE.replace(old, new).replace("number + 1", "number + 2"))
    project.configure(f"-DCMAKE_C_FLAGS={flags}")
    return project


def report(project, name):
    return tandem("report", project.build / "tandem/results.json", "--format", name, "--exit-zero").stdout


@needs_valgrind
@pytest.mark.parametrize("flags", ["", "-g"])
def test_library_time_goes_to_the_changed_function_and_its_lines(tmp_path, flags):
    project = store(tmp_path, "copy < copies", "copy < 9 * copies", flags)
    index = (project.source / ".git/index").read_bytes()
    shown = project.ctest(status=FAILED, env=EXPLAIN | {"GITHUB_ACTIONS": "true"}).stdout
    assert (project.source / ".git/index").read_bytes() == index
    (row,) = [row for row in project.results()["comparisons"] if row["gated"]]
    guilty = row["functions"][0]
    assert (guilty["function"], guilty["changed"]) == ("search", True)
    assert guilty["changed_lines"] == [{"file": NAME, "first": 15, "last": 15}]
    assert guilty["new_instructions"] > 7 * guilty["old_instructions"] > 100 * 300
    assert not {"malloc", "free", "_int_free"} & {each["function"] for each in row["functions"]}
    assert "in instructions for the whole program" in shown and "per iteration" not in shown

    for text in (shown, report(project, "junit"), report(project, "markdown")):
        assert f"search  changed at {NAME}:15" in text
    assert "re.c:15" in report(project, "html")
    annotation = report(project, "github-annotations")
    assert annotation.startswith("::error file=lib%2C 100%25/störe.c,line=15,endLine=15,title=")
    assert annotation.count("\n") == 1 and "+800.0%25" in annotation and annotation in shown
    (entry,) = json.loads(report(project, "gitlab-code-quality"))
    assert entry["location"] == {"path": NAME, "lines": {"begin": 15, "end": 15}}
    assert set(entry) == {"description", "check_name", "fingerprint", "severity", "location"}


def test_a_constant_is_blamed_and_an_edit_that_the_case_never_runs_is_not(tmp_path):
    project = store(tmp_path, "copies = 1", "copies = 3")
    assert f"search  changed, perhaps at {NAME}:4" in project.ctest(status=FAILED, env=EXPLAIN).stdout
    assert "perhaps" in report(project, "github-annotations")
    (row,) = [row for row in project.results()["comparisons"] if row["gated"]]
    assert [each["changed_lines"] for each in row["functions"] if each["changed"]] == [
        [{"file": NAME, "first": 4, "last": 4}]]


CATCH2 = """#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
extern "C" int steady(), slowed();
TEST_CASE("a") { BENCHMARK("before") { return steady(); }; }
TEST_CASE("b") { BENCHMARK("slowed") { return slowed(); }; }
"""

NANOBENCH = """#include <cstdio>
extern "C" int steady(), slowed();
void row(const char* name, int value) {
  std::printf("| %19d.00 | %19d.00 |    0.0%% |      0.01 | `%s`\\n", value, 1000000000 / value, name);
  std::fflush(stdout);
}
int main() {
  std::puts("|               ns/op |                op/s |    err% |     total | benchmark");
  std::puts("|--------------------:|--------------------:|--------:|----------:|:----------");
  row("before", steady());
  row("slowed", slowed());
}
"""

SPINS = """static int spin(int count) { for (volatile int i = 0; i < count; ++i) {} return count; }
int steady(void) { return spin(500); }
int slowed(void) {
  return spin(600);
}
"""


@pytest.mark.parametrize("harness, source", [("catch2", CATCH2), ("nanobench", NANOBENCH)], ids=["catch2", "nanobench"])
def test_a_harness_that_cannot_be_profiled_gets_its_changed_functions(tmp_path, harness, source):
    project = Project(tmp_path)
    cases = tmp_path / "cases.o"
    project.run("c++", "-c", project.write("cases.cpp", source), "-o", cases)
    project.write("main.c", SPINS)
    project.cmake(APP, f"target_link_libraries(app {cases} stdc++ m)",
                  f"tandem_add_benchmark(app TARGET app HARNESS {harness} THRESHOLD 200%)")
    project.commit()
    project.write("main.c", SPINS.replace("600", "60000"))
    project.configure()
    shown = project.ctest(status=FAILED, env=EXPLAIN).stdout
    before, slowed = [row for row in project.results()["comparisons"] if row["gated"]]
    assert "runs no changed code" in before["notes"][0]
    assert [each["function"] for each in slowed["functions"]] == ["slowed"]
    assert "changed functions that the case runs:\n      slowed  changed at main.c:4" in shown
