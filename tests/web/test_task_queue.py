from contextlib import closing
from threading import Event

import pytest

from inkgrep.errors import ScanError
from inkgrep.web import task_queue
from inkgrep.web.task_queue import Task, TaskQueue


def test_tasks_take_turns_and_can_be_stopped_or_fail():
    def endless(task):
        while True:
            task.checkpoint(0, 1)
            task.stopping.wait()

    def failing(task):
        raise ScanError("no scans")

    ran = Event()
    with closing(TaskQueue()) as queue:
        works = (endless, lambda task: ran.set(), failing, lambda task: "Fine.")
        running, waiting, _, last = started = [queue.start("index", "Reading", work) for work in works]
        running.begun.wait()
        assert (queue.current, waiting.phase) == (running, "waiting")
        waiting.stop()
        running.stop()
        last.begun.wait()
    outcomes = [("stopped", ""), ("stopped", ""), ("failed", "no scans"), ("done", "Fine.")]
    assert ([(task.phase, task.message) for task in started], ran.is_set()) == (outcomes, False)


def test_the_time_left_forgets_a_quick_start(monkeypatch):
    task = Task("index", "Reading")
    for now, done in [(0, 1), (1, 900), *((1 + step, 900 + step) for step in range(1, 41))]:
        monkeypatch.setattr(task_queue.time, "monotonic", lambda now=now: now)
        task.report(done, 1000)
    assert task.seconds_left == pytest.approx(60)
