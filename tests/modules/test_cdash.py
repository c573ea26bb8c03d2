"""What CTest itself makes of the measurements that a test prints."""

import xml.etree.ElementTree as ElementTree

from project import Project, score_program


def test_names_and_paths_reach_the_dashboard_as_written(tmp_path):
    name = "sum<int> & 'co'"
    project = Project(tmp_path, "R&D")
    project.write("main.c", score_program(100))
    project.cmake("add_executable(app main.c)",
                  f'tandem_add_benchmark(app TARGET app HARNESS regex SCORES "{name}=score ([0-9]+)")')
    project.commit()
    project.write("main.c", score_program(150))
    project.configure()
    project.ctest("-T", "Test", "-L", "bench", status=None)
    [path] = project.build.glob("Testing/*/Test.xml")
    measurements = list(ElementTree.parse(path).iter("NamedMeasurement"))
    values = {item.get("name"): item.findtext("Value") for item in measurements}
    assert values[f"{name} [score] change (%)"] == "50"
    assert values[f"{name} [score] new"] == "150"
    assert "Failed: 1 regressed." in [item.findtext("Value") for item in measurements]
    assert [item.get("filename") for item in measurements if item.get("type") == "file"] == ["report.html"]
