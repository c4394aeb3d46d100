"""Finding input sizes at which a model can run."""

import random
import re
from collections.abc import Iterator, Sequence

from . import _core

_SEARCHED = [*range(1, 257), *range(264, 4097, 8), 8000, 16000, 48000]


def draw_sizes(symbols: Sequence[str], conditions: Sequence[_core.Formula], tries: int) -> Iterator[dict[str, int]]:
    """Small sizes that meet the conditions, from a fixed seed. The first draws keep the symbols apart and above 1."""
    dice = random.Random(0)
    stated = {int(digits) for condition in conditions for digits in re.findall(r"\b\d{1,5}\b", condition.text())}
    candidates = sorted({*_SEARCHED, *(number + step for number in stated for step in (-1, 0, 1))} - {-1, 0})
    for attempt in range(tries):
        # A model may need more than its guards say, so later draws grow, and some make all sizes equal.
        drawn = dice.sample(range(2, 5 + len(symbols) + 4 * attempt), len(symbols))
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
            for size in candidates
            if target.evaluate(tried := sizes | {name: size})
        ]
        if not moves:
            return False
        _, _, name, sizes[name] = min(moves)
    return False
