"""Scores, from files and from arrays of notes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import (
    ArgumentError,
    cleanup_of,
    copy_of,
    dtype_of,
    ffi,
    lib,
    make,
    real_array,
    sized,
    text,
)

FilePath: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = ArrayLike | Mapping[str, Any]

NOTE_FIELDS = ("quarter", "duration_quarters", "pitch", "velocity", "part")  # Of CpNote
# The first three are partitura's names.
SCORE_COLUMNS = ("onset_quarter", "duration_quarter", "pitch", "velocity", "part")
PERFORMANCE_COLUMNS = ("onset_sec", "duration_sec", "pitch", "velocity")
DEFAULT_VELOCITY = 64


def read_columns(table: Any, names: tuple[str, ...], n_needed: int) -> dict[str, NDArray[Any]]:
    """From a structured array, a mapping or a data frame by name; or from plain rows in order."""
    present = table.keys() if hasattr(table, "keys") else np.asarray(table).dtype.names
    if present is None:
        rows = real_array(table, f"rows of {', '.join(names)}", 2)
        columns = dict(zip(names, rows.T, strict=False)) if rows.shape[1] <= len(names) else {}
    else:
        columns = {name: real_array(table[name], name, 1) for name in names if name in present}
    if not columns.keys() >= set(names[:n_needed]) or len(set(map(len, columns.values()))) > 1:
        optional = f", and may have {', '.join(names[n_needed:])}" if names[n_needed:] else ""
        raise ArgumentError(
            f"the table needs the columns {', '.join(names[:n_needed])}, of one length{optional}"
        )
    return columns


def read_notes(table: Table, names: tuple[str, ...]) -> NDArray[Any]:
    """An array of CpNote."""
    columns = read_columns(table, names, 3)
    notes = np.zeros(len(columns["pitch"]), dtype_of("CpNote"))
    notes["velocity"] = DEFAULT_VELOCITY
    for field, name in zip(NOTE_FIELDS, names, strict=False):
        with np.errstate(invalid="ignore"):
            notes[field] = column = columns.get(name, notes[field])
        if len(wrong := np.flatnonzero((notes[field] != column) | ~np.isfinite(column))):
            raise ArgumentError(f"note {wrong[0]} cannot have the {name} {column[wrong[0]]}")
    return notes


class Score:
    """A piece of music. It never changes, so threads may share it, and it can be pickled."""

    def __init__(self, source: FilePath | bytes) -> None:
        """Reads MusicXML, a MIDI file or a ReMAS parameter file, by its path or from its bytes."""
        if isinstance(source, bytes):
            self._own(make("CpScore*", lib.cp_score_load_bytes, source, len(source)))
        else:
            path = Path(os.path.realpath(source))  # Which also refuses a NUL
            self._own(make("CpScore*", lib.cp_score_load, os.fsencode(source)))
            # A ReMAS file names others, so it cannot travel alone.
            is_whole = path.is_file() and not self._c.remas
            source = path.read_bytes() if is_whole else Path(source).absolute()
        self._recipe: tuple[Any, ...] = (type(self), (source,))

    @classmethod
    def from_notes(
        cls, notes: Table, bpm: float | None = None, meter: tuple[int, int] = (4, 4)
    ) -> Self:
        """Makes a score of a note array, such as partitura's or `Score.notes`.

        Its columns are `onset_quarter`, `duration_quarter`, `pitch`, and if wanted `velocity` and
        `part`, from 0; plain rows have them in that order. Onsets below 0 are a pickup, and
        positions then count from the first of them. `bpm` is in quarters a minute.
        """
        return cls._of_notes(read_notes(notes, SCORE_COLUMNS), bpm, meter)

    @classmethod
    def _of_notes(cls, notes: NDArray[Any], bpm: float | None, meter: tuple[int, int]) -> Self:
        pickup = -notes["quarter"].min(initial=0)
        moved = notes.astype(dtype_of("CpNote"))
        moved["quarter"] += pickup
        pointer = ffi.from_buffer("CpNote[]", moved)
        listed = sized("CpNoteList", notes=pointer, n_notes=len(notes), pickup_quarters=pickup)
        listed.bpm, (listed.beats, listed.beat_type) = bpm or 0, meter
        self = cls.__new__(cls)
        self._own(make("CpScore*", lib.cp_score_from_notes, listed))
        self._recipe = (cls._of_notes, (notes, bpm, meter))
        return self

    def _own(self, score: Any) -> None:
        self._c = score
        cleanup_of(self).callback(lib.cp_score_free, score)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe

    def __repr__(self) -> str:
        return f"<Score {self.title!r}: {self._c.n_notes} notes in {self._c.n_bars} bars>"

    @property
    def title(self) -> str:
        """Empty if the file has none."""
        return text(self._c.title)

    @property
    def parts(self) -> list[str]:
        """Their names, which may be empty."""
        return (
            [text(part.name) for part in self._c.parts[0 : self._c.n_parts]]
            if self._c.parts
            else []
        )

    @property
    def notes(self) -> NDArray[np.void]:
        """The pitched notes in order of time, with the columns that `from_notes` takes."""
        notes = copy_of(self._c.notes, self._c.n_notes)
        columns = [notes[field] for field in NOTE_FIELDS]
        dtype = [(name, each.dtype) for name, each in zip(SCORE_COLUMNS, columns, strict=True)]
        return np.rec.fromarrays(columns, dtype).view(dtype, np.ndarray)

    @property
    def end_quarter(self) -> float:
        """Where the last pitched note ends."""
        return float(self._c.end_quarter)

    def find(self, place: str | int) -> float:
        """The position of a bar, beat or mark, named as for `--from`: 12, "12:3", "B", "q96.5"."""
        return float(make("double", lib.cp_score_find_place, self._c, str(place).encode()))
