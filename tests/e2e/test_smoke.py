"""`tandem smoke`, against strict stand-ins for each generation of Swift's driver and against the example."""

import sys
from pathlib import Path

import pytest
from driver import SOURCE, by_case, load, run, script, tandem

PROGRAMS = str(Path(__file__).parent / "programs")
HEADER = "#,TEST,SAMPLES,MIN(us),MAX(us),MEAN(us),SD(us),MEDIAN(us)"


def build_directory(folder, generation, times, levels=("O",)):
    (folder / "bin").mkdir(parents=True)
    for level in levels:
        script(folder / "bin" / f"Benchmark_{level}",
               f"#!{sys.executable} -S\nimport sys\nsys.path.append({PROGRAMS!r})\n"
               f"import swift_driver\nswift_driver.main({generation!r}, {times!r})\n")
    return folder


def smoke(old, new, *options, status=0):
    saved = new / "results.json"
    tandem("smoke", *options, old, new, "--json", saved, status=status)
    return load(saved)


def verdicts(results):
    return {case: row["verdict"] for case, row in by_case(results).items()}


def minima(table):
    header, *rows = table.read_text(encoding="utf-8").splitlines()
    cells = [row.split(",") for row in rows]
    assert header == HEADER
    assert all(len(row) == 8 and all(cell.isdigit() for cell in row[:1] + row[2:]) for row in cells)
    return {row[1]: int(row[3]) for row in cells}


def calls(folder, level="O"):
    return [call.split("\t") for call in (folder / f"bin/Benchmark_{level}.calls").read_text().splitlines()]


@pytest.mark.parametrize("generations", [("2016", "2017"), ("2018", "2018"), ("2018", "2022")])
def test_any_generations_are_joined_by_name(generations, tmp_path):
    before = {"Array.append.Int?": 100, "Flat.for-in": 200, "Gone": 5, "Same": 300, "Zero": 0}
    after = {"Added.as!": 7, "Array.append.Int?": 150, "Flat.for-in": 100, "Same": 300, "Zero": 0}
    old = build_directory(tmp_path / "old dir", generations[0], before)
    new = build_directory(tmp_path / "new dir", generations[1], after)
    assert verdicts(smoke(old, new, "-O", status=1)) == {
        "Array.append.Int?": "regressed", "Flat.for-in": "improved", "Same": "unchanged", "Zero": "unchanged",
        "Gone": "removed", "Added.as!": "added"}
    assert (minima(old / "result_O"), minima(new / "result_O")) == (before, after)
    for folder in (old, new):
        assert all(call[0].startswith(f"{folder}/lib/swift/linux:") for call in calls(folder))
        assert all("--list" in call or "--num-samples=3" in call for call in calls(folder))
    assert sum("Gone" in call for call in calls(old)) < sum("Same" in call for call in calls(old))


@pytest.mark.parametrize("dashes", ["-", "--"])
def test_the_flags_of_the_usual_script(dashes, tmp_path):
    levels = ("O", "Osize", "Onone")
    old = build_directory(tmp_path / "old", "2022", {"A": 100, "ObjC": None}, levels)
    new = build_directory(tmp_path / "new", "2022", {"A": 110, "ObjC": None}, levels)
    flags = f"{dashes}Osize {dashes}threshold 25 {dashes}num-samples 4 {dashes}verbose".split()
    assert verdicts(smoke(old, new, *flags)) == {"A": "unchanged", "ObjC": "skipped"}
    assert [table.name for table in new.glob("result_*")] == ["result_Osize"]
    assert "--num-samples=4" in calls(new, "Osize")[-1]


def test_a_missing_level_is_refused_before_anything_runs(tmp_path):
    old = build_directory(tmp_path / "old", "2018", {"A": 1}, ("O", "Osize", "Onone"))
    new = build_directory(tmp_path / "new", "2018", {"A": 1}, ("O", "Osize"))
    assert "new has no program bin/Benchmark_Onone" in tandem("smoke", old, new, status=2).stderr
    assert list(tmp_path.glob("*/bin/*.calls")) == []
    assert "two build directories" in tandem("smoke", old, status=2).stderr
    assert "-num-samples is '0'" in tandem("smoke", "-num-samples", "0", old, old, status=2).stderr


def test_a_broken_driver_is_never_green(tmp_path):
    old = build_directory(tmp_path / "old", "2018", {"A": 1})
    new = build_directory(tmp_path / "new", "2018", {"A": 1})
    script(new / "bin/Benchmark_O", "#!/bin/sh\necho nothing to see\n")
    assert "error" in verdicts(smoke(old, new, "-O", status=3)).values()


def test_the_example_at_all_three_levels(tmp_path):
    for name, slow in (("old", "OFF"), ("new", "ON")):
        run("cmake", "-S", SOURCE / "examples/swift-protocol", "-B", tmp_path / name, f"-DSLOW_SEARCH={slow}")
        run("cmake", "--build", tmp_path / name)
    results = smoke(tmp_path / "old", tmp_path / "new", "-threshold", "50", "--filter", "search", status=1)
    gates = [row for row in results["comparisons"] if row["gated"]]
    assert [(row["benchmark"], row["case"], row["verdict"]) for row in gates] == [
        (level, "Array.search", "regressed") for level in ("O", "Osize", "Onone")]
    for level in ("O", "Osize", "Onone"):
        old, new = (minima(tmp_path / name / f"result_{level}")["Array.search"] for name in ("old", "new"))
        assert new > old
