"""Checked-in profiles, and every way in which a profile or a trainer can be bad."""

import shutil

import pytest
from driver import run, script
from pgo_project import (COMPILERS, STALE_STEP, STEP, calls, configure, contents, copy, declare, home,
                         profile,
                         said, sample)
from project import FAILED, SCORE, Project

GIVEN = "tandem_add_pgo(fast PROFILE saved HOT_BLOCKS 1)"


def remove(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


@pytest.fixture(scope="module", params=COMPILERS)
def compiler(request):
    return request.param


@pytest.fixture(scope="module")
def trained(tmp_path_factory, compiler):
    project = sample(tmp_path_factory.mktemp("trained"), "tandem_add_pgo(fast TRAIN a)")
    configure(project, compiler)
    project.make("fast-merge")
    project.good = copy(profile(home(project), compiler), project.build / "good")
    return project


@pytest.fixture(scope="module")
def checkout(tmp_path_factory, compiler):
    """The same sources at another path, built with another generator."""
    project = sample(tmp_path_factory.mktemp("elsewhere"), GIVEN)
    configure(project, compiler, generator="Unix Makefiles")
    return project


@pytest.fixture
def user(checkout, trained):
    remove(checkout.source / "saved")
    checkout.saved = copy(trained.good, checkout.source / "saved")
    if (checkout.source / "step.c").read_text() != STEP:
        checkout.write("step.c", STEP)
        declare(checkout, GIVEN)
    return checkout


def refusal(project):
    done = project.make("fast", status=None)
    assert done.returncode != 0, said(done)
    return said(done)


def test_a_checked_in_profile_serves_another_checkout_without_training(user):
    assert "applied to 3 functions in 2 files; stale: 0" in user.make("fast").stdout
    assert calls(home(user)) == {"main": 1, "step": 1000, "rare": 100}
    assert not (home(user) / "instrumented").exists()


def test_moved_lines_are_not_stale(user):
    user.write("step.c", "// A comment.\n\n" + STEP)
    assert "applied to 3 functions in 2 files; stale: 0" in user.make("fast").stdout


def test_a_stale_profile_is_an_error_until_it_is_allowed(user):
    user.write("step.c", STALE_STEP)
    for _ in "compiles", "compiles nothing":
        printed = refusal(user)
        assert f"{user.saved} is stale" in printed and "train again" in printed
        assert "stale: step (step.c)" in printed
    declare(user, GIVEN.replace(")", " MAX_STALE 40%)"))
    assert "applied to 2 functions in 2 files; stale: 1 function;" in user.make("fast").stdout


@pytest.mark.parametrize("damage,message", [
    (lambda data: b"", "is empty"), (lambda data: data[:len(data) // 2], "is truncated"),
    (lambda data: data[:-4], "is truncated"), (lambda data: b"version https://git-lfs", "is not a"),
    (lambda data: data[:5] + b"9" + data[6:] if data.startswith(b"adcg") else data[:8] + b"\x63" + data[9:],
     "version")],
    ids=["empty", "halved", "last-word", "lfs-pointer", "version"])
def test_a_bad_file_is_named(user, damage, message):
    file = sorted(user.saved.iterdir())[-1] if user.saved.is_dir() else user.saved
    file.write_bytes(damage(file.read_bytes()))
    [error] = [line for line in refusal(user).splitlines() if line.startswith("tandem: error")]
    assert str(file) in error and "train again" in error and message in error.replace(str(file), "")


def test_a_missing_profile_and_the_other_compilers(user):
    was_folder = user.saved.is_dir()
    remove(user.saved)
    assert "does not exist" in refusal(user)
    user.saved.write_text("x") if was_folder else user.saved.mkdir()
    assert ("is not a profile for GCC" if was_folder else "is a folder") in refusal(user)


def test_another_programs_profile_is_applied_to_nothing(tmp_path, trained, compiler):
    project = Project(tmp_path)
    project.write("other.c", "int other(int i) { return i; }\n")
    project.cmake("add_library(other other.c)", f"tandem_add_pgo(fast PROFILE {trained.good})")
    configure(project, compiler)
    assert "applied to no function" in refusal(project)


@pytest.mark.parametrize("how,message", [("x", "_exit"), ("a", "SIGABRT")])
def test_a_failed_trainer_is_named_and_the_last_profile_is_kept(trained, compiler, how, message):
    declare(trained, f"tandem_add_benchmark(bad TARGET app ARGS 5 {how})", "tandem_add_pgo(fast TRAIN b bad)")
    printed = refusal(trained)
    assert "the trainer bad" in printed and message in printed
    assert list(contents(profile(home(trained), compiler)).values()) == list(contents(trained.good).values())


def test_a_comparison_with_a_failed_pgo_build_fails(tmp_path):
    project = sample(tmp_path, GIVEN,
                     f"tandem_add_benchmark(gain TARGET app COMPARE current fast {SCORE} ARGS 7)")
    configure(project, "gcc")
    assert "does not exist" in project.ctest(status=FAILED).stdout
    assert project.verdicts() == {"gain": "error"}


def test_a_clang_profile_made_by_hand_and_a_stale_inline_function(tmp_path):
    project = Project(tmp_path)
    source = ("volatile int out;\n__attribute__((noinline)) static void local() { out = 1; }\n"
              "__attribute__((noinline)) inline void shared() { out = 2; }\n"
              "int main() { local(); shared(); }\n")
    main = project.write("main.cpp", source)
    run("clang++", "-O3", "-fprofile-generate", main, cwd=tmp_path)
    run("./a.out", cwd=tmp_path, env={"LLVM_PROFILE_FILE": "raw"})
    run("llvm-profdata", "merge", "-o", project.source / "saved", tmp_path / "raw")
    project.cmake("add_executable(app main.cpp)", GIVEN, languages="CXX")
    project.configure("-DCMAKE_CXX_COMPILER=clang++")
    assert "applied to 3 functions" in project.make("fast").stdout
    project.write("main.cpp", source.replace("out = 2;", "while (out) out = 0;"))
    assert "stale: shared (main.cpp)" in refusal(project)

    project.env["TANDEM_LLVM_PROFDATA"] = script(tmp_path / "old", "#!/bin/sh\necho LLVM version 3.9\n")
    assert "which is not llvm-profdata" in refusal(project)
