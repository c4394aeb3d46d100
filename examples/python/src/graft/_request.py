"""The arguments that all verbs share, checked and in the form that the extension module reads."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from . import _core
from ._formulas import as_size
from ._models import FileName, Model, Proto, Source, encode_path, like, serialize
from ._operators import Operators

InputDims: TypeAlias = Mapping[str, Sequence[int | str | None]]
Bindings: TypeAlias = Mapping[str, int]
Assumptions: TypeAlias = str | Iterable[str]


class Request:
    def __init__(
        self,
        source: Source,
        inputs: InputDims | None,
        bind: Bindings | None,
        assume: Assumptions,
        operators: Operators | None,
        output: FileName | None = None,
    ) -> None:
        self.source, self._output = source, output
        self.file = encode_path(source) if isinstance(source, str | os.PathLike) else None
        self.held = None if self.file else _in_memory(source)
        self.inputs = [(_text(name), _dims(name, dims)) for name, dims in (inputs or {}).items()]
        self.bind = [(_text(name), as_size(size)) for name, size in (bind or {}).items()]
        self.assume = [_text(text) for text in ([assume] if isinstance(assume, str) else assume)]
        self.rules = () if operators is None else operators._rows()
        self.output = b"" if output is None else encode_path(output)

    def result(self, made: _core.Model | None) -> Any:
        """The file that was written, or else the model in the form of the source."""
        return Path(self._output or "") if made is None else like(self.source, made)


def _in_memory(source: object) -> bytes | _core.Model:
    if isinstance(source, Model):
        return source._native
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, Proto):
        return serialize(source)
    raise TypeError(f"expected a path, bytes, an onnx.ModelProto or a graft.Model, found {type(source).__name__}")


def _text(given: object) -> str:
    if not isinstance(given, str):
        raise TypeError(f"expected a str, found {given!r}")
    return given


def _dims(name: str, dims: Sequence[int | str | None]) -> list[int | str]:
    if isinstance(dims, str | bytes | int):
        raise TypeError(f"expected a list of sizes and names as the dims of {name!r}, found {dims!r}")
    return ["?" if dim is None else dim if isinstance(dim, str) else as_size(dim) for dim in dims]
