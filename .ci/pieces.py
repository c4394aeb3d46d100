"""Tiled and streamed models reach their levels in onnxruntime. usage: pieces.py GRAFT"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

CORPUS, TOOLS = Path("../shared/corpus"), Path("../shared/tools")
CHUNKS = {
    "tcn": 8,
    "tasnet": 32,
    "enhancer": 1,
    "spotter": 32,
    "hifigan": 8,
    "encodec_decoder": 4,
    "encodec_encoder": 32,
}
# Smaller sizes than the manual's, to spare time. The last figure is how many times less memory the result has to need.
TILED = [
    ("heavy/long_bert.ts", "--along=seq --piece=128", "batch=1 seq=2047", 5),
    ("heavy/long_llama.dy", "--along=seq --piece=128", "batch=1 seq=2047 past=1 total=2048", 5),
    ("deployed/esrgan.ts", "--along=height,width --piece=64", "batch=1 height=201 width=187", 2),
    ("heavy/vae.ts", "--along=height,width --piece=32", "batch=1 height=104 width=96", 1.5),
]


def last_json(*command):
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout.splitlines()[-1])


def judged(tool, *arguments):
    return last_json(sys.executable, TOOLS / tool, *arguments)


def shortfalls(out):
    for name, chunk in CHUNKS.items():
        for path in sorted((CORPUS / "streams").glob(f"{name}.*.onnx")):
            last_json(sys.argv[1], "stream", path, "--along=time", f"--chunk={chunk}", "-o", out, "--json")
            found = judged("streamed.py", path, out)
            if found["work"] > 1 or found["delay"] > found["least_delay"]:
                yield path, found
    for name, options, sizes, least_gain in TILED:
        path = CORPUS / f"{name}.onnx"
        last_json(sys.argv[1], "tile", path, *options.split(), "-o", out, "--json")
        before, after = judged("measured.py", path, out, *sizes.split()).values()
        if before["megabytes"] < least_gain * after["megabytes"]:
            yield path, (before, after)
    for path in (CORPUS / f"deployed/vww.ts.{form}.onnx" for form in ("qdq", "qop")):
        sizes = ["batch=1", "height=224", "width=224"]
        last_json(sys.argv[1], "tile", path, f"--bind={','.join(sizes)}", "--max-memory=100000", "-o", out, "--json")
        _, after = judged("measured.py", path, out, *sizes).values()
        if after["float_convolutions"]:
            yield path, after


with tempfile.TemporaryDirectory() as folder:
    short = list(shortfalls(Path(folder, "out.onnx")))
print(*short or ["all tiled and streamed models reach their levels"], sep="\n")
sys.exit(bool(short))
