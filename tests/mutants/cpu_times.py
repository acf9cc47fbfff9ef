"""A pytest plugin that makes `--durations` report CPU time, which does not depend on what else the machine is doing."""

import os
import time

import pytest

_STARTED = pytest.StashKey[float]()


def _used():
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    item.stash[_STARTED] = _used()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if call.when == "call":
        report.duration = _used() - item.stash[_STARTED]
    return report
