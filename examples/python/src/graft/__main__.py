"""The graft command."""

import os
import signal
import sys
import warnings
from collections.abc import Sequence

from . import _check, _core
from ._errors import Error
from ._request import Bindings, InputDims, Request


def _judge(file: str, inputs: InputDims, bind: Bindings, assume: Sequence[str], made: _core.Model, count: int) -> str:
    """What is wrong with a simplified model, or nothing."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            checked = _check.compare(Request(file, inputs, bind, assume, None), made, count)
    except Error as fault:
        return str(fault)
    notes = [f"warning: {warning.message}" for warning in caught]
    notes += [f"onnxruntime gives the same outputs at {_check.spell(sizes)}" for sizes in checked]
    for note in dict.fromkeys(notes):
        print(f"graft: {note}", file=sys.stderr)
    return ""


def main() -> int:
    # Python would only note these signals, and the command would go on.
    for name in ("SIGINT", "SIGPIPE"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    return _core.run_command([b"graft", *map(os.fsencode, sys.argv[1:])], _judge)


if __name__ == "__main__":
    sys.exit(main())
