"""The examples of release 0.1 still compile against the headers, and those that check themselves pass.

The C++ files beside this one are a frozen copy. Never edit them: they stand for the programs of graft's users.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMPILE = ["g++", "-std=c++20", "-Wall", "-Wextra", "-Wconversion", "-Werror", f"-I{HERE.parents[1] / 'include'}"]


def passes(program: Path) -> bool:
    if program.is_dir():
        whole = "".join(f'#include "{file}"\n' for file in sorted(program.glob("*.cpp")))
        return subprocess.run([*COMPILE, "-fsyntax-only", "-xc++", "-"], input=whole, text=True).returncode == 0
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, program.stem)
        return all(subprocess.run(step).returncode == 0 for step in ([*COMPILE, program, "-o", built], [built]))


programs = [HERE / "cli", HERE / "host_compiler", *sorted(HERE.glob("*.cpp"))]
with ThreadPoolExecutor(os.cpu_count()) as pool:
    results = list(pool.map(passes, programs))
print(f"{sum(results)} passed, {results.count(False)} failed")
sys.exit(not all(results))
