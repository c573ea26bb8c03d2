"""`tandem doctor`."""

import re

from driver import tandem


def test_it_reports_conditions_a_trial_and_a_threshold_and_writes_nothing(tmp_path):
    said = tandem("doctor", "--budget", 3600, cwd=tmp_path, env={"TMPDIR": tmp_path}).stdout
    for name in ("load", "governor", "turbo", "SMT", "steal time", "hardware counters"):
        assert name in said
    assert re.search(r"turns .* 20 rounds", said) and re.search(r"a threshold of [\d.]+% is affordable", said)
    assert list(tmp_path.iterdir()) == []


def test_a_budget_too_small_for_any_verdict_says_so():
    assert "no threshold is affordable" in tandem("doctor", "--budget", 1, "--cases", 100000, "true").stdout


def test_a_failing_trial_program_is_an_error():
    assert "exited with status 1" in tandem("doctor", "false", status=3).stderr


def test_an_exported_shard_does_not_reach_it():
    assert "affordable" in tandem("doctor", "true", env={"TANDEM_SHARD": "nonsense"}).stdout
