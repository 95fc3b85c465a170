import os
import subprocess
import sys

import pytest

from inkgrep.system.threads import parallel_map

FORKING = """
import multiprocessing, sys, inkgrep
index = inkgrep.Index(sys.argv[1])
def count():
    return len(index.search("harbour"))
before = count()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(before, pool.apply_async(count).get(timeout=60))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_search_after_fork(index):
    printed = subprocess.check_output([sys.executable, "-c", FORKING, index.catalogue.folder], text=True)
    assert printed.split() == [str(len(index.search("harbour")))] * 2


def test_work_may_itself_map_in_parallel():
    sizes = range(4 * os.cpu_count())
    assert parallel_map(lambda size: len(parallel_map(abs, range(size))), sizes) == list(sizes)
