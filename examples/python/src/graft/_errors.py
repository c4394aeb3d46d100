"""What graft raises and warns of."""

import warnings
from collections.abc import Iterable
from inspect import currentframe


class Error(Exception):
    """The base of graft's exceptions. `node` names the node at fault, or is None."""

    def __init__(self, message: str, node: str | None = None) -> None:
        super().__init__(message)
        self.node = node


class FileError(Error):
    """A file cannot be read, understood or written."""


class ModelError(Error):
    """The model is invalid, or holds something that the function cannot handle."""


class RequestError(Error, ValueError):
    """The arguments do not fit the model: an unknown name, a size that breaks a guard, a budget that cannot be met."""


class CheckError(Error):
    """In onnxruntime, a simplified model does not give what its original gives."""


class GraftWarning(UserWarning):
    """The category of all that graft warns of."""


def warn(messages: Iterable[str]) -> None:
    """Blames the first caller outside the package."""
    frame, level = currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, GraftWarning, stacklevel=level)
