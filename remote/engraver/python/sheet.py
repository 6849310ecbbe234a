"""A MusicXML document, made ready to engrave."""

import copy
import io
import re
import zipfile
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, fromstring

ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?!utf-?(?:8|16))([\w-]+)""", re.IGNORECASE)
MAX_STAVES = 8  # Of a part
# What is printed over the top staff alone, and that every player needs.
SHARED = ["*/rehearsal", "*/metronome", "*/segno", "*/coda"] + [
    f"sound[@{name}]" for name in ("tempo", "dacapo", "dalsegno", "fine", "tocoda")
]
# These are for the file's own paper and fonts, and its IDs would clash with ours.
IGNORED_ATTRIBUTES = ("id", "color", "font-family", "font-size")


def read_sheet(path: Path) -> Element | None:
    """The partwise document in a file, or None if that is not a file of MusicXML."""
    data = path.read_bytes() if path.is_file() else b""
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        container = fromstring(archive.read("META-INF/container.xml"))
        data = archive.read(container.findall(".//{*}rootfile")[0].attrib["full-path"])
    if not data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        return None
    data = data.lstrip()
    declared = ENCODING.match(data)  # Expat knows few, such as none for Japanese
    sheet = fromstring(data.decode(declared[1].decode(), "replace") if declared else data)
    if sheet.tag == "score-timewise":
        make_partwise(sheet)
    return sheet


def make_partwise(sheet: Element) -> None:
    sheet.tag = "score-partwise"
    parts: dict[str | None, Element] = {}
    for measure in sheet.findall("measure"):
        sheet.remove(measure)
        for music in measure.findall("part"):
            part = parts.setdefault(music.get("id"), Element("part", music.attrib))
            SubElement(part, "measure", measure.attrib).extend(music)
    sheet.extend(parts.values())


def parts_of(sheet: Element) -> list[Element]:
    """The <part>s, in the order of the list of parts."""
    places = {entry.get("id"): i for i, entry in enumerate(sheet.iter("score-part"))}
    return sorted(sheet.findall("part"), key=lambda part: places.get(part.get("id"), len(places)))


def keep_part(sheet: Element, kept: Element) -> None:
    """Leaves one part, with the tempos, rehearsal marks and endings of the top one."""
    top = parts_of(sheet)[0]
    for theirs, ours in zip(top, kept, strict=False) if kept is not top else ():
        if not any(is_shared(direction) for direction in ours.findall("direction")):
            for direction in filter(is_shared, theirs.findall("direction")):
                direction[:] = [item for item in direction if item.tag not in ("staff", "offset")]
                is_last = direction.find("sound") is not None and not is_at_start(direction, theirs)
                ours.insert(len(ours) if is_last else first_note(ours), direction)
        if ours.find("barline/ending") is None and theirs.find("barline/ending") is not None:
            ours[:] = [item for item in ours if item.tag != "barline"]
            for barline in map(copy.deepcopy, theirs.findall("barline")):
                ours.insert(0 if barline.get("location") == "left" else len(ours), barline)
    sheet[:] = [item for item in sheet if item.tag != "part" or item is kept]
    for entries in sheet.iter("part-list"):
        entries[:] = [entry for entry in entries if entry.get("id") == kept.get("id")]


def is_shared(direction: Element) -> bool:
    return any(direction.find(path) is not None for path in SHARED)


def first_note(measure: Element) -> int:
    return next((i for i, item in enumerate(measure) if item.tag == "note"), len(measure))


def is_at_start(item: Element, measure: Element) -> bool:
    return item in measure[: first_note(measure)]


def keep_opening(sheet: Element, n_notes: int) -> bool:
    """Cuts the score after about so many notes and rests. Returns whether any were left over."""
    parts = sheet.findall("part")
    for i, measures in enumerate(zip(*parts, strict=False)):
        if n_notes <= 0:
            for part in parts:
                del part[i:]
            return True
        n_notes -= sum(len(measure.findall("note")) for measure in measures)
    return False


def copy_opening(sheet: Element, n_notes: int) -> Element:
    """The opening alone, which shares its measures with the sheet."""
    opening = copy.copy(sheet)
    opening[:] = map(copy.copy, sheet)
    keep_opening(opening, n_notes)
    return opening


def tidy(sheet: Element) -> None:
    """Drops the file's own layout. Rests are left bar by bar, so that each bar can be marked."""
    sheet[:] = [item for item in sheet if item.tag in ("part-list", "part")]
    if len(sheet.findall("part")) == 1:
        for entry in sheet.iter("score-part"):
            entry[:] = [item for item in entry if not item.tag.startswith("part-")]
    for i, measure in (pair for part in sheet.findall("part") for pair in enumerate(part)):
        measure[:] = [item for item in measure if item.tag != "print"]
        for style in measure.iterfind("attributes/measure-style"):
            style[:] = [item for item in style if item.tag != "multiple-rest"]
        for item in measure.iter():
            for name in IGNORED_ATTRIBUTES if item.keys() else ():
                item.attrib.pop(name, None)
        measure.set("id", f"m{i}")


def state_staves(part: Element) -> None:
    """Some files leave out how many staves a part has, which Verovio must be told."""
    texts = {item.text for tag in ("staff", "staves") for item in part.iter(tag)}
    n_staves = max((n for n in range(1, MAX_STAVES + 1) if str(n) in texts), default=1)
    for first in part[:1]:
        if (attributes := first.find("attributes")) is None:
            first.insert(0, attributes := Element("attributes"))
        attributes[:] = [item for item in attributes if item.tag != "staves"]
        SubElement(attributes, "staves").text = str(n_staves)


def number(element: Element, path: str, default: float = 0) -> float:
    try:
        return float(element.findtext(path, ""))
    except ValueError:
        return default
