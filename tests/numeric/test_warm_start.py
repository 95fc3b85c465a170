import subprocess
import sys

SCRIPT = """
import sys, numpy as np
from inkgrep.numeric.kernels import kernel
from inkgrep.numeric.warm_start import postpone_compiler
postpone_compiler(lambda: print("compiling"))
@kernel
def twice(values):
    return values * 2
print(twice(np.arange(3)).sum(), "numba.np.random.legacy" in sys.modules, "scipy.linalg" in sys.modules)
"""


def test_the_compiler_starts_only_for_a_kernel_that_is_not_cached(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    first, second = (subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) for _ in range(2))
    assert (first.split()[:3], second.split()) == (["compiling", "6", "True"], ["6", "False", "False"])
