"""A small project for PGO tests. Its program calls `step` as often as its argument says."""

import shutil

from driver import load
from project import SCORE, Project

COMPILERS = ["gcc", "clang"]

MAIN = """\
int printf(const char*, ...), atoi(const char*), step(int);
void _exit(int), abort(void);
int main(int argc, char** argv) {
  int calls = atoi(argv[1]), sum = 0;
  for (int i = 0; i < calls; ++i) sum += step(i);
  printf("score %d\\n", calls);
  if (argc > 2 && argv[2][0] == 'x') _exit(0);
  if (argc > 2 && argv[2][0] == 'a') abort();
  return sum == -1;
}
"""

STEP = """\
volatile int out;
__attribute__((noinline)) static void rare(int i) { out = i; }
void (*volatile indirect)(int) = rare;
int step(int i) {
  if (i % 10 == 0) indirect(i);
  return out & 1;
}
int unused(int i) { return out + i; }
"""

STALE_STEP = STEP.replace("  return out & 1;", "  while (out == -5) out = i;\n  return out & 1;")


def sample(folder, *lines, name="project"):
    """The program `app`, the trainers a (1000 calls) and b (20), and the lines."""
    project = Project(folder, name)
    project.write("main.c", MAIN)
    project.write("step.c", STEP)
    declare(project, *lines)
    return project


def declare(project, *lines):
    project.cmake("add_executable(app main.c step.c)",
                  f"tandem_add_benchmark(a TARGET app OPT_IN {SCORE} ARGS 1000)",
                  f"tandem_add_benchmark(b TARGET app OPT_IN {SCORE} ARGS 20)", *lines)


def configure(project, compiler, *arguments, **options):
    return project.configure(f"-DCMAKE_C_COMPILER={compiler}", *arguments, **options)


def home(project, name="fast"):
    return project.build / "tandem" / "pgo" / name


def profile(folder, compiler, name="fast"):
    return folder / (f"{name}.profdata" if "clang" in compiler else f"{name}-profile")


def copy(source, destination):
    return shutil.copytree(source, destination) if source.is_dir() else shutil.copy(source, destination)


def contents(path):
    """The bytes of a file, or of every file in a folder."""
    return {file.name: file.read_bytes() for file in (path.iterdir() if path.is_dir() else [path])}


def calls(folder):
    """How often the profile says each function was entered, which is the count of its first block."""
    entries = [block for block in load(folder / "hot_blocks.json")["pre_optimized"]
               if block["block"] in ("bb 2", "entry")]
    return {block["function"]: block["count"] for block in entries}


def said(done):
    return done.stdout + done.stderr
