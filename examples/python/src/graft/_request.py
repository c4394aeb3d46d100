"""The arguments that all verbs share, checked and in the form that the extension module reads."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from . import _core
from ._errors import RequestError, warn
from ._formulas import Condition, as_size
from ._models import FileName, Model, Source, encode_path, is_proto, like, serialize
from ._operators import Operators

InputDims: TypeAlias = Mapping[str, Sequence[int | str | None]]
Bindings: TypeAlias = Mapping[str, int]
Constants: TypeAlias = Mapping[str, Any]
Names: TypeAlias = str | Iterable[str]
Assumptions: TypeAlias = str | Condition | Iterable[str | Condition]


class Request:
    def __init__(
        self,
        source: Source,
        inputs: InputDims | None,
        bind: Bindings | None,
        assume: Assumptions,
        operators: Operators | None,
        output: FileName | None = None,
        fixed_initializers: bool = False,
        constants: Constants | None = None,
        unchecked: bool = False,
        opset: int | None = None,
    ) -> None:
        self.constants = [(_text(name), _elements(given)) for name, given in (constants or {}).items()]
        self.judge: Callable[[_core.Model], None] | None = None
        self.opset = None if opset is None else as_size(opset)
        self.fixed_initializers, self.unchecked = bool(fixed_initializers), bool(unchecked)
        self.source, self._output = source, output
        self.file = encode_path(source) if isinstance(source, str | os.PathLike) else None
        self.held = None if self.file else _in_memory(source)
        self.inputs = [(_text(name), _dims(name, dims)) for name, dims in (inputs or {}).items()]
        self.bind = [(_text(name), as_size(size)) for name, size in (bind or {}).items()]
        self.assume = assumption_texts(assume)
        if not isinstance(operators, Operators | None):
            raise TypeError(f"expected a graft.Operators, found {type(operators).__name__}")
        self.rules = () if operators is None else operators._rows()
        self.output = b"" if output is None else encode_path(output)

    def result(self, made: _core.Model | None) -> Any:
        """The file that was written, or else the model in the form of the source."""
        return Path(self._output or "") if made is None else like(self.source, made)

    def results(self, made: Iterable[_core.Model | None], described: Iterable[dict[str, Any]]) -> tuple[Any, ...]:
        """The same for several models, each of which has a member in the report's JSON."""
        return tuple(Path(one["output"]) if held is None else self.result(held) for held, one in zip(made, described))


def assumption_texts(assume: Assumptions) -> list[str]:
    listed = [assume] if isinstance(assume, str | Condition) else assume
    return [one.to_python() if isinstance(one, Condition) else _text(one) for one in listed]


def names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else [_text(one) for one in given]


def _in_memory(source: object) -> bytes | _core.Model:
    if isinstance(source, Model):
        return source._native
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if is_proto(source):
        return serialize(source)
    raise TypeError(f"expected a path, bytes, an onnx.ModelProto or a graft.Model, found {type(source).__name__}")


def _text(given: object) -> str:
    if not isinstance(given, str):
        raise TypeError(f"expected a str, found {given!r}")
    return given


def _elements(given: Any) -> str:
    return given if isinstance(given, str) else json.dumps(given, default=lambda array: array.tolist())


def _dims(name: str, dims: Sequence[int | str | None]) -> list[int | str]:
    if isinstance(dims, str | bytes | int):
        raise TypeError(f"expected a list of sizes and names as the dims of {name!r}, found {dims!r}")
    return ["?" if dim is None else dim if isinstance(dim, str) else as_size(dim) for dim in dims]


def open_report(report: _core.Report) -> tuple[tuple[str, str], dict[str, Any], Any]:
    """Passes on the warnings, and gives the two printed forms, the JSON's members and the rest."""
    document, text, warnings, more = report
    warn(warnings)
    return (document, text), json.loads(document), more


def assumed(members: dict[str, Any]) -> tuple[str, ...]:
    return tuple(members["assumes"].split("; ")) if members["assumes"] else ()


def choice(name: str, given: str, *allowed: str) -> str:
    if given not in allowed:
        raise RequestError(f"expected {' or '.join(map(repr, allowed))} as {name}, found {given!r}")
    return given
