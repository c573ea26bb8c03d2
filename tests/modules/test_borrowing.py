"""A new baseline takes objects from the last one, and still equals a clean build."""

import os
import shutil

import pytest
from driver import script
from project import Project, benchmark, score_program

FILES = {
    "main.c": score_program("one() + two()", "int one(void), two(void);"),
    "one.c": '#include "lib/value.h"\n#include "made.h"\n#if __has_include(<lib/extra.h>)\n#define EXTRA 5\n#endif\n'
             "#ifndef EXTRA\n#define EXTRA 0\n#endif\nint one(void) { return VALUE + MADE + EXTRA; }",
    "two.c": "int two(void) { return 1; }",
    "blob.c": '__asm__(".data\\n.incbin \\"blob\\"\\n");',
    "first/blob": "1", "first/lib/other.h": "", "second/lib/value.h": "#define VALUE 100\n",
    "made.txt": "#define MADE 0\n",
    "options.cmake": "",
}
CMAKE = [
    "add_executable(app main.c one.c two.c blob.c made.h)", "include(options.cmake)",
    "target_include_directories(app PRIVATE first second ${CMAKE_BINARY_DIR})",
    "add_custom_command(OUTPUT made.h COMMAND cp ${CMAKE_SOURCE_DIR}/made.txt made.h)", benchmark(),
]
CHANGES = {
    "source": ("two.c", "int two(void) { return 2; }", {"two.c"}),
    "header": ("second/lib/value.h", "#define VALUE 101\n", {"one.c"}),
    "shadowing header": ("first/lib/value.h", "#define VALUE 102\n", {"one.c"}),
    "probed header": ("first/lib/extra.h", "", {"one.c"}),
    "undeclared input": ("made.txt", "#define MADE 3\n", {"one.c"}),
    "included bytes": ("first/blob", "2", set()),
    "flag": ("options.cmake", "set_source_files_properties(one.c PROPERTIES COMPILE_DEFINITIONS EXTRA=9)", {"one.c"}),
}


class Counted(Project):
    """Logs the files that are compiled for baselines."""

    def __init__(self, folder, generator):
        super().__init__(folder, "a project")
        self.log = folder / "compiled"
        for name, text in FILES.items():
            self.write(name, text)
        self.cmake(*CMAKE)
        self.commit()
        spy = script(folder / "spy", f'#!/bin/sh\nfor last; do :; done\n'
                     f'case " $* " in *" -c "*) echo "$last" >>"{self.log}";; esac\nexec "$@"\n')
        self.configure(f"-DCMAKE_C_COMPILER_LAUNCHER={spy}", generator=generator)

    def baseline_at_head(self):
        """The program's bytes, and the names of the files that were compiled for it."""
        self.log.write_text("")
        self.ctest(env={"TANDEM_BASELINE": "HEAD"})
        compiled = {line.rsplit("/", 1)[1] for line in self.log.read_text().splitlines() if "/variants/" in line}
        newest = max(self.build.glob("tandem/variants/builds/**/app"), key=lambda path: path.stat().st_mtime_ns)
        return newest.read_bytes(), compiled


@pytest.mark.parametrize("generator, changes", [("Ninja", list(CHANGES)), ("Unix Makefiles", ["source", "header"])])
def test_only_what_may_differ_is_compiled(tmp_path, generator, changes):
    project = Counted(tmp_path, generator)
    assert project.baseline_at_head()[1] == {"main.c", "one.c", "two.c", "blob.c"}
    for change in changes:
        name, text, expected = CHANGES[change]
        project.write(name, text)
        project.commit()
        program, compiled = project.baseline_at_head()
        assert compiled == expected | {"blob.c"}, change
        shutil.rmtree(project.build / "tandem" / "variants")
        assert project.baseline_at_head()[0] == program, change


def test_a_header_outside_the_project_counts_whatever_its_time(tmp_path):
    project = Counted(tmp_path, "Ninja")
    (tmp_path / "outside" / "lib").mkdir(parents=True)
    project.write("options.cmake", f"target_include_directories(app SYSTEM PRIVATE {tmp_path}/outside)")
    project.commit()
    project.baseline_at_head()
    header = tmp_path / "outside" / "lib" / "extra.h"
    header.write_text("")
    os.utime(header, (0, 0))
    project.commit()
    assert project.baseline_at_head()[1] == {"one.c", "blob.c"}


def test_a_damaged_object_is_not_the_commits_fault(tmp_path):
    project = Counted(tmp_path, "Ninja")
    project.baseline_at_head()
    next(project.build.glob("tandem/variants/**/one.c.o")).write_text("damaged")
    project.commit()
    assert "one.c" in project.baseline_at_head()[1]
