"""When a follower has named a piece, and which pieces are alike. It needs no other package."""

from collections.abc import Container, Sequence
from itertools import takewhile
from math import inf
from typing import NamedTuple

RELATED_SHARE = 0.9

Notes = frozenset[tuple[str, str, str]]  # Quarter, pitch and duration, as `score --notes` prints


class Naming(NamedTuple):
    seconds: float
    piece: str  # Empty while none is named


def time_to_name_s(namings: Sequence[Naming], right: Container[str]) -> float:
    """When the last unbroken run of right names begins; infinite unless it lasts to the end."""
    run = list(takewhile(lambda naming: naming.piece in right, reversed(namings)))
    return max(run[-1].seconds, 0) if run else inf


def are_related(one: Notes, other: Notes) -> bool:
    """Whether one score holds nearly all the other's notes, whatever their durations."""
    fewer, more = sorted(({note[:2] for note in notes} for notes in (one, other)), key=len)
    return len(fewer & more) >= RELATED_SHARE * len(fewer)
