"""The header-only form links twice over, has no static initializer, and runs two of the examples."""

import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
# Its own function is weak, so that the unit can be compiled once and linked twice.
UNIT = """#include <graft/graft.hpp>
#include <graft/driver/verbs.hpp>
[[gnu::weak]] int main() { graft::arena a; return graft::parse_expr("n + 1", a) && !graft::parse_expr("+", a) ? 0 : 1; }
"""

with tempfile.TemporaryDirectory() as folder:
    command = ["g++", "-std=c++20", "-fno-rtti", f"-I{INCLUDE}", "-xc++", "-c", "-", "-o", "first.o"]
    subprocess.run(command, input=UNIT, text=True, cwd=folder, check=True)
    if b"init_array" in subprocess.check_output(["readelf", "-SW", "first.o"], cwd=folder):
        sys.exit("including graft adds a static initializer")
    subprocess.run(
        "cp first.o second.o && g++ first.o second.o -o linked && ./linked", shell=True, cwd=folder, check=True
    )
    for example in ("custom_operator", "custom_verb"):
        source = INCLUDE.parent / f"examples/{example}.cpp"
        flags = ["-std=c++20", "-fno-rtti", f"-I{INCLUDE}"]
        subprocess.run(["clang++", *flags, source, "-o", example], cwd=folder, check=True)
        subprocess.run([Path(folder, example), INCLUDE.parent / "examples/models/llama.onnx"], check=True)
