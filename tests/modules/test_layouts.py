"""A move between two commits is confirmed on programs that are linked in other ways."""

import pytest
from project import APP, FAILED, SCORE, Project, benchmark

# The score is a fifth higher if `hot` starts in the second half of a cache line, as a real time might be.
MAIN = """#include <stdio.h>
#include <unistd.h>
unsigned long where(void); int work(void);
int main(void) { printf("score %f\\n", work() * (where() % 64 < 32 ? 1 : 1.2) + getpid() % 7 * 0.01); }
"""


def hot_code(gap, work=100):
    """Unused code of `gap` bytes comes first. A section's alignment is 16 wherever the linker puts it."""
    return (f'__asm__(".text\\n.balign 16\\n.zero {gap}\\nhot: .zero 16\\n");\n'
            f'extern char hot[] __attribute__((visibility("hidden")));\n'
            f"unsigned long where(void) {{ return (unsigned long)hot; }}\nint work(void) {{ return {work}; }}\n")


def unlucky_project(tmp_path, *arguments, kind="STATIC", lines=(), keywords="", **options):
    """The working tree differs from HEAD only in unused code, and is a fifth slower or faster as built."""
    project = Project(tmp_path)
    project.write("main.c", MAIN)
    project.write("hot.c", hot_code(16))
    project.cmake(APP, f"add_library(hot {kind} hot.c)", "target_link_libraries(app hot)", *lines,
                  "set_target_properties(hot PROPERTIES VERSION 1.2 SOVERSION 1)", benchmark(keywords=keywords))
    project.commit()
    project.write("hot.c", hot_code(48))
    project.configure(*arguments, **options)
    return project


def only_row(project):
    (row,) = [row for row in project.results()["comparisons"] if row["gated"]]
    return row


@pytest.mark.parametrize("generator, linker, kind", [
    ("Ninja", "bfd", "STATIC"), ("Unix Makefiles", "gold", "SHARED"), ("Ninja", "lld", "SHARED"),
    ("Ninja Multi-Config", "mold", "STATIC")])
def test_code_that_only_moved_is_no_regression_and_a_real_one_stands(tmp_path, generator, linker, kind):
    before_map = {"bfd": " -Wl,-Map,", "gold": ",-Map=", "lld": ",-Map,", "mold": " -Xlinker -Map -Xlinker "}[linker]
    flags = f"-fuse-ld={linker} -Wl,--gc-sections{before_map}{tmp_path}/map"
    project = unlucky_project(tmp_path, f"-DCMAKE_EXE_LINKER_FLAGS={flags}", f"-DCMAKE_SHARED_LINKER_FLAGS={flags}",
                              kind=kind, generator=generator, keywords="THRESHOLD 10%")
    select = ("-L", "bench", "-C", "Release")
    assert "does not count" in project.ctest(*select).stdout
    row = only_row(project)
    assert row["as_built"]["verdict"] in ("regressed", "improved")
    assert row["verdict"] in ("unchanged", "inconclusive")
    assert "tandem_padding" not in (tmp_path / "map").read_text()

    project.write("hot.c", hot_code(48, work=300))
    project.ctest(*select, status=FAILED)
    row = only_row(project)
    assert row["as_built"]["verdict"] == "regressed" and row["rounds"] < 10


@pytest.mark.parametrize("lines, keywords, reason", [
    ((), "LAYOUTS OFF", None),
    (("add_custom_command(TARGET app POST_BUILD COMMAND sed -i s/score/Score/ $<TARGET_FILE:app>)",
      f"tandem_add_benchmark(other TARGET app {SCORE.replace('=score', '=Score')})"), "SKIP changed",
     "does not give the same program"),
    *[((f"target_link_options(app PRIVATE {option}${{CMAKE_SOURCE_DIR}}/extra.ld)",
        'file(WRITE extra.ld "SECTIONS { .extra : { *(.extra) } } INSERT AFTER .data")'), "", "linker script")
      for option in ("-T", "-Wl,--gc-sections,-T,")],
])
def test_without_layouts_the_verdict_as_built_stands(tmp_path, lines, keywords, reason):
    project = unlucky_project(tmp_path, lines=lines, keywords=keywords)
    project.ctest(status=None)
    (row,) = [row for row in project.results()["comparisons"] if row["gated"] and row["verdict"] != "skipped"]
    assert row["verdict"] in ("regressed", "improved") and row["as_built"] is None
    assert [reason in note for note in row["notes"] if "as built" in note] == [True] * (reason is not None)


def test_a_variant_with_other_flags_is_never_averaged(tmp_path):
    project = unlucky_project(tmp_path, lines=["tandem_add_variant(old AT_BASELINE FLAGS -DOTHER)"],
                              keywords="COMPARE old current")
    project.ctest(status=None)
    assert only_row(project)["verdict"] in ("regressed", "improved")
    assert only_row(project)["as_built"] is None


def test_a_relinked_program_finds_its_data_and_the_baselines_links_are_kept(tmp_path):
    project = unlucky_project(tmp_path, lines=["configure_file(main.c data COPYONLY)"], keywords="LAYOUTS 6")
    project.write("main.c", MAIN.replace("int main(void) {", """int main(int count, char** words) {
        char path[4096]; sprintf(path, "%.*s/data", (int)__builtin_strlen(words[0]) - 4, words[0]);
        if (access(path, R_OK)) return 1;"""))
    project.write("hot.c", hot_code(16))
    project.commit()
    project.write("hot.c", hot_code(48))
    times = []
    for _ in range(2):
        project.ctest()
        assert only_row(project)["rounds"] == 6
        kept = project.build.glob("tandem/variants/builds/*/*/tandem/layouts/*/*/*")
        times.append({path: path.stat().st_mtime_ns for path in kept})
    assert len(times[0]) == 6 and times[0] == times[1]


def test_the_same_program_is_linked_again_if_its_data_has_changed(tmp_path):
    project = unlucky_project(tmp_path, keywords="WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} ALL_CASES THRESHOLD 50%")
    project.write("main.c", MAIN.replace("int main(void) {", 'int main(void) { fgetc(fopen("data", "r"));'))
    project.write("data", "old")
    project.commit()
    for data, is_linked in [("old", False), ("new", True)]:
        project.write("data", data)
        project.ctest(env={"TANDEM_BASELINE": "HEAD"})
        assert any(project.build.glob("tandem/variants/builds/*/*/tandem/layouts/*/*/*")) == is_linked


@pytest.mark.parametrize("section", ["hot", "startup", "unlikely"])
def test_code_that_the_linker_gathers_ahead_of_the_rest_moves_too(tmp_path, section):
    def in_section(gap):
        return hot_code(gap).replace('(".text', f'(".pushsection .text.{section},\\"ax\\"').replace(
            '.zero 16\\n")', '.zero 16\\n.popsection")')

    project = unlucky_project(tmp_path, keywords="THRESHOLD 10%")
    project.write("hot.c", in_section(16))
    project.commit()
    project.write("hot.c", in_section(48))
    assert "does not count" in project.ctest().stdout
    assert only_row(project)["verdict"] in ("unchanged", "inconclusive")


def test_a_library_at_a_path_that_is_compiled_in_is_not_said_to_have_moved(tmp_path):
    project = unlucky_project(tmp_path, kind="SHARED",
                              lines=['target_compile_definitions(app PRIVATE "AT=\\"$<TARGET_FILE:hot>\\"")'])
    project.write("main.c", MAIN + "const char* plugin = AT;\n")
    project.write("hot.c", hot_code(16))
    project.commit()
    project.write("hot.c", hot_code(48))
    assert "has the full path of libhot" in project.ctest(status=None).stdout
    assert only_row(project)["as_built"] is None
