"""MusicXML for a score that has only notes and bars, such as a MIDI file."""

from collections import Counter
from itertools import groupby
from statistics import median
from xml.etree.ElementTree import Element, SubElement

from request import TICKS, Bar, Note
from rhythm import DIVISIONS, Staff, Value

MIDDLE_C = 60
TYPES = {96: "whole", 48: "half", 24: "quarter", 12: "eighth", 6: "16th", 3: "32nd"}
ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
FIFTHS = "FCGDAEB"
TREBLE, BASS = {"sign": "G", "line": 2}, {"sign": "F", "line": 4}


def add(parent: Element, tag: str, **children: object) -> Element:
    element = SubElement(parent, tag)
    for name, text in children.items():
        SubElement(element, name.replace("_", "-")).text = str(text)
    return element


def guess_key(notes: list[Note]) -> int:
    """The key signature, in sharps, that leaves the fewest accidentals."""
    counts = Counter(note.pitch % 12 for note in notes)
    keys = sorted(range(-6, 7), key=abs)
    return max(keys, key=lambda key: sum(counts[7 * (key + i) % 12] for i in range(-1, 6)))


def spell(pitch: int, key: int) -> tuple[str, int, int]:
    """Step, alteration and octave. In C major the black keys are C♯, E♭, F♯, G♯ and B♭."""
    lowest = key - 3
    alter, step = divmod(lowest + (7 * pitch - lowest) % 12 + 1, 7)
    return FIFTHS[step], alter, (pitch - alter) // 12 - 1


def has_bass_under_tune(notes: list[Note]) -> bool:
    """Whether a part in the treble ever holds a note too low for that clef beside a high one."""
    ends = {True: 0, False: 0}
    for note in sorted(notes):
        is_low = note.pitch < MIDDLE_C - 7
        if is_low or note.pitch >= MIDDLE_C:
            if min(ends[not is_low], note.end) - note.start >= TICKS / 4:
                return median(each.pitch for each in notes) >= MIDDLE_C
            ends[is_low] = max(ends[is_low], note.end)
    return False


def split_hands(notes: list[Note]) -> list[list[Note]]:
    """Two staves for a tune with a bass, or for a fair share of notes beyond each clef."""
    n_low = sum(note.pitch < MIDDLE_C - 7 for note in notes)
    n_high = sum(note.pitch > MIDDLE_C + 12 for note in notes)
    if min(n_low, n_high) <= len(notes) / 50 and not has_bass_under_tune(notes):
        return [notes]
    # The hands part midway between their own middles, within two ledger lines of either staff.
    low = median(note.pitch for note in notes if note.pitch < MIDDLE_C)
    high = median(note.pitch for note in notes if note.pitch >= MIDDLE_C)
    split = min(max((low + high) / 2, MIDDLE_C - 3), MIDDLE_C + 4)
    return [[n for n in notes if n.pitch >= split], [n for n in notes if n.pitch < split]]


def write_chord(measure: Element, value: Value, staff: int, key: int) -> list[Element]:
    written = value.length * 3 // 2 if value.beat.is_triplet else value.length
    plain = written if written in TYPES else written * 2 // 3
    notes: list[Element] = []
    for pitch in value.pitches or [-1]:
        note = add(measure, "note", duration=value.length, voice=staff, type=TYPES[plain])
        add(note, "staff").text = str(staff)
        notations = add(note, "notations")
        if notes:
            add(note, "chord")
        if plain != written:
            add(note, "dot")
        if value.beat.is_triplet:
            add(note, "time-modification", actual_notes=3, normal_notes=2)
        notes.append(note)
        if not value.pitches:
            add(note, "rest")
            continue
        step, alter, octave = spell(pitch, key)
        add(note, "pitch", step=step, alter=alter, octave=octave)
        for kind, is_tied in ("stop", value.is_tied_back), ("start", value.is_tied_on):
            if is_tied:
                SubElement(notations, "tied", type=kind)
    return notes


def write_staff(measure: Element, values: list[Value], staff: int, key: int) -> None:
    if not any(value.pitches for value in values):
        length = sum(value.length for value in values)
        rest = add(measure, "note", duration=length, voice=staff, staff=staff)
        SubElement(rest, "rest", measure="yes")
        return
    in_force: dict[tuple[str, int], int] = {}
    for _, beat in groupby(values, lambda value: value.beat.start):
        chords = [(value, write_chord(measure, value, staff, key)) for value in beat]
        for value, notes in chords:
            for pitch, note in zip(value.pitches, notes, strict=False):
                step, alter, octave = spell(pitch, key)
                in_key = (key - FIFTHS.index(step) + 6) // 7
                if alter != in_force.get((step, octave), in_key) and not value.is_tied_back:
                    add(note, "accidental").text = ACCIDENTALS[alter]
                    in_force[step, octave] = alter
        if chords[0][0].beat.is_triplet:
            for kind, (_, notes) in ("start", chords[0]), ("stop", chords[-1]):
                SubElement(notes[0].findall("notations")[0], "tuplet", type=kind)


def write_part(part: Element, notes: list[Note], bars: list[Bar], key: int) -> None:
    hands = split_hands(notes)
    staves = [Staff(hand, bars) for hand in hands]
    for i, bar in enumerate(bars):
        measure = SubElement(part, "measure", number=str(bar.number))
        if i == 0:
            attributes = add(measure, "attributes", divisions=DIVISIONS, staves=len(hands))
            add(attributes, "key", fifths=key)
            for number, hand in enumerate(hands, 1):
                is_low = hand and median(note.pitch for note in hand) < MIDDLE_C
                add(attributes, "clef", **BASS if is_low else TREBLE).set("number", str(number))
        if i == 0 or (bar.beats, bar.beat_type) != (bars[i - 1].beats, bars[i - 1].beat_type):
            attributes = add(measure, "attributes") if i else attributes
            add(attributes, "time", beats=bar.beats, beat_type=bar.beat_type)
        for number, staff in enumerate(staves, 1):
            if number > 1:
                add(measure, "backup", duration=staff.lines[i + 1] - staff.lines[i])
            write_staff(measure, list(staff.values(i)), number, key)
    add(measure, "barline", bar_style="light-heavy")


def transcribe(notes: list[Note], bars: list[Bar], names: dict[int, str]) -> Element:
    """A measure for each bar, and a part for each index that is named, in that order."""
    sheet = Element("score-partwise", version="4.0")
    entries = add(sheet, "part-list")
    key = guess_key(notes)
    for index, name in names.items():
        add(entries, "score-part", part_name=name).set("id", f"P{index}")
        part = SubElement(sheet, "part", id=f"P{index}")
        write_part(part, [note for note in notes if note.part == index], bars, key)
    return sheet
