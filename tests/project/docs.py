"""The generated parts of the docs are current. usage: docs.py GRAFT [--update]

A fenced block after `<!-- code: FILE NAME -->` is the part of FILE between `[NAME]` and `[end]`; one after
`<!-- run: ARGUMENTS -->` is what the command prints; one after `<!-- error: CASE -->` is from the compiler.
C++ may be shown in no other way, so all of it is compiled.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/compile_fail"))
from run import diagnostics  # noqa: E402

GRAFT = Path(sys.argv[1]).resolve()


def graft(*words):
    """It runs in an empty folder that sees the examples, so that what it writes goes nowhere."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")
        done = subprocess.run([GRAFT, *words], cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def code(path, name):
    text = (ROOT / path).read_text()
    return textwrap.dedent(re.search(rf"\[{name}\]\n(.*?)\n[^\n]*\[end\]", text, re.S)[1]) + "\n"


def run(*words):
    return f"$ graft {shlex.join(words)}\n" + graft(*words)


def error(case):
    """clang's wording varies by version, so only graft's own sentence and the offender are shown."""
    text = diagnostics("clang++", case)
    sentence = re.search(r'graft: [^"\n]*|the_schema_\w+<\w+>', text)[0]
    place = re.search(r"check_\w+<[^'\n]*>|of_operator<\w+>|make_axis_kind<\w+>", text)
    return (f"{place[0]}\n" if place else "") + sentence + "\n"


def opsets_of(row):
    first, last = row["first_opset"], row["last_opset"]
    return f"{first}+" if last is None else f"{first}" if last == first else f"{first}-{last}"


def operator_table():
    """One table for each domain, in the order of the names. GE has no opsets."""
    domains = defaultdict(list)
    for row in json.loads(graft("ops", "--json"))["operators"]:
        domains[row["domain"]].append(row)
    text = ""
    for domain, rows in domains.items():
        text += f"\n## {domain}\n\n| Operator | Opsets | Traits |\n|---|---|---|\n"
        for row in sorted(rows, key=lambda row: row["name"].lower()):
            text += f"| {row['name']} | {'all' if domain == 'ge' else opsets_of(row)} | {', '.join(row['traits'])} |\n"
    return text


def refreshed(text):
    makers = {"code": code, "run": run, "error": error}
    text = re.sub(
        r"(<!-- (code|run|error): (.*) -->\n```\w*\n)(?s:.*?)```",
        lambda m: m[1] + makers[m[2]](*shlex.split(m[3])) + "```",
        text,
    )
    return re.sub(r"(<!-- operators -->\n)(?s:.*)", lambda m: m[1] + operator_table(), text)


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


faults = []
for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
    old = page.read_text()
    new = refreshed(old)
    if "--update" in sys.argv:
        page.write_text(new)
    elif new != old:
        faults.append(f"{page.name} is out of date; run tests/project/docs.py build/graft --update")
    if re.search(r"(?<!-->)\n```cpp", new):
        faults.append(f"{page.name} shows C++ that is not compiled")
    for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose_of(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            faults.append(f"{page.name} links to {name}#{anchor}, which is missing")
tiered = sorted(
    set(re.findall(r"`([\w/]+(?:/|\.hpp))`", (ROOT / "docs/driver.md").read_text().split("## The API")[1])) - {"graft/"}
)
faults += [
    f"driver.md lists {name}, which is missing" for name in tiered if not (ROOT / "include/graft" / name).exists()
]
for header in (path.relative_to(ROOT / "include/graft") for path in (ROOT / "include/graft").rglob("*.hpp")):
    spaces = set(re.findall(r"^namespace (.*) \{", (ROOT / "include/graft" / header).read_text(), re.M))
    is_internal = "detail" in header.parts or all("detail" in space for space in spaces)
    if not is_internal and not header.as_posix().startswith(tuple(tiered)):
        faults.append(f"driver.md puts {header} into no tier")
print(*faults, sep="\n")
sys.exit(bool(faults))
