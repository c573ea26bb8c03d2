"""A program whose block counts follow from its loop bounds, and the dumps that real compilers make of it."""

from driver import run

SOURCE = """\
volatile unsigned out;
volatile unsigned pages = 40, words = 700;
namespace text {
struct Tally {
  __attribute__((noinline)) void operator()(unsigned word) const {
    if (word % 4 == 0) {
      out = word;
      out = 1;
    } else {
      out = out + 3;
    }
  }
};
}
__attribute__((noinline)) static void scan(unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    text::Tally()(i);
  }
}
__attribute__((noinline)) void unused() { out = 7; }
int main(int argc, char**) {
  for (unsigned page = 0; page < pages; ++page) {
    scan(words);
  }
  if (argc > 9) unused();
}
"""

TALLY = "text::Tally::operator()"
# As (count, function, line), for the blocks that ran 1000 times or more.
AFTER = {(28000, "scan", 17), (28000, TALLY, 6), (21000, TALLY, 10), (7000, TALLY, 7)}
BEFORE = AFTER | {(28040, "scan", 16), (28000, TALLY, 12)}

GCC_FLAGS = ["-fdump-ipa-profile-blocks-details-lineno", "-fdump-tree-optimized-blocks-details-lineno"]
CLANG_FLAGS = ["-gline-tables-only", "-fno-discard-value-names", "-mllvm", "-pgo-view-raw-counts=text",
               "-mllvm",
               "-print-after=pgo-instr-use", "-fsave-optimization-record",
               "-foptimization-record-passes=asm-printer"]


def dump(folder, compiler, flags, profiled=True):
    """Trains the program in the folder, and compiles it again with the flags."""
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "words.cpp"
    source.write_text(SOURCE)
    compile_it = [compiler, "-O2", "-c", source]
    use = "-fprofile-use"
    if profiled:
        run(*compile_it, "-fprofile-generate", cwd=folder)
        run(compiler, "-fprofile-generate", "words.o", cwd=folder)
        run("./a.out", cwd=folder, env={"LLVM_PROFILE_FILE": "raw"})
    if compiler == "clang++":
        run("llvm-profdata", "merge", "-o", "words.profdata", "raw", cwd=folder)
        use += "=words.profdata"
    printed = run(*compile_it, use, *flags, cwd=folder).stderr
    if compiler == "clang++":
        (folder / "words.profile").write_text(printed)
    return folder
