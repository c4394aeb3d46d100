"""Finding input sizes at which a model can run."""

import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from . import _core

_SEARCHED = [*range(1, 257), *range(264, 4097, 8), 8000, 16000, 48000]
_LARGEST = (48000, 16000, 4096, 1024, 512, 256, 128, 64, 32)
_SMALL_TRIES = 12


def spell(sizes: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {size}" for name, size in sizes.items()) or "its fixed sizes"


def draw_sizes(
    symbols: Sequence[str],
    growing: Sequence[str],
    conditions: Sequence[_core.Formula],
    is_affordable: Callable[[dict[str, int]], bool] | None,
    seed: int,
) -> Iterator[dict[str, int]]:
    """Sizes that meet the conditions. First come large ones of `growing` that are affordable, if there is such a test."""
    dice = random.Random(seed)
    stated = {int(digits) for condition in conditions for digits in re.findall(r"\b\d{1,5}\b", condition.text())}
    candidates = sorted({*_SEARCHED, *(number + step for number in stated for step in (-1, 0, 1))} - {-1, 0})
    for most in _LARGEST if is_affordable else ():
        sizes = {name: dice.randint(most // 2, most) if name in growing else 2 for name in symbols}
        near = [
            *candidates,
            *(size + step for size in (*sizes.values(), most + most // 2, 2 * most) for step in range(64)),
        ]
        if is_affordable and _repair(sizes, conditions, near, dice) and is_affordable(sizes):
            yield sizes
    for attempt in range(_SMALL_TRIES):
        # A model may need more than its guards say, so later draws grow, and some make all sizes equal.
        drawn = dice.sample(range(2, 5 + len(symbols) + 4 * (seed + attempt)), len(symbols))
        sizes = dict(zip(symbols, drawn if attempt % 4 != 3 else drawn[:1] * len(symbols)))
        if _repair(sizes, conditions, candidates, dice):
            yield sizes


def _repair(
    sizes: dict[str, int], conditions: Sequence[_core.Formula], candidates: list[int], dice: random.Random
) -> bool:
    """Moves one size of a broken condition at a time, to the nearest value that mends it and breaks the fewest others."""
    for _ in range(4 * len(sizes) + 1):
        broken = [condition for condition in conditions if condition.evaluate(sizes) == 0]
        if not broken:
            return True
        target = dice.choice(broken)
        moves = [
            (sum(other.evaluate(tried) == 0 for other in conditions), abs(size - sizes[name]), name, size)
            for name in sizes.keys() & set(target.symbols())
            for size in (*candidates, *_sums(sizes))
            if target.evaluate(tried := sizes | {name: size})
        ]
        if not moves:
            return False
        _, _, name, sizes[name] = min(moves)
    return False


def _sums(sizes: Mapping[str, int]) -> Iterator[int]:
    """A guard often ties a size to another, or to the sum of two."""
    return (a + b for a in sizes.values() for b in (0, *sizes.values()))
