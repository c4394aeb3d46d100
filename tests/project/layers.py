"""A folder includes only those listed before it in docs/architecture.md, and the core neither JSON nor protobuf."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
order = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
faults = []
for header in sorted((ROOT / "include/graft").glob("*/**/*.[hi]pp")):
    folder = header.relative_to(ROOT / "include/graft").parts[0]
    allowed = order[: order.index(folder) + 1]
    if order.index(folder) > order.index("ops"):
        allowed += ["builtin", "version"]  # the headers at the top
    if folder not in ("serial", "formats", "driver"):
        allowed = [name for name in allowed if name != "serial"]
    for library, part in re.findall(r"#include <(graft|nlohmann|protozero)/(\w+)(?=/|\.hpp)", header.read_text()):
        if (part if library == "graft" else "serial") not in allowed:
            faults.append(f"{header.relative_to(ROOT)} includes {library}/{part}")
print(*faults, sep="\n")
sys.exit(bool(faults))
