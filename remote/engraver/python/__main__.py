"""The engraver: a request on stdin, an engraving on stdout. engraver.h describes both."""

import gc
import gzip
import json
import os
import re
import resource
import sys
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

import sheet as sheets
from notes import Printed, add_beams, lacks_beams, name_notes, time_notes
from request import TICKS, Bar, Request, read_notes, read_request
from transcription import transcribe

OPENING_NOTES = 1200  # More than a screen holds
STAFF_HEIGHT = 170  # The room that a staff needs with its margins, where the staff itself is 72
NICENESS = 10  # The music comes first, but an opening is brief and awaited
MAX_CPU_S = 300  # In case Verovio never ends
MEASURE_ID = re.compile(r'<g id="m(\d+)"')
STYLESHEET = re.compile("<style.*?</style>", re.DOTALL)  # engraving.css has the rules, once
STYLE = {
    "expandNever": True,
    "footer": "none",
    "header": "none",
    "inputFrom": "musicxml",
    "justificationBraceGroup": 0,
    "justificationBracketGroup": 0,
    "justificationStaff": 0,
    "minLastJustification": 0.5,
    "pageMarginBottom": 20,
    "pageMarginRight": 30,
    "pageMarginTop": 30,
    "smuflTextFont": "none",
    "spacingBraceGroup": 9,
    "spacingBracketGroup": 8,
    "spacingLinear": 0.29,
    "spacingStaff": 8,
    "staffLineWidth": 0.2,
    "stemWidth": 0.24,
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    "svgViewBox": True,
    "xmlIdSeed": 1,
}


def written_sheet(request: Request, sheet: Element) -> tuple[list[int], bool]:
    """Trims a sheet. Returns the score's index of each part left, and whether it was cut short."""
    music = sheets.parts_of(sheet)
    if request.part >= 0:
        sheets.keep_part(sheet, music[request.parts[request.part].written])
        parts = [request.part]
    else:
        written = [part.written for part in request.parts]
        parts = [written.index(i) if i in written else -1 for i in range(len(music))]
    return parts, request.is_opening and sheets.keep_opening(sheet, OPENING_NOTES)


def transcribed_sheet(request: Request) -> tuple[Element, list[int], bool]:
    notes = read_notes(sys.stdin)
    bars = request.bars = [bar._replace(measure=i) for i, bar in enumerate(request.bars)]
    parts = [request.part] if request.part >= 0 else sorted({note.part for note in notes})
    shown = [note for note in notes if note.part in parts]
    if request.is_opening and len(shown) > OPENING_NOTES:
        bars = [bar for bar in bars if bar.quarter * TICKS <= shown[OPENING_NOTES].start]
    sheet = transcribe(notes, bars, {part: request.parts[part].name for part in parts})
    return sheet, parts, len(bars) < len(request.bars)


def finish_notes(sheet: Element, parts: list[int], bars: list[Bar]) -> list[list[Printed]]:
    """Gives the notes IDs, and beams if they need them. Returns those of each measure."""
    music = sheets.parts_of(sheet)
    missing = {bar.measure: bar.missing for bar in reversed(bars)}
    printed: list[list[Printed]] = [[] for _ in range(max(map(len, music)))]
    for i, (element, part) in enumerate(zip(music, parts, strict=True)):
        needs_beams = lacks_beams(element)
        for measure, notes in enumerate(time_notes(element)):
            printed[measure] += name_notes(notes, f"n{i}-{measure}", part)
            if needs_beams:
                add_beams(notes, missing.get(measure, 0))
    return printed


def draw_pages(sheet: Element, width: int, height: int) -> list[str]:
    import verovio  # Here, so that its absence is explained like any other failure

    n_staves = sum(map(sheets.state_staves, sheet.findall("part")))
    if height:  # A page grows, and so is shown smaller, until it holds a whole line of the score
        growth = max(1, STAFF_HEIGHT * (n_staves + 0.5) / height)
        page = {"pageWidth": round(width * growth), "pageHeight": round(height * growth)}
        page |= {"shrinkToFit": True, "justifyVertically": True}
    else:
        page = {"pageWidth": width, "systemMaxPerPage": 1, "adjustPageHeight": True}
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(STYLE | page)
    if not toolkit.loadData(tostring(sheet, encoding="unicode")):
        raise ValueError("Verovio cannot read it")
    numbers = range(1, toolkit.getPageCount() + 1)
    return [STYLESHEET.sub("", toolkit.renderToSVG(number)) for number in numbers]


def read_font() -> str:
    """The font of the musical signs in text, as WOFF2 in Base64."""
    rules = (files("verovio") / "data" / "Leipzig.css").read_text()
    return rules.partition("base64,")[2].partition(")")[0]


def place_bar(bar: Bar, following: Bar | None, page: int, notes: list[list[Printed]]) -> object:
    # A bar starts inside its measure where a repeat sign stands there, but not in a pickup.
    room = 4 * bar.beats / bar.beat_type - bar.missing
    is_inside = page >= 0 and any(note.end > room + 1 / 32 for note in notes[bar.measure])
    return {
        "quarter": bar.quarter,
        "end": following.quarter if following else bar.quarter + room,
        "number": bar.number,
        "measure": bar.measure,
        "offset": bar.missing if is_inside else 0,
        "page": page,
    }


def engrave(request: Request) -> dict[str, object]:
    sheet = sheets.read_sheet(Path(request.path))
    if sheet is None:
        sheet, parts, is_cut = transcribed_sheet(request)
    else:
        parts, is_cut = written_sheet(request, sheet)
    sheets.tidy(sheet)
    notes = finish_notes(sheet, parts, request.bars)
    pages = draw_pages(sheet, request.width, request.height)
    pages = pages[:-1] if is_cut and len(pages) > 1 else pages  # The last is not full
    page_of = {int(i): page for page, svg in enumerate(pages) for i in MEASURE_ID.findall(svg)}
    bars = [
        place_bar(bar, following, page_of.get(bar.measure, -1), notes)
        for bar, following in zip_longest(request.bars, request.bars[1:])
    ]
    engraving = {"is_whole": not is_cut, "pages": pages, "bars": bars, "notes": notes}
    return engraving | {"font": read_font()}


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_S, MAX_CPU_S))
    gc.disable()  # It would walk the growing document again and again
    sys.stdin.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    request = read_request(sys.stdin, sys.argv[1])
    os.nice(0 if request.is_opening else NICENESS)
    data = json.dumps(engrave(request), separators=(",", ":"), allow_nan=False).encode()
    data = data.replace(b"</", b"<\\/")  # So that it can stand inside a <script>
    sys.stdout.buffer.write(gzip.compress(data, 1) if request.is_gzipped else data)


try:
    main()
except ModuleNotFoundError:
    sys.exit("Verovio is not installed; scripts/install-engraver does that")
except Exception as error:
    sys.exit(f"{type(error).__name__}: {error}")
