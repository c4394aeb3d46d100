"""The forms in which a model is passed and given back."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard

from . import _core
from ._errors import RequestError, warn

if TYPE_CHECKING:
    import onnx

FileName: TypeAlias = str | os.PathLike[str]


class Proto(Protocol):
    """An `onnx.ModelProto`, told by its members so that graft need not import onnx."""

    @property
    def graph(self) -> Any: ...

    def SerializeToString(self) -> bytes: ...

    def ParseFromString(self, serialized: bytes) -> Any: ...


def is_proto(source: object) -> TypeGuard[Proto]:
    # From Python 3.12 on, isinstance with a protocol does not see the fields of a protobuf message.
    return all(hasattr(source, member) for member in ("graph", "SerializeToString", "ParseFromString"))


class Model:
    """A model that graft has made and holds in memory, with all its weights. Every function takes one."""

    def __init__(self, native: _core.Model) -> None:
        self._native = native

    @property
    def dialect(self) -> str:
        """Either onnx or ge."""
        return "onnx" if self._native.is_onnx() else "ge"

    def save(self, path: FileName) -> None:
        """In the format of the name's extension. Weights that pass protobuf's 2 GB go to a file beside it."""
        warn(self._native.save(encode_path(path)))

    def __bytes__(self) -> bytes:
        """Those of an `.onnx` file, or of an `.air` file for a GE model."""
        return self._native.to_bytes()

    def to_proto(self) -> onnx.ModelProto:
        """Needs onnx."""
        import onnx

        if self.dialect != "onnx":
            raise RequestError("a GE model is no ModelProto; lower it to ONNX first")
        return onnx.load_model_from_string(bytes(self))

    def __repr__(self) -> str:
        return f"<graft.Model of {self.dialect}>"


Source: TypeAlias = FileName | bytes | bytearray | memoryview | Proto | Model


def encode_path(path: FileName) -> bytes:
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise RequestError(f"expected the name of a file, found {path!r}")
    return encoded


def serialize(proto: Proto) -> bytes:
    try:
        return proto.SerializeToString()
    except Exception as fault:  # which one depends on protobuf's implementation
        raise RequestError("protobuf cannot serialize this model; save one of over 2 GB, and pass its path") from fault


def like(source: Source, made: _core.Model) -> Any:
    """`made` in the form of `source`. There is no file to name and no ModelProto of GE, so those give a `Model`."""
    if isinstance(source, str | os.PathLike | Model) or not made.is_onnx():
        return Model(made)
    if isinstance(source, bytes | bytearray | memoryview):
        return made.to_bytes()
    proto = type(source)()
    proto.ParseFromString(made.to_bytes())
    return proto
