"""What inference found out about a model."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import _core
from ._errors import RequestError
from ._formulas import Dim, Expr, Truth, as_sizes, wrap, wrap_truth


@dataclass(frozen=True)
class Value:
    """What is known of one value. None stands for what is not."""

    name: str
    kind: str
    """One of tensor, sequence, optional, map and unknown."""
    dtype: str | None
    """Of the elements, such as float32."""
    shape: tuple[Dim, ...] | None
    """A size that graft cannot follow is a symbol such as `unknown0`."""
    elements: tuple[Dim | float | None, ...] | None
    """Of a small tensor, flat and row-major."""
    length: Dim | None
    """Of a sequence."""
    items: tuple[Value, ...]
    """Of a sequence or an optional: one for each item, or one that covers them all."""
    exact: bool
    """Whether the type and every dim are known."""
    trusted: bool
    """Whether it rests on a shape that the file stores and graft could not check."""

    @property
    def dims(self) -> tuple[Dim, ...]:
        """`shape`, for code that relies on a known rank. It raises `RequestError` otherwise."""
        if self.shape is None:
            raise RequestError(f"the rank of {self.name!r} is not known")
        return self.shape

    def __repr__(self) -> str:
        return f"<graft.Value {self.name!r}: {self._type()}>"

    def _type(self) -> str:
        if self.items:
            return f"{self.kind} of {', '.join(item._type() for item in self.items[:4])}"
        return f"{self.dtype or '?'}[{'...' if self.shape is None else ', '.join(map(str, self.shape))}]"


def make_value(name: str, described: tuple[Any, ...]) -> Value:
    kind, dtype, dims, elements, length, items, exact, trusted = described

    def number(item: Any) -> Any:
        return wrap(item) if isinstance(item, _core.Formula) else item

    shape, elements = (None if part is None else tuple(map(number, part)) for part in (dims, elements))
    inner = tuple(make_value(name, item) for item in items)
    return Value(name, kind, dtype, shape, elements, number(length), inner, exact, trusted)


@dataclass(frozen=True)
class Node:
    """A node of the main graph. One without a name goes by its first output, and a port that is left out is empty."""

    name: str
    op_type: str
    domain: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


@dataclass(frozen=True)
class Guard:
    """A condition on the sizes, and the name of the node that it comes from."""

    condition: Truth
    node: str

    def evaluate(self, sizes: Mapping[str, int] | None = None, /, **named: int) -> bool:
        return self.condition if isinstance(self.condition, bool) else self.condition.evaluate(sizes, **named)

    def __str__(self) -> str:
        return str(self.condition)


class _Values(Sequence[Value]):
    """A model has many, so each is made when it is asked for."""

    def __init__(self, owner: Analysis, names: tuple[str, ...]) -> None:
        self._owner, self._names = owner, names

    def __getitem__(self, index: Any) -> Any:
        chosen = self._names[index]
        return self._owner[chosen] if isinstance(chosen, str) else _Values(self._owner, chosen)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(list(self))


class Analysis:
    """The result of `graft.infer`. `known[name]` gives a value, and printing gives what the command prints."""

    def __init__(
        self, native: _core.Analysis, assumed: Sequence[str] = (), bound: Mapping[str, int] | None = None
    ) -> None:
        self._native, self._assumed, self._bound = native, tuple(assumed), as_sizes(bound, {})

    def __getitem__(self, name: str) -> Value:
        described = self._native.value(name)
        if described is None:
            raise KeyError(name)
        return make_value(name, described)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._native.value(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return self._native.inputs() + self._native.computed()

    @property
    def inputs(self) -> Sequence[Value]:
        return _Values(self, self._native.inputs())

    @property
    def outputs(self) -> Sequence[Value]:
        return _Values(self, self._native.outputs())

    @property
    def values(self) -> Sequence[Value]:
        """The inputs, and then what the nodes of the main graph compute."""
        return _Values(self, self._names)

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """In an order in which they can run."""
        return tuple(Node(*row) for row in self._native.nodes())

    @cached_property
    def guards(self) -> tuple[Guard, ...]:
        """What the model needs of the sizes in order to run."""
        return tuple(Guard(wrap_truth(holds), node) for holds, node in self._native.guards())

    @cached_property
    def presumes(self) -> tuple[Guard, ...]:
        """Bounds past which the model still runs, but the formulas may not hold."""
        return tuple(Guard(wrap_truth(holds), node) for holds, node in self._native.presumes())

    @property
    def assumes(self) -> tuple[str, ...]:
        """What an earlier rewrite recorded in the model."""
        return self._native.assumes()

    def symbol(self, name: str) -> Expr:
        found = self._native.symbol(_core.identifier(name))
        if found is None:
            raise RequestError(f"the analysis has no symbol {name!r}")
        return Expr(found)

    def why(self, name: str) -> str:
        """How much is known of a value, and if not all, at which node that was lost and why."""
        return self._native.why(name)

    def check(self, sizes: Mapping[str, int] | None = None, /, **named: int) -> None:
        """Raises `RequestError` unless the formulas hold at these sizes. A condition that needs other sizes too passes."""
        given = as_sizes(sizes, named)
        for name, size in given.items():
            if (self.symbol(name) > 0) is True and size == 0:
                raise RequestError(f"the formulas hold only where {name} >= 1; assume '{name} >= 0' to allow for 0")
        for text in self._assumed + self.assumes:
            stated = _core.parse(text)
            if isinstance(stated, _core.Formula) and stated.evaluate(self._bound | given) == 0:
                raise RequestError(f"these sizes break the assumption {text!r}")
        self._native.check(given)

    def to_json(self) -> str:
        return self._native.json()

    def __str__(self) -> str:
        return self._native.text().rstrip("\n")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        def table(title: str, rows: Iterable[tuple[str, str]]) -> str:
            cells = "".join(f"<tr><td>{html.escape(a)}</td><td>{html.escape(b)}</td></tr>" for a, b in rows)
            return f'<tr><th colspan="2">{title}</th></tr>{cells}' if cells else ""

        parts = [
            table("inputs", ((value.name, value._type()) for value in self.inputs)),
            table("outputs", ((value.name, value._type()) for value in self.outputs)),
            table("guards", ((str(guard), guard.node) for guard in self.guards)),
            table("presumes", ((str(bound), bound.node) for bound in self.presumes)),
        ]
        return f"<table>{''.join(parts)}</table>"
