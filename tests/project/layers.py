"""A header includes only what stands before it in docs/architecture.md, and nothing from another folder's `detail`.

Only the readers and writers of files, and the driver, include JSON or protobuf.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
rows = re.findall(r"^\| (`[\w/.]+`(?:, `[\w/.]+`)*) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
rank_of = {start: rank for rank, row in enumerate(rows) for start in re.findall(r"`(.*?)`", row)}


def rank(path):
    """That of the longest entry with which the path starts. The headers at the top come with the operators."""
    return rank_of[max((start for start in rank_of if path.startswith(start)), key=len, default="ops/")]


def folder(path):
    return path.partition("/")[0]


faults = []
for file in sorted((ROOT / "include/graft").glob("*/**/*.[hi]pp")):
    name = file.relative_to(ROOT / "include/graft").as_posix()
    for library, part in re.findall(r"#include <(graft|nlohmann|protozero)/(.*pp)>", file.read_text()):
        reads_files = library != "graft" or folder(part) == "serial"
        if (
            (reads_files and folder(name) not in ("serial", "formats", "driver", "compiled"))
            or (library == "graft" and rank(part) > rank(name))
            or (library == "graft" and "/detail/" in part and folder(part) != folder(name))
        ):
            faults.append(f"{name} includes {library}/{part}")
print(*faults, sep="\n")
sys.exit(bool(faults))
