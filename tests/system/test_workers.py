import subprocess
import sys

import psutil

BUSY = """
import time
from inkgrep.system.workers import WorkerPool, Workers

for _ in WorkerPool(Workers(2), time.sleep).run(iter([0.01, 200, 200])):
    print("working", flush=True)
"""


def test_no_worker_outlives_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", BUSY], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline().strip() == b"working"
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
        assert len(children) >= 2
        try:
            # The pipe closes when the last process that inherited it has ended.
            parent.communicate(timeout=30)
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            raise
