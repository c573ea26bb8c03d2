"""The gate and PGO, with this system's CMake, compiler and git."""

from project import APP, FAILED, Project, benchmark, score_program, scored_project

OPEN = "#include <stdio.h>"


def test_the_gate_fails_for_a_regression_and_says_once_what_it_lacks(tmp_path):
    project = scored_project(tmp_path)
    project.write("main.c", score_program(200))
    project.configure()
    done = project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 200)} and "Results: " in done.stdout
    assert str(project.notes()).count("Linux") == 1
    assert project.git("status", "--porcelain") == "M main.c"


def test_identical_code_is_trusted_unless_data_may_have_changed(tmp_path):
    project = scored_project(tmp_path, benchmark(keywords="FAIL_UNCOMPARED"))
    project.write("data.txt", "1")
    project.commit()
    project.write("main.c", score_program(100) + "/* A comment. */\n")
    project.configure()
    project.ctest()
    assert "identical" in str(project.results()["comparisons"])
    project.write("data.txt", "2")
    project.ctest()
    assert "identical" not in str(project.results()["comparisons"])
    assert "data.txt has changed" in str(project.notes())


def test_an_undeclared_plugin_is_named(tmp_path):
    project = Project(tmp_path)
    project.write("main.c", score_program(100))
    project.write("plugin.c", "int cost(void) { return 100; }\n")
    project.cmake(APP, "add_library(plugin MODULE plugin.c)", benchmark())
    project.commit()
    project.write("plugin.c", "int cost(void) { return 200; }\n")
    project.configure()
    project.ctest()
    assert "name its target in DEPENDS" in str(project.notes())


def test_an_input_in_the_users_build_folder_reaches_both_sides(tmp_path):
    project = Project(tmp_path)
    project.write("main.c", score_program('fopen("input", "r") ? 100 : 1', OPEN))
    project.cmake(APP, benchmark())
    project.commit()
    project.write("main.c", score_program('fopen("input", "r") ? 101 : 1', OPEN))
    project.configure()
    (project.build / "input").write_text("")
    project.ctest()
    assert project.scores() == {"app": (100, 101)}


def test_each_side_loads_its_own_library(tmp_path):
    project = Project(tmp_path)
    project.write("main.c", score_program("cost()", "int cost(void);"))
    project.write("lib/cost.c", "int cost(void) { return 100; }\n")
    project.write("lib/CMakeLists.txt", "add_library(cost SHARED cost.c)\n")
    project.cmake("set(CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS ON)", "add_subdirectory(lib)", APP,
                  "target_link_libraries(app cost)", benchmark())
    project.commit()
    project.write("lib/cost.c", "int cost(void) { return 200; }\n")
    project.configure()
    project.ctest(status=FAILED)
    assert project.scores() == {"app": (100, 200)}


def test_pgo_trains_and_compares(tmp_path):
    project = scored_project(tmp_path, "tandem_add_pgo(fast TRAIN app)", benchmark(keywords="COMPARE current fast"))
    project.configure()
    project.ctest()
    assert [summary["variant"] for summary in project.results()["pgo"]] == ["fast"]
