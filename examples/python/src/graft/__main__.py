"""The graft command."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from . import _compare, _core
from ._errors import Error
from ._request import Bindings, Constants, InputDims, Request
from ._sizes import spell

Options = tuple[str, InputDims, Bindings, Sequence[str], Constants, bool]


@contextmanager
def _printing_warnings() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"graft: warning: {message}", file=sys.stderr)


def _judge(options: Options, made: _core.Model, count: int) -> str:
    """What is wrong with a model that a verb has made, or nothing."""
    file, inputs, bind, assume, constants, fixed = options
    try:
        with _printing_warnings():
            checked = _compare.judge(Request(file, inputs, bind, assume, None, None, fixed, constants), made, count)
    except Error as fault:
        return str(fault)
    for sizes in dict.fromkeys(map(spell, checked)):
        print(f"graft: onnxruntime gives the same outputs at {sizes}", file=sys.stderr)
    return ""


def _report(options: Options, other: str, count: int, tolerance: float | None, as_json: bool) -> str:
    file, inputs, bind, assume, constants, fixed = options
    try:
        with _printing_warnings():
            found = _compare.compare(
                file,
                other,
                sizes=count,
                tolerance=tolerance,
                inputs=inputs,
                bind=bind,
                assume=assume,
                set=constants,
                fixed_initializers=fixed,
            )
    except Error as fault:
        return str(fault)
    print(found.to_json() if as_json else found, flush=True)
    return "" if found else "the outputs differ"


def main() -> int:
    # Python would only note these signals, and the command would go on.
    for name in ("SIGINT", "SIGPIPE"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    return _core.run_command([b"graft", *map(os.fsencode, sys.argv[1:])], _judge, _report)


if __name__ == "__main__":
    sys.exit(main())
