"""Declaring benchmarks does not break the build or the tests of someone who does not want them."""

import hashlib
import json
import os
import platform
import re
import shutil
from pathlib import Path

import pytest
from driver import SOURCE
from packages import package
from project import APP, FAILED, Project, benchmark, prefix, score_program, scored_project

GET_TANDEM = SOURCE / "modules" / "GetTandem.cmake"


def old_tools(version):
    tools = Path(os.environ.get("TANDEM_TEST_TOOLS", "/nonexistent") + f"-cmake-{version}", "bin")
    if not (tools / "cmake").exists():
        pytest.skip(f"needs conda-forge's CMake {version}")
    return tools


def shared_project(tmp_path, line="include(GetTandem.cmake)", declaration=benchmark()):
    project = Project(tmp_path)
    shutil.copy(GET_TANDEM, project.source)
    project.write("main.c", score_program(100))
    project.write("CMakeLists.txt", "\n".join([
        "cmake_minimum_required(VERSION 3.10)", "project(sample C)", "enable_testing()", line, APP, declaration]))
    project.commit()
    project.write("main.c", score_program(150))
    return project


def test_without_tandem_every_function_does_nothing(tmp_path):
    functions = {name for path in GET_TANDEM.parent.glob("Tandem*.cmake")
                 for name in re.findall(r"^function\((tandem_(?:add|use)_\w+)", path.read_text(), re.M)}
    project = shared_project(tmp_path, declaration="\n".join(f"{name}(a B c)" for name in functions))
    missing = ("-DCMAKE_PREFIX_PATH=", f"-DTANDEM_URL={(tmp_path / 'none').as_uri()}")
    done = project.configure(*missing)
    assert len(functions) >= 7 and done.stdout.count("Tandem") == 2 and done.stderr == ""
    assert "a is built without its profile" in done.stdout
    project.make()
    assert "to try again" in project.configure(*missing).stdout
    assert "Tandem is required" in project.configure(*missing, "-DTANDEM_REQUIRED=ON", status=1).stderr


def test_the_archive_is_downloaded_once_and_checked(tmp_path):
    archive = package("TGZ", tmp_path)
    project = shared_project(tmp_path)
    source = ("-DCMAKE_PREFIX_PATH=", f"-DTANDEM_URL={archive.as_uri()}")
    assert "not in TANDEM_SHA256" in project.configure(*source, "-DTANDEM_SHA256=00").stdout
    assert "hash was not checked" in project.configure(*source, "-DTANDEM_SHA256=").stdout
    said = project.configure(*source, f"-DTANDEM_SHA256=00;{hashlib.sha256(archive.read_bytes()).hexdigest()}").stdout
    assert f"downloaded {archive.as_uri()}\n" in said
    archive.unlink()
    assert "downloaded" not in project.configure(*source).stdout.replace(str(tmp_path), "")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}


def test_the_copy_of_a_release_accepts_only_its_archives(tmp_path):
    release = tmp_path / "release"
    release.mkdir()
    archive = Path(shutil.copy(package("TGZ", tmp_path), release / f"tandem-linux-{platform.machine()}.tar.gz"))
    (release / "tandem-other.tar.gz").write_text("for another machine")
    project = shared_project(tmp_path)
    project.run(SOURCE / ".ci" / "pin", release)
    project.write("GetTandem.cmake", re.sub(r'set\(release ".*"', f'set(release "{release.as_uri()}/tandem"',
                                            (release / "GetTandem.cmake").read_text()))
    assert f"downloaded {archive.as_uri()}\n" in project.configure("-DCMAKE_PREFIX_PATH=").stdout
    shutil.rmtree(project.build)
    archive.write_bytes(archive.read_bytes() + b"more")
    assert "has the hash" in project.configure("-DCMAKE_PREFIX_PATH=").stdout


def test_a_hash_that_the_project_sets_is_checked_under_old_policies(tmp_path):
    (tmp_path / "other").write_text("not the release")
    project = shared_project(tmp_path, "set(TANDEM_SHA256 00)\ninclude(GetTandem.cmake)")
    done = project.configure("-DCMAKE_PREFIX_PATH=", f"-DTANDEM_URL={(tmp_path / 'other').as_uri()}")
    assert "not in TANDEM_SHA256" in done.stdout


def test_cmake_3_22_is_enough_and_keeps_the_users_include(tmp_path):
    project = shared_project(tmp_path, declaration="tandem_add_variant(more FLAGS -DMORE=7)\n" + benchmark(
        keywords="COMPARE baseline more"))
    project.tools = old_tools("3.22")
    project.write("main.c", score_program("OWN"))
    project.commit()
    project.write("main.c", score_program("OWN + MORE", "#ifndef MORE\n#define MORE 0\n#endif"))
    (tmp_path / "own.cmake").write_text("add_compile_definitions(OWN=20)")
    project.configure(f"-DCMAKE_PROJECT_INCLUDE_BEFORE={tmp_path / 'own.cmake'}")
    project.run(project.tools / "ctest", "-L", "bench", cwd=project.build, status=FAILED)
    assert project.scores() == {"app": (20, 27)}


@pytest.mark.parametrize("line, declaration", [
    ("include(GetTandem.cmake)", benchmark()),
    ("find_package(Tandem QUIET)", f"if(Tandem_FOUND)\n{benchmark()}\nendif()")])
def test_an_older_cmake_still_builds(tmp_path, line, declaration):
    project = shared_project(tmp_path, line, declaration)
    project.tools = old_tools("3.19")
    assert project.configure().stderr == ""
    project.make()


def test_a_broken_installation_is_just_not_found(tmp_path):
    broken = shutil.copytree(prefix() / "share", tmp_path / "broken" / "share").parent
    shared_project(tmp_path, "find_package(Tandem QUIET)", "").configure(f"-DCMAKE_PREFIX_PATH={broken}")


def test_sources_without_git_fail_only_if_benchmarks_were_asked_for(tmp_path):
    project = scored_project(tmp_path, repository=False)
    project.write("CMakePresets.json", json.dumps({
        "version": 3, "configurePresets": [{"name": "c", "binaryDir": str(project.build)}],
        "testPresets": [{"name": "all", "configurePreset": "c"},
                        {"name": "bench", "configurePreset": "c", "filter": {"include": {"label": "bench"}}}]}))
    project.configure()
    project.ctest("-LE", "other")
    assert project.verdicts() == {"app": "skipped"}
    project.run("ctest", "--preset", "all", cwd=project.source)
    project.run("ctest", "--preset", "bench", cwd=project.source, status=FAILED)
    assert "not a git checkout" in project.ctest(status=FAILED).stdout
