import pytest

from exactclass.conformance import runner
from exactclass.conformance.adapter import Adapter
from exactclass.conformance.processes import Subject
from exactclass.conformance.worker import Named


class InProcess(Subject):
    """What the worker runs, without the half second that it takes to start one."""

    def __init__(self, make):
        self.adapter = Adapter(make.loaded() if isinstance(make, Named) else make)

    def ask(self, case, timeout, ignored=()):
        return self.adapter.answer(case, ignored)


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setattr(runner, "Worker", InProcess)
