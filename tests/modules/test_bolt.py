"""tandem_add_pgo(... BOLT) with the real llvm-bolt."""

import re
import tarfile

import pytest
from driver import run
from pgo_project import MAIN, STEP, configure, declare, home, said, sample
from project import SCORE, Project

FAST = "tandem_add_pgo(fast TRAIN a b=3 BOLT)"

THROWER = """\
#include <stdexcept>
extern "C" int step(int i) {
  try {
    if (i % 100 == 7) throw std::runtime_error("rare");
  } catch (const std::exception&) {
    return 1;
  }
  return 0;
}
"""

DISPATCHER = """
__attribute__((noinline)) int dispatch(int n) {
  static void* const next[] = {&&add, &&flip, &&stop};
  int sum = 0;
  goto* next[n % 2];
add:  sum += n;  goto* next[--n > 0 ? n % 2 : 2];
flip: sum ^= 5;  goto* next[--n > 0 ? n % 2 : 2];
stop: return sum;
}
"""


def is_bolted(file):
    sections = run("readelf", "-SW", file).stdout
    return ".bolt.org.text" in sections and ".bolt.instr" not in sections


def assert_shipped(prefix):
    assert run(prefix / "bin" / "app", 300).stdout == "score 300\n"
    for file in prefix / "bin" / "app", prefix / "lib" / "libstep.so.1.2":
        assert is_bolted(file) and ".symtab" not in run("readelf", "-SW", file).stdout
        assert re.search(r"GNU_STACK.* RW +0", run("readelf", "-lW", file).stdout)


@pytest.mark.parametrize("compiler,cxx,generator", [("gcc", "g++", "Unix Makefiles"), ("clang", "clang++", "Ninja")])
def test_a_program_and_its_library_are_bolted_and_ship_stripped(tmp_path, compiler, cxx, generator):
    project = Project(tmp_path, "my project")
    project.write("main.c", MAIN.replace("int main(", DISPATCHER + "int main(").replace(
        "return sum == -1", "return sum + dispatch(calls) == -1"))
    project.write("step.cpp", THROWER)
    project.write("tool.c", "int main(void) { return 0; }\n")
    project.cmake("set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)", "add_library(step SHARED step.cpp)",
                  "set_target_properties(step PROPERTIES VERSION 1.2 SOVERSION 1)", "add_executable(app main.c)",
                  "add_executable(tool tool.c)", "target_link_libraries(app step -s)", "install(TARGETS app step)",
                  f"tandem_add_benchmark(a TARGET app OPT_IN {SCORE} ARGS 1000)",
                  f"tandem_add_benchmark(b TARGET app OPT_IN {SCORE} ARGS 20)",
                  "add_custom_command(TARGET app POST_BUILD COMMAND cp app staged)",
                  "install(PROGRAMS ${CMAKE_BINARY_DIR}/staged DESTINATION bin)", FAST, "include(CPack)",
                  languages="C CXX")
    configure(project, compiler, f"-DCMAKE_CXX_COMPILER={cxx}", f"-DCMAKE_INSTALL_PREFIX={tmp_path}/shipped",
              generator=generator)
    printed = project.make("fast-install").stdout
    for proof in printed, (home(project) / "fast.proof.txt").read_text():
        assert re.findall(r"BOLT: the profile covers [1-9]\d* of \d+ functions in (\S+)", proof) == [
            "app", "libstep.so.1.2"]
        assert "dispatch was left in place" in proof and "tool is left as PGO made it" in proof
    assert summed_calls(project) == 1000 + 3 * 20
    assert is_bolted(tmp_path / "shipped/bin/app") and is_bolted(tmp_path / "shipped/bin/staged")
    assert "training" not in project.make("fast").stdout

    tree = home(project) / "optimized"
    project.run("cmake", "--build", tree, "--target", "install/strip")
    assert_shipped(tmp_path / "shipped")
    project.run("cpack", "-G", "TGZ", "-D", "CPACK_STRIP_FILES=ON", cwd=tree)
    [archive] = tree.glob("*.tar.gz")
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path / "unpacked")
    assert_shipped(next((tmp_path / "unpacked").iterdir()))

    (tree / "app").unlink()
    project.run("cmake", "--build", tree, "--target", "install/strip")
    assert_shipped(tmp_path / "shipped")
    (tree / "app").write_bytes(b"changed")
    by_hand = project.run("cmake", "--build", tree, "--target", "install", status=None)
    assert by_hand.returncode != 0 and "fast-install" in said(by_hand)
    project.write("step.cpp", THROWER.replace("i % 100", "i % 50"))
    assert "training BOLT on a" in project.make("fast").stdout
    assert is_bolted(tree / "app") and is_bolted(tree / "libstep.so.1.2")


def summed_calls(project):
    """The calls from main to step, over all the places that unrolling has made."""
    counts = re.findall(r"^1 main \w+ 1 step\S* 0 0 (\d+)$", (home(project) / "fast-bolt/app.fdata").read_text(), re.M)
    return sum(map(int, counts))


def refusal(project, **options):
    done = project.make("fast", status=None, **options)
    assert done.returncode != 0, said(done)
    return said(done)


def test_a_bad_profile_is_an_error_and_nothing_half_done_stays(tmp_path):
    project = sample(tmp_path, FAST, "install(TARGETS app)")
    configure(project, "gcc", f"-DCMAKE_INSTALL_PREFIX={project.source}/shipped")
    assert "bolt-19" in refusal(project, env={"TANDEM_LLVM_BOLT": "false"})
    assert not (home(project) / "instrumented").exists()
    project.make("fast-install")
    app, counts = home(project) / "optimized/app", home(project) / "fast-bolt/app.fdata"
    good = counts.read_text()
    for text, message in [("", "is empty"), (good[:-6], "is damaged"), ("1 f 0 1 f 4 0 9\n", "is stale"),
                          ("1 step 1 1 step 3 0 900\n" + good, "is stale")]:
        counts.write_text(text)
        assert message in refusal(project)
        assert ".bolt" not in run("readelf", "-SW", app).stdout
    counts.write_text(good)
    assert "training" not in project.make("fast").stdout and is_bolted(app)
    counts.write_text("".join(line for line in good.splitlines(True) if "step" not in line))
    before = app.read_bytes()
    project.make("fast")
    project.run("cmake", "--install", home(project) / "optimized")
    assert before != app.read_bytes() == (project.source / "shipped/bin/app").read_bytes()
    counts.unlink()
    assert "training BOLT" in project.make("fast").stdout

    declare(project, FAST, "add_custom_command(TARGET app POST_BUILD COMMAND strip app)")
    assert "strip it when you install" in refusal(project)
    declare(project, FAST.replace(")", " LINK_FLAGS -static)"))
    assert "without -static" in refusal(project)
    declare(project, FAST.replace(")", " DEVICE ssh://board.invalid)"))
    assert "only on this machine" in refusal(project)
    declare(project, "tandem_add_pgo(fast PROFILE saved BOLT)")
    assert "add TRAIN" in " ".join(configure(project, "gcc", status=1).stderr.split())


def test_one_run_measures_each_step_of_the_ladder(tmp_path):
    """The program's score tells which step it is, by a macro and by where BOLT has put main."""
    project = sample(tmp_path, FAST.replace(")", " FLAGS -DPGO)"),
                     "tandem_add_benchmark(gain TARGET app COMPARE current fast HARNESS regex",
                     '  SCORES "score=score ([0-9.]+)" ARGS 1000)')
    project.write("main.c", MAIN.replace('printf("score %d\\n", calls)', 'printf("score %d\\n", 1000 - gain())')
                  .replace("int main(", "int gain(void);\nint main("))
    project.write("step.c", STEP + """
extern char etext;
int gain(void) {
#ifdef PGO
  return __builtin_return_address(0) > (void*)&etext ? 120 : 100;
#else
  return 0;
#endif
}
""")
    configure(project, "gcc")
    printed = project.ctest().stdout
    assert project.results()["benchmarks"][0]["ladder"] == ["current", "fast-without-bolt", "fast"]
    assert {(row["old"], row["new"]): row["new_value"] for row in project.results()["comparisons"] if row["gated"]} == {
        ("current", "fast-without-bolt"): pytest.approx(900), ("current", "fast"): pytest.approx(880),
        ("fast-without-bolt", "fast"): pytest.approx(880)}
    assert re.search(r"PGO \+ BOLT +fast +-12.0% \[.*\] gain +-2.2% \[.*\] gain +[\d.]+ KiB", printed)
    assert "Ship PGO + BOLT: it gains 12.0% over plain, and 2.2% over PGO alone." in printed
