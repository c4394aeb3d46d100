"""Each mistake in mistakes.cpp fails to compile, and the first 15 lines name the offender, with both compilers.

The list of includes that leads to an error does not count, nor does the source that g++ quotes. A case whose name
starts with WARNS has to compile, even under -Werror.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE / "mistakes.cpp"
FLAGS = ["-std=c++20", "-Werror", "-DGRAFT_COMPILED", f"-I{HERE.parents[1] / 'include'}"]
NOT_COUNTED = re.compile(r"(In file included| +) from \S+:\d+| *\d* \|")
PLAIN = os.environ | {"LC_ALL": "C"}


def precompile(compiler, folder):
    """The options that spare each case the headers that all of them start with."""
    header = Path(folder, f"{compiler}.hpp")
    header.write_text(SOURCE.read_text().partition("using namespace")[0])
    # Both compilers look for this file beside a header that `-include` names.
    subprocess.run([compiler, *FLAGS, "-xc++-header", header, "-o", f"{header}.gch"], check=True)
    return ["-include", header]


def diagnostics(compiler, case, options=()):
    command = [compiler, *FLAGS, *options, "-fsyntax-only", f"-D{case}", SOURCE]
    done = subprocess.run(command, capture_output=True, text=True, env=PLAIN)
    lines = [line for line in done.stderr.splitlines() if not NOT_COUNTED.match(line)]
    return "\n".join(lines[:15]) if bool(done.returncode) != case.startswith("WARNS") else ""


def fault_in_cpp17(compiler):
    command = [compiler, "-std=c++17", "-fsyntax-only", f"-I{HERE.parents[1] / 'include'}", SOURCE]
    errors = re.findall(r"error: (.*)", subprocess.run(command, capture_output=True, text=True, env=PLAIN).stderr)
    # The second is the missing file that stops the compiler.
    return None if len(errors) == 2 and "graft needs C++20" in errors[0] else f"{compiler}, C++17: {errors[:4]}"


def fault_of(job):
    compiler, options, case, words = job
    # g++ does not keep the pragmas about warnings in a precompiled header.
    text = diagnostics(compiler, case, () if case.startswith("WARNS") else options)
    # Lines of source that a compiler quotes do not count as naming anything.
    said = "\n".join(line for line in text.splitlines() if re.match(r"\S+:\d*", line))
    as_expected = all(word in said for word in words.split(", ")) if words else not text
    return None if as_expected else f"{compiler}, {case}: expected {words or 'no error'}, found\n{text}"


if __name__ == "__main__":
    cases = [("NO_MISTAKE", ""), *re.findall(r"#ifdef (\w+) +// (.*)", SOURCE.read_text())]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        options = {compiler: precompile(compiler, folder) for compiler in ("g++", "clang++")}
        jobs = [(compiler, options[compiler], *case) for compiler in options for case in cases]
        faults = [fault for fault in [*pool.map(fault_of, jobs), *map(fault_in_cpp17, options)] if fault]
    print(*faults, f"{len(jobs) - len(faults)} of {len(jobs)} as expected", sep="\n")
    sys.exit(bool(faults))
