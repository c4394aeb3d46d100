"""Running a session of onnxruntime."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def run_session(session: Any, feed: Mapping[str, Any]) -> dict[str, Any]:
    """Every output by its name."""
    names = [port.name for port in session.get_outputs()]
    # For an output that is an input, onnxruntime 1.23 returns a view that does not keep the array alive.
    return {name: feed.get(name, array) for name, array in zip(names, session.run(None, feed))}
