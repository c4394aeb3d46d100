"""Two translation units that include all of graft link, and neither has a static initializer."""

import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
BODIES = {
    "first": 'bool parses() { graft::arena a; return bool(graft::parse_expr("n + 1", a)); }',
    "second": 'bool parses(); int main() { graft::arena a; return parses() && !graft::parse_expr("+", a) ? 0 : 1; }',
}

with tempfile.TemporaryDirectory() as folder:
    for name, body in BODIES.items():
        command = ["g++", "-std=c++20", "-fno-rtti", f"-I{INCLUDE}", "-xc++", "-c", "-", "-o", f"{name}.o"]
        subprocess.run(
            command,
            input=f"#include <graft/graft.hpp>\n#include <graft/driver/verbs.hpp>\n{body}\n",
            text=True,
            cwd=folder,
            check=True,
        )
        if b"init_array" in subprocess.check_output(["readelf", "-SW", f"{name}.o"], cwd=folder):
            sys.exit("including graft adds a static initializer")
    subprocess.run("g++ first.o second.o -o linked && ./linked", shell=True, cwd=folder, check=True)
