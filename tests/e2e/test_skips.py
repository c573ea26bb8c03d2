"""CI turns each way of skipping a test into a failure."""

import shutil
import sys

import pytest
from driver import SOURCE, run

SKIPS = ["def test(): pytest.skip('no tool')", "@pytest.mark.skipif(True, reason='no tool')\ndef test(): pass",
         "pytest.importorskip('absent', reason='no tool')"]


@pytest.mark.parametrize("skip", SKIPS)
def test_a_skip_fails_only_in_ci(tmp_path, skip):
    shutil.copy(SOURCE / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text(f"import pytest\n{skip}\n", encoding="utf-8")
    assert "1 skipped" in run(sys.executable, "-m", "pytest", cwd=tmp_path, status=None).stdout
    strict = run(sys.executable, "-m", "pytest", cwd=tmp_path, status=None, env={"TANDEM_TEST_NO_SKIPS": 1})
    assert strict.returncode in (1, 2) and "forbids: Skipped: no tool" in strict.stdout
