"""Small scores as MusicXML and MIDI, for the tests of the engraver and the stand."""

import struct
from xml.sax.saxutils import escape

STEPS = ["C", "C", "D", "D", "E", "F", "F", "G", "G", "A", "A", "B"]
FORWARD = '<barline location="left"><repeat direction="forward"/></barline>'
BACKWARD = '<barline location="right"><repeat direction="backward"/></barline>'


def note(pitch, lyric=None):
    """A quarter note."""
    alter = int(pitch % 12 > 0 and STEPS[pitch % 12] == STEPS[pitch % 12 - 1])
    words = f"<lyric><text>{escape(lyric)}</text></lyric>" if lyric else ""
    return (
        f"<note><pitch><step>{STEPS[pitch % 12]}</step><alter>{alter}</alter>"
        f"<octave>{pitch // 12 - 1}</octave></pitch><duration>1</duration>"
        f"<type>quarter</type>{words}</note>"
    )


def notes(*pitches):
    return "".join(map(note, pitches))


def words(text, sound=""):
    kind = f"<direction-type><words>{escape(text)}</words></direction-type>"
    return f"<direction>{kind}{f'<sound {sound}/>' if sound else ''}</direction>"


def musicxml(parts, title="", first_number=1):
    """`parts` maps each name to its bars, which are in 3/4."""
    opening = (
        "<attributes><divisions>1</divisions><time><beats>3</beats><beat-type>4</beat-type></time>"
        "<clef><sign>G</sign><line>2</line></clef></attributes>"
    )
    entries = music = ""
    for i, (name, bars) in enumerate(parts.items()):
        entries += f'<score-part id="P{i}"><part-name>{escape(name)}</part-name></score-part>'
        measures = (
            f'<measure number="{first_number + k}">{"" if k else opening}{bar}</measure>'
            for k, bar in enumerate(bars)
        )
        music += f'<part id="P{i}">{"".join(measures)}</part>'
    return (
        f"<score-partwise><movement-title>{escape(title)}</movement-title>"
        f"<part-list>{entries}</part-list>{music}</score-partwise>"
    )


def midi(played, beats=4, beat_type=4):
    """One track of (start, end, pitch), with 480 ticks to the quarter."""
    events = [(end, 0x80, pitch) for _, end, pitch in played]
    events += [(start, 0x90, pitch) for start, _, pitch in played]
    track, now = bytes([0, 0xFF, 0x58, 4, beats, beat_type.bit_length() - 1, 24, 8]), 0
    for time, status, pitch in sorted(events):
        track += bytes([0x80 | (time - now) >> 7, (time - now) & 0x7F, status, pitch, 64])
        now = time
    track += bytes([0, 0xFF, 0x2F, 0])
    return struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, 480, b"MTrk", len(track)) + track
