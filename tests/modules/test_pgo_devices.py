"""Training on real devices: the profile is made there and merged here."""

import pytest
from device_servers import EMULATOR, FOLDER
from driver import run
from pgo_project import calls, configure, contents, declare, home, profile, said, sample

pytest_plugins = ["device_servers"]

FAST = "tandem_add_pgo(fast TRAIN a b=3 DEVICE board HOT_BLOCKS 1 OUTPUT_DIR out)"
WEIGHTED = {"main": 4, "step": 1060, "rare": 106}


def raw_profiles(listing):
    return [name for name in listing if name.endswith((".gcda", ".profraw"))]


@pytest.mark.parametrize("kind,compiler", [("ssh", "gcc"), ("adb", "clang")])
def test_training_on_a_device_leaves_nothing_on_either_side(request, tmp_path, kind, compiler):
    device = request.getfixturevalue(f"{kind}_device")
    board = f"tandem_add_device(board {device.url})"
    project = sample(tmp_path, board, FAST)
    project.env |= device.env
    configure(project, compiler)
    printed = project.make("fast").stdout
    assert "applied to 3 functions in 2 files" in printed
    assert calls(project.build / "out") == WEIGHTED
    left = device.inside.sh(f"find {FOLDER} -type f").splitlines()
    assert any(name.endswith("/app") for name in left) and not raw_profiles(left)
    assert not (home(project) / "raw").exists()
    assert not raw_profiles(map(str, (home(project) / "instrumented").rglob("*")))

    good = contents(profile(project.build / "out", compiler))
    declare(project, board, "tandem_add_benchmark(bad TARGET app ARGS 5 x)", FAST.replace("b=3", "bad"))
    assert "the trainer bad" in said(project.make("fast", status=1))
    assert contents(profile(project.build / "out", compiler)) == good
    assert not raw_profiles(device.inside.sh(f"find {FOLDER} -type f").splitlines())


def test_a_device_that_is_gone_is_not_blamed_on_the_trainer(tmp_path, adb_device):
    project = sample(tmp_path, "tandem_add_device(board adb://absent)", FAST)
    project.env |= adb_device.env
    configure(project, "gcc")
    printed = said(project.make("fast", status=1))
    assert "absent" in printed.split("tandem: error")[1] and "the trainer" not in printed


def test_a_cross_build_trains_under_its_emulator(tmp_path, aarch64_toolchain):
    project = sample(tmp_path, FAST.replace(" DEVICE board", ""))
    project.configure(f"--toolchain={aarch64_toolchain}")
    project.make("fast")
    assert calls(project.build / "out") == WEIGHTED
    assert run(*EMULATOR, home(project) / "optimized" / "app", 9).stdout == "score 9\n"
