"""Each header compiles alone for a user of graft::compiled, and each that docs/driver.md names also in the header-only form.

None needs RTTI, and only those that reach a reader of files need exceptions.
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


def accepts(name, *flags, form="-DGRAFT_COMPILED"):
    return subprocess.run([*CLANG, form, *flags, "-"], input=f"#include <{name}>\n", text=True).returncode == 0


def precompiled(hub):
    return Path(folder, f"{HUBS.index(hub)}.pch")


def precompiles(hub):
    return accepts(hub, "-fno-exceptions", "-fpch-instantiate-templates", "-o", precompiled(hub), "-xc++-header")


def compiles_header_only(name):
    reads_files = name.startswith(("graft/serial/", "graft/formats/", "graft/driver/", "graft/graft.hpp"))
    return accepts(
        name, "-fsyntax-only", "-fexceptions" if reads_files else "-fno-exceptions", "-xc++", form="-UGRAFT_COMPILED"
    )


def compiles(name):
    if name in HUBS:  # it was compiled when it was precompiled
        return True
    # The readers throw inside, and so does CLI11.
    throws = {"graft/serial/wire.hpp", "graft/formats/detail/text_scanner.hpp", "graft/driver/detail/arguments.hpp"}
    if throws & {name, *included(name)}:
        return accepts(name, "-fsyntax-only", "-xc++")
    hub = next((["-include-pch", precompiled(hub)] for hub in HUBS if hub in included(name)), [])
    return accepts(name, "-fsyntax-only", "-fno-exceptions", *hub, "-xc++")


with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
    headers = sorted(path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.hpp"))
    results = list(pool.map(compiles, headers)) if all(list(pool.map(precompiles, HUBS))) else []
    public = sorted(
        set(re.findall(r"`([\w/]+\.hpp)`", (INCLUDE.parent / "docs/driver.md").read_text().split("## The API")[1]))
    )
    whole = list(pool.map(compiles_header_only, (f"graft/{name}" for name in public)))
print(f"{sum(results)} of {len(headers)} headers compile alone, and {sum(whole)} of {len(public)} header-only")
sys.exit(not results or not whole or not all(results + whole))
