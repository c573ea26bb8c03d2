"""What the gate says when a variant does not build."""

import pytest
from project import FAILED, score_program, scored_project

LATER = range(40)
MANY_ERRORS = {
    "compiler": score_program(" + ".join(["root_cause", *(f"later{i}" for i in LATER)]).replace("+", "+\n")),
    "linker": score_program(" + ".join(["root_cause()", *(f"later{i}()" for i in LATER)]),
                            "int root_cause(void);" + "".join(f"int later{i}(void);" for i in LATER)),
}


@pytest.mark.parametrize("tool", MANY_ERRORS)
def test_the_first_of_many_errors_is_shown(tmp_path, tool):
    project = scored_project(tmp_path)
    project.write("main.c", MANY_ERRORS[tool])
    project.configure()
    shown = project.ctest(status=FAILED).stdout
    assert "root_cause" in shown and "later39" in shown
    assert "the whole log is" in shown


def test_the_baseline_is_not_blamed_for_a_fault_that_the_working_tree_shares(tmp_path):
    project = scored_project(tmp_path, score="undeclared_name")
    project.commit("Second")
    project.configure()
    shown = project.ctest(status=FAILED).stdout
    assert "cannot build current; fix the build" in shown and "undeclared_name" in shown
    assert "set TANDEM_BASELINE" not in shown
    assert project.verdicts() == {"app": "error"}
