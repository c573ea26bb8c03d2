"""What the modules do for macOS and Windows, as far as Linux can show it."""

import json
import shutil

from driver import run
from project import APP, Project, benchmark, prefix, score_program, scored_project


def test_msvc_gets_its_own_spelling_of_a_variants_flags(tmp_path):
    compiler = tmp_path / "clang-cl"
    compiler.symlink_to(shutil.which("clang"))
    project = Project(tmp_path)
    project.write("main.c", "int main(void) { return 0; }\n")
    project.cmake(APP, "tandem_add_variant(slow FLAGS -O0 -DOWN LINK_FLAGS /entry:main)",
                  benchmark(keywords="COMPARE slow current"))
    project.write("windows.cmake", f"""set(CMAKE_SYSTEM_NAME Windows)
        set(CMAKE_C_COMPILER {compiler})
        set(CMAKE_LINKER {shutil.which("lld-link")} CACHE FILEPATH "")
        set(CMAKE_C_COMPILER_WORKS ON)""")
    project.commit()
    project.configure("--toolchain", project.source / "windows.cmake", f"-DTandem_DIR={prefix()}/share/cmake/Tandem",
                      "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    project.ctest(status=None)  # nothing here can link or run the program
    [commands] = (project.build / "tandem").rglob("builds/**/compile_commands.json")
    [words] = [entry["command"].split() for entry in json.loads(commands.read_text())]
    assert words.index("/Od") > words.index("/O2") and "-DOWN" in words
    assert [word for word in words if word == "-O0" or "prefix-map" in word] == []
    [link] = [line for line in commands.with_name("build.ninja").read_text().splitlines() if "/entry:main" in line]
    assert "-DOWN" not in link


def test_ps_tells_which_tests_were_asked_for_where_there_is_no_proc(tmp_path):
    moved = shutil.copytree(prefix(), tmp_path / "moved")
    script = moved / "share/cmake/Tandem/scripts/Requests.cmake"
    script.write_text(script.read_text().replace("/proc/self", "/no/proc/self"))
    project = scored_project(tmp_path, "set(TANDEM_ON_REQUEST ON)", benchmark())
    project.write("main.c", score_program(101))
    project.configure(f"-DCMAKE_PREFIX_PATH={moved}")
    assert "bench.app" not in run("ctest", "--test-dir", project.build, "-N").stdout
    project.ctest()
    assert project.scores() == {"app": (100, 101)}


def test_old_runs_go_but_one_that_may_be_running_stays(tmp_path):
    project = scored_project(tmp_path)
    project.configure()
    runs = project.build / "tandem" / "runs"
    (runs / "long").mkdir(parents=True)
    (runs / "long" / "unfinished").write_text("")
    for _ in range(6):
        project.ctest()
    assert (runs / "long").exists() and len(list(runs.iterdir())) == 5
