"""What the program asks of the engraver, as engraver.c writes it."""

import json
from dataclasses import dataclass
from typing import NamedTuple, TextIO

TICKS = 960  # In a quarter


class Bar(NamedTuple):
    """A bar as it is played: a repeated measure is two bars."""

    quarter: float
    missing: float  # The quarters of a full bar that lie before it
    number: int
    beats: int
    beat_type: int
    measure: int


class Part(NamedTuple):
    name: str
    written: int  # Its index among the parts of the file


class Note(NamedTuple):
    start: int
    end: int
    pitch: int
    part: int


@dataclass
class Request:
    path: str
    bars: list[Bar]
    parts: list[Part]
    part: int  # The one to show, or -1 for all
    width: int
    height: int
    is_opening: bool
    is_gzipped: bool


def read_request(stream: TextIO, path: str) -> Request:
    """Reads the first line."""
    fields = json.loads(stream.readline())
    fields["bars"] = [Bar(*bar) for bar in fields["bars"]]
    fields["parts"] = [Part(*part) for part in fields["parts"]]
    return Request(path, **fields)


def read_notes(stream: TextIO) -> list[Note]:
    """Reads the other lines, which only a score with no notation of its own needs."""
    return [Note(*map(int, line.split())) for line in stream]
