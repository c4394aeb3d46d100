"""The Python of the manual and the README runs, and prints what they say."""

import doctest
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/adding-an-operator.md",
        "docs/recipes.md",
        "docs/padding.md",
        "docs/python.md",
        "docs/streaming.md",
    ],
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples/models", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    sessions = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.S))
    examples = doctest.DocTestParser().get_doctest(sessions, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted > 0
    assert failed == 0
