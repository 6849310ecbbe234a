"""The notes of a MusicXML part in time: their IDs, and beams for a part that has none."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from sheet import number

SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
FLAGGED = ("eighth", "16th", "32nd", "64th", "128th")


class Timed(NamedTuple):
    """A <note>, which may be a rest. Its times are quarters from the start of its measure."""

    element: Element
    start: float
    end: float
    beat: float  # The length of one
    transposition: float


class Printed(NamedTuple):
    """As PrintedNote in engraving.js."""

    id: str
    start: float
    end: float
    pitch: int
    part: int


def time_notes(part: Element) -> Iterator[list[Timed]]:
    """Those of each measure."""
    divisions, beat, transposition = 1.0, 1.0, 0.0
    for measure in part.findall("measure"):
        notes = []
        start = now = 0.0
        for item in measure:
            length = number(item, "duration") / divisions
            if item.tag == "attributes":
                divisions = number(item, "divisions") or divisions
                for meter in item.findall("time"):
                    is_compound = (
                        number(meter, "beat-type") >= 8 and number(meter, "beats") % 3 == 0
                    )
                    beat = 12 / number(meter, "beat-type") if is_compound else 1
                for change in item.findall("transpose"):
                    transposition = number(change, "chromatic")
                    transposition += 12 * number(change, "octave-change")
            elif item.tag == "backup":
                now = max(now - length, 0)
            elif item.tag in ("note", "forward") and item.find("chord") is None:
                start, now = now, now + length
            if item.tag == "note":
                times = round(start, 4), round(start + length, 4)
                notes.append(Timed(item, *times, beat, transposition))
        yield notes


def name_notes(notes: list[Timed], prefix: str, part: int) -> Iterator[Printed]:
    for i, (element, start, end, _, transposition) in enumerate(notes):
        if (pitch := element.find("pitch")) is not None:
            key = SEMITONES.get(pitch.findtext("step", "").strip(), 0) + number(pitch, "alter")
            key += 12 * (number(pitch, "octave") + 1) + transposition
            element.set("id", f"{prefix}-{i}")
            yield Printed(f"{prefix}-{i}", start, end, round(key), part)


def lacks_beams(part: Element) -> bool:
    """Songs are often printed with flags on purpose."""
    return all(next(part.iter(tag), None) is None for tag in ("beam", "lyric"))


def add_beams(notes: list[Timed], missing: float) -> None:
    """Joins the flagged notes of each voice and beat. A pickup is `missing` its first quarters."""

    def group(note: Timed) -> tuple[str | None, float] | None:
        has_flag = note.element.findtext("type") in FLAGGED and note.element.find("rest") is None
        beat = (note.start + missing + 1e-3) // note.beat
        return (note.element.findtext("voice"), beat) if has_flag else None

    stems = [note for note in notes if note.element.find("chord") is None and note.end > note.start]
    for key, members in groupby(stems, group):
        run = list(members)
        kinds = ["begin", *["continue"] * (len(run) - 2), "end"]
        for note, kind in zip(run, kinds, strict=True) if key and len(run) > 1 else ():
            SubElement(note.element, "beam", number="1").text = kind
