"""file-size and code-size."""

import shutil

import pytest
from driver import line, run, script, tandem
from metrics import Compared, compiled


def writes(size, file="out.bin"):
    return line("sh", "-c", f"head -c {size} /dev/zero >>{file}")


def test_file_size_is_exact_and_never_includes_an_earlier_run(tmp_path):
    row = Compared(tmp_path, "--file-size", "out.bin", "--metric", "file-size=1%", writes(1000), writes(1020),
                   status=1).row("file-size")
    assert (row["old_value"], row["new_value"], row["rounds"]) == (1000, 1020, 2)
    assert row["interval"] == pytest.approx([0.02, 0.02])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.bin", "results.json"]


def test_the_file_is_looked_for_in_the_working_directory(tmp_path):
    (tmp_path / "a b").mkdir()
    done = Compared(tmp_path, "--directory", "a b", "--file-size", "out.bin", "--rounds", 2, writes(10),
                    writes(30))
    assert done.row("file-size")["new_value"] == 30 and not done.row("file-size")["gated"]


def test_the_other_sides_file_does_not_count(tmp_path):
    done = Compared(tmp_path, "--file-size", "out.bin", "--metric", "file-size", writes(1000), "true",
                    status=3)
    assert "new did not write the file out.bin" in done.text


def test_an_input_named_by_mistake_survives(tmp_path):
    (tmp_path / "input").write_text("precious")
    done = Compared(tmp_path, "--file-size", "input", "--rounds", 2, "cat input", "cat input")
    assert (tmp_path / "input").read_text() == "precious"
    assert not done.rows("file-size") and sum("file-size not measured" in note for note in done.notes) == 1


def test_a_gate_on_file_size_needs_a_file():
    assert "--file-size" in tandem("compare", "--metric", "file-size", "true", "true", status=2).stderr


def test_code_size_is_the_text_column_of_size(tmp_path):
    small, large = compiled("work", "gcc", "work.c", "-g"), compiled("large", "gcc", "work.c", "-DTABLE=5000")
    row = Compared(tmp_path, "--metric", "code-size", small, large, status=1).row("code-size")
    text = [int(entry.split()[0]) for entry in run("size", small, large).stdout.splitlines()[1:]]
    assert [row["old_value"], row["new_value"]] == pytest.approx(text)


def test_debug_information_and_a_shared_runtime_are_not_code(tmp_path):
    program = compiled("work", "gcc", "work.c", "-g")
    run("strip", program, "-o", tmp_path / "stripped")
    runtime = shutil.which("env")
    row = Compared(tmp_path, "--metric", "code-size=0%", line(runtime, program),
                   line(runtime, "./stripped")).row("code-size")
    assert row["change"] == 0 and row["old_value"] == int(run("size", program).stdout.split()[6])


def test_a_script_has_no_code_size(tmp_path):
    program = script(tmp_path / "script", "#!/bin/sh\n")
    done = Compared(tmp_path, "--metric", "code-size", program, program, status=3)
    assert "not a compiled program" in done.text
