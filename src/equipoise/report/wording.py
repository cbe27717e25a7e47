"""Lists and counts as a sentence gives them."""

from collections.abc import Iterable


def listing(names: Iterable[object], most: int = 6) -> str:
    """`a, b and c`, in at most `most` parts, of which the last may be `3 more`."""
    words = [str(name) for name in dict.fromkeys(names)]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
