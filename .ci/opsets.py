"""Each model agrees with itself at other opsets, and passes onnx's checker. usage: opsets.py GRAFT FOLDER"""

import contextlib
import sys
from pathlib import Path

import onnx

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared/tools"))
from trials import compare, feed_at, judge_all, runner, sizes_to_try, written


def judge(graft, path):
    model, runs = onnx.load(path), []
    original = runner(model)
    for sizes in sizes_to_try(path, model):
        with contextlib.suppress(Exception):  # too short for the original
            runs.append((feed := feed_at(model, sizes), original(feed)))
    for opset in 13, 17, 23:
        onnx.checker.check_model(converted := written(graft, "convert", path, f"--opset={opset}"), full_check=True)
        run = runner(converted)
        for feed, wanted in runs:
            for name, found in run(feed).items():
                compare(wanted[name], found, f"at opset {opset}, {name}")
    assert runs
    return {}


sys.exit(judge_all(judge))
