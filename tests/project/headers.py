"""Each header compiles alone, without RTTI, and outside serial/ without exceptions, for a user of graft::compiled.

The header-only form is covered by the programs that use it. Its parts that must build without exceptions are compiled
so in graft::compiled.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
CLANG = [
    "clang++",
    "-std=c++20",
    "-Wall",
    "-Wextra",
    "-Wconversion",
    "-Werror",
    "-fno-rtti",
    "-DGRAFT_COMPILED",
    f"-I{INCLUDE}",
]
# These are precompiled, the largest first. A header gets only one that it includes anyway, which hides nothing.
HUBS = [
    "graft/targets/onnx/terms.hpp",
    "graft/ops/ge/all.hpp",
    "graft/targets/standard/terms.hpp",
    "graft/rewrite/patterns/common.hpp",
    "graft/driver/toolchain.hpp",
    "graft/slice/slice.hpp",
    "graft/ops/onnx/common.hpp",
    "graft/infer/analysis.hpp",
    "graft/slice/kinds.hpp",
    "graft/infer/context.hpp",
    "graft/infer/node_context.hpp",
    "graft/ir/graph.hpp",
    "graft/expr/expr.hpp",
    "graft/support/text.hpp",
]


@cache
def included(name):
    direct = re.findall(r"^#include <(graft/.*hpp)>", (INCLUDE / name).read_text(), re.MULTILINE)
    return set(direct).union(*map(included, direct))


def accepts(name, *flags):
    return subprocess.run([*CLANG, *flags, "-"], input=f"#include <{name}>\n", text=True).returncode == 0


def precompiled(hub):
    return Path(folder, f"{HUBS.index(hub)}.pch")


def precompiles(hub):
    return accepts(hub, "-fno-exceptions", "-fpch-instantiate-templates", "-o", precompiled(hub), "-xc++-header")


def only_includes_others(name):
    return all(
        line.startswith(("#include", "#pragma", "//")) for line in (INCLUDE / name).read_text().split("\n") if line
    )


def compiles(name):
    # A hub was compiled when it was precompiled, and a list of includes is as good as the headers in it.
    if name in HUBS or only_includes_others(name):
        return True
    # The readers throw inside, and so does CLI11.
    throws = {"graft/serial/wire.hpp", "graft/serial/detail/text_scanner.hpp", "graft/driver/detail/arguments.hpp"}
    if throws & {name, *included(name)}:
        return accepts(name, "-fsyntax-only", "-xc++")
    hub = next((["-include-pch", precompiled(hub)] for hub in HUBS if hub in included(name)), [])
    return accepts(name, "-fsyntax-only", "-fno-exceptions", *hub, "-xc++")


with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
    headers = sorted(path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.hpp"))
    results = list(pool.map(compiles, headers)) if all(list(pool.map(precompiles, HUBS))) else []
print(f"{sum(results)} of {len(headers)} headers compile alone")
sys.exit(not results or not all(results))
