"""tandem hot-blocks, on what the real compilers dump and on the forms of old ones."""

import random
import shutil

import pytest
from driver import load, tandem
from hot_program import AFTER, BEFORE, CLANG_FLAGS, GCC_FLAGS, TALLY, dump

GCC4 = """\
;; Function copy_parts (_Z10copy_partsv)

copy_parts (struct Part * part)
{
  # BLOCK 2 freq:10000 count:5000000000, starting at line 40
  # PRED: ENTRY [100.0%]  count:9999999999 (fallthru,exec)
  [parts.cc : 40:3] # DEBUG size => 0
  [parts.cc : 41:12] size_2 = [parts.cc : 41] part_1(D)->size;
  # SUCC: 7 [39.0%]  count:9999999999 (true,exec)
# BLOCK 7 freq:3901 count:60342, starting at line 92
# PRED: 2 [39.0%]  count:60342 (true,exec) 6 [61.0%]  count:94325
(false,exec)
  [parts.cc : 92:28] part_1(D)->size = 0;
# SUCC: 8 [100.0%]  count:60342 (fallthru,exec)
# BLOCK 8 freq:10 count:1000, starting at line 95
# SUCC: EXIT [100.0%]  count:1000
# BLOCK 9 freq:10 count:999, starting at line 97
  [parts.cc : 97:1] return;
# BLOCK 10 freq:9000
  [parts.cc : 99:1] return;
}
"""


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    # The long path makes Clang wrap a line, and the rest has what each format uses as punctuation.
    top = tmp_path_factory.mktemp("dumps") / ("it's [a], b:1 é" + "x" * 60)
    return {"gcc": dump(top / "gcc", "g++", GCC_FLAGS), "clang": dump(top / "clang", "clang++", CLANG_FLAGS)}


def summarise(data, out, cutoff=1000, **options):
    return tandem("hot-blocks", "--data-dir", data, "--cutoff", cutoff, "--output-dir", out, **options)


def blocks(out, stage):
    return [(b["count"], b["function"], b["line"]) for b in load(out / "hot_blocks.json")[stage]]


def folder_with(tmp_path, name, content):
    (tmp_path / "data").mkdir(exist_ok=True)
    (tmp_path / "data" / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / "data"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_counts_before_optimisation_are_exact(trees, tmp_path, compiler):
    done = summarise(trees[compiler], tmp_path)
    assert sorted(blocks(tmp_path, "pre_optimized")) == sorted(BEFORE)
    for stage in "pre_optimized", "optimized":
        files = {b["file"] for b in load(tmp_path / "hot_blocks.json")[stage]} - {None}
        assert {trees[compiler] / name for name in files} == {trees[compiler] / "words.cpp"}
    assert "for (unsigned i = 0; i < count; ++i) {" in done.stdout


def test_gcc_counts_after_optimisation_are_exact(trees, tmp_path):
    summarise(trees["gcc"], tmp_path)
    found = [(count, name.removesuffix(".isra"), line) for count, name, line in blocks(tmp_path, "optimized")]
    assert sorted(found) == sorted(AFTER)
    assert "estimated" not in (tmp_path / "optimized.txt").read_text()


def test_clang_counts_after_optimisation_are_marked(trees, tmp_path):
    summarise(trees["clang"], tmp_path)
    lines = (tmp_path / "optimized.txt").read_text().splitlines()
    assert lines and all(line.endswith("(estimated)") for line in lines)
    assert (28000, TALLY, 6) in blocks(tmp_path, "optimized")


def test_clang_blocks_have_locations_with_full_debug_information(tmp_path):
    summarise(dump(tmp_path / "data", "clang++", [*CLANG_FLAGS, "-g"]), tmp_path)
    assert (28000, TALLY, 6) in blocks(tmp_path, "optimized")


def test_clang_counts_and_ir_in_separate_files_or_many_modules_in_one(trees, tmp_path):
    printed = (trees["clang"] / "words.profile").read_text().replace("\n", " \r\n")
    counts, banner, ir = printed.partition("*** IR Dump")
    folder_with(tmp_path, "a.raw-counts.txt", counts)
    folder_with(tmp_path, "a.pre.ll", banner + ir)
    summarise(folder_with(tmp_path, "build.profile", f"[1/2] Building\n{printed}[2/2] Building\n{printed}"),
              tmp_path)
    assert sorted(blocks(tmp_path, "pre_optimized")) == sorted(3 * list(BEFORE))


def test_one_order_across_files_and_the_data_is_left_alone(trees, tmp_path):
    top = trees["gcc"].parent
    before = {path: path.stat().st_mtime_ns for path in [top, *top.rglob("*")]}
    tandem("hot-blocks", f"--data_dir={top}", "--cutoff=1", f"--output_dir={tmp_path}/new")
    lines = (tmp_path / "new" / "pre_optimized.txt").read_text().splitlines()
    counts = [int(line.split(":")[0]) for line in lines]
    assert counts == sorted(counts, reverse=True)
    assert [line.split(": ")[1].split("/")[0] for line in lines[:2]] == ["clang", "gcc"]
    assert before == {path: path.stat().st_mtime_ns for path in [top, *top.rglob("*")]}


def test_a_function_that_never_ran_is_not_listed_for_its_guess(trees, tmp_path):
    summarise(trees["gcc"], tmp_path, cutoff=0)
    found = blocks(tmp_path, "pre_optimized") + blocks(tmp_path, "optimized")
    assert "unused" not in {function for _, function, _ in found}
    assert (0, "main", 25) in found


@pytest.mark.parametrize("encoding,ending", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_gcc4_form(tmp_path, encoding, ending):
    summarise(folder_with(tmp_path, "parts.cc.143t.optimized", GCC4.replace("\n", ending).encode(encoding)),
              tmp_path)
    assert (tmp_path / "optimized.txt").read_text().splitlines() == [
        "5000000000: parts.cc.143t.optimized: copy_parts: bb 2: parts.cc:41: size_2 = part_1(D)->size;",
        "60342: parts.cc.143t.optimized: copy_parts: bb 7: parts.cc:92: part_1(D)->size = 0;",
        "1000: parts.cc.143t.optimized: copy_parts: bb 8: ?:95: "]
    assert (tmp_path / "pre_optimized.txt").read_text() == ""


def test_newest_gcc_form_and_every_quality(tmp_path):
    qualities = ["precise", "adjusted", "guessed", "estimated locally",
                 "estimated locally, globally 0 adjusted"]
    body = "".join(f";;   basic block {n}, loop depth 1, count {2**64 - 1 - n} "
                   f"({quality}, freq 3.0000), maybe hot\n"
                   f"  # i_1 = PHI <[a.c:1:1] 0(2)>\n  [0:0] x = 1;\n  [a.c:{n}:5 discrim 1] y = 2;\n"
                   for n, quality in enumerate(qualities, 2))
    summarise(folder_with(tmp_path, "a.c.273t.optimized", f"struct S * f (int n)\n{{\n{body}}}\n"), tmp_path)
    assert blocks(tmp_path, "optimized") == [(2**64 - 3, "f", 2), (2**64 - 4, "f", 3)]


def test_a_cutoff_above_everything_names_the_hottest_count(trees, tmp_path):
    assert "the hottest has the count 28040" in summarise(trees["gcc"], tmp_path, cutoff=10**12).stdout
    assert (tmp_path / "pre_optimized.txt").read_text() == ""


@pytest.mark.parametrize("flags,profiled,advice", [
    ([], True, GCC_FLAGS[0]),
    (["-fdump-tree-optimized-blocks-lineno"], True,
     "hold no counts: compile with -fprofile-use and " + GCC_FLAGS[1]),
    (GCC_FLAGS, False, "only the compiler's guesses")])
def test_missing_flags_are_named(tmp_path, flags, profiled, advice):
    done = summarise(dump(tmp_path / "data", "g++", flags, profiled), tmp_path / "out", cutoff=0, status=3)
    assert advice in done.stderr
    assert not (tmp_path / "out").exists()


def test_dumps_of_cmakes_compiler_check_are_ignored(trees, tmp_path):
    shutil.copytree(trees["gcc"], tmp_path / "data" / "CompilerIdCXX")
    assert "no dumps" in summarise(tmp_path / "data", tmp_path, status=3).stderr


def test_bad_input(tmp_path):
    assert "not a folder" in summarise(tmp_path / "missing", tmp_path, status=2).stderr
    assert "--cutoff" in summarise(tmp_path, tmp_path, cutoff="1e3x", status=2).stderr
    data = folder_with(tmp_path, "a.profile", f"# BLOCK 1 count:{2**64}\n")
    assert "a.profile:1: the count does not fit in 64 bits" in summarise(data, tmp_path, status=3).stderr


def test_damaged_dumps_still_give_sorted_well_formed_summaries(trees, tmp_path):
    chance = random.Random(1)
    dumps = [path for path in sorted(trees["gcc"].parent.glob("*/*"))
             if path.suffix in (".profile", ".optimized", ".yaml")]
    for number in range(200):
        original = chance.choice(dumps)
        lines = original.read_bytes().splitlines()
        for index in chance.sample(range(len(lines)), len(lines) // 8):
            line = lines[index]
            lines[index] = line[:chance.randint(0, len(line))] + chance.choice([b"", b"[", b'"', b"\\",
                                                                                b"\xff", b"("])
        data = folder_with(tmp_path, f"{number}.{original.name}", b"\n".join(lines))
    summarise(data, tmp_path, cutoff=0)
    for stage in "pre_optimized", "optimized":
        counts = [int(line.split(":")[0]) for line in (tmp_path / f"{stage}.txt").read_text().splitlines()]
        assert counts and counts == sorted(counts, reverse=True) == [block[0]
                                                                     for block in blocks(tmp_path, stage)]
