"""With TANDEM_TEST_NO_SKIPS, which CI sets, a skip is a failure: it would hide a tool that is missing."""

import os

import pytest


def refuse_skip(report):
    if report.skipped and os.environ.get("TANDEM_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, which TANDEM_TEST_NO_SKIPS forbids: {report.longrepr[-1]}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    refuse_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    refuse_skip((yield).get_result())
