"""Each header compiles alone, without RTTI, and outside serial/ and formats/ without exceptions."""
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def compiles(header):
    name = header.relative_to(INCLUDE)
    throws = name.parts[1] in ("serial", "formats", "graft.hpp")
    flags = ["-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-fno-rtti"]
    command = ["clang++", *flags, *([] if throws else ["-fno-exceptions"]), f"-I{INCLUDE}", "-xc++", "-"]
    return subprocess.run(command, input=f"#include <{name}>\n", text=True).returncode == 0


with ThreadPoolExecutor(os.cpu_count()) as pool:
    results = list(pool.map(compiles, sorted(INCLUDE.rglob("*.hpp"))))
print(f"{sum(results)} of {len(results)} headers compile alone")
sys.exit(not results or not all(results))
