"""The ways to bring Tandem into a project, and the quickstart example."""

import json
import shutil
import xml.etree.ElementTree as xml

import pytest
from driver import BUILD, SOURCE, TANDEM
from project import APP, FAILED, Project, benchmark, prefix, score_program

QUICKSTART = SOURCE / "examples" / "quickstart"


def fetch(repository, more=""):
    return (f"include(FetchContent)\nFetchContent_Declare(Tandem GIT_REPOSITORY {repository.source.as_uri()} "
            f"GIT_TAG main {more})\nFetchContent_MakeAvailable(Tandem)")


def copy_tandem(folder):
    for name in ("cmake", "modules", "src"):
        shutil.copytree(SOURCE / name, folder / name)
    for name in ("CMakeLists.txt", "LICENSE"):
        shutil.copy(SOURCE / name, folder)


def tandem_repository(tmp_path):
    # Like a real remote, it does not lie beside the project, where a variant would get a copy of it.
    remote = tmp_path.with_name(tmp_path.name + "-remote")
    remote.mkdir()
    repository = Project(remote, "tandem")
    copy_tandem(repository.source)
    repository.write("build/.keep", "")  # For a BINARY_DIR inside the clone.
    repository.commit()
    return repository


def check_quickstart(project):
    """With the slowdown applied and already tested."""
    assert project.verdicts("case")["BM_Search"] == "regressed"
    cases = xml.parse(project.build / "tandem/junit.xml").iter("testcase")
    assert "BM_Search" in [case.get("name") for case in cases if case.find("failure") is not None]
    assert project.git("status", "--porcelain") == "M src/index.cpp"

    project.git("checkout", "--", "src")
    project.write("src/index.cpp", "// A comment.\n" + (project.source / "src/index.cpp").read_text())
    assert "identical" in project.ctest().stdout
    assert set(project.verdicts("case").values()) == {"unchanged"}


def test_the_demo_catches_the_slowdown_with_a_moved_installation(tmp_path):
    moved = shutil.copytree(prefix(), tmp_path / "moved here")
    project = Project(tmp_path, repository=False)
    project.source, project.build = tmp_path / "demo", tmp_path / "demo/build"
    assert "as it should" in project.run(QUICKSTART / "demo.sh", moved, project.source).stdout
    assert str(moved) in (project.build / "CTestTestfile.cmake").read_text()
    check_quickstart(project)


@pytest.mark.parametrize("way", ["fetched", "vendored"])
def test_a_source_copy_with_a_built_driver(tmp_path, way):
    project = Project(tmp_path)
    project.write("main.c", score_program(100))
    if way == "fetched":
        project.cmake(APP, benchmark(), tandem=fetch(tandem_repository(tmp_path)))
    else:
        copy_tandem(project.source / "tandem")
        project.cmake(APP, benchmark(), tandem="add_subdirectory(tandem EXCLUDE_FROM_ALL)")
    project.commit()
    project.write("main.c", score_program(150))
    assert "not the full path" in " ".join(project.configure("-DTANDEM_DRIVER=nowhere",
                                                             status=1).stderr.split())
    project.configure(f"-DTANDEM_DRIVER={TANDEM}")
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 150)}
    assert "CMAKE_CXX_COMPILER:" not in (project.build / "CMakeCache.txt").read_text()


def driver_arguments(source):
    """Compiles the driver as the build under test did, so that its ccache, if any, has every object."""
    names = ("CMAKE_BUILD_TYPE:", "CMAKE_CXX_FLAGS", "CMAKE_CXX_COMPILER_LAUNCHER:", "CMAKE_COMPILE_WARNING",
             "Boost_DIR:")
    lines = (BUILD / "CMakeCache.txt").read_text().replace(str(SOURCE), str(source)).splitlines()
    arguments = [f"-D{line}" for line in lines if line.startswith(names) and ":INTERNAL" not in line]
    return ";".join([*arguments, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"])


def test_a_fetched_driver_is_built_without_the_users_flags(tmp_path):
    project = Project(tmp_path)
    fetched = project.build / "fetched"
    shutil.copytree(QUICKSTART, project.source, dirs_exist_ok=True)
    # The driver's build folder lies as deep in its sources as a preset's does, which ccache needs.
    declaration = fetch(tandem_repository(tmp_path),
                        "SOURCE_DIR ${CMAKE_BINARY_DIR}/fetched BINARY_DIR ${CMAKE_BINARY_DIR}/fetched/build")
    project.write("CMakeLists.txt", (QUICKSTART / "CMakeLists.txt").read_text().replace(
        "find_package(Tandem REQUIRED)", f"add_compile_options(-DUSERS_OPTION)\n{declaration}"))
    project.commit()
    project.git("apply", "slowdown.patch")
    project.env |= {"CXXFLAGS": "-DUSERS_ENVIRONMENT", "CCACHE_BASEDIR": fetched, "CCACHE_NOHASHDIR": "1"}
    project.configure("-DCMAKE_CXX_FLAGS=-DUSERS_FLAG",
                      f"-DTANDEM_DRIVER_CMAKE_ARGS={driver_arguments(fetched)}")
    project.make()
    assert list(project.build.rglob("compile_commands.json")) == [], "the ordinary build has built the driver"
    assert "Results: " in project.ctest(status=FAILED, timeout=1400).stdout
    commands, = project.build.rglob("compile_commands.json")
    assert len(json.loads(commands.read_text())) > 10 and "USERS_" not in commands.read_text()
    assert "Tandem driver" not in project.make("tandem-driver").stdout
    check_quickstart(project)
    assert len(list(project.build.rglob("Subproject.cmake"))) == 1
    assert len([path for path in project.build.rglob("tandem") if path.is_file()]) == 1
